"""The memory models under ONNX Runtime, as they run inside the encoders' process.

Each text is run alone, on one core, and several texts run side by side. Nothing is wasted on padding, and a text's
result never depends on the other texts in its batch.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from threading import Event

import numpy as np
import onnxruntime

from models.catalogue import EMBEDDERS, MULTILINGUAL_EMBEDDER, NLI, RERANKER, Entry
from models.encoders import files
from models.encoders.tokens import Tokeniser
from models.encoders.turns import types_of, windows
from models.machine import physical_cores
from models.protocols import TaggedWindow, Turn, Vectors


class _Model:
    def __init__(self, graph: Path, tokeniser: Tokeniser) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # Both hold on to their peak of memory.
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._wanted = [each.name for each in self._session.get_inputs()]
        self.tokeniser = tokeniser

    @classmethod
    def in_folder(cls, folder: Path) -> "_Model":
        return cls(folder / files.GRAPH, Tokeniser(folder))

    def run(self, texts: Sequence[str]) -> Vectors:
        """Returns the model's output for one text, or one pair."""
        return self._output(self.tokeniser.inputs(*texts))

    def tag(self, turn: Turn) -> list[TaggedWindow]:
        return [
            TaggedWindow(each, self._output(self.tokeniser.inputs_for([token.id for token in each], types_of(each))))
            for each in windows(self.tokeniser.pieces, turn)
        ]

    def _output(self, inputs: dict[str, np.ndarray]) -> Vectors:
        return self._session.run(None, {name: inputs[name] for name in self._wanted})[0][0]


class EncoderEngine:
    def __init__(self, cancel: Event, folders: dict[Entry, Path]) -> None:
        onnxruntime.disable_telemetry_events()  # Besides the variable that the parent sets.
        self._cores = ThreadPoolExecutor(physical_cores())
        self._model = cache(lambda entry: _Model.in_folder(folders[entry]))
        self._tagger = cache(lambda graph: _Model(graph, self._model(MULTILINGUAL_EMBEDDER).tokeniser))

    def embed(self, texts: Sequence[str], kind: str) -> Vectors:
        """Concatenates the embedders' embeddings, scaled so that a dot product is the weighted mean of theirs."""
        running = []
        for entry, share in EMBEDDERS.items():
            prefix = entry.query_prefix if kind == "query" else entry.passage_prefix
            running.append((share, self._cores.map(self._model(entry).run, [[prefix + text] for text in texts])))
        parts = [share**0.5 * np.array(list(rows)) for share, rows in running]
        return np.nan_to_num(np.hstack(parts))  # sqlite-vec would store a NaN without complaint.

    def rerank(self, query: str, passages: Sequence[str]) -> Vectors:
        logits = self._cores.map(self._model(RERANKER).run, [(query, passage) for passage in passages])
        return np.array(list(logits), np.float32).ravel()

    def entail(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        return np.array(list(self._cores.map(self._model(NLI).run, pairs)))

    def tag(self, turns: Sequence[Turn], graph: Path) -> list[list[TaggedWindow]]:
        return list(self._cores.map(self._tagger(graph).tag, turns))
