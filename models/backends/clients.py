"""Clients for the chat model and the encoders, each of which runs in its own process."""

from collections.abc import Generator, Sequence
from pathlib import Path
from threading import Event
from typing import Any, Literal

import numpy as np

from models import catalogue, parts
from models.backends.worker import Worker
from models.cancelling import current_flag
from models.errors import ModelError
from models.folder import ModelFolder, check_gguf
from models.machine import total_ram
from models.protocols import (
    ChatModelInfo,
    Options,
    Piece,
    PrefillProgress,
    Prompt,
    PromptMessage,
    TaggedWindow,
    ToolCall,
    Turn,
    Vectors,
)
from models.tuning import Tuning

CHAT_MODEL, MEMORY_MODEL = "chat model", "memory model"
NOT_DOWNLOADED = "The memory models are not downloaded yet; get them in Settings or run `tuckaway setup`."
_BATCH = 1000
_VECTORS_KEPT = 64  # Routing and recall embed the same text, and a fact's text often equals its message.
_TURNS_KEPT = 64  # Routing, recall and the checks ask about one message, and its memories, several times.


class LlamaChat:
    def __init__(self, path: Path, context: int, tuning: Tuning | None = None) -> None:
        files = parts.paths(path)
        if path != files[0]:  # llama.cpp is given the first, and finds the others.
            raise ModelError(f"{path.name} is a later part of a model; choose {files[0].name} instead.")
        for file in files:
            check_gguf(file)
        if parts.total_size(path) > total_ram():
            raise ModelError(f"{path.name} is larger than this computer's memory; choose a smaller model.")
        self.worker = Worker(CHAT_MODEL, "models.backends.llama.engine:LlamaEngine", path, context, tuning or Tuning())
        self._info: ChatModelInfo | None = None

    def info(self) -> ChatModelInfo:
        self._info = self._info or self.worker.call("info")
        return self._info

    def count(self, prompt: Prompt) -> int:
        return self.worker.call("count", prompt)

    def sizes(self, texts: Sequence[str]) -> list[int]:
        return self.worker.call("sizes", texts) if texts else []

    def choose(
        self, prompt: Prompt, no_tool: str, cancel: Event, reply: Prompt | None = None
    ) -> Generator[PrefillProgress | ToolCall, None, None]:
        return self.worker.stream("choose", prompt, no_tool, reply, cancel=cancel)

    def generate(self, prompt: Prompt, options: Options, cancel: Event) -> Generator[Piece, None, None]:
        return self.worker.stream("generate", prompt, options, cancel=cancel)

    def prefill(self, prompt: Prompt, cancel: Event) -> Generator[PrefillProgress, None, None]:
        return self.worker.stream("prefill", prompt, cancel=cancel)

    def complete(
        self,
        messages: Sequence[PromptMessage],
        grammar: str,
        max_tokens: int,
        cancel: Event,
        schema: dict[str, Any] | None = None,
    ) -> str:
        return self.worker.call("complete", messages, grammar, max_tokens, cancel=cancel)

    def drop_cache(self) -> None:
        try:
            if self.worker.pid:
                self.worker.call("drop_cache")
        except ModelError:  # A model that cannot load must not hold up an erasure.
            self.worker.unload()

    def unload(self) -> None:
        self.worker.unload("save")

    def close(self) -> None:
        self.worker.close("save")


class SentenceEncoders:
    def __init__(self, folder: ModelFolder) -> None:
        self._folder = folder
        self._recent: dict[tuple[str, str], Vectors] = {}
        self._recently_tagged: dict[Turn, list[TaggedWindow]] = {}
        if not (folder.has(catalogue.RERANKER) and folder.has(catalogue.NLI)):
            raise ModelError(NOT_DOWNLOADED)
        folders = {entry: folder.runnable(entry) for entry in catalogue.ENCODERS}
        self.worker = Worker(MEMORY_MODEL, "models.encoders.engine:EncoderEngine", folders)

    @property
    def is_complete(self) -> bool:
        return all(map(self._folder.has, catalogue.EMBEDDERS))

    def embed(self, texts: Sequence[str], kind: Literal["query", "passage"]) -> Vectors:
        if not self.is_complete:
            return np.zeros((len(texts), catalogue.EMBEDDING_WIDTH), np.float32)
        known = dict(self._recent)  # A copy, as other threads embed too.
        if new := [text for text in dict.fromkeys(texts) if (text, kind) not in known]:
            known |= {(text, kind): row for text, row in zip(new, self._in_batches("embed", new, kind), strict=True)}
            self._recent = dict(list(known.items())[-_VECTORS_KEPT:])
        return np.array([known[text, kind] for text in texts])

    def rerank(self, query: str, passages: Sequence[str]) -> Vectors:
        self.prepare()
        return self.worker.call("rerank", query, passages)

    def entail(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        return np.array(self._in_batches("entail", pairs))

    def tag(self, graph: Path, turns: Sequence[Turn]) -> list[list[TaggedWindow]]:
        if not self.is_complete:
            raise ModelError(NOT_DOWNLOADED)
        known = dict(self._recently_tagged)
        if new := [turn for turn in dict.fromkeys(turns) if turn not in known]:
            known |= zip(new, self._in_batches("tag", new, graph), strict=True)
            self._recently_tagged = dict(list(known.items())[-_TURNS_KEPT:])
        return [known[turn] for turn in turns]

    def prepare(self) -> None:
        """Exports to ONNX any encoder that is downloaded but not yet exported."""
        self._folder.prepare(list(filter(self._folder.has, catalogue.ENCODERS)), lambda *_: None, current_flag())

    def _in_batches(self, method: str, items: Sequence[object], *arguments: object) -> list[Any]:
        """Calls `method` on `items` a batch at a time, as a child that is silent for minutes counts as hung."""
        self.prepare()
        batches = (list(items[start : start + _BATCH]) for start in range(0, len(items), _BATCH))
        return [row for batch in batches for row in self.worker.call(method, batch, *arguments)]

    def drop_cache(self) -> None:
        self._recent, self._recently_tagged = {}, {}

    def unload(self) -> None:
        self.worker.unload()

    def close(self) -> None:
        self.worker.close()
