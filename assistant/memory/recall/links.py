"""Follows a name from one memory to another: "my sister's husband is Tom", then "Tom works at the mill"."""

from dataclasses import replace

from assistant.memory.facts import CURRENT
from assistant.memory.recall.relevance import is_about_someone_else, relevance
from assistant.memory.recall.search import Search, Shaper, fact_hit
from assistant.memory.records import Hit
from assistant.memory.store import Store
from assistant.text.sentences import PASSAGE_CHARACTERS
from assistant.text.words import match_query, names, terms, words
from models.protocols import Encoders

_LINKED = 20
_PAIRS = 5
_LIKELY = 0.3
_ANSWERED, _CLEARLY_BETTER = 3.0, 1.0  # in the reranker's logits


def follow(store: Store, encoders: Encoders, search: Search, hits: list[Hit], shape: Shaper) -> list[Hit]:
    """The linked pair that, read together, answers the question better than any one hit; or nothing."""
    query = search.query
    pairs = {
        frozenset((first.key, second.key)): (first, second)
        for first in reversed(hits)
        for second in _linked(store, search, first, shape)
    }
    candidates = [
        pair
        for pair in reversed(pairs.values())
        if not is_about_someone_else(query.text, f"{pair[0].text} {pair[1].text}")
    ][:_PAIRS]
    if not candidates or not query.english:
        return []
    texts = [f"{first.text} {second.text}" for first, second in candidates]
    joined = [
        replace(first, text=text, relevance=float(logit), similarity=max(first.similarity, second.similarity))
        for (first, second), text, logit in zip(candidates, texts, encoders.rerank(query.text, texts), strict=True)
    ]
    odds, best = max(zip(relevance(query, joined, encoders.embedder), range(len(joined)), strict=True))
    alone = max(hit.relevance or 0 for hit in hits)
    better = (joined[best].relevance or 0) > alone + (_CLEARLY_BETTER if alone > _ANSWERED else -_CLEARLY_BETTER)
    return list(candidates[best]) if odds >= _LIKELY and better else []


def _linked(store: Store, search: Search, hit: Hit, shape: Shaper) -> list[Hit]:
    """The closest other memory that has one of this hit's names."""
    asked = terms(search.query.text)
    # A name that the question has is no link: the search has already looked it up.
    bridges = [name for name in names(hit.text) if not terms(name) <= asked]
    if not bridges:
        return []
    lookup = match_query(" ".join(words(bridge)) for bridge in bridges)
    facts = store.facts.select(
        f"id IN (SELECT rowid FROM fact_words WHERE fact_words MATCH ? LIMIT ?) AND {CURRENT}", lookup, _LINKED
    )
    vectors = store.fact_index.vectors(fact.id for fact in facts)
    options = [
        replace(fact_hit(fact, hit.score), similarity=float(vectors[fact.id] @ search.vector))
        for fact in facts
        if fact.id in vectors
    ]
    # What is said of a boat or a school is often no fact about the user, and so is only in the log.
    messages = store.log.select(
        "id IN (SELECT rowid FROM message_words WHERE message_words MATCH ? ORDER BY rowid DESC LIMIT ?) AND "
        "role = 'user'"
        " AND NOT hidden AND length(text) <= ? AND (SELECT memory_on FROM chats WHERE id = chat_id)"
        " AND NOT EXISTS (SELECT 1 FROM fact_sources WHERE message_id = messages.id)",
        lookup,
        _LINKED,
        PASSAGE_CHARACTERS,
    )
    closeness = store.passage_index.current().best_passages([message.id for message in messages], search.vector)
    for each in messages:
        whole = Hit(
            "message",
            each.id,
            each.text,
            each.at,
            hit.score,
            each.ref,
            chat_id=each.chat_id,
            spans=((0, len(each.text)),),
        )
        options += filter(None, [shape(replace(whole, similarity=closeness.get(each.id, [0.0])[0]))])
    options = [
        option
        for option in options
        if option.text not in hit.text
        and hit.text not in option.text
        and any(bridge in option.text for bridge in bridges)
    ]
    return sorted(options, key=lambda option: (len(terms(option.text) & asked - terms(hit.text)), option.similarity))[
        -1:
    ]
