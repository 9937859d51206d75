"""The people and pets in memory, and the user's own corrections to who is who."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.attributes import RELATION, RELATIONS
from assistant.errors import InputError
from assistant.memory import standing
from assistant.memory.editing import checked_fact
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.subjects import Subject
from assistant.store.visibility import SCREEN

_LONGEST_NAME = 60


@dataclass(frozen=True)
class PersonFacts:
    subject: Subject | None  # None for the user.
    name: str  # Empty if it has not been told.
    facts: list[Fact]  # The current ones, oldest first.


def everyone(store: Store) -> list[PersonFacts]:
    """The user, and then each subject with a current fact, the closest first."""
    facts: dict[int | None, list[Fact]] = defaultdict(list)
    for fact in store.facts.current(SCREEN):
        facts[fact.subject_id].append(fact)
    own_names = [
        fact.value for fact in facts[None] if fact.attribute == "name" and fact.value and fact.change != "ends"
    ]
    order = [*RELATIONS, ""]
    subjects = sorted(
        (each for each in store.subjects.by_id().values() if each.id in facts),
        key=lambda each: (bool(each.owner_id), order.index(each.relation), each.id),
    )
    user = PersonFacts(None, own_names[-1] if own_names else "", facts[None])
    return [user, *(PersonFacts(each, each.name, facts[each.id]) for each in subjects)]


def rename(store: Store, subject_id: int, name: str) -> None:
    """Renames a subject by rewriting the text of their facts, so that an erasure can find the name there."""
    name = _checked_name(name)
    with store.transaction("facts"):
        subject = store.subjects.get(subject_id)
        for fact in store.facts.about(subject_id):
            if fact.subject in subject.spellings:
                _reword(store, fact, _with_name(fact.text, fact.subject, name), subject=name)
        if not subject.name:
            _introduce(store, subject, name)


def merge(store: Store, dropped_id: int, kept_id: int) -> None:
    """Makes two subjects one. Both names go on being recognised."""
    with store.transaction():
        if store.subjects.get(dropped_id) != store.subjects.get(kept_id):
            store.subjects.merge(dropped_id, kept_id)
            standing.update(store, (fact.id for fact in store.facts.about(kept_id)))


def split(store: Store, fact_ids: Sequence[int], name: str) -> int:
    """Gives those facts to a new subject with that name, and returns its id."""
    name = _checked_name(name)
    if not fact_ids:
        raise InputError("Choose at least one fact to give to the other person.")
    with store.transaction("facts"):
        subject_id = store.subjects.add()
        for fact_id in fact_ids:
            _give(store, store.facts.get(fact_id), subject_id, name, is_a_name=True)
        return subject_id


def move(store: Store, fact_id: int, subject_id: int | None) -> None:
    """Moves a fact to another subject, or to the user if `subject_id` is None."""
    with store.transaction("facts"):
        fact, subject = store.facts.get(fact_id), store.subjects.get(subject_id) if subject_id else None
        if fact.attribute == RELATION and not subject:
            raise InputError("That fact says who someone is to you, so it cannot be about you; edit or forget it.")
        if fact.subject_id != subject_id:
            _give(store, fact, subject_id, subject.label if subject else "", is_a_name=bool(subject and subject.name))


def _give(store: Store, fact: Fact, subject_id: int | None, label: str, *, is_a_name: bool) -> None:
    if fact.subject and label:
        text = _with_name(fact.text, fact.subject, label)
    else:
        rest = (
            re.sub(rf"(?i)^(?:my )?{re.escape(fact.subject)}(?:['’]?s)?:? ", "", fact.text)
            if fact.subject
            else fact.text
        )
        text = f"{label or 'Me'}: {rest}"
    keeps_relation = fact.attribute == RELATION
    about = {} if keeps_relation else {"relation": "", "owner_id": None}
    _reword(store, fact, text, subject_id=subject_id, subject=label, named=is_a_name, **about)
    store.subjects.remove_unused([fact.subject_id or 0])
    standing.update(store, [fact.id])  # What it replaced was about someone else.


def _introduce(store: Store, subject: Subject, name: str) -> None:
    word = subject.word or subject.relation
    store.facts.insert(
        f"{name} is {subject.role if subject.owner else f'my {word}'}.",
        "people",
        store.clock(),
        subject_id=subject.id,
        subject=name,
        named=True,
        relation=subject.relation,
        owner_id=subject.owner_id,
        attribute=RELATION,
        value=word,
        tagged=True,
        by_hand=True,
    )


def _reword(store: Store, fact: Fact, text: str, **values: object) -> None:
    store.facts.update(fact.id, text=text)
    store.facts.update(fact.id, value=fact.value, tagged=True, **values)  # A trigger clears both on a new text.


def _with_name(text: str, old: str, new: str) -> str:
    renamed, count = re.subn(rf"(?i)\b(?:my )?{re.escape(old)}(?=s?\b)", lambda _: new, text)
    return renamed if count else f"{new}: {text}"


def _checked_name(name: str) -> str:
    if not 0 < len(name.strip()) <= _LONGEST_NAME:
        raise InputError(f"Give a name of 1 to {_LONGEST_NAME} characters.")
    return checked_fact(name, keep_secrets=True)
