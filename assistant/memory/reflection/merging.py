"""Merges facts that say the same thing."""

from assistant.memory.learning import compare
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from models.protocols import Encoders

_ALIKE = 0.87


def unchecked(store: Store) -> list[Fact]:
    return [fact for fact in store.facts.embedded_after(store.state(_mark(store)) or 0) if not fact.everywhere]


def twin_of(store: Store, encoders: Encoders, fact: Fact) -> Fact | None:
    """An earlier fact that `fact` merely repeats."""
    vector = store.fact_index.vectors([fact.id]).get(fact.id)
    if vector is None:
        return None
    close = [
        other for other, cosine in store.fact_index.nearest(vector, 3).items() if other < fact.id and cosine >= _ALIKE
    ]
    for other in store.facts.by_id(close, SCREEN).values():
        same_days = (other.event_date, other.valid_until) == (fact.event_date, fact.valid_until)
        if other.status == "current" and same_days and other.subject_id == fact.subject_id and not other.everywhere:
            ((_, verdict),) = compare.verdicts_on(fact, [other], encoders)
            if compare.repeats(fact, other, verdict):
                return other
    return None


def merge(store: Store, fact: Fact, twin: Fact | None) -> None:
    """Marks `fact` as checked, and merges it with its twin, if any. Wording that the user edited wins."""
    with store.transaction():
        store.set_state(_mark(store), fact.id)
        now = store.facts.by_id([fact.id, twin.id if twin else 0], SCREEN)
        if not twin or any(each.id not in now or now[each.id].text != each.text for each in (fact, twin)):
            return
        kept, dropped = (fact, twin) if fact.edited and not twin.edited else (twin, fact)
        store.facts.absorb(kept, dropped)


def _mark(store: Store) -> str:
    return f"merged_to in {store.scope.home}"
