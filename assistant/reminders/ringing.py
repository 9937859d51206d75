"""When reminders ring, and what becomes of them then."""

import time
from datetime import datetime

from assistant.language.days import timestamp_in, wall_in
from assistant.reminders.recurrence import Recurrence, is_within_a_day
from assistant.store.records import Reminder
from assistant.store.store import Store

_JUST_RANG_S = 12 * 3600


def next_ring(store: Store) -> float | None:
    return min((each.due_at for each in _armed(store) if each.due_at), default=None)


def ring(store: Store) -> list[Reminder]:
    """Advances or disarms the due reminders of all spaces, and returns each once, as it was, even if long overdue."""
    if hasattr(time, "tzset"):
        time.tzset()  # The computer may have travelled.
    now, reminders = store.clock(), store.whole.reminders
    if (next_ring(store) or now + 1) > now:
        return []
    with store.transaction():
        due = [each for each in _armed(store) if each.due_at and each.due_at <= now]
        for reminder in due:
            times = recurrence_of(reminder)
            later = times.next_after(now) if times else None
            moved = (
                {"wall": later.isoformat(), "zone": times.zone, "fixed_at": None}
                if times and later
                else {"armed": False}
            )
            reminders.update(reminder.id, rang_at=now, **moved)
    return due


def snooze(store: Store, reminder: Reminder, seconds: float) -> Reminder:
    """Delays the next ring by `seconds`, from now if it has rung, or else from its due time. Later repeats stay."""
    now = store.clock()
    has_just_rung = reminder.repeat and not reminder.fixed_at and now - (reminder.rang_at or 0) < _JUST_RANG_S
    start = now if has_just_rung else max(now, reminder.due_at or now)
    return store.whole.reminders.update(reminder.id, fixed_at=round(start + seconds), armed=True, done=False)


def _armed(store: Store) -> list[Reminder]:
    return [reminder for reminder in store.whole.reminders.open() if reminder.armed]


def recurrence_of(reminder: Reminder) -> Recurrence | None:
    if not reminder.repeat or not reminder.wall:
        return None
    first, zone = datetime.fromisoformat(reminder.wall), reminder.zone
    if is_within_a_day(reminder.repeat) and not zone:
        first, zone = wall_in(timestamp_in(first, zone), "UTC"), "UTC"
    return Recurrence(reminder.repeat, first, zone, reminder.skips.split())


def next_rings(reminder: Reminder, count: int, since: float = 0) -> list[float]:
    """Up to `count` timestamps at which the reminder will ring, from `since` on."""
    if reminder.due_at is None:
        return []
    times = recurrence_of(reminder)
    later = times.timestamps_after(max(reminder.due_at, since - 1), count) if times else []
    return [each for each in [reminder.due_at, *later] if each >= since][:count]
