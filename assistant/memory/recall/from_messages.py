"""The log as a source of passages. A message scores by its own words, and by what lies around it."""

import math
from collections import defaultdict
from dataclasses import replace

from assistant.language.query import Query
from assistant.language.sentences import PASSAGE_CHARACTERS, passages
from assistant.language.text import Span, overlaps
from assistant.language.words import content_words, terms
from assistant.memory.recall.probe import KEYWORD, SAME_CHAT, Probe
from assistant.store.lookups import Outline
from assistant.store.records import Hit, message_hit
from assistant.store.vectors import Closest
from assistant.store.visibility import MEMORY

_AFTER_A_QUESTION = 0.3  # The turn that answers a matching question.
_BEFORE_A_MATCH = 0.25
_NEARBY = 0.12
_LENGTH = 0.6
_SPEAKER = 2.0
_OUTDATED = 4.0
_CANDIDATES = 60
_WITH_NEIGHBOURS = 24


def message_hits(probe: Probe, count: int) -> list[Hit]:
    store, query, candidates = probe.store, probe.query, max(count, _CANDIDATES)
    keyword = store.lookups.keyword_scores(query.words, candidates)
    # A fact that matches also leads to the messages that taught it.
    fact_score = {near.fact.id: near.score for near in probe.near_facts}
    through_key: dict[int, float] = {}
    for message_id, fact_id in store.lookups.sources_of(fact_score):
        through_key[message_id] = max(through_key.get(message_id, -9), fact_score[fact_id])
    ids = {*keyword, *through_key, *probe.passages.nearest(probe.vector, candidates, store.lookups.ids_to_search())}
    if query.period:
        ids.update(store.lookups.latest_in(query.period))
    closest = probe.passages.best_passages(list(ids), probe.vector)

    def own_score(message_id: int) -> float:
        similarity = closest[message_id].similarity if message_id in closest else None
        score = probe.standard(similarity) + KEYWORD * keyword.get(message_id, 0)
        return max(score, (score + through_key.get(message_id, score)) / 2)

    leaders = sorted(ids, key=own_score, reverse=True)[:_WITH_NEIGHBOURS]
    # Likewise, a summary that matches leads to the messages that it was made from.
    for summary_id, message_id in store.summaries.sources_of(leaders):
        through_key[message_id] = max(through_key.get(message_id, -9), own_score(summary_id))
    around = store.lookups.neighbours(leaders)
    nearby = {*through_key, *(each for neighbours in around.values() for each in neighbours if each)} - ids
    closest |= probe.passages.best_passages(list(nearby), probe.vector)
    outlines = store.lookups.outlines(ids | nearby)
    scores = _in_context(probe, {message_id: own_score(message_id) for message_id in outlines}, outlines, around)
    top = sorted(scores, key=scores.__getitem__, reverse=True)[: count + 4]
    return _as_hits(probe, {message_id: scores[message_id] for message_id in top}, closest)


def _in_context(
    probe: Probe, own: dict[int, float], outlines: dict[int, Outline], around: dict[int, tuple[int | None, ...]]
) -> dict[int, float]:
    scores = dict(own)
    chat_best: dict[int | None, float] = defaultdict(float)
    for message_id, score in own.items():
        chat_best[outlines[message_id].chat_id] = max(chat_best[outlines[message_id].chat_id], score)
    for message_id in around.keys() & outlines.keys():
        shares = (_BEFORE_A_MATCH, _AFTER_A_QUESTION if outlines[message_id].asks else 0, _NEARBY, _NEARBY)
        for neighbour, share in zip(around[message_id], shares, strict=True):
            if neighbour is not None and neighbour in scores:
                scores[neighbour] += share * max(0, own[message_id])
    for message_id, outline in outlines.items():
        scores[message_id] += (
            SAME_CHAT * chat_best[outline.chat_id]
            + probe.period_bonus(outline.at)
            + _LENGTH * math.log(min(max(outline.length, 30), 300) / 120)
            + (_SPEAKER if outline.role == probe.query.speaker else 0)
        )
    return scores


def _as_hits(probe: Probe, scores: dict[int, float], closest: dict[int, Closest]) -> list[Hit]:
    ended = [taught for taught in probe.store.facts.spans_in(scores) if taught.fact.ended]
    hits = []
    for message in probe.store.log.by_id(scores, MEMORY).values():
        nearest = closest.get(message.id, Closest())
        span = _passage(probe.query, message.text, nearest.span)
        if message.blocked_spans and not content_words(message.text[slice(*span)]):
            continue
        outdated = overlaps(span, [taught.span for taught in ended if taught.message_id == message.id])
        score = scores[message.id] - (_OUTDATED if outdated and not probe.query.about_before else 0)
        hits.append(replace(message_hit(message, (span,), score), outdated=outdated, similarity=nearest.similarity))
    return hits


def _passage(query: Query, text: str, closest: Span) -> Span:
    """The part of a long message with most of the query's words, or else the closest in meaning."""
    if len(text) <= PASSAGE_CHARACTERS:
        return 0, len(text)
    wanted = [term for word in query.words for term in terms(word)]

    def merit(span: Span) -> float:
        lowered = text[slice(*span)].lower()
        return sum(term in lowered for term in wanted) + (1.5 if span == closest else 0)

    return max(passages(text), key=merit, default=closest)
