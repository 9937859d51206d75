"""Works out gaps between dates, their order and ages from recalled memories. A 3B model gets these wrong."""

from dataclasses import dataclass
from datetime import date

from assistant.classifiers import tagger
from assistant.language import english
from assistant.language.days import day_of, long_date
from assistant.language.likeness import Key, Match, coverage, keys_of, matches
from assistant.language.sentences import sentences
from assistant.language.text import shortened
from assistant.language.words import terms
from assistant.store.records import Hit
from models.protocols import Encoders

_EVENTS_WANTED = {"gap": (2, 2), "order": (2, 4), "since": (1, 1)}  # The fewest and the most, by kind of request.
_OF_ANY_SUCH_QUESTION = terms("days weeks months years long ago first last many time since passed came happened order")
_BEARS = _ENOUGH_OF_THE_QUESTION = 0.5
_SOON = 60  # days
_QUOTED = 120  # characters


@dataclass(frozen=True)
class _Event:
    words: str
    day: date
    is_exact: bool = True

    def __str__(self) -> str:
        return f"“{shortened(self.words, _QUOTED)}” ({'' if self.is_exact else 'about '}{long_date(self.day)})"


def answer(kind: str, question: str, hits: list[Hit], today: date, encoders: Encoders) -> str:
    """Returns a sentence with the result, or "" if the hits lack what it needs. `hits` come best first."""
    told = [hit for hit in hits if hit.role == "user" and hit.kind != "experience" and not hit.outdated]
    if kind == "age":
        return " ".join(filter(None, (_age(hit, today, encoders) for hit in told)))
    if kind not in _EVENTS_WANTED:
        return ""
    fewest, most = _EVENTS_WANTED[kind]
    events = sorted((_dated(*each, encoders) for each in _about(question, told)[:most]), key=lambda each: each.day)
    if len(events) < fewest:
        return ""
    first, last = events[0], events[-1]
    if kind == "since":
        length = english.distance(min(first.day, today), max(first.day, today), question)
        return f"{first} was {length} ago." if first.day <= today else f"{first} is {length} from today."
    if first.day == last.day:  # Probably just the day on which both were told, not the day they happened.
        return ""
    if kind == "gap":
        return f"From {first} to {last} is {english.distance(first.day, last.day, question)}."
    return f"First came {', then '.join(map(str, events))}."


def _about(question: str, hits: list[Hit]) -> list[tuple[str, Hit]]:
    """Returns the sentences that the question is about, or none if they lack too many of its words.

    The model repeats a result as a fact, so one from the wrong note would be an invented memory.
    """
    keys = tuple(key for key in keys_of(question) if not terms(key.text) <= _OF_ANY_SUCH_QUESTION)
    bearing = [hit for hit in hits if (hit.bearing or 0) >= _BEARS]
    chosen, found = max(_covering(keys, bearing), _covering(keys, hits), key=lambda each: coverage(keys, each[1]))
    return chosen if coverage(keys, found) >= _ENOUGH_OF_THE_QUESTION else []


def _covering(keys: tuple[Key, ...], hits: list[Hit]) -> tuple[list[tuple[str, Hit]], list[Match]]:
    """Picks sentences greedily, each with the most of the keys that the earlier picks lack."""
    said = [(hit.text[slice(*span)], hit) for hit in hits for span in sentences(hit.text)]
    chosen: list[tuple[str, Hit]] = []
    found: list[Match] = []
    while said and keys:
        best = max(said, key=lambda each: coverage(keys, matches(keys, each[0])))
        if not (new := matches(keys, best[0])):
            break
        chosen, found = [*chosen, best], found + new
        keys = tuple(key for key in keys if all(key != match.key for match in new))
        said = [each for each in said if each[1] is not best[1] or english.period_in(each[0], day_of(each[1].at))]
    return chosen, found


def _dated(sentence: str, hit: Hit, encoders: Encoders) -> _Event:
    """Returns the sentence as an event, on the day that it names or else the day that it was told."""
    if hit.event_date:
        return _Event(sentence, date.fromisoformat(hit.event_date))
    is_ahead = any(claim.attribute == "plan" for claim in tagger.read_one(sentence, encoders).claims)
    period = english.period_in(sentence, day_of(hit.at), future=is_ahead)
    if not period:
        return _Event(sentence, day_of(hit.at), is_exact=False)
    if period.any_year and not is_ahead:  # "On oct 24", told on 15 October, is not last year's.
        ahead = english.period_in(sentence, day_of(hit.at), future=True) or period
        period = ahead if (ahead.first - day_of(hit.at)).days < _SOON else period
    return _Event(sentence, period.first + (period.last - period.first) // 2, period.first == period.last)


def _age(hit: Hit, today: date, encoders: Encoders) -> str:
    """Returns a sentence with today's age if the hit has a date of birth with its year, and otherwise ""."""
    for claim in tagger.read_one(hit.text, encoders).claims:
        words = hit.text[slice(*claim.span)]
        born = english.period_in(words, day_of(hit.at)) if claim.attribute == "birthday" else None
        if born and not born.any_year and born.last < day_of(hit.at):
            youngest, oldest = (
                today.year - day.year - ((today.month, today.day) < (day.month, day.day))
                for day in (born.last, born.first)
            )
            age = f"{youngest}" if youngest == oldest else f"{youngest} or {oldest}"
            return f"“{shortened(hit.text, _QUOTED)}” gives an age of {age} today."
    return ""
