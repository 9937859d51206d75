"""Brings together the memories that give different values for one thing, and marks the newest. It hides none."""

from dataclasses import replace
from itertools import permutations

from assistant.language.days import day_of
from assistant.language.query import Query
from assistant.language.text import overlaps
from assistant.language.words import terms
from assistant.store.records import Fact, Hit, fact_hit
from assistant.store.store import Store
from assistant.store.visibility import SCREEN


def with_later_values(store: Store, hits: list[Hit]) -> list[Hit]:
    """The hits, plus the later fact for each hit whose fact has an unsettled conflict in Review."""
    newer = {fact.conflicts_with: fact for fact in store.facts.beside_a_rival() if not fact.barred}
    found = {hit.key: hit for hit in hits}
    for hit in hits if newer else []:
        for later in (newer[fact.id] for fact in _facts_behind(store, hit) if fact.id in newer):
            found["fact", later.id] = replace(fact_hit(later, hit.score), relevance=hit.relevance, newest=True)
    return list(found.values())


def with_newest_marked(query: Query, hits: list[Hit]) -> list[Hit]:
    """Marks a hit as newest if it is the latest of hits from different days that share a word with the question.

    Two values can be worded too differently for learning to compare them, and yet answer the same question.
    """
    told = [hit for hit in hits if hit.role == "user" and hit.kind != "experience" and not hit.outdated]
    pairs = [
        (earlier, later)
        for earlier, later in permutations(told, 2)
        if day_of(earlier.at) < day_of(later.at) and terms(earlier.text) & terms(later.text) & terms(query.text)
    ]
    newest = {later.key for _, later in pairs if not later.is_weak} - {earlier.key for earlier, _ in pairs}
    return [replace(hit, newest=True) if hit.key in newest else hit for hit in hits]


def _facts_behind(store: Store, hit: Hit) -> list[Fact]:
    if hit.kind == "fact":
        return list(store.facts.by_id([hit.id], SCREEN).values())
    return [each.fact for each in store.facts.spans_in([hit.id]) if overlaps(each.span, hit.spans)]
