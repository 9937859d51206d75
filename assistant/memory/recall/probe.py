"""A query with its embedding and the scoring helpers that all sources of passages share."""

from functools import cached_property
from typing import NamedTuple

from assistant.language.days import day_of
from assistant.language.query import Query
from assistant.memory import topic_filter
from assistant.memory.indexing import embed_pending_facts
from assistant.store.records import DAY, Fact
from assistant.store.store import Store
from assistant.store.visibility import OWN_CHAT
from models.protocols import Encoders, Vectors

# Scores are in standard deviations of the query's similarity to the store. Tuned as docs/benchmarks.md describes.
KEYWORD = 0.25
SAME_CHAT = 0.4
_IN_PERIOD = 4.0
_FACT_CANDIDATES = 12
TYPICAL_SPREAD = (0.64, 0.04)


class NearFact(NamedTuple):
    fact: Fact
    score: float
    similarity: float


class Probe:
    def __init__(self, store: Store, encoders: Encoders, query: Query) -> None:
        self.store, self.encoders, self.query = store, encoders, query
        embed_pending_facts(store, encoders)
        topic_filter.screen_facts(store, encoders)
        self.vector: Vectors = encoders.embed([query.text], "query")[0]
        self.passages = store.passage_index.current()
        self._mean, self._deviation = self.passages.spread(self.vector) or TYPICAL_SPREAD

    def standard(self, similarity: float | None) -> float:
        """The similarity as a z-score. Something with no embedding yet gets 1, a fair match."""
        return 1.0 if similarity is None else (similarity - self._mean) / self._deviation

    @cached_property
    def near_facts(self) -> list[NearFact]:
        similarity = self.store.fact_index.nearest(self.vector, _FACT_CANDIDATES)
        keyword = self.store.facts.keyword_scores(self.query.words, _FACT_CANDIDATES)
        unseen = self.store.fact_index.vectors(keyword.keys() - similarity.keys())
        similarity |= {fact_id: float(vector @ self.vector) for fact_id, vector in unseen.items()}
        found = []
        for fact in self.store.facts.by_id(similarity.keys() | keyword.keys(), OWN_CHAT).values():
            score = self.standard(similarity.get(fact.id)) + KEYWORD * keyword.get(fact.id, 0)
            found.append(NearFact(fact, score, similarity.get(fact.id, 0)))
        return found

    def period_bonus(self, at: float) -> float:
        period = self.query.period
        if not period:
            return 0.0
        first, day, last = period.first, day_of(at), period.last
        if period.any_year and (first.month, first.day) <= (day.month, day.day) <= (last.month, last.day):
            return _IN_PERIOD
        if period.start <= at < period.end:
            return _IN_PERIOD
        # People tell of a thing in the days after it.
        return _IN_PERIOD / 2 if period.end <= at < period.end + 5 * DAY else 0.0
