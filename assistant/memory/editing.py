"""Lets the user add and edit facts, and settle those that wait in Review."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from assistant.categories import CATEGORIES, UNSORTED
from assistant.errors import InputError, LooksSecret
from assistant.language import english
from assistant.language.days import day_of
from assistant.language.sentences import sentences
from assistant.language.text import MAX_STATEMENT, Span, storable
from assistant.language.words import terms, words
from assistant.memory import standing
from assistant.memory.forgetting import refusing
from assistant.secrets import mask
from assistant.store.records import Fact, Link, Source
from assistant.store.store import Store
from assistant.store.visibility import SCREEN

MAX_FACT = 1000

Decision = Literal["accept", "both", "reject"]


@dataclass(frozen=True)
class Question:
    fact: Fact
    rival: Fact | None
    evidence: list[Source]


class Editor:
    def __init__(self, store: Store) -> None:
        self._store, self._facts = store, store.facts

    def add(
        self, text: str, category: str | None = None, *, status: str = "current", keep_secrets: bool = False
    ) -> Fact:
        text, now = checked_fact(text, keep_secrets=keep_secrets), self._store.clock()
        with self._store.transaction():
            if known := self.same_as(text):
                self._facts.repeat(known.id, now)
                self._facts.update(known.id, status=status, by_hand=True, barred=False)
                standing.update(self._store, [known.id])
                return self._facts.get(known.id)
            own = {"edited": True, "barred": False} if status == "current" else {}
            fact_id = self._facts.insert(text, category or UNSORTED, now, status=status, by_hand=True, **own)
        return self._facts.get(fact_id)

    def same_as(self, text: str) -> Fact | None:
        return next(
            (fact for fact in self._facts.everything(text) if not fact.ended and words(fact.text) == words(text)), None
        )

    def edit(self, fact_id: int, text: str, category: str | None = None, *, keep_secrets: bool = False) -> Fact:
        """Changes a fact's text or category. The fact keeps its id, and its old wording joins its history."""
        now = self._store.clock()
        with self._store.transaction():
            old = self._facts.get(fact_id)
            text = checked_fact(text, keep_secrets=keep_secrets or text == old.text)
            if text != old.text:
                self._reword(old, text, now)
            category = category or old.category
            self._facts.update(fact_id, category=category, importance=CATEGORIES.get(category, old.importance))
        return self._facts.get(fact_id)

    def _reword(self, old: Fact, text: str, now: float) -> None:
        links = [Link(self._facts.copy_as_it_is(old), old.id, "replaces", "user", 1, now)]
        values: dict[str, object] = dict.fromkeys(("said_at", "valid_from", "touched_at"), now)
        if old.replaced_by:  # Rewording a replaced fact does not make it current again.
            kind = "corrects" if old.status == "retracted" else "replaces"
            links.append(Link(old.id, old.replaced_by, kind, "user", 1, old.valid_until or now))
        else:
            values["status"] = "current"
            # Keep the dates unless the text now names another period; tagging will then set them again.
            if english.period_in(old.text, day_of(now)) != english.period_in(text, day_of(now)):
                values |= {"event_date": None, "valid_until": None}
        self._facts.update(old.id, text=text, edited=True, barred=False, **values)
        standing.link(self._store, links)

    def questions(self, among: Iterable[int] | None = None) -> list[Question]:
        """The questions that wait in Review: all of them, or only those about the facts in `among`."""
        facts = self._facts.awaiting_review(among)
        rivals = self._facts.by_id((fact.conflicts_with for fact in facts if fact.conflicts_with), SCREEN)
        current = {fact_id: rival for fact_id, rival in rivals.items() if not rival.ended}
        return [
            Question(
                fact,
                current.get(fact.conflicts_with or 0),
                [source for source in self._facts.sources(fact.id) if source.message_id],
            )
            for fact in facts
        ]

    def settle(self, fact_id: int, decision: Decision) -> None:
        """Applies a Review decision: "accept" replaces the rival, "both" keeps the two, "reject" drops the fact."""
        with self._store.transaction():
            fact = self._facts.get(fact_id)
            if decision == "reject":
                refusing.discard(self._store, fact)
                return
            if fact.ended:  # An ended fact must not end its rival or become current again.
                return
            self._facts.update(fact_id, status="current")
            if fact.conflicts_with:
                kind = "coexists" if decision == "both" else "corrects" if fact.change == "corrects" else "replaces"
                standing.link(self._store, [Link(fact.conflicts_with, fact_id, kind, "user", 1, fact.said_at)])
            standing.update(self._store, [fact_id])


def chosen_statement(chosen: str, message: str) -> tuple[str, Span]:
    """The text that the user picked from a message, and its source span, which erasing the fact will blank."""
    text = checked_fact(chosen, MAX_STATEMENT, keep_secrets=chosen in message)
    start = message.find(text)
    if start >= 0:
        return text, (start, start + len(text))
    # Words were cut from the middle, or changed, so the source is the sentences that the rest came from.
    wanted = terms(text)
    drawn_on = [(start, stop) for start, stop in sentences(message) if wanted & terms(message[start:stop])]
    return text, (drawn_on[0][0], drawn_on[-1][1]) if drawn_on else (0, len(message))


def checked_fact(text: str, limit: int = MAX_FACT, *, keep_secrets: bool) -> str:
    if len(text) > limit:
        raise InputError(f"A fact can be {limit} characters at most; split it into shorter ones.")
    text = " ".join(storable(text).split())
    if not text:
        raise InputError("A fact cannot be empty; type what to remember.")
    if not keep_secrets and (found := mask(text)[1]):
        raise LooksSecret(f"Tuckaway never stores a {found[0].kind}; if this is not one, add --keep-secrets.")
    return text
