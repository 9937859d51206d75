"""Nearest-neighbour search among facts.

Their embeddings are in sqlite-vec, which scans them all for each search. So with many facts, a quantised copy in
memory shortlists the few to read.
"""

import secrets
import threading
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assistant.store.binary_index import (
    EXACT_UP_TO,
    SHORTLIST,
    BinaryIndex,
    Quantised,
    quantised,
    sampled,
    similarities,
)
from assistant.store.database import Database, id_list
from assistant.store.spaces import is_crowded
from assistant.store.visibility import Scope
from models.protocols import Vectors

_SCANNED_UP_TO = 1500
_SPARE = 4  # Extra candidates, as the quantised copy may put near ties in the wrong order.
_LOAD_BATCH = 1024
# `facts.embedded` holds a random stamp of the fact's current embedding, by which a stale copy is detected.
_STAMP_BITS = 30
_LATEST_STAMP = "fact_vector_stamp"


class FactIndex:
    def __init__(self, db: Database, scope: Scope) -> None:
        self._db, self._scope = db, scope
        self._copy: _Copy = db.held.get("fact") or db.held.setdefault("fact", _Copy(db))

    def add(self, fact_id: int, vector: Vectors) -> None:
        stamp = 1 + secrets.randbelow((1 << _STAMP_BITS) - 1)
        with self._db.transaction():
            self._db.write("DELETE FROM fact_vectors WHERE rowid = ?", fact_id)
            self._db.write("INSERT INTO fact_vectors (rowid, vector) VALUES (?, ?)", fact_id, _blob(vector))
            self._db.write("UPDATE facts SET embedded = ? WHERE id = ?", stamp, fact_id)
            self._db.set_state(_LATEST_STAMP, stamp)

    def nearest(self, vector: Vectors, count: int) -> dict[int, float]:
        """Maps the ids of the `count` nearest facts to their cosine similarity, nearest first."""
        own = f"facts WHERE {self._scope.facts_in_space()}" if is_crowded(self._db, self._scope) else ""
        if held := self._copy.current():
            ids = held.nearest(vector, count + _SPARE, self._db.id_array(own) if own else None)
            distances = [(i, float(np.linalg.norm(each - vector))) for i, each in self.vectors(ids).items()]
            rows = sorted(distances, key=lambda row: row[1])[:count]
        else:
            near = "SELECT rowid, distance FROM fact_vectors WHERE vector MATCH ? AND k = ?"
            rows = self._db.rows(near + (own and f" AND rowid IN (SELECT id FROM {own})"), _blob(vector), count)
        return {fact_id: 1 - distance**2 / 2 for fact_id, distance in rows}

    def vectors(self, fact_ids: Iterable[int]) -> dict[int, Vectors]:
        return _read(self._db, fact_ids)


@dataclass(frozen=True)
class _Held:
    keys: NDArray[np.int64]  # Each is a fact's id in the high bits and its stamp in the low bits.
    vectors: Quantised
    signs: BinaryIndex

    def nearest(self, query: Vectors, count: int, among: NDArray[np.int64] | None) -> list[int]:
        ids = self.keys >> _STAMP_BITS
        rows = np.arange(len(ids)) if among is None else np.flatnonzero(np.isin(ids, among))
        if len(rows) > EXACT_UP_TO:
            rows = self.signs.nearest(query, SHORTLIST, rows)
        return ids[rows[np.argsort(-similarities(self.vectors[rows], query))[:count]]].tolist()


class _Copy:
    def __init__(self, db: Database) -> None:
        self._db, self._lock = db, threading.Lock()
        self._version: tuple[int, int | None] = (0, None)
        self._held: _Held | None = None

    def current(self) -> _Held | None:
        """The in-memory index, updated with every process's changes, or None while the facts are few enough to scan."""
        with self._lock:
            count = self._db.value("SELECT (SELECT count(*) FROM facts) - count(*) FROM facts WHERE NOT embedded")
            version = count, self._db.state(_LATEST_STAMP)
            if version != self._version:
                self._held = self._caught_up() if count > _SCANNED_UP_TO else None
                self._version = version
            return self._held

    def drop_deleted(self) -> None:
        if self._held:
            self.current()

    def _caught_up(self) -> _Held | None:
        stored = self._db.id_array(f"(SELECT id << {_STAMP_BITS} | embedded AS id FROM facts WHERE embedded)")
        held, keys, parts = self._held, [], []
        if held and (alive := np.isin(held.keys, stored)).any():
            keys, parts = [held.keys[alive]], [held.vectors if alive.all() else held.vectors[alive]]
            stored = stored[~np.isin(stored, held.keys)]
        for start in range(0, len(stored), _LOAD_BATCH):
            by_id = {key >> _STAMP_BITS: key for key in stored[start : start + _LOAD_BATCH].tolist()}
            if found := _read(self._db, by_id):
                keys.append(np.array([by_id[fact_id] for fact_id in found]))
                parts.append(quantised(np.array(list(found.values()))))
        if not parts:
            return None
        vectors = np.vstack(parts)
        return _Held(np.concatenate(keys), vectors, BinaryIndex.around(sampled(vectors)).extended(vectors))


def _read(db: Database, fact_ids: Iterable[int]) -> dict[int, Vectors]:
    # The join makes sqlite-vec look each one up. Given a list, it would read them all.
    listed = "SELECT value, vector FROM json_each(?) CROSS JOIN fact_vectors ON fact_vectors.rowid = value"
    return {fact_id: np.frombuffer(blob, np.float32) for fact_id, blob in db.rows(listed, id_list(fact_ids))}


def _blob(vector: Vectors) -> bytes:
    return vector.astype(np.float32).tobytes()
