"""Builds "About you": the facts that matter most, by subject. It is made afresh each time, and never stored."""

from collections import defaultdict
from dataclasses import dataclass

from assistant.categories import CATEGORIES
from assistant.memory import decay
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import MEMORY

_OF_EACH_KIND = 5
_OF_EACH_PERSON = 4
_MOST_PEOPLE = 12


@dataclass(frozen=True)
class Section:
    person: str  # Empty for the user.
    category: str  # Empty for another person.
    facts: list[Fact]
    more: int  # How many were left out.


def sections(store: Store) -> list[Section]:
    facts = [fact for fact in store.facts.current(MEMORY) if fact.category != "knowledge" or fact.subject_id]
    rivalled = {fact.conflicts_with for fact in facts}  # Until Review settles a conflict, show the newer fact.
    strengths, people = decay.strengths(store, facts), store.subjects.by_id()
    facts.sort(key=lambda fact: (not fact.pinned, -fact.importance * strengths[fact.id], -fact.said_at))
    own: dict[str, list[Fact]] = defaultdict(list)
    others: dict[str, list[Fact]] = defaultdict(list)
    for fact in (fact for fact in facts if fact.id not in rivalled or fact.is_vital):
        (others[people[fact.subject_id].described] if fact.subject_id else own[fact.category]).append(fact)
    order = [*CATEGORIES, *own]
    found = [_section("", kind, own[kind], _OF_EACH_KIND) for kind in sorted(own, key=order.index)]
    best_known = sorted(others, key=lambda person: -len(others[person]))[:_MOST_PEOPLE]
    return found + [_section(person, "", others[person], _OF_EACH_PERSON) for person in best_known]


def _section(person: str, category: str, facts: list[Fact], limit: int) -> Section:
    shown = [fact for position, fact in enumerate(facts) if position < limit or fact.is_vital]
    return Section(person, category, shown, len(facts) - len(shown))
