"""The encrypted SQLite file: one writer, a pool of readers, and change notifications."""

import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw
import numpy as np
import sqlite_vec
from numpy.typing import NDArray

from assistant.errors import DISK_FULL, Cancelled, StoreError
from assistant.language.words import spaced_for_index
from assistant.store.migrations import FUNCTIONS, check_version, migrate
from assistant.store.records import Change

DAMAGED = "The memory file is damaged or does not match its key, and was left untouched; restore a backup."
_UNWRITABLE = "The data folder cannot be written to; check its permissions and its disk, and try again."
_FAULTS: dict[type[Exception], str] = {
    apsw.FullError: DISK_FULL,
    apsw.IOError: "The disk is full or failing, so the memory file cannot be used; free some space and try again.",
    apsw.CorruptError: DAMAGED,
    apsw.NotADBError: DAMAGED,
    apsw.ReadOnlyError: _UNWRITABLE,
    apsw.CantOpenError: _UNWRITABLE,
    apsw.BusyError: "Another Tuckaway process is busy with the memory file; wait a moment and try again.",
}
_BUSY_MS = 60_000
_CHECKPOINT_MS = 50
_READERS_S = 20
_ROWS_A_STATEMENT = 100
_CACHE_KIB = 8192  # for each connection

Row = tuple[Any, ...]
IN = "IN (SELECT value FROM json_each(?))"  # Takes a parameter made by `id_list`.


def id_list(ids: Iterable[int | str]) -> str:
    return json.dumps(list(ids))


