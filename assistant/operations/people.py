"""Listing the people and pets in memory, and putting right who is who."""

from collections.abc import Sequence

from assistant.memory import people
from assistant.memory.people import PersonFacts
from assistant.operations.core import Core


def list_people(core: Core) -> list[PersonFacts]:
    """Returns each subject with their facts, the user first."""
    return people.everyone(core.store)


def rename_person(core: Core, subject_id: int, name: str) -> None:
    people.rename(core.store, subject_id, name)


def merge_people(core: Core, dropped_id: int, kept_id: int) -> None:
    people.merge(core.store, dropped_id, kept_id)


def split_person(core: Core, fact_ids: Sequence[int], name: str) -> int:
    """Moves those facts to a new subject, and returns the subject's id."""
    return people.split(core.store, fact_ids, name)


def move_fact(core: Core, fact_id: int, subject_id: int | None) -> None:
    """Moves a fact to another subject. A `subject_id` of None means the user."""
    people.move(core.store, fact_id, subject_id)
