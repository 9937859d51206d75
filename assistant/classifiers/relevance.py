"""Scores how relevant search hits are, to keep weak ones out of the prompt: a small model invents from them."""

import numpy as np

from assistant.classifiers.fitted import Classifier
from assistant.language import english
from assistant.language.query import Query
from assistant.language.words import commonness, stem, terms
from assistant.store.records import Hit
from models.catalogue import EMBEDDERS, RERANKER
from models.protocols import Vectors

RELEVANCE = Classifier("relevance", feature_version=1, encoders=(*EMBEDDERS, RERANKER))
_SIMILARITY_SCALE = (0.71, 0.07)


def features(query: Query, hits: list[Hit]) -> Vectors:
    middle, width = _SIMILARITY_SCALE
    personal, asks = bool(english.mentions_self(query.text) or query.speaker), english.is_question(query.text)
    rows = []
    for hit in hits:
        similarity, logit = ((hit.similarity or middle) - middle) / width, (hit.relevance or 0) / 4
        unranked, covered = hit.relevance is None, _coverage(query, hit.text)
        rows.append([
            similarity, logit, covered, unranked, unranked * similarity, personal, asks, personal and asks,
            personal * logit, personal * similarity, english.is_about_someone_else(query.text, hit.text),
        ])  # fmt: skip
    return np.array(rows, np.float32)


def relevance(query: Query, hits: list[Hit]) -> list[float]:
    """The probability that each hit is relevant to the query."""
    if not hits:
        return []
    rows = RELEVANCE.probabilities(features(query, hits))
    return [
        0.0 if english.is_about_someone_else(query.text, hit.text) else row["yes"]
        for hit, row in zip(hits, rows, strict=True)
    ]


def _coverage(query: Query, text: str) -> float:
    """The share of the query's words that the text has, the rarer ones counting for more."""
    present = terms(text)
    weights = {word: 7.5 - max(3.0, commonness(word)) for word in query.words}
    return sum(weight for word, weight in weights.items() if stem(word) in present) / (sum(weights.values()) or 1)
