"""Operations on the whole store: exporting and loading its rows, tracking imports, and integrity checks."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

import apsw

from assistant.errors import StoreError
from assistant.store import migrations
from assistant.store.database import DAMAGED, Database
from assistant.store.places import TABLES
from assistant.store.records import DEFAULT_SPACE

_IN_A_SPACE = ("chats", "facts", "folders", "documents")


class Dump:
    def __init__(self, db: Database) -> None:
        self._db = db

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        """Yields a table's rows for export, even hidden ones, so call it in a snapshot with no erasure pending."""
        names, last = self._columns(table), float("-inf")
        page = f"SELECT rowid, {', '.join(names)} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1000"
        while rows := self._db.rows(page, last):
            last = rows[-1][0]
            yield from (dict(zip(names, values, strict=True)) for _, *values in rows)

    def load(self, rows: Iterable[tuple[str, dict[str, Any]]]) -> None:
        """Loads an export's (table, row) pairs, or raises ValueError if they conflict. Call it in a transaction."""
        db, columns = self._db, {table: self._columns(table) for table in TABLES}
        for statement in (
            *(f"DELETE FROM {table}" for table in ("chats", "imported", "apps", "servers", "subjects", "erased")),
            "PRAGMA defer_foreign_keys = ON",
        ):
            db.write(statement)
        says_what_is_by_hand = False
        try:
            for table, row in rows:
                says_what_is_by_hand |= "by_hand" in row
                if table == "spaces" and row["id"] == DEFAULT_SPACE:
                    db.update("spaces", DEFAULT_SPACE, **{name: row[name] for name in columns[table]})
                    continue
                db.insert(table, **{name: row[name] for name in columns[table] if name in row})
        except (apsw.ConstraintError, apsw.MismatchError, apsw.SQLError) as error:
            raise ValueError("a row does not fit its table") from error
        strays = (f"SELECT 1 FROM {table} WHERE space_id NOT IN (SELECT id FROM spaces)" for table in _IN_A_SPACE)
        if db.rows("PRAGMA foreign_key_check") or any(map(db.rows, strays)):
            raise ValueError("a row points at nothing")
        if not db.value(
            "SELECT EXISTS (SELECT 1 FROM messages WHERE typist IS NOT NULL) OR EXISTS (SELECT 1 FROM fact_links)"
        ):
            db.write(migrations.OLD_NOTES)
        if not says_what_is_by_hand:
            sourced = "SELECT 1 FROM fact_sources WHERE fact_id = id AND at <= learned_at"
            db.write(f"UPDATE facts SET by_hand = 1 WHERE NOT EXISTS ({sourced})")
        db.write(migrations.OLD_SOURCES)
        db.write(
            "INSERT OR IGNORE INTO jobs (kind, message_id, at) SELECT 'index', id, at FROM messages"
            " WHERE role IN ('user', 'assistant', 'summary')"
        )

    def count(
        self,
        table: Literal[
            "messages", "facts", "documents", "folders", "reminders", "spaces", "events", "list_changes", "calendars"
        ],
    ) -> int:
        return self._db.value(f"SELECT count(*) FROM {table}")

    def chat_imported_as(self, origin: bytes) -> tuple[int, bool] | None:
        """The id and `memory_on` of the chat that was imported from `origin`, or None."""
        return next(iter(self._db.rows("SELECT id, memory_on FROM chats WHERE origin = ?", origin)), None)

    def was_imported(self, digest: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM imported WHERE digest = ?", digest))

    def note_import(self, digest: int) -> bool:
        """Records a digest as imported. Returns False if it was already recorded."""
        return bool(self._db.write("INSERT OR IGNORE INTO imported VALUES (?) RETURNING 1", digest))

    def check(self) -> None:
        if self._db.column("PRAGMA integrity_check") != ["ok"] or self._db.rows("PRAGMA foreign_key_check"):
            raise StoreError(DAMAGED)

    def _columns(self, table: str) -> list[str]:
        names = self._db.column("SELECT name FROM pragma_table_info(?)", table)
        return [name for name in names if name not in TABLES[table] or TABLES[table][name].exported]


def is_readable(path: Path, key: bytes) -> bool:
    with closing(Database(path, key)) as db:
        return db.column("PRAGMA quick_check") == ["ok"]
