"""The record of erasures: what was deleted, removed, blanked or revoked, by identity and with no content.

Triggers write most of it. A restore replays it on the backup.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from assistant.language.text import BLANK
from assistant.store.database import IN, Database, id_list
from assistant.store.places import IN_A_MESSAGE

FORGOTTEN, DROPPED = "fact", "dropped fact"  # DROPPED is by retention or Undo, which leave its words in the chat.
# For each kind of row: its table, and a timestamp column that distinguishes it from another store's row with that id.
_ROWS = {
    FORGOTTEN: ("facts", "learned_at"),
    DROPPED: ("facts", "learned_at"),
    "message": ("messages", "at"),
    "chat": ("chats", "0"),
    "space": ("spaces", "0"),
    "document": ("documents", "added_at"),
    "folder": ("folders", "0"),
    "reminder": ("reminders", "added_at"),
    "event": ("events", "at"),
    "list change": ("list_changes", "at"),
    "calendar": ("calendars", "added_at"),
    "secret": ("held_secrets", "0"),
    "app": ("apps", "0"),
    "server": ("servers", "0"),
}


class Mark(NamedTuple):
    kind: str  # A key of `_ROWS`, or for a blanked span the message's column.
    row_id: int
    made_at: float
    start: int = 0
    stop: int = 0


class Erased:
    def __init__(self, db: Database) -> None:
        self._db = db

    def note(self, kind: str, ids: Iterable[int]) -> None:
        """Records these rows as erased. Call it before they are deleted."""
        table, made_at = _ROWS[kind]
        rows = f"SELECT ?, id, {made_at} FROM {table} WHERE id {IN}"
        self._db.write(f"INSERT OR IGNORE INTO erased (kind, row_id, made_at) {rows}", kind, id_list(ids))

    def marks(self) -> list[Mark]:
        """Every recorded erasure, plus the blanked spans of messages. Blanking keeps offsets, so they fit a backup."""
        marks = [Mark(*row) for row in self._db.rows("SELECT kind, row_id, made_at, start, stop FROM erased")]
        for column in IN_A_MESSAGE:
            for row_id, at, text in self._db.rows(
                f"SELECT id, at, {column} FROM messages WHERE instr({column}, ?)", BLANK
            ):
                marks += [Mark(column, row_id, at, *run.span()) for run in re.finditer(f"{BLANK}+", text)]
        return marks

    def add(self, marks: Iterable[Mark]) -> None:
        with self._db.transaction():
            for mark in marks:
                self._db.write("INSERT OR IGNORE INTO erased VALUES (?, ?, ?, ?, ?)", *mark)

    def still_here(self, kind: str) -> list[int]:
        """The ids of the rows that are recorded as erased but still exist in this store."""
        table, made_at = _ROWS[kind]
        same = f"row_id = {table}.id AND made_at = {made_at}"
        return self._db.column(f"SELECT {table}.id FROM {table} JOIN erased ON {same} WHERE erased.kind = ?", kind)

    def blanks(self) -> list[Mark]:
        listed = "SELECT kind, row_id, made_at, start, stop FROM erased JOIN messages ON id = row_id AND at = made_at"
        return [Mark(*row) for row in self._db.rows(f"{listed} WHERE stop")]

    def delete_rows(self, kind: str) -> None:
        self._db.write(f"DELETE FROM {_ROWS[kind][0]} WHERE id {IN}", id_list(self.still_here(kind)))

    def skip_ids_of(self, other: "Erased") -> None:
        """Advances the id sequences past those of the other store, so that its marks can never match a new row."""
        for table, used in other._db.rows("SELECT name, seq FROM sqlite_sequence"):
            if not self._db.write(
                "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ? RETURNING 1", used, table
            ):
                self._db.write("INSERT INTO sqlite_sequence VALUES (?, ?)", table, used)
