"""The memory models under ONNX Runtime, as they run inside the encoders' process.

Each text is run alone, on one core, and several texts run side by side. Nothing is wasted on padding, and a text's
result never depends on what it came with.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from threading import Event

import numpy as np
import onnxruntime

from models.catalogue import Entry
from models.encoders import files
from models.encoders.tokens import Tokeniser
from models.machine import physical_cores
from models.protocols import Vectors


class _Model:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # Both hold on to their peak of memory.
        self._session = onnxruntime.InferenceSession(folder / files.GRAPH, options, ["CPUExecutionProvider"])
        self._wanted = [each.name for each in self._session.get_inputs()]
        self._tokeniser = Tokeniser(folder)

    def run(self, texts: Sequence[str]) -> Vectors:
        """One text, or one pair."""
        inputs = self._tokeniser.inputs(*texts)
        return self._session.run(None, {name: inputs[name] for name in self._wanted})[0][0]


class EncoderEngine:
    def __init__(self, cancel: Event, embedders: list[tuple[Entry, Path, float]], reranker: Path, nli: Path) -> None:
        onnxruntime.disable_telemetry_events()  # Besides the variable that the parent sets.
        self._cores = ThreadPoolExecutor(physical_cores())
        self._embedders = [(entry, _Model(folder), share) for entry, folder, share in embedders]
        self._reranker_folder, self._nli_folder = reranker, nli

    @cached_property
    def _reranker(self) -> _Model:
        return _Model(self._reranker_folder)

    @cached_property
    def _nli(self) -> _Model:
        return _Model(self._nli_folder)

    def embed(self, texts: Sequence[str], kind: str) -> Vectors:
        """Several models' vectors stand side by side, so that a dot product is the weighted mean of theirs."""
        running = []
        for entry, model, share in self._embedders:
            prefix = entry.query_prefix if kind == "query" else entry.passage_prefix
            running.append((share, self._cores.map(model.run, [[prefix + text] for text in texts])))
        parts = [share**0.5 * np.array(list(rows)) for share, rows in running]
        return np.nan_to_num(np.hstack(parts))  # sqlite-vec would store a NaN without complaint.

    def rerank(self, query: str, passages: Sequence[str]) -> Vectors:
        logits = self._cores.map(self._reranker.run, [(query, passage) for passage in passages])
        return np.array(list(logits), np.float32).ravel()

    def entail(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        return np.array(list(self._cores.map(self._nli.run, pairs)))
