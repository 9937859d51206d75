"""Scripted models, for testing logic quickly."""

import re
import zlib
from collections import defaultdict

import numpy as np

from assistant.chat import second_reading
from assistant.errors import Cancelled
from assistant.language.words import terms
from models import catalogue
from models.backends.templates.replies import HERMES, ReplyReader
from models.protocols import ChatModelInfo, Ended, PrefillProgress
from tests import scripted_tagger


class ScriptedChat:
    """Records its prompts. A token is a word."""

    def __init__(self, context=4096):
        self.context, self.prompts, self.prefills, self.cache_drops = context, [], [], 0
        self.reply = lambda messages: "Noted."
        self.completion = lambda messages, grammar: ""
        self.second_reading = lambda notes, question: "unknown"
        self.calls = lambda message: []
        self.parameters, self.native_tools = 1000, False
        self.choice_prompts = []
        self.thought_last = self.last_options = None

    def become_capable(self):
        self.parameters, self.native_tools = 3e9, True

    def info(self):
        return ChatModelInfo(self.context, self.parameters, native_tools=self.native_tools, can_think=self.native_tools)

    def count(self, prompt):
        return sum(len(message["content"].split()) + 4 for message in prompt.messages)

    def sizes(self, texts):
        return [len(text.split()) for text in texts]

    def generate(self, prompt, options, cancel):
        assert self.count(prompt) < self.context
        self.prompts.append(prompt.messages)
        self.thought_last, self.last_options = prompt.think, options
        reply, reader, count = self.reply(prompt.messages), ReplyReader(HERMES), 0
        for piece in re.findall(r"\s*\S+", reply) if isinstance(reply, str) else reply:
            if cancel.is_set():
                raise Cancelled
            count += 1
            yield from [piece] if isinstance(piece, PrefillProgress) else reader.feed(piece)
        yield from reader.finish()
        yield Ended(count, complete=True)

    def choose(self, prompt, no_tool, cancel, reply=None):
        self.choice_prompts.append(prompt)
        yield from self.calls(prompt.messages[-1]["content"])

    def prefill(self, prompt, cancel):
        if not prompt.aside:
            (self.choice_prompts if prompt.tools else self.prefills).append(prompt)
        yield PrefillProgress(0, 0)

    def complete(self, messages, grammar, max_tokens, cancel, schema=None):
        if messages[0] == second_reading.OPENING.messages[0]:
            *notes, question = messages[-1]["content"].splitlines()
            return self.second_reading([note.removeprefix("- ") for note in notes], question)
        return self.completion(messages, grammar)

    def drop_cache(self):
        self.cache_drops += 1

    @property
    def last_prompt(self):
        return "\n".join(message["content"] for message in self.prompts[-1])


class WordEncoders:
    """Texts are alike as far as they share words."""

    is_complete, width = True, catalogue.EMBEDDING_WIDTH

    def embed(self, texts, kind):
        vectors = np.zeros((len(texts), self.width), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for term in terms(text) or {""}:
                vector += np.random.default_rng(zlib.crc32(term.encode())).normal(size=self.width)
        # Even unrelated texts have a cosine of about 0.6 under the real embedder.
        vectors = 0.4**0.5 * vectors / np.linalg.norm(vectors, axis=1, keepdims=True) + (0.6 / self.width) ** 0.5
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def rerank(self, query, passages):
        return np.array([8.0 if terms(query) & terms(passage) else -11.0 for passage in passages], np.float32)

    def entail(self, pairs):
        return np.zeros((len(pairs), 387), np.float32)


class ScriptedRuntime:
    def __init__(self, encoders=None):
        self.model, self.encoder = ScriptedChat(), encoders or WordEncoders()

    def chat(self):
        return self.model

    def encoders(self):
        return self.encoder

    def capable_model(self):
        return self.model if self.model.info().capable else None

    def note_writer(self, message_id, *, imported):
        return self.capable_model()

    def drop_cache(self):
        self.model.drop_cache()

    def close(self):
        pass

    load_chat_meanwhile = apply_tuning = unload = wait_until_closed = close

    def let_go_of(self, path):
        pass


class Memoised:
    """Real encoders that work each text out once, for tests that repeat a few texts very often."""

    def __init__(self, encoders):
        self.is_complete, self._encoders, self._known = True, encoders, defaultdict(dict)

    def embed(self, texts, kind):
        return self._once(("embed", kind), texts, lambda new: self._encoders.embed(new, kind))

    def rerank(self, query, passages):
        return self._once(("rerank", query), passages, lambda new: self._encoders.rerank(query, new))

    def entail(self, pairs):
        return self._once("entail", pairs, self._encoders.entail)

    def tag(self, graph, turns):
        return self._once("tag", turns, lambda new: self._encoders.tag(graph, new), list)

    def _once(self, call, items, work_out, gather=np.array):
        known = self._known[call]
        if new := list(dict.fromkeys(item for item in items if item not in known)):
            known.update(zip(new, work_out(new), strict=True))
        return gather([known[item] for item in items])


def script_learning(monkeypatch):
    """The fitted weights mean nothing on scripted vectors, so the models that have them are scripted too."""
    from assistant.classifiers import request_kinds, revealing, secret_values, situations, tagger, topics
    from assistant.memory.forgetting import weighing
    from assistant.memory.recall import bearing
    from assistant.tools import router

    monkeypatch.setattr(tagger, "read", scripted_tagger.read)
    monkeypatch.setattr(tagger, "judge", lambda head, turns, _: [{"none": 1.0} for _ in turns])
    monkeypatch.setattr(tagger, "compare", scripted_tagger.compare)
    monkeypatch.setattr(
        revealing, "probabilities", lambda suspects, _: weighing.RevealScorer().probabilities(list(suspects))
    )
    monkeypatch.setattr(
        secret_values, "probabilities_in_context", lambda doubtful, *_: [each.logit > 0 for each in doubtful]
    )
    monkeypatch.setattr(topics, "probabilities", lambda pairs, _: [0] * len(pairs))
    monkeypatch.setattr(request_kinds, "is_about_consuming", lambda *_: 1)
    monkeypatch.setattr(bearing, "judged", lambda store, encoders, query, hits: list(hits))
    monkeypatch.setattr(situations, "of_request", lambda *_: {"none": 1.0})
    monkeypatch.setattr(tagger, "read_reply", lambda *_: (defaultdict(float, other=1), []))
    monkeypatch.setattr(request_kinds, "kind_of", scripted_tagger.kind_of)
    monkeypatch.setattr(router, "plainly_needs_no_tool", lambda *_: False)
