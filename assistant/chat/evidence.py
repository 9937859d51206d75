"""Gathers what a reply is checked against."""

import math
from collections.abc import Callable, Sequence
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
_SHARES_ITS_WORDS = 0.8  # The share of the question's words in a note. A missing one may be the very detail asked for.
_ALL_OF_THEM = 0.99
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
    """Finds the note that answers a question, using a capable chat model or else the tagger."""

    def __init__(self, request: Request, plan: ReplyPlan, hits: list[Hit], steps: Sequence[ToolStep]) -> None:
        self._request, self._plan, self._hits = request, plan, hits
        self._query = query.parse(request.message.text, request.now.date(), plan.earlier)
        self._model = request.runtime.chat()
        parts = english.questions_in(self._query.own_text)
        self._unanswered = parts if len(parts) > 1 else []
        # A calculation or a document answers in words that no note has.
        has_results = any(not step.result.used and not step.result.has_saved for step in steps)
        self._is_from_notes = not (plan.worked_out or plan.consulted.passages or has_results)

    def source_of(self, sentence: str) -> str:
        """Returns the note from which the sentence answers the question, or "" if there is none."""
        if not self._is_from_notes:
            return UNQUESTIONED
        question, notes = self._part_answered_by(sentence), self._notes(sentence)
        news = tuple(key for key in keys_of(sentence) if not terms(key.text) <= terms(self._query.own_text))
        supporting = _best(notes, lambda note: coverage(news, matches(news, note)))
        if not self._model.info().capable:
            return self._first_that_bears(supporting) if supporting else UNQUESTIONED
        # "Yes, you are vegan" adds no word to its question.
        supporting = supporting or _best(notes, lambda note: len(terms(note) & terms(sentence)))
        if english.asks_yes_or_no(question) or english.has_a_negation(sentence):
            return " ".join(supporting) if self._follows(sentence, question, supporting) else ""
        whole = (*keys_of(question), *news)  # A note with all of these needs no second reading.
        if plain := [note for note in supporting if news and coverage(whole, matches(whole, note)) >= _ALL_OF_THEM]:
            return plain[0]
        for answer in (lambda: self._read(supporting, question), lambda: self._from_the_recalled):
            if (found := answer()).note and self._agrees(sentence, question, found):
                return found.note
        return ""

    @property
    def nearest(self) -> str:
        """The recalled note that answers, if one seems to."""
        if not self._is_from_notes:
            return ""
        if self._model.info().capable:
            # A note with no tie to the question may be private, and is never quoted on the reader's word alone.
            tied = {hit.text for hit in self._recalled if not hit.is_weak or terms(hit.text) & terms(self._query.text)}
            return self._from_the_recalled.note if self._from_the_recalled.note in tied else ""
        keys = keys_of(self._query.own_text)
        sure = [hit for hit in self._recalled if (hit.bearing or 0) >= _SURELY_ANSWERS]
        sure = [hit for hit in sure if coverage(keys, matches(keys, hit.text)) >= _SHARES_ITS_WORDS]
        is_one_question = len(english.questions_in(self._query.own_text)) <= 1
        return max(sure, key=lambda hit: (hit.at, hit.kind == "fact")).text if sure and is_one_question else ""

    @property
    def _recalled(self) -> list[Hit]:
        recalled = [use.hit for use in self._plan.uses if not use.from_card and use.hit.role == "user"]
        recalled = [hit for hit in recalled if not hit.outdated and len(hit.text) <= _LONGEST_NOTE]
        return [hit for hit in recalled if not (hit.is_weak and english.is_question(hit.text))]

    @cached_property
    def _from_the_recalled(self) -> second_reading.Answer:
        return self._read([hit.text for hit in self._recalled[:_MOST_RECALLED]], self._query.own_text)

    def _part_answered_by(self, sentence: str) -> str:
        """Returns the unanswered part of the question that best matches the sentence, and marks it as answered."""
        parts = self._unanswered or [self._query.own_text]
        part = max(parts, key=lambda each: len(terms(each) & terms(sentence)))
        self._unanswered = [each for each in parts if each != part]
        return part

    def _agrees(self, sentence: str, question: str, answer: second_reading.Answer) -> bool:
        """True if the sentence has the answer's words or, where those only repeat the question, its note entails it."""
        if copied := " ".join(word for word in content_words(answer.words) if not terms(word) <= terms(question)):
            return Sources("", [sentence]).have(with_dates_in_full(copied))
        return self._follows(sentence, question, [answer.note])

    def _follows(self, sentence: str, question: str, notes: list[str]) -> bool:
        return bool(notes) and Sources(question, notes).entail(sentence, self._request.runtime.encoders())

    def _notes(self, sentence: str) -> list[str]:
        """Returns all that the model was given, as short notes. A note is dated only if the sentence has that date."""
        texts = [self._dated(hit, sentence) for hit in self._hits] + [*self._plan.said]
        long = [text[slice(*span)] for text in texts if len(text) > _LONGEST_NOTE for span in sentences(text)]
        notes = [*(text for text in texts if len(text) <= _LONGEST_NOTE), *(text[:_LONGEST_NOTE] for text in long)]
        return [note for note in notes if note and not (note == self._plan.earlier and english.is_question(note))]

    def _dated(self, hit: Hit, sentence: str) -> str:
        day = day_of(hit.at)
        return (
            f"On {long_date(day)}: {hit.text}" if {f"{day.day}", *terms(f"{day:%B}")} <= terms(sentence) else hit.text
        )

    def _read(self, notes: list[str], question: str) -> second_reading.Answer:
        """Asks the model which note answers. It adds who each subject is, as "my lad" may mean "Alfie"."""
        told_at = {hit.text: hit.at for hit in self._hits}
        notes = sorted(notes, key=lambda note: told_at.get(note, math.inf))
        mentioned = terms(" ".join([self._query.text, *notes]))
        people = [
            f"{each.name} is my {each.role}."
            for each in self._request.store.subjects.by_id().values()
            if self._request.memory_on and each.name and each.role and terms(" ".join(each.spellings)) & mentioned
        ]
        shown = list(dict.fromkeys([*notes, *people[:_MOST_SUPPORTING]])) if notes else []
        leaning = f"(after “{self._query.leaning.strip()}”) " if self._query.leaning else ""
        return second_reading.answer_in(shown, leaning + question, self._model, self._request.cancel)

    def _first_that_bears(self, notes: list[str]) -> str:
        hits = [hit for hit in self._hits if hit.text in notes]
        judged = bearing.judged(self._request.store, self._request.runtime.encoders(), self._query, hits)
        idle = {hit.text for hit in judged if hit.bearing is not None and hit.bearing + hit.related < _HAS_NO_BEARING}
        return next((note for note in notes if note not in idle), "")


def _best(notes: list[str], score: Callable[[str], float]) -> list[str]:
    return sorted(filter(score, notes), key=score, reverse=True)[:_MOST_SUPPORTING]
