"""When reminders ring, and what becomes of them then."""

import time
from datetime import datetime

from assistant.language.days import moment_of
from assistant.reminders.schedule import next_after
from assistant.store.records import Reminder
from assistant.store.store import Store

_JUST_RANG_S = 12 * 3600


def next_ring(store: Store) -> float | None:
    return min((each.due_at for each in _armed(store) if each.due_at), default=None)


def ring(store: Store) -> list[Reminder]:
    """Those that are due, in any space, as they were. Each is given once, however many of its times were missed."""
    if hasattr(time, "tzset"):
        time.tzset()  # The computer may have travelled.
    now, reminders = store.clock(), store.whole.reminders
    if (next_ring(store) or now + 1) > now:
        return []
    with store.transaction():
        due = [each for each in _armed(store) if each.due_at and each.due_at <= now]
        for reminder in due:
            later = _next_time(reminder, moment_of(now))
            moved = {"wall": later.isoformat(), "fixed_at": None} if later else {"armed": False}
            reminders.update(reminder.id, rang_at=now, **moved)
    return due


def snooze(store: Store, reminder: Reminder, seconds: float) -> Reminder:
    """From now if it has rung, and otherwise from when it would have. Later repeats keep their time."""
    now = store.clock()
    has_just_rung = reminder.repeat and not reminder.fixed_at and now - (reminder.rang_at or 0) < _JUST_RANG_S
    start = now if has_just_rung else max(now, reminder.due_at or now)
    return store.whole.reminders.update(reminder.id, fixed_at=round(start + seconds), armed=True, done=False)


def _armed(store: Store) -> list[Reminder]:
    return [reminder for reminder in store.whole.reminders.open() if reminder.armed]


def _next_time(reminder: Reminder, now: datetime) -> datetime | None:
    if not reminder.repeat or not reminder.wall:
        return None
    return next_after(reminder.repeat, datetime.fromisoformat(reminder.wall), now)
