"""Reminders outside a chat: the page, the command line, ringing, and the empty chat's agenda."""

from datetime import datetime
from pathlib import Path
from typing import Any

from assistant import secrets
from assistant.errors import InputError
from assistant.language.days import day_of, timestamp_of
from assistant.language.text import storable
from assistant.language.when import When
from assistant.operations.core import Core
from assistant.reminders import agenda, ringing, schedule
from assistant.reminders.agenda import Agenda
from assistant.reminders.recurrence import checked_rule
from assistant.reminders.requests import requests_in
from assistant.runtime.running import encoders_if_present
from assistant.store.records import Reminder
from assistant.store.visibility import SCREEN

_LONGEST_TEXT = 400
_LONGEST_REQUEST = 10_000


def list_reminders(core: Core, *, with_done: bool = False) -> list[Reminder]:
    return core.store.reminders.everything() if with_done else core.store.reminders.open()


def read_reminder_request(core: Core, text: str, *, save: bool) -> list[tuple[Reminder, str]]:
    """Returns the reminders that a text asks for, each with any question on its time. Without `save`, ids are 0."""
    now = core.store.clock()
    text = storable(text[:_LONGEST_REQUEST]).strip()
    masked, found, _ = secrets.mask(text)
    held, read = [secret for _, secret in secrets.placed(text, masked, found)], []
    for asked in requests_in(masked, day_of(now), encoders_if_present(core.runtime)):
        for settled in schedule.settle_all(asked.whens, now):
            if save:
                read.append((core.store.reminders.add(asked.task, held, **settled.values), settled.question))
            else:
                unsaved: dict[str, Any] = {"fact_id": None, "rang_at": None, "text": asked.task, **settled.values}
                read.append((Reminder(0, 0, **unsaved), settled.question))
    return read


def save_reminder(
    core: Core, text: str, due: datetime, repeat: str | None, reminder_id: int | None = None, fact_id: int | None = None
) -> Reminder:
    """Saves a new reminder, or changes the one with `reminder_id`."""
    if not 0 < len(text.strip()) <= _LONGEST_TEXT:
        raise InputError(f"Say what to remind you of, in up to {_LONGEST_TEXT} characters.")
    written, reminders = " ".join(storable(text).split()), core.store.reminders
    text, found, _ = secrets.mask(written)
    with core.store.transaction():
        old = reminders.get(reminder_id) if reminder_id else None
        held = [each.secret for each in core.store.held.of("reminder", [reminder_id or 0])]
        held += [secret for _, secret in secrets.placed(written, text, found)]
        if old:
            reminders.reword(old.id, text, held)
        if old and old.due_at and (int(old.due_at // 60), old.repeat) == (int(timestamp_of(due) // 60), repeat):
            return reminders.get(old.id)
        skips = tuple(old.skips.split()) if old and repeat == old.repeat else None
        settled = schedule.exactly(When(repeat=repeat and checked_rule(repeat), skips=skips), due, core.store.clock())
        if settled.question:
            raise InputError("That time has passed; choose a later one.")
        if old:
            return reminders.update(old.id, **settled.values)
        return reminders.add(
            text, held, fact_id=fact_id if core.store.facts.by_id([fact_id or 0], SCREEN) else None, **settled.values
        )


def close_reminder(core: Core, reminder_id: int, done: bool = True) -> Reminder:
    """Marks a reminder as done, or reopens it. It may be in any space, as those of all spaces ring."""
    return core.store.whole.reminders.update(reminder_id, done=done)


def snooze_reminder(core: Core, reminder_id: int, seconds: float) -> Reminder:
    return ringing.snooze(core.store, core.store.whole.reminders.get(reminder_id), seconds)


def delete_reminder(core: Core, reminder_id: int) -> None:
    core.store.reminders.delete(reminder_id)


def undo_reminder(core: Core, reminder_id: int, message_id: int) -> None:
    """Undoes that message's changes to a reminder. If it set the reminder, or only gave its time, that is deleted."""
    reminders = core.store.reminders
    with core.store.transaction():
        reminder_changes = reminders.changes_to(reminder_id)
        is_its_making = any(change.message_id == message_id and change.kind == "set" for change in reminder_changes)
        reminders.undo(
            [change.message_id for change in reminder_changes] if is_its_making else [message_id], only=reminder_id
        )


def ring_reminders(core: Core) -> list[Reminder]:
    return ringing.ring(core.store)


def next_ring(core: Core) -> float | None:
    return ringing.next_ring(core.store)


def export_reminders(core: Core, path: Path) -> None:
    from assistant.reminders import ics  # Late: its library is slow to import.

    core.eraser.finish()
    ics.export(core.store, path)


def read_agenda(core: Core) -> Agenda:
    return agenda.read(core.store)


def mark_followed_up(core: Core, fact_id: int) -> None:
    core.store.facts.update(fact_id, followed_up=True)
