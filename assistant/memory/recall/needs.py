"""Finds the tastes, needs and dangers that matter for a request, even if they share no word with it."""

from assistant.classifiers import situations
from assistant.language.words import terms
from assistant.memory.recall.probe import Probe
from assistant.store.records import Fact, Hit, fact_hit
from assistant.store.visibility import MEMORY

_NO_NEED_APPLIES = 0.5
_IN_PLAY = 0.12  # The share of a request that a situation must have to be searched.
_SEARCHED = 16
_BEARS, _DANGER_BEARS = 0.3, 0.25  # Missing an allergy costs more than a needless line.
_CLOSENESS = 0.1  # for each standard deviation
_MOST_DANGERS = 6


def bearing_on(probe: Probe, count: int) -> list[Hit]:
    """Hits for the dangers that matter for the request (up to _MOST_DANGERS), and up to `count` other needs."""
    store = probe.store
    asked = situations.of_request(probe.vector)
    if (none := asked.pop("none")) > _NO_NEED_APPLIES:
        return []
    shares = {name: probability / (1 - none) for name, probability in asked.items()}
    ids = {near.fact.id for near in probe.near_facts} | {fact.id for fact in store.facts.in_category("safety")}
    for name in (name for name, share in shares.items() if share >= _IN_PLAY):
        ids.update(store.fact_index.nearest(situations.towards(name), _SEARCHED))
    vectors, ranked = store.fact_index.vectors(ids), []
    for fact in store.facts.by_id(vectors, MEMORY).values():
        matters = situations.of_need(vectors[fact.id])
        bearing = sum(share * matters[name] for name, share in shares.items())
        if _may_apply(fact, probe.query.text) and bearing >= (_DANGER_BEARS if fact.category == "safety" else _BEARS):
            ranked.append((bearing + _CLOSENESS * probe.standard(float(vectors[fact.id] @ probe.vector)), fact))
    facts = [fact for _, fact in sorted(ranked, key=lambda item: -item[0])]
    dangers = [fact for fact in facts if fact.category == "safety"]
    return list(map(fact_hit, dangers[:_MOST_DANGERS] + [fact for fact in facts if fact not in dangers][:count]))


def _may_apply(fact: Fact, request: str) -> bool:
    """True if the fact can be a need here: never an event, and another person's only if named or it is a danger."""
    if fact.category == "event":
        return False
    return (
        not fact.subject or fact.category == "safety" or bool(terms(request) & terms(" ".join(fact.text.split()[:4])))
    )
