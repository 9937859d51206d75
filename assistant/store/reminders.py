"""Reminders, and what each message did to them."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from assistant.errors import InputError
from assistant.security.secret_formats import Secret
from assistant.store.database import IN, Database, id_list
from assistant.store.held import HeldSecrets, carried_over
from assistant.store.records import Clock, Reminder, columns
from assistant.store.spaces import home_of
from assistant.store.visibility import Scope

_UNDONE = ("done", "wall", "fixed_at", "repeat", "armed", "zone", "skips")


class ReminderChange(NamedTuple):
    message_id: int
    kind: str  # asked, set, moved or cancelled
    reminder: Reminder


class Reminders:
    def __init__(self, db: Database, clock: Clock, scope: Scope) -> None:
        self._db, self._clock, self._scope = db, clock, scope
        self._held = HeldSecrets(db)

    def everything(self) -> list[Reminder]:
        return sorted(self._select("1"), key=_soonest_first)

    def open(self) -> list[Reminder]:
        return sorted(self._select("NOT done"), key=_soonest_first)

    def get(self, reminder_id: int) -> Reminder:
        for reminder in self._select("id = ?", reminder_id):
            return reminder
        raise InputError(f"There is no reminder {reminder_id}; run `tuckaway reminders --all` to list them.")

    def add(self, text: str, held: Sequence[Secret] = (), **values: Any) -> Reminder:
        """Adds a reminder. `held` are the secrets that the markers in `text` stand for, in order."""
        with self._db.transaction("reminders"):
            space_id = home_of(self._db, self._scope)
            reminder_id = self._db.insert("reminders", text=text, space_id=space_id, added_at=self._clock(), **values)
            self._held.add("reminder", reminder_id, carried_over(text, held))
            return self.get(reminder_id)

    def reword(self, reminder_id: int, text: str, held: Sequence[Secret]) -> None:
        with self._db.transaction():
            self._held.delete(each.id for each in self._held.of("reminder", [reminder_id]))
            self.update(reminder_id, text=text)
            self._held.add("reminder", reminder_id, carried_over(text, held))

    def update(self, reminder_id: int, **values: Any) -> Reminder:
        with self._db.transaction():
            self._db.update("reminders", self.get(reminder_id).id, **values)
            return self.get(reminder_id)

    def delete(self, reminder_id: int) -> None:
        with self._db.transaction("reminders"):
            self._db.write("DELETE FROM reminders WHERE id = ?", self.get(reminder_id).id)

    def note(self, change: ReminderChange, before: Reminder | None) -> None:
        state = json.dumps({name: getattr(before, name) for name in _UNDONE}) if before else None
        values = {
            "reminder_id": change.reminder.id,
            "message_id": change.message_id,
            "deed": change.kind,
            "before": state,
        }
        self._db.insert("reminder_sources", **values)

    def changes_of(self, message_ids: Iterable[int]) -> list[ReminderChange]:
        return self._changes(f"message_id {IN}", id_list(message_ids))

    def changes_to(self, reminder_id: int) -> list[ReminderChange]:
        return self._changes("reminder_id = ?", reminder_id)

    def undo(self, message_ids: Iterable[int], only: int | None = None) -> None:
        """Undoes the reminder changes that these messages made: all, or those to the reminder with the id `only`."""
        chosen = f"FROM reminder_sources WHERE message_id {IN} AND (?2 IS NULL OR reminder_id = ?2)"
        ids = id_list(message_ids)
        for reminder_id, before in self._db.rows(f"SELECT reminder_id, before {chosen} ORDER BY rowid DESC", ids, only):
            with self._db.transaction("reminders"):
                self._db.write(f"DELETE {chosen}", ids, reminder_id)
                if before:
                    state = json.loads(before)
                    self._db.update(
                        "reminders", reminder_id, **{name: state[name] for name in _UNDONE if name in state}
                    )
                else:
                    self._db.write("DELETE FROM reminders WHERE id = ?", reminder_id)

    def _changes(self, where: str, parameter: object) -> list[ReminderChange]:
        listed = f"SELECT message_id, deed, reminder_id FROM reminder_sources WHERE {where} ORDER BY rowid"
        rows = self._db.rows(listed, parameter)
        found = {each.id: each for each in self._select(f"id {IN}", id_list(row[2] for row in rows))}
        return [ReminderChange(message_id, kind, found[each]) for message_id, kind, each in rows if each in found]

    def _select(self, where: str, *parameters: Any) -> list[Reminder]:
        visible = f"SELECT {columns(Reminder, 'reminders')} FROM reminders WHERE {self._scope.reminder_rows()}"
        return [Reminder(*row) for row in self._db.rows(f"{visible} AND {where}", *parameters)]


def _soonest_first(reminder: Reminder) -> tuple[bool, float, int]:
    return bool(reminder.done), reminder.due_at or 0, reminder.id
