"""Groups the facts that imports taught, so that the user can review them quickly."""

from collections import defaultdict
from dataclasses import dataclass
from threading import Event

from assistant.categories import CATEGORIES
from assistant.errors import Cancelled
from assistant.memory.editing import Editor
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from models.protocols import Progress

_FOR_A_GROUP_OF_THEIR_OWN = 3  # facts about one person
_WAITING = "suggested"  # Another assistant's notes.


@dataclass(frozen=True)
class Group:
    person: str  # Empty for a kind of fact.
    category: str
    facts: list[Fact]  # Alphabetical, so that similar facts stand together.


def groups(store: Store) -> list[Group]:
    """The imported facts not yet reviewed, in groups: the categories by importance, and then the people."""
    facts = [fact for fact in store.facts.from_imports(store.state(_mark(store)) or 0) if not fact.ended]
    by_person, by_kind = defaultdict(list), defaultdict(list)
    for fact in facts:
        by_person[fact.subject.casefold()].append(fact)
    people = [theirs for person, theirs in by_person.items() if person and len(theirs) >= _FOR_A_GROUP_OF_THEIR_OWN]
    grouped = {fact.id for theirs in people for fact in theirs}
    for fact in facts:
        if fact.id not in grouped:
            by_kind[_WAITING if fact.by_hand else fact.category].append(fact)
    kinds = sorted(by_kind, key=lambda kind: -CATEGORIES.get(kind, 2))
    return [
        *(Group("", kind, _alphabetical(by_kind[kind])) for kind in kinds),
        *(Group(theirs[0].subject, "", _alphabetical(theirs)) for theirs in sorted(people, key=len, reverse=True)),
    ]


def settle(store: Store, shown: list[Fact], unwanted: set[int], progress: Progress, cancel: Event) -> None:
    """Discards the unwanted, and keeps the rest. A conflict between two facts is left for Review."""
    editor = Editor(store)
    to_settle = [fact for fact in shown if fact.id in unwanted or (fact.status == "review" and not fact.conflicts_with)]
    for done, fact in enumerate(to_settle):
        if cancel.is_set():
            raise Cancelled("Stopped. The rest is still to be looked over.")
        progress("Saving your choices", done, len(to_settle))
        with store.transaction():
            if any(now.text == fact.text for now in store.facts.by_id([fact.id], SCREEN).values()):
                editor.settle(fact.id, "reject" if fact.id in unwanted else "accept")
    with store.transaction("facts"):
        store.set_state(_mark(store), max([store.state(_mark(store)) or 0, *(fact.id for fact in shown)]))


def _mark(store: Store) -> str:
    """The state key that holds the id of the last imported fact that the user has reviewed."""
    return f"imports_seen_to_{store.scope.home}"


def _alphabetical(facts: list[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: fact.text.casefold())
