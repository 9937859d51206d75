"""Reads a message as a search: its words, its period, and whose words it asks for."""

from dataclasses import dataclass, replace
from datetime import date

from assistant.language import english
from assistant.language.days import Period
from assistant.language.sentences import sentences
from assistant.language.text import readable
from assistant.language.words import content_words, language_of, terms, words

_MAX_CHARACTERS = 500
_MAX_WORDS, _MOST_PARTS = 24, 3


@dataclass(frozen=True)
class Query:
    text: str
    words: list[str]
    period: Period | None = None
    speaker: str | None = None  # Set if it asks what the user, or the assistant, said.
    about_before: bool = False  # It asks for what is no longer true.
    english: bool = True
    earlier: str = ""  # The user's message before it.
    leaning: str = ""  # The prefix of `text` that was copied from `earlier`, if this is a follow-up.

    @property
    def own_text(self) -> str:
        return self.text.removeprefix(self.leaning)


def parse(message: str, today: date, previous: str = "") -> Query:
    """Turns a message into a query. `previous`, the user's last message, is put in front of a follow-up."""
    text = _focus(readable(message))
    period = english.period_in(text, today)
    earlier = _focus(readable(previous))[-200:]
    leaning = f"{earlier} " if earlier and english.is_follow_up(text) else ""
    text = leaning + text
    timeless = text.replace(period.words, " ") if period else text
    return Query(
        text=text,
        words=(content_words(timeless) or ([] if period else words(text)))[:_MAX_WORDS],
        period=period,
        speaker=english.whose_words(text),
        about_before=english.asks_about_before(text),
        english=language_of(text) == "en",
        earlier=earlier,
        leaning=leaning,
    )


def for_each_part(message: str, today: date, previous: str = "") -> list[Query]:
    """Returns a query for the message, plus one per question if it has several, as a blend of two can find neither."""
    parts = english.questions_in(message) if len(message) <= _MAX_CHARACTERS else []
    parts = [part for part in parts if content_words(part)][:_MOST_PARTS]
    return [parse(message, today, previous), *(parse(part, today) for part in parts if len(parts) > 1)]


def without(query: Query, found: str) -> Query:
    """Returns the query with only the words that the text `found` lacks."""
    rest = [word for word in query.words if not terms(word) & terms(found)]
    return replace(query, text=" ".join(rest), words=rest)


def _focus(message: str) -> str:
    """Shortens a long message to its opening plus its last questions, or plus its end if it has none."""
    if len(message) <= _MAX_CHARACTERS:
        return message.strip()
    tail = message[-2000:]
    questions = " ".join(tail[slice(*span)] for span in sentences(tail) if english.is_question(tail[slice(*span)]))
    half = _MAX_CHARACTERS // 2
    return f"{message[:half]} {(questions or tail)[-half:]}".strip()
