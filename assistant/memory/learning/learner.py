"""Works through the durable learning queue, one message at a time."""

from threading import Event

from assistant.errors import Cancelled, ModelError, StoreError, explain
from assistant.memory.indexing import embed_pending_facts
from assistant.memory.learning import assist, classifier, reconcile
from assistant.memory.learning.own_words import own_sentences
from assistant.memory.learning.reconcile import Candidate
from assistant.memory.learning.statements import Statement, statements
from assistant.memory.learning.validity import validity
from assistant.memory.records import Message
from assistant.memory.store import Store
from assistant.runtime import Runtime
from assistant.text.words import terms
from models.protocols import Encoders, Vectors

_EMBED_BATCH = 8
_ANSWER_BONUS = 0.25  # The assistant asked about the user, so the answer is more likely a fact.
_ON_TOPIC = {"english": 0.82, "multilingual": 0.42}


class Learner:
    def __init__(self, store: Store, runtime: Runtime) -> None:
        self._store = store
        self._runtime = runtime

    def learn_next(self, cancel: Event) -> list[int] | None:
        """The facts that the newest queued message taught, or None if the queue is empty."""
        queued = self._store.jobs.next("learn", 1)
        return self.learn(queued[0], cancel) if queued else None

    def learn(self, message: Message, cancel: Event) -> list[int]:
        """A failure is recorded on the job, which stays queued, and is raised."""
        store = self._store
        encoders = self._runtime.encoders()
        try:
            candidates = self._candidates(message, encoders, cancel) if store.settings["learning.mode"] != "off" else []
            for candidate in candidates:
                if cancel.is_set():
                    raise Cancelled
                reconcile.compare(store, candidate, message.at, encoders, self._runtime.capable_model(), cancel)
        except (Cancelled, StoreError):
            raise
        except Exception as error:
            store.jobs.fail("learn", message.id, explain(error))
            raise ModelError(f"Learning failed. {explain(error)}") from error
        with store.db.transaction():
            if not store.jobs.finish("learn", message, encoders.embedder):
                return []
            ask_first = store.settings["learning.mode"] == "ask"
            return [reconcile.apply(store, candidate, message, ask_first=ask_first) for candidate in candidates]

    def _candidates(self, message: Message, encoders: Encoders, cancel: Event) -> list[Candidate]:
        while embed_pending_facts(self._store, encoders):
            if cancel.is_set():
                raise Cancelled
        reply, earlier = (self._store.log.previous(message, role) for role in ("assistant", "user"))
        answered = reply.text if reply and (not earlier or earlier.id < reply.id) else ""
        found = statements(message.text, answered, earlier.text if earlier else "")
        candidates = []
        for start in range(0, len(found), _EMBED_BATCH):
            if cancel.is_set():
                raise Cancelled
            candidates += self._lasting(found[start : start + _EMBED_BATCH], message, encoders)
        if model := self._runtime.capable_model():
            texts = [earlier.text if earlier else "", message.text]
            context = " ".join(text[start:stop] for text in texts for start, stop in own_sentences(text))
            for candidate in candidates:
                text = assist.rewrite(candidate.statement.text, context, model, cancel)
                if text != candidate.statement.text:
                    candidate.statement = Statement(text, candidate.statement.span, candidate.statement.corrects)
                    candidate.vector = encoders.embed([text], "passage")[0]
        return [candidate for candidate in candidates if not self._is_unwanted(candidate, encoders)]

    def _lasting(self, found: list[Statement], message: Message, encoders: Encoders) -> list[Candidate]:
        texts = [statement.text for statement in found]
        vectors = encoders.embed(texts, "passage")
        scores = classifier.lasting(texts, vectors, encoders.embedder)
        kinds = classifier.categories(texts, vectors, encoders.embedder)
        return [
            Candidate(statement, vector, category, validity(statement.text, message.at))
            for statement, vector, score, category in zip(found, vectors, scores, kinds, strict=True)
            if score + _ANSWER_BONUS * (statement.is_answer or statement.corrects) >= classifier.LASTING
        ]

    def _is_unwanted(self, candidate: Candidate, encoders: Encoders) -> bool:
        unwanted = self._store.settings["learning.never_categories"]
        if candidate.category in unwanted or (candidate.category == "safety" and "health" in unwanted):
            return True
        topics = self._store.settings["learning.never_topics"]
        if not topics:
            return False
        if any(terms(topic) and terms(topic) <= terms(candidate.statement.text) for topic in topics):
            return True
        similarity: Vectors = encoders.embed(topics, "query") @ candidate.vector
        return bool(similarity.max() >= _ON_TOPIC[encoders.embedder])
