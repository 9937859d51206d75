"""Saves a message's notes: each fact under its subject, as a repeat or as a new fact with its links."""

from dataclasses import dataclass, replace
from typing import Any

from assistant.attributes import RELATION
from assistant.classifiers.tagger_people import Person
from assistant.memory import standing
from assistant.memory.learning import compare
from assistant.memory.learning.notes import FactNote
from assistant.memory.subjects import Identifier
from assistant.store.records import Fact, Message, unsaved_fact
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from models.protocols import Encoders, Vectors

_NOBODY_YET = -1  # The subject of a fact about someone new, who has no other facts to compare it with.


@dataclass(frozen=True)
class Compared:
    note: FactNote
    fact: Fact  # As it would be stored.
    vector: Vectors
    verdicts: list[tuple[Fact, dict[str, float]]]


def compared(store: Store, notes: list[FactNote], message: Message, encoders: Encoders) -> list[Compared]:
    """Each note with its embedding and the tagger's verdicts on its neighbours. It runs models, and writes nothing."""
    people, found = Identifier(store, message), []
    notes = [
        replace(note, person=Person(note.person.name)) if note.person and people.is_misread(note.person) else note
        for note in notes
        if note.attribute != RELATION or not people.is_misread(note.person)
    ]
    if not notes:
        return []
    for note, vector in zip(notes, encoders.embed([note.text for note in notes], "passage"), strict=True):
        subject_id = people.find(note.person, otherwise=_NOBODY_YET)
        relation = note.person.relation if note.person else ""
        fact = unsaved_fact(
            note.text,
            note.category,
            message.at,
            subject_id=subject_id,
            subject=note.person.label if note.person else "",
            relation=relation,
            **_columns(note),
        )
        found.append(
            Compared(note, fact, vector, compare.verdicts_on(fact, compare.neighbours(store, fact, vector), encoders))
        )
    return found


def save(store: Store, candidates: list[Compared], message: Message, *, ask_first: bool) -> list[int]:
    """Saves the notes, and returns the fact id of each. Call it in the transaction that finishes the job."""
    people = Identifier(store, message)
    return [_save(store, candidate, message, people, ask_first) for candidate in candidates]


def _save(store: Store, candidate: Compared, message: Message, people: Identifier, ask_first: bool) -> int:
    facts, note = store.facts, candidate.note
    # The user may have edited or erased a fact while the models were working.
    fresh = facts.by_id((other.id for other, _ in candidate.verdicts), SCREEN)
    verdicts = [
        (fresh[other.id], verdict)
        for other, verdict in candidate.verdicts
        if other.id in fresh and fresh[other.id].text == other.text
    ]
    for known, verdict in verdicts:
        if compare.repeats(candidate.fact, known, verdict):
            facts.repeat_in(known, message, note.span)
            if note.event_date and not known.event_date:  # A retelling can supply the day.
                facts.update(known.id, event_date=note.event_date)
            return known.id
    status = "review" if ask_first else "current"
    about = people.columns(note.person, note.text)
    fact_id = facts.insert(note.text, note.category, message.at, status=status, **_columns(note), **about)
    facts.add_source(fact_id, message.id, note.span, message.at)
    store.fact_index.add(fact_id, candidate.vector)
    fact, siblings = replace(candidate.fact, id=fact_id), {each.id for each in facts.taught_by([message.id])}
    standing.link(store, compare.links_for(fact, [each for each in verdicts if each[0].id not in siblings]))
    return fact_id


def _columns(note: FactNote) -> dict[str, Any]:
    dates = {"event_date": note.event_date, "valid_until": note.expires_at}
    return {"attribute": note.attribute, "value": note.value, "change": note.change, "tagged": True, **dates}
