"""Gathers what a reply is checked against."""

from collections.abc import Sequence
from functools import cached_property

from assistant.chat import prompt, second_reading, warning
from assistant.chat.checking import UNQUESTIONED, Evidence
from assistant.chat.planner import ReplyPlan
from assistant.chat.sourcing import Sources, with_dates_in_full
from assistant.language import english, query
from assistant.language.days import day_of, long_date
from assistant.language.likeness import coverage, keys_of, matches
from assistant.language.sentences import sentences
from assistant.language.words import content_words, terms
from assistant.memory.recall import bearing
from assistant.store.records import Hit
from assistant.tools.diary import LOGGING
from assistant.tools.steps import ToolStep
from assistant.tools.tool import Request

_SURELY_ANSWERS = 0.9
_SHARES_ITS_WORDS = 0.8  # The word that it lacks may be the very detail that is asked for.
_HAS_NO_BEARING = 0.03
_LONGEST_NOTE = 240  # characters
_MOST_SUPPORTING, _MOST_RECALLED = 3, 6  # notes in one second reading


def gather(request: Request, plan: ReplyPlan, steps: Sequence[ToolStep]) -> Evidence:
    text, store, hits = request.message.text, request.store, [*(use.hit for use in plan.uses), *plan.earlier_notes]
    names = [
        fact.value for fact in store.facts.with_attribute(None, "name", 3) if any(fact.text == h.text for h in hits)
    ]
    answers = _Answers(request, plan, hits, steps)
    return Evidence(
        text,
        plan.kind,
        [*map(prompt.CAPABLE.source, hits), *plan.said],
        answers.source_of,
        lambda: answers.nearest,
        warning.risks(store, request.runtime.encoders(), text, plan.earlier) if request.memory_on else (),
        names[0].title() if names else "",
        # Logging a dinner is no ground to claim that a table is booked.
        has_acted=any(step.has_acted and (plan.kind != "action" or step.call != LOGGING.call()) for step in steps),
        has_passages=bool(plan.consulted.passages),
    )


class _Answers:
    """Finds the note that answers a question. A capable model reads the notes; for the starter, the tagger does."""

    def __init__(self, request: Request, plan: ReplyPlan, hits: list[Hit], steps: Sequence[ToolStep]) -> None:
        self._request, self._plan, self._hits = request, plan, hits
        self._query = query.parse(request.message.text, request.now.date(), plan.earlier)
        self._model = request.runtime.chat()
        # A calculation or a document answers in words that no note has.
        has_results = any(not step.result.used and not step.result.has_saved for step in steps)
        self._is_from_notes = not (plan.worked_out or plan.consulted.passages or has_results)

    def source_of(self, sentence: str) -> str:
        """The note with the sentence's words, if that answers the question."""
        asked = terms(self._query.own_text)
        news = tuple(key for key in keys_of(sentence) if not terms(key.text) <= asked)
        if not self._is_from_notes:
            return UNQUESTIONED
        shares = {note: coverage(news, matches(news, note)) for note in self._notes(sentence)}
        supporting = sorted(filter(shares.__getitem__, shares), key=lambda note: -shares[note])[:_MOST_SUPPORTING]
        if not self._model.info().capable:
            return self._first_that_bears(supporting) if supporting else UNQUESTIONED
        answer = self._read(supporting or self._sharing_its_words(sentence))
        return answer.note if answer.note and self._agrees(sentence, answer) else ""

    def _sharing_its_words(self, sentence: str) -> list[str]:
        """For a sentence that adds no word to its question, such as "Yes, you are vegan"."""
        notes, said = self._notes(sentence), terms(sentence)
        return sorted((note for note in notes if terms(note) & said), key=lambda note: -len(terms(note) & said))[
            :_MOST_SUPPORTING
        ]

    def _agrees(self, sentence: str, answer: second_reading.Answer) -> bool:
        """Whether the sentence gives the answer that was copied. A yes or a no has to follow from the note."""
        asked = terms(self._query.own_text)
        copied = " ".join(word for word in content_words(answer.words) if not terms(word) <= asked)
        if copied and not english.asks_yes_or_no(self._query.own_text):
            return Sources("", [sentence]).have(with_dates_in_full(copied))
        return Sources(self._query.own_text, [answer.note]).entail(sentence, self._request.runtime.encoders())

    @cached_property
    def _recalled(self) -> list[Hit]:
        recalled = [use.hit for use in self._plan.uses if not use.from_card and use.hit.role == "user"]
        return [hit for hit in recalled if not hit.outdated and len(hit.text) <= _LONGEST_NOTE]

    @cached_property
    def nearest(self) -> str:
        """The recalled note that answers, if one seems to."""
        if not self._is_from_notes:
            return ""
        if self._model.info().capable:
            return self._read([hit.text for hit in self._recalled[:_MOST_RECALLED]]).note
        keys = keys_of(self._query.own_text)
        sure = [hit for hit in self._recalled if (hit.bearing or 0) >= _SURELY_ANSWERS]
        sure = [hit for hit in sure if coverage(keys, matches(keys, hit.text)) >= _SHARES_ITS_WORDS]
        is_one_question = len(english.questions_in(self._query.own_text)) <= 1
        return max(sure, key=lambda hit: (hit.at, hit.kind == "fact")).text if sure and is_one_question else ""

    def _notes(self, sentence: str) -> list[str]:
        """All that the model was given, in short pieces. A note has its date only if the sentence gives that."""
        texts = [self._dated(hit, sentence) for hit in self._hits] + [*self._plan.said]
        long = [text[slice(*span)] for text in texts if len(text) > _LONGEST_NOTE for span in sentences(text)]
        notes = [*(text for text in texts if len(text) <= _LONGEST_NOTE), *(text[:_LONGEST_NOTE] for text in long)]
        return [note for note in notes if note and not (note == self._plan.earlier and english.is_question(note))]

    def _dated(self, hit: Hit, sentence: str) -> str:
        day = day_of(hit.at)
        return (
            f"On {long_date(day)}: {hit.text}" if {f"{day.day}", *terms(f"{day:%B}")} <= terms(sentence) else hit.text
        )

    def _read(self, notes: list[str]) -> second_reading.Answer:
        """With who the people in the question and the notes are, as a question may say "my lad" for "Alfie"."""
        mentioned = terms(" ".join([self._query.text, *notes]))
        people = [
            f"{each.name} is my {each.role}."
            for each in self._request.store.subjects.by_id().values()
            if self._request.memory_on and each.name and each.role and terms(" ".join(each.spellings)) & mentioned
        ]
        shown = list(dict.fromkeys([*notes, *people[:_MOST_SUPPORTING]])) if notes else []
        leaning = f"(after “{self._query.leaning.strip()}”) " if self._query.leaning else ""
        question = leaning + self._query.own_text
        return second_reading.answer_in(shown, question, self._model, self._request.cancel)

    def _first_that_bears(self, notes: list[str]) -> str:
        hits = [hit for hit in self._hits if hit.text in notes]
        judged = bearing.judged(self._request.store, self._request.runtime.encoders(), self._query, hits)
        idle = {hit.text for hit in judged if hit.bearing is not None and hit.bearing + hit.related < _HAS_NO_BEARING}
        return next((note for note in notes if note not in idle), "")
