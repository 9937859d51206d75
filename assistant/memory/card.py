"""The card: the few facts on who the user is that go with every system prompt. It is derived, and never stored."""

from collections import defaultdict
from collections.abc import Collection

from assistant.attributes import CLOSE_RELATIONS, RELATION, attribute_named
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import OWN_CHAT

# In the order in which they get room. Money, medicines and other health could embarrass the user in a draft.
_ATTRIBUTES = ("name", "allergy", "danger", "instruction", "diet", "home", "job", "employer", RELATION, "family", "age")
_OF_OTHERS = ("allergy", "danger", "diet", RELATION, "age")
_CHARACTERS, _LONGEST_FACT = 900, 200


def candidates(store: Store, window: Collection[int] = ()) -> list[Fact]:
    """The facts that qualify for the card, including those that the user keeps off it.

    Facts that the messages in `window` taught or replaced count as they were before, so that the KV cache stays valid.
    """
    taught_here = {fact.id for fact in store.facts.taught_only_by(window)}
    subjects = store.subjects.by_id().values()
    close = {each.id for each in subjects if each.relation in CLOSE_RELATIONS and not each.owner_id}
    close -= {each.id for each in subjects if each.relation == "ex"}
    known = store.facts.with_attributes(_ATTRIBUTES, OWN_CHAT)
    # Count people with an allergy or diet but no known relation as close: "Two kids. Isla has a peanut allergy".
    unplaced = {each.id for each in subjects if not each.relation}
    close |= {
        fact.subject_id or 0 for fact in known if fact.subject_id in unplaced and fact.attribute in ("allergy", "diet")
    }
    facts = [
        fact
        for fact in known
        if (fact.status == "current" or fact.replaced_by in taught_here) and fact.id not in taught_here
        if not fact.subject_id or (fact.subject_id in close and fact.attribute in _OF_OTHERS)
        if fact.change != "ends" and len(fact.text) <= _LONGEST_FACT
    ]
    return sorted(facts, key=lambda fact: (_ATTRIBUTES.index(fact.attribute), bool(fact.subject_id), -fact.id))


def facts_on(store: Store, window: Collection[int] = ()) -> list[Fact]:
    """The facts on the card: as many candidates as fit, except those that the user keeps off it."""
    chosen, room = [], _CHARACTERS
    for fact in candidates(store, window):
        if not fact.off_card and len(_entry(fact)) <= room:
            chosen.append(fact)
            room -= len(_entry(fact))
    return chosen


def as_text(facts: list[Fact]) -> str:
    """The card's text: one line for the user, and one for each other subject. It only restates the facts."""
    by_subject: dict[int | None, list[Fact]] = defaultdict(list)
    for fact in facts:
        by_subject[fact.subject_id].append(fact)
    lines = []
    for subject_id in sorted(by_subject, key=lambda each: each or 0):
        theirs = by_subject[subject_id]
        who = next((fact for fact in theirs if fact.attribute == RELATION), theirs[0])
        entries = [_entry(fact) for fact in theirs if fact.attribute != RELATION]
        lines.append(f"- {' '.join([_heading(who), *entries])}")
    return "\n".join(lines)


def _heading(fact: Fact) -> str:
    if not fact.subject_id:
        return "The user."
    is_named = fact.attribute == RELATION and fact.relation
    return f"{fact.subject}, the user's {fact.relation}." if is_named else f"{fact.subject.capitalize()}."


def _entry(fact: Fact) -> str:
    attribute = attribute_named(fact.attribute)
    stands_alone = fact.value and (attribute.single or fact.attribute == "allergy") and not fact.valid_until
    words = fact.value if stands_alone else f"“{fact.text.removeprefix(f'{fact.subject}: ').rstrip('.')}”"
    return f"{attribute.label}: {words}."