class Database:
    """The connections to one SQLite database. With no path, it lives only in memory."""

    def __init__(self, path: Path | None, key: bytes = b"", on_close: Callable[[], None] = lambda: None) -> None:
        self.path, self._key, self._on_close = path, key, on_close
        self._write_lock = threading.RLock()
        self._writing_thread: int | None = None
        self._changes: set[Change] = set()
        self._readers: list[apsw.Connection] = []
        self._snapshots: dict[int, apsw.Connection] = {}  # By thread.
        self.held: dict[str, Any] = {}  # The in-memory indexes, shared by every `Store` on this file.
        self.listeners: list[Callable[[Change], None]] = []
        self._turnstile, self._reading = threading.Condition(), 0  # How many readers are in use.
        self._open()

    def _open(self) -> None:
        with translating_faults():
            self._writer = connect(self.path, self._key)
            try:
                if self.path:
                    if check_version(self._writer) == 0:  # `create` never leaves an empty file.
                        raise StoreError(DAMAGED)
                    self._writer.pragma("journal_mode", "wal")
                migrate(self._writer)
            except BaseException:
                self._writer.close()
                raise

    @staticmethod
    def create(path: Path, key: bytes) -> None:
        partial = path.with_name(f"{path.name}.new")
        partial.unlink(missing_ok=True)
        partial.touch(mode=0o600)
        with translating_faults():
            connection = connect(partial, key)
            migrate(connection)
            connection.close()
        partial.replace(path)

    def rows(self, sql: str, *parameters: Any) -> list[Row]:
        with self._reader() as connection:
            return connection.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def id_array(self, rows: str, *parameters: Any) -> NDArray[np.int64]:
        """The ids from `SELECT id FROM {rows}`, as an array. One joined string reads much faster than many rows."""
        joined = self.value(f"SELECT group_concat(id) FROM {rows}", *parameters)
        return np.fromstring(joined or "", np.int64, sep=",")

    def write(self, sql: str, *parameters: Any) -> Any:
        """Runs a statement in a transaction. Returns the first value of its RETURNING clause, if it has one."""
        with self.transaction():
            return self.value(sql, *parameters)

    def insert(self, table: str, **values: Any) -> int:
        marks = ", ".join("?" * len(values))
        with self.transaction():
            self.rows(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", *values.values())
            return self._writer.last_insert_rowid()

    def insert_many(self, table: str, rows: Sequence[dict[str, Any]]) -> list[int]:
        """Inserts the rows and returns their ids. It batches them, as FTS5 writes a segment for each statement."""
        ids: list[int] = []
        with self.transaction():
            for start in range(0, len(rows), _ROWS_A_STATEMENT):
                part = rows[start : start + _ROWS_A_STATEMENT]
                marks = ", ".join([f"({', '.join('?' * len(part[0]))})"] * len(part))
                inserted = f"INSERT INTO {table} ({', '.join(part[0])}) VALUES {marks} RETURNING rowid"
                ids += sorted(self.column(inserted, *(row[name] for row in part for name in part[0])))
        return ids

    def update(self, table: Change, row_id: int, **values: Any) -> None:
        with self.transaction(table):
            self.set_columns(table, row_id, **values)

    def set_columns(self, table: str, row_id: int, **values: Any) -> None:
        """Updates a row's columns. Unlike `update`, it notifies no listener."""
        assignments = ", ".join(f"{name} = ?" for name in values)
        self.write(f"UPDATE {table} SET {assignments} WHERE id = ?", *values.values(), row_id)

    def ask_for_scrub(self) -> None:
        self.write("UPDATE state SET value = value + 1 WHERE key = 'scrub_pending'")

    def state(self, key: str) -> Any:
        return self.value("SELECT value FROM state WHERE key = ?", key)

    def set_state(self, key: str, value: Any) -> None:
        self.write("INSERT OR REPLACE INTO state VALUES (?, ?)", key, value)

    @contextmanager
    def transaction(self, *changes: Change) -> Iterator[None]:
        """A write transaction, which may be nested. Listeners are notified of `changes` after the outermost commit."""
        if self._writing_thread == threading.get_ident():
            self._changes.update(changes)
            yield
            return
        with self.exclusive() as connection:
            connection.execute("BEGIN IMMEDIATE")
            self._writing_thread, self._changes = threading.get_ident(), set(changes)
            try:
                yield
                connection.execute("COMMIT")
            finally:
                self._writing_thread = None
                if connection.in_transaction:
                    connection.execute("ROLLBACK")
            changed = self._changes
        self._ring()
        self.announce(*changed)

    @contextmanager
    def exclusive(self) -> Iterator[apsw.Connection]:
        """Takes the write lock and yields the writing connection, without starting a transaction."""
        with self._write_lock, translating_faults():
            yield self._writer

    @contextmanager
    def snapshot(self) -> Iterator[apsw.Connection]:
        """A read transaction: this thread sees the store as it is now, while others go on writing."""
        with self._reader() as connection, connection:
            connection.execute("SELECT 1 FROM state LIMIT 1").fetchall()  # A snapshot begins with its first read.
            self._snapshots[threading.get_ident()] = connection
            try:
                yield connection
            finally:
                del self._snapshots[threading.get_ident()]

    def copy_to(self, path: Path, key: bytes) -> None:
        """Writes the store as it is now to a new file, under that key."""
        with self.snapshot() as source:
            _copy(source, path, key)

    def move_to(self, path: Path, key: bytes, put_in_place: Callable[[], None]) -> None:
        """Copies the store under a new key, and switches to that copy. Other threads wait meanwhile."""
        with self.exclusive() as writer, self._turnstile:
            if not self._turnstile.wait_for(lambda: not self._reading, _READERS_S):
                raise StoreError("Tuckaway is busy with an export; try again when that has finished.")
            _copy(writer, path, key)
            self._close_readers()
            writer.close()
            try:
                put_in_place()
            finally:
                self._key = self._key if path.exists() else key
                self._open()

    def run_alone(self, statement: str, cancel: threading.Event | None) -> None:
        """Runs a long statement that cannot be in a transaction, such as VACUUM. `cancel` interrupts it."""
        with self.exclusive() as connection:
            connection.set_progress_handler(cancel.is_set if cancel else None, 20_000)
            try:
                connection.execute(statement).fetchall()
            finally:
                connection.set_progress_handler(None)

    def empty_log(self) -> bool:
        """Truncates the write-ahead log, or returns False if a reader needs it, as waiting would block all writes."""
        with self.exclusive() as connection:
            connection.set_busy_timeout(_CHECKPOINT_MS)
            try:
                return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]
            finally:
                connection.set_busy_timeout(_BUSY_MS)

    def announce(self, *changes: Change) -> None:
        for change in changes:
            for listener in list(self.listeners):
                listener(change)

    def outside_version(self) -> tuple[int, int]:
        """Returns two counters: the first changes when another process writes, the second when any process scrubs."""
        with self.exclusive() as connection:
            return connection.pragma("data_version"), connection.pragma("schema_version")

    @property
    def bell(self) -> Path:
        """A one-byte file, written after each commit. The window creates and watches it to notice other writers."""
        return Path(f"{self.path}-bell")

    def _ring(self) -> None:
        if self.path:
            with suppress(OSError), self.bell.open("r+b") as bell:
                bell.write(b".")

    def drop_page_caches(self) -> None:
        """Drops deleted rows from the in-memory indexes, and closes the idle readers to free their page caches."""
        for index in list(self.held.values()):
            index.drop_deleted()
        self._close_readers()

    def close(self) -> None:
        with self._write_lock:
            self._key = b""
            self._close_readers()
            self._writer.close()
            self._on_close()

    def _close_readers(self) -> None:
        while self._readers:
            self._readers.pop().close()

    @contextmanager
    def _reader(self) -> Iterator[apsw.Connection]:
        if self.path is None or self._writing_thread == threading.get_ident():
            with self.exclusive() as connection:
                yield connection
            return
        if not self._key:
            raise Cancelled("Tuckaway is locked.")
        if snapshot := self._snapshots.get(threading.get_ident()):
            yield snapshot
            return
        with self._turnstile:
            self._reading += 1
            idle = self._readers.pop() if self._readers else None
        try:
            with translating_faults():
                idle = idle or connect(self.path, self._key)
                yield idle
        finally:
            with self._turnstile:
                self._reading -= 1
                self._readers += [idle] if idle else []
                self._turnstile.notify()


