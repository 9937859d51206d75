"""Documents as a source of passages. A page scores by its keywords and by its passage that is nearest in meaning."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath

from assistant.language import english
from assistant.language.query import Query
from assistant.language.text import Span
from assistant.language.words import commonness, content_words, language_of, stem, terms
from assistant.memory.recall.probe import TYPICAL_SPREAD, Probe
from assistant.store.log import Log
from assistant.store.records import Hit, Page, page_hit
from assistant.store.vectors import Closest
from models.catalogue import multilingual_part
from models.protocols import Vectors

_CANDIDATES = 60
_KEYWORD = 0.25
_LEADING = 0.5
_NAMED = 1.5  # The question has a word of the file's name.
_PAGE_ASKED_FOR = 5.0
_SPREAD_OF_TRANSLATIONS = (0.2, 0.12)  # The mean and deviation of the multilingual cosine of unrelated texts.
_SAYS_NOTHING = terms("copy final draft new old scan document doc file untitled version")


def document_hits(probe: Probe, count: int) -> list[Hit]:
    log = probe.store.log
    return passages_in(log, log.documents.paths_for_all_chats(), probe.query, probe.vector, count)


def passages_in(log: Log, paths: dict[int, str], query: Query, vector: Vectors, count: int) -> list[Hit]:
    """The best passage of each of the best pages. `paths` are the documents to search, by id."""
    if not paths:
        return []
    hits = {hit.id: hit for hit in _by_words_and_meaning(log, paths, query, vector, count)}
    # Keywords and the English model favour the query's own language, so others go by the multilingual model alone.
    index, vector, (mean, deviation) = log.pages.index.current(), multilingual_part(vector), _SPREAD_OF_TRANSLATIONS
    pages = log.pages.by_id([*hits, *index.nearest(vector, count, log.pages.ids_in(paths))])
    foreign = [page.id for page in pages.values() if language_of(page.text) != language_of(query.text)]
    for page_id, (cosine, span) in index.best_passages(foreign, vector).items():
        hit = page_hit(pages[page_id], span, (cosine - mean) / deviation)
        best = max(hit, hits.get(page_id, hit), key=lambda each: each.score)
        hits[page_id] = replace(best, similarity=cosine, is_translated=True)
    return sorted(hits.values(), key=lambda hit: -hit.score)[:count]


def _by_words_and_meaning(log: Log, paths: dict[int, str], query: Query, vector: Vectors, count: int) -> list[Hit]:
    index, candidates = log.pages.index.current(), max(count, _CANDIDATES)
    keyword = log.pages.keyword_scores_within(query.words, *paths) if len(paths) == 1 else {}
    # In a document of a few pages, no word is rare.
    keyword = dict(Counter(keyword).most_common(candidates)) or log.pages.keyword_scores(query.words, candidates, paths)
    named = named_in(query.text, paths)
    number = english.page_named_in(query.text)
    asked_for = log.pages.ids_in(named or paths, number).tolist()[:candidates] if number else []
    own_pages = log.pages.ids_in(paths)
    ids = {*keyword, *asked_for, *index.nearest(vector, candidates, own_pages)}
    if named and len(named) < len(paths):
        ids.update(index.nearest(vector, candidates // 2, log.pages.ids_in(named)))
    closest = index.best_passages(list(ids), vector)
    mean, deviation = index.spread(vector, own_pages if len(paths) == 1 else None) or TYPICAL_SPREAD
    in_named = set(log.pages.ids_in(named).tolist())

    def score(page_id: int) -> float:
        by_meaning = (closest[page_id].similarity - mean) / deviation if page_id in closest else 1.0
        bonus = _NAMED * (page_id in in_named) + _PAGE_ASKED_FOR * (page_id in asked_for)
        return by_meaning + _KEYWORD * keyword.get(page_id, 0) + bonus

    hits = []
    for page in log.pages.by_id(sorted(ids, key=score, reverse=True)[:count]).values():
        nearest = closest.get(page.id, Closest())
        hit = page_hit(page, _passage(query, page, nearest.span), score(page.id))
        hits.append(replace(hit, similarity=nearest.similarity))
    hits.sort(key=lambda hit: -hit.score)
    if len(paths) == 1 or not hits:
        return hits
    # The best hit shows which document is meant, so score its pages again against each other alone.
    leader = hits[0].document_id or 0
    own = _by_words_and_meaning(log, {leader: paths[leader]}, query, vector, count)
    own = [replace(hit, score=hit.score - own[0].score + hits[0].score + _LEADING) for hit in own]
    return sorted([*own, *(hit for hit in hits if hit.document_id != leader)], key=lambda hit: -hit.score)[:count]


def named_in(text: str, paths: dict[int, str]) -> list[int]:
    """The documents whose names have most in common with the text, if any has a word of it."""
    said = terms(text)
    shared = {document_id: len(said & _terms_of_name(path)) for document_id, path in paths.items()}
    most = max(shared.values(), default=0)
    return [document_id for document_id, count in shared.items() if count == most > 0]


@lru_cache(maxsize=20_000)
def _terms_of_name(path: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", PurePath(path).stem)
    return (
        frozenset(stem(word) for word in content_words(spaced) if len(word) > 2 or re.fullmatch(r"\d[a-z]", word))
        - _SAYS_NOTHING
    )


def _passage(query: Query, page: Page, closest: Span) -> Span:
    """The span of the page's passage with most of the query's rarer words, or else the closest in meaning."""
    weights = {stem(word): max(0.2, 1 - commonness(word) / 7) for word in query.words}

    def merit(span: Span) -> float:
        lowered = page.text[slice(*span)].lower()
        return sum(weight for term, weight in weights.items() if term in lowered) + (0.6 if span == closest else 0)

    return max(page.passages, key=merit)
