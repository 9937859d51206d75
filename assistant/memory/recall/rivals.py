"""Where two memories may give different values for one thing, a reply gets the later."""

from dataclasses import replace
from itertools import permutations

from assistant.classifiers.judge import UNSURE, Pair, update_odds
from assistant.language import rules
from assistant.language.days import day_of
from assistant.language.query import Query
from assistant.language.text import overlaps
from assistant.language.words import terms
from assistant.store.records import Fact, Hit, fact_hit
from assistant.store.store import Store
from models.protocols import Encoders

_MOST_JUDGED = 3  # pairs, each of which keeps the reply waiting


def later_of_those_in_review(store: Store, hits: list[Hit]) -> list[Hit]:
    """While Review asks which of two facts holds, the later takes the place of the earlier. A danger stays."""
    newer = {fact.conflicts_with: fact for fact in store.facts.beside_a_rival()}
    if not newer:
        return hits
    kept = []
    for hit in hits:
        rivalled = [fact for fact in _facts_behind(store, hit) if fact.id in newer and not newer[fact.id].barred]
        if not rivalled or any(fact.category == "safety" for fact in rivalled):
            kept.append(hit)
        kept += [replace(fact_hit(newer[fact.id], hit.score), relevance=hit.relevance) for fact in rivalled]
    return list({hit.key: hit for hit in kept}.values())


def with_earlier_figures(store: Store, encoders: Encoders, query: Query, hits: list[Hit]) -> set[tuple[str, int]]:
    """Their keys. Two figures can be told in words too far apart to meet in learning, yet answer one question."""
    if query.about_before or query.period or query.speaker:
        return set()
    with_figures = [hit for hit in hits if hit.role == "user" and not hit.outdated and rules.amounts(hit.text)]
    rivals = [
        (earlier, later)
        for earlier, later in permutations(with_figures, 2)
        if day_of(earlier.at) < day_of(later.at)
        and not rules.amounts(earlier.text) <= rules.amounts(later.text)
        and terms(earlier.text) & terms(later.text) & terms(query.text)
        and not any(fact.is_protected or fact.category == "safety" for fact in _facts_behind(store, earlier))
    ][:_MOST_JUDGED]
    if not rivals:
        return set()
    texts = [(earlier.text, later.text) for earlier, later in rivals]
    odds = update_odds([Pair(*both, *encoders.embed(both, "passage")) for both in texts], encoders)
    return {
        earlier.key
        for (earlier, later), chance in zip(rivals, odds, strict=True)
        if chance >= UNSURE or rules.is_recount(earlier.text, later.text)
    }


def _facts_behind(store: Store, hit: Hit) -> list[Fact]:
    if hit.kind == "fact":
        return list(store.facts.by_id([hit.id]).values())
    return [each.fact for each in store.facts.spans_in([hit.id]) if overlaps(each.span, hit.spans)]
