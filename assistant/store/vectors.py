"""Nearest-neighbour search among the passages of messages and pages.

An in-memory index of one bit per component makes a shortlist, whose embeddings are then read from the file.
"""

import threading
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.language.text import Span
from assistant.store.binary_index import (
    EXACT_UP_TO,
    SHORTLIST,
    BinaryIndex,
    Quantised,
    quantised,
    sampled,
    similarities,
)
from assistant.store.database import IN, Database, id_list
from models.protocols import Vectors

Ids = NDArray[np.int64]
_SMALLEST_SAMPLE = 50
_LOAD_BATCH = 4096


class Closest(NamedTuple):
    """The passage of a message or a page that is nearest to a query."""

    similarity: float = 0.0
    span: Span = (0, 0)


class Stored(NamedTuple):
    keys: Ids  # A row is passage id, the id of its message or page, start, stop.
    vectors: Quantised


class _Table:
    def __init__(self, db: Database, owner: str) -> None:
        self.db, self.owner, self.name = db, owner, "passages" if owner == "message" else "page_passages"

    def by_id(self, ids: Ids) -> Stored:
        return self._read(f"id {IN}", id_list(np.sort(ids).tolist()))

    def of_owners(self, ids: list[int]) -> Stored:
        return self._read(f"{self.owner}_id {IN}", id_list(ids))

    def between(self, first: int, last: int) -> Stored:
        return self._read("id BETWEEN ? AND ?", first, last)

    def all_ids(self) -> Ids:
        return np.sort(self.db.id_array(f"{self.name} INDEXED BY {self.name}_by_{self.owner}"))

    def ids_after(self, last: int) -> Ids:
        return np.sort(self.db.id_array(f"{self.name} WHERE id > ?", last))

    def _read(self, where: str, *parameters: object) -> Stored:
        """Reads the matching passages as one joined row, which is much faster than thousands and releases the GIL."""
        ((count, vectors, *keys),) = self.db.rows(
            "SELECT count(*), CAST(group_concat(vector, '') AS BLOB), group_concat(id),"
            f" group_concat({self.owner}_id), group_concat(start), group_concat(stop) FROM {self.name} WHERE {where}",
            *parameters,
        )
        columns = np.array([np.fromstring(joined or "", np.int64, sep=",") for joined in keys])
        return Stored(columns.T, np.frombuffer(vectors or b"", np.int8).reshape(count, -1 if count else 0))


@dataclass(frozen=True)
class Passages:
    table: _Table
    ids: Ids  # Ascending.
    owners: Ids  # The message or page of each.
    signs: BinaryIndex
    sample: Quantised

    def spread(self, query: Vectors, among: Ids | None = None) -> tuple[float, float] | None:
        """The mean and standard deviation of the query's similarity to a sample of passages, or None if too few."""
        if len(self.sample) < _SMALLEST_SAMPLE:
            return None
        own = self.sample[:0] if among is None else self.table.by_id(self.ids[self._rows(among)[:EXACT_UP_TO]]).vectors
        similarity = similarities(own if len(own) >= _SMALLEST_SAMPLE else self.sample, query)
        return float(similarity.mean()), float(similarity.std()) + 1e-6

    def nearest(self, query: Vectors, count: int, among: Ids | None = None) -> list[int]:
        """The messages or pages that have the `count` nearest passages."""
        rows = None if among is None else self._rows(among)
        ids = self.ids if rows is None else self.ids[rows]
        if len(ids) > EXACT_UP_TO:
            ids = self.ids[self.signs.nearest(query, SHORTLIST, rows)]
        keys, vectors = self.table.by_id(ids)
        return list(dict.fromkeys(keys[np.argsort(-similarities(vectors, query))[:count], 1].tolist()))

    def best_passages(self, ids: list[int], query: Vectors) -> dict[int, Closest]:
        keys, vectors = self.table.of_owners(ids)
        similarity = similarities(vectors, query)
        order = np.argsort(similarity)
        ranked = zip(keys[order].tolist(), similarity[order].tolist(), strict=True)
        return {owner: Closest(score, (start, stop)) for (_, owner, start, stop), score in ranked}

    def _rows(self, among: Ids) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.owners, among))


class PassageIndex:
    """The passages' in-memory index. sqlite-vec's full scan dominates a search at 100,000 messages."""

    @classmethod
    def of(cls, db: Database, owner: Literal["message", "page"]) -> "PassageIndex":
        return db.held.get(owner) or db.held.setdefault(owner, cls(db, owner))

    def __init__(self, db: Database, owner: str) -> None:
        self._db, self._table = db, _Table(db, owner)
        self.of_owners = self._table.of_owners
        self._lock = threading.Lock()
        self._deletions = -1
        self._centred_on = 0  # How many passages there were when the centre was chosen.
        self._held = self._empty(np.zeros((0, 0), np.int8))

    def add(self, owner_id: int, start: int, stop: int, vector: Vectors) -> None:
        owner = {f"{self._table.owner}_id": owner_id}
        self._db.insert(self._table.name, start=start, stop=stop, vector=quantised(vector).tobytes(), **owner)

    def current(self) -> Passages:
        """The index, updated with whatever any process has added or deleted."""
        with self._lock:
            held, table = self._held, self._table
            deletions = self._db.state(f"{table.name}_deleted")
            if lost := deletions != self._deletions and len(held.ids):
                alive = np.isin(held.ids, table.all_ids())
                held = replace(held, ids=held.ids[alive], owners=held.owners[alive], signs=held.signs.keeping(alive))
            added = table.ids_after(int(held.ids[-1])) if len(held.ids) else table.all_ids()
            if lost or len(added):
                ids = np.concatenate([held.ids, added])
                if not len(held.ids) or len(ids) > 2 * self._centred_on:  # The old centre may no longer be the middle.
                    held, added, self._centred_on = self._empty(table.by_id(sampled(ids)).vectors), ids, len(ids)
                elif lost or len(ids) < EXACT_UP_TO or len(ids) // EXACT_UP_TO != len(held.ids) // EXACT_UP_TO:
                    held = replace(held, sample=table.by_id(sampled(ids)).vectors)
                held = self._extended(held, added)
            self._held, self._deletions = held, deletions
            return held

    def drop_deleted(self) -> None:
        if len(self._held.ids):
            self.current()

    def _empty(self, sample: Quantised) -> Passages:
        none = np.zeros(0, np.int64)
        return Passages(self._table, none, none, BinaryIndex.around(sample), sample)

    def _extended(self, held: Passages, added: Ids) -> Passages:
        ids, owners, signs = [held.ids], [held.owners], held.signs
        for start in range(0, len(added), _LOAD_BATCH):
            batch = added[start : start + _LOAD_BATCH]
            keys, vectors = self._table.between(int(batch[0]), int(batch[-1]))
            ids.append(keys[:, 0].copy())
            owners.append(keys[:, 1].copy())
            signs = signs.extended(vectors)
        return replace(held, ids=np.concatenate(ids), owners=np.concatenate(owners), signs=signs)