def _copy(source: apsw.Connection, path: Path, key: bytes) -> None:
    path.touch(mode=0o600)
    with closing(connect(path, key)) as copy, copy.backup("main", source, "main") as job:
        job.step()


def connect(path: Path | None, key: bytes) -> apsw.Connection:
    if path and len(key) != 32:
        raise ValueError("without a key, SQLite would write plain text")
    connection = apsw.Connection(os.fspath(path or ":memory:"), flags=apsw.SQLITE_OPEN_READWRITE)
    connection.set_busy_timeout(_BUSY_MS)
    if path:
        connection.pragma("cipher", "chacha20")
        connection.pragma("key", f"raw:{key.hex()}")
        connection.pragma("foreign_keys", True)  # A temporary chat points at rows of the real store.
    connection.execute(
        "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
        f"PRAGMA cache_size = -{_CACHE_KIB}"
    ).fetchall()
    connection.enable_load_extension(True)
    connection.load_extension(sqlite_vec.loadable_path())
    connection.enable_load_extension(False)
    for name, function in {"spaced": spaced_for_index, "casefold": str.casefold, **FUNCTIONS}.items():
        connection.create_scalar_function(name, function, deterministic=True)  # type: ignore[arg-type]
    return connection


@contextmanager
def translating_faults() -> Iterator[None]:
    try:
        yield
    except (apsw.ConnectionClosedError, apsw.CursorClosedError, apsw.InterruptError) as error:
        raise Cancelled from error
    except tuple(_FAULTS) as error:
        raise StoreError(_FAULTS[type(error)]) from error
