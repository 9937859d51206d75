"""Searches every source of passages, merges the hits on one score scale, and reranks them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from assistant.memory import topic_filter
from assistant.memory.recall.from_documents import document_hits
from assistant.memory.recall.from_facts import fact_hits
from assistant.memory.recall.from_messages import message_hits
from assistant.memory.recall.probe import Probe
from assistant.store.records import Hit

# A source gives at least its best `count` passages, scored as probe.py describes.
PassageSource = Callable[[Probe, int], list[Hit]]
SOURCES: dict[str, PassageSource] = {"facts": fact_hits, "messages": message_hits, "documents": document_hits}
OF_THE_USER = ("facts", "messages")  # A document is not the user.
Shaper = Callable[[Hit], Hit | None]

_RERANKER = 0.2
_MOST_RERANKED = 24
_BEFORE_SHAPING = 30


class Search(Probe):
    def hits(
        self, count: int, sources: Sequence[str] = OF_THE_USER, *, rerank: bool = True, shape: Shaper | None = None
    ) -> list[Hit]:
        """The top hits, best first. `shape` may shorten or drop a hit before the reranker spends time on it."""
        depth = count + count // 2 if rerank else count
        wanted = max(depth, _BEFORE_SHAPING) if shape else depth
        found = [hit for name in sources for hit in SOURCES[name](self, wanted)]
        found.sort(key=lambda hit: -hit.score)
        found = list(filter(None, map(shape, found)) if shape else found)[:depth]
        if topic_filter.screen_messages(self.store, self.encoders, (hit.id for hit in found if hit.is_a_message)):
            return self.hits(count, sources, rerank=rerank, shape=shape)
        return (self._reranked(found) if rerank else found)[:count]

    def _reranked(self, hits: list[Hit]) -> list[Hit]:
        """Reranks the top hits. Document passages are slow to rerank and gain nothing, so they get the middle logit."""
        judged = [hit for hit in hits[:_MOST_RERANKED] if not hit.file]
        if not judged or not self.query.english:  # The reranker knows English alone.
            return hits
        logits = dict(
            zip(judged, self.encoders.rerank(self.query.text, [hit.text for hit in judged]).tolist(), strict=True)
        )
        lowest, middle = min(logits.values()), (min(logits.values()) + max(logits.values())) / 2
        head = [
            replace(hit, relevance=logits.get(hit), score=hit.score + _RERANKER * (logits.get(hit, middle) - lowest))
            for hit in hits[:_MOST_RERANKED]
        ]
        return sorted(head, key=lambda hit: -hit.score) + hits[_MOST_RERANKED:]
