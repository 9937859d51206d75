"""The events and list changes that messages have told of. Each goes when the words behind it do."""

from collections.abc import Iterable
from dataclasses import dataclass

from assistant.language.text import Span, overlaps
from assistant.store.database import IN, id_list
from assistant.store.log import Log
from assistant.store.visibility import MEMORY


@dataclass(frozen=True)
class DiaryEvent:
    span: Span
    day: str | None  # ISO 8601
    what: str
    amount: float | None = None
    unit: str = ""


@dataclass(frozen=True)
class ListChange:
    span: Span
    action: str  # add, done or drop
    list: str
    item: str


class Diary:
    def __init__(self, log: Log) -> None:
        self._db, self._log = log.db, log

    def add(self, message_id: int, notes: Iterable[DiaryEvent | ListChange]) -> None:
        """Leaves out any note on words that already have one."""
        noted = self.spans_in(message_id)
        for note in notes:
            values = dict(vars(note))
            start, stop = values.pop("span")
            if not overlaps(note.span, noted):
                table = "events" if isinstance(note, DiaryEvent) else "list_changes"
                self._db.insert(table, message_id=message_id, start=start, stop=stop, **values)

    def events(self) -> list[DiaryEvent]:
        return [DiaryEvent(*row) for row in self._visible("events", "day, what, amount, unit")]

    def list_changes(self) -> list[ListChange]:
        return [ListChange(*row) for row in self._visible("list_changes", "action, list, item")]

    def spans_in(self, message_id: int) -> list[Span]:
        spans = "SELECT start, stop FROM {} WHERE message_id = ?1"
        return self._db.rows(f"{spans.format('events')} UNION {spans.format('list_changes')}", message_id)

    def remove_from(self, message_ids: Iterable[int]) -> None:
        ids = id_list(message_ids)
        for table in ("events", "list_changes"):
            self._db.write(f"DELETE FROM {table} WHERE message_id {IN}", ids)

    def _visible(self, table: str, wanted: str) -> list[tuple]:
        """Oldest first, without those whose words memory may not read."""
        rows = self._db.rows(f"SELECT message_id, start, stop, {wanted} FROM {table}")
        messages = self._log.by_id((row[0] for row in rows), MEMORY)
        rows = sorted((row for row in rows if row[0] in messages), key=lambda row: (messages[row[0]].at, row[1]))
        return [(row[1:3], *row[3:]) for row in rows if not overlaps(row[1:3], messages[row[0]].veiled)]
