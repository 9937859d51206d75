"""Gives a subject and an attribute to each fact that did not come from the tagger: one typed by hand, or an old one."""

from typing import Any

from assistant.attributes import OTHER, RELATION, VITAL
from assistant.categories import CATEGORIES, UNSORTED
from assistant.classifiers import tagger
from assistant.classifiers.tagger import Tags
from assistant.classifiers.tagger_heads import EVENT
from assistant.classifiers.tagger_people import UNKNOWN
from assistant.memory import standing
from assistant.memory.learning import notes
from assistant.memory.learning.notes import FactNote
from assistant.memory.learning.read import LIKELY
from assistant.memory.subjects import Identifier
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from models.protocols import Encoders, Turn

_AT_ONCE = 16


def tag_pending_facts(store: Store, encoders: Encoders) -> bool:
    """Tags a few of the facts that need it, in any space. False if there were none."""
    pending = store.whole.facts.untagged(_AT_ONCE) if encoders.is_complete else []
    if not pending:
        return False
    all_tags = tagger.read([Turn(fact.text) for fact in pending], encoders)
    with store.transaction("facts"):
        fresh = store.whole.facts.by_id((fact.id for fact in pending), SCREEN)
        for fact, tags in zip(pending, all_tags, strict=True):
            if (now := fresh.get(fact.id)) and now.text == fact.text:
                space = store.in_space(now.space_id)
                space.facts.update(fact.id, tagged=True, **_description(space, now, tags))
                space.subjects.remove_unused([now.subject_id or 0])
        standing.update(store, fresh)  # Restores any danger or medicine that a "rules" link had ended.
    return True


def _description(store: Store, fact: Fact, tags: Tags) -> dict[str, Any]:
    """The column values for a fact, from its tags. Of several claims, a likely vital one wins, else the likeliest."""
    claim = max(
        tags.claims,
        key=lambda each: (each.attribute in VITAL and each.probability >= LIKELY, each.probability),
        default=None,
    )
    introduced = next((person for person in tags.people if person.name and person.relation), None)
    values: dict[str, Any] = {"attribute": OTHER, "value": "", "change": "states"}
    person = None
    if introduced and (not claim or claim.probability < LIKELY):
        person, values = introduced, values | {"attribute": RELATION, "value": introduced.word.lower()}
    elif claim:
        person = claim.person if claim.person != UNKNOWN else None
        attribute = "history" if claim.attribute == EVENT else claim.attribute
        value = ", ".join(fact.text[slice(*span)] for span in claim.values)
        values = {"attribute": attribute, "value": value, "change": claim.change}
        if (fact.by_hand or fact.edited) and not (fact.ended or fact.event_date or fact.valid_until):
            values["event_date"], values["valid_until"] = notes.dates_of(claim, tags, fact.text, fact.said_at)
    note = FactNote(fact.text, (0, 0), values["attribute"], change=values["change"])
    category = note.category if claim or person else "knowledge"
    if fact.category == UNSORTED or (note.is_vital and fact.category != "safety"):
        values |= {"category": category, "importance": CATEGORIES[category]}
    return values | Identifier(store).columns(person, fact.text)
