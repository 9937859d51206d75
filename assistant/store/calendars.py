"""The calendars that the user follows, each with its last good copy."""

from dataclasses import dataclass, field
from typing import Any

from assistant.store.database import Database
from assistant.store.records import Clock, columns
from assistant.store.spaces import home_of
from assistant.store.visibility import Scope


@dataclass(frozen=True)
class Calendar:
    id: int
    source: str  # A file's path, or an address cut short after its host.
    checked_at: float | None
    reason: str  # Why it could not be read the last time.
    address: str = field(repr=False)  # It often holds a secret.

    @property
    def status(self) -> str:
        return "failed" if self.reason else "ready"


class Calendars:
    def __init__(self, db: Database, clock: Clock, scope: Scope) -> None:
        self._db, self._clock, self._scope = db, clock, scope

    def all(self) -> list[Calendar]:
        listed = f"SELECT {columns(Calendar, 'calendars')} FROM calendars WHERE {self._scope.calendar_rows()}"
        return [Calendar(*row) for row in self._db.rows(f"{listed} ORDER BY id")]

    def content_of(self, calendar: Calendar) -> str:
        return self._db.value("SELECT content FROM calendars WHERE id = ?", calendar.id) or ""

    def add(self, source: str, address: str, content: str) -> None:
        with self._db.transaction("calendars"):
            times = dict.fromkeys(("added_at", "checked_at"), self._clock())
            space_id = home_of(self._db, self._scope)
            self._db.insert("calendars", space_id=space_id, source=source, address=address, content=content, **times)

    def update(self, calendar: Calendar, **values: Any) -> None:
        """Sets `values` and the time of the check. Notifies listeners only if there are `values`."""
        with self._db.transaction("calendars") if values else self._db.transaction():
            self._db.set_columns("calendars", calendar.id, checked_at=self._clock(), **values)

    def delete(self, calendar: Calendar) -> None:
        with self._db.transaction("calendars"):
            self._db.write("DELETE FROM calendars WHERE id = ?", calendar.id)
