"""Embeddings at one bit per component: small enough to keep in memory, and accurate enough for a shortlist."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from models.protocols import Vectors

Value = TypeVar("Value", bound=np.generic)
Quantised = NDArray[np.int8]
EXACT_UP_TO = 4000  # vectors
SHORTLIST = 1200
_SAMPLE = 1000
_INT8_SCALE = 300  # The components of a unit vector of this width stay well under 127 / 300.
_BLOCK = 16_384  # rows: a block's working arrays stay in the processor's cache, and adding a row copies one block


def quantised(vectors: Vectors) -> Quantised:
    return np.clip(np.rint(vectors * _INT8_SCALE), -127, 127).astype(np.int8)


def sampled(rows: NDArray[Value]) -> NDArray[Value]:
    return rows[:: max(1, len(rows) // _SAMPLE)]


def similarities(vectors: Quantised, query: Vectors) -> Vectors:
    if not len(vectors):
        return np.zeros(0, np.float32)
    # A matrix product would need a copy four times the size, and wake a pool of threads.
    return np.einsum("ij,j->i", vectors, query, dtype=np.float32) / np.float32(_INT8_SCALE)


@dataclass(frozen=True)
class BinaryIndex:
    # Embeddings cluster in one region, so their signs tell them apart only after this mean is subtracted.
    centre: Vectors
    blocks: tuple[NDArray[np.uint64], ...] = ()  # Transposed, so that each 64-bit word is one contiguous row.

    @classmethod
    def around(cls, sample: Quantised) -> "BinaryIndex":
        return cls(sample.sum(axis=0, dtype=np.float32) / np.float32(_INT8_SCALE * max(1, len(sample))))

    def extended(self, vectors: Quantised) -> "BinaryIndex":
        if not len(vectors):
            return self
        blocks, bits = list(self.blocks), _packed(vectors > np.floor(self.centre * _INT8_SCALE).astype(np.int8))
        if blocks and blocks[-1].shape[1] < _BLOCK:
            bits = np.hstack([blocks.pop(), bits])
        return replace(self, blocks=(*blocks, bits))

    def keeping(self, kept: NDArray[np.bool_]) -> "BinaryIndex":
        parts = np.split(kept, np.cumsum([block.shape[1] for block in self.blocks], dtype=np.int64))
        pairs = zip(self.blocks, parts, strict=False)
        return replace(self, blocks=tuple(block if part.all() else block.compress(part, 1) for block, part in pairs))

    def nearest(self, query: Vectors, count: int, rows: NDArray[np.intp] | None = None) -> NDArray[np.intp]:
        """The positions of the `count` nearest rows by Hamming distance, unordered. Needs over `count` candidates."""
        wanted = _packed(query[None] > self.centre)[:, 0]
        distances = np.concatenate([_distances(block, wanted) for block in self.blocks])
        chosen = np.argpartition(distances if rows is None else distances[rows], count)[:count]
        return chosen if rows is None else rows[chosen]


def _distances(block: NDArray[np.uint64], wanted: NDArray[np.uint64]) -> NDArray[np.int32]:
    distances = np.zeros(block.shape[1], np.uint16)
    for words, word in zip(block, wanted, strict=True):
        distances += np.bitwise_count(words ^ word)
    return distances.astype(np.int32)  # numpy partitions this width with vector instructions.


def _packed(signs: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(signs, axis=1)
    padded = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))
    return np.ascontiguousarray(np.ascontiguousarray(padded).view(np.uint64).T)
