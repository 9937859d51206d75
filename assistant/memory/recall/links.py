"""Follows a name from one fact to another: "my sister's husband is Tom", then "Tom works at the mill"."""

from dataclasses import replace

from assistant.memory.facts import CURRENT
from assistant.memory.recall.search import Search, fact_hit
from assistant.memory.records import Hit
from assistant.memory.store import Store
from assistant.text.words import match_query, names, terms, words

_FOLLOWED = 2
_LINKED = 30


def follow(store: Store, search: Search, facts: list[Hit]) -> list[Hit]:
    """The best pair of linked facts that covers more of the question than either does alone, or nothing."""
    asked = terms(search.query.text)
    for first in facts[:_FOLLOWED]:
        covered = asked & terms(first.text)
        # A name that the question has is no link: the search has already looked it up.
        bridges = [part for name in names(first.text) for part in name.split() if not terms(part) <= asked]
        if not covered or covered == asked or not bridges:
            continue
        lookup = match_query(" ".join(words(bridge)) for bridge in bridges)
        linked = store.facts.select(
            f"id IN (SELECT rowid FROM fact_words WHERE fact_words MATCH ?) AND id != ? AND {CURRENT} LIMIT ?",
            lookup,
            first.id,
            _LINKED,
        )
        linked = [fact for fact in linked if any(bridge in fact.text for bridge in bridges)]
        vectors = store.fact_index.vectors(fact.id for fact in linked)
        options = [
            replace(fact_hit(fact, first.score), similarity=float(vectors[fact.id] @ search.vector))
            for fact in linked
            if fact.id in vectors
        ]
        if options:
            return [first, max(options, key=lambda hit: (len(terms(hit.text) & asked - covered), hit.similarity))]
    return []
