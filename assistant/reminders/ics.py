"""Reminders as an iCalendar file."""

from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from pathlib import Path

import icalendar

from assistant.language.days import zoned
from assistant.security.files import replacing
from assistant.store.records import Reminder
from assistant.store.store import Store


def export(store: Store, path: Path) -> None:
    """The open ones that have a time. Their times have no zone, so a calendar keeps them on the wall clock too."""
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Tuckaway//Reminders//EN")
    calendar.add("version", "2.0")
    for reminder in store.reminders.open():
        if reminder.due_at:
            calendar.add_component(_event(store, reminder, reminder.due_at))
    with replacing(path) as stream:
        stream.write(calendar.to_ical())


def _event(store: Store, reminder: Reminder, due_at: float) -> icalendar.Event:
    event, alarm = icalendar.Event(), icalendar.Alarm()
    # The same at each export, so that importing again updates an event and does not double it.
    event.add("uid", blake2b(str(reminder.id).encode(), key=store.state("salt"), digest_size=16).hexdigest())
    event.add("dtstamp", zoned(store.clock(), UTC))
    event.add("summary", reminder.text)
    if reminder.wall and (reminder.repeat or not reminder.fixed_at):
        event.add("dtstart", datetime.fromisoformat(reminder.wall))
    else:
        event.add("dtstart", zoned(due_at, UTC))
    if reminder.repeat:
        event.add("rrule", icalendar.vRecur.from_ical(reminder.repeat))
    alarm.add("action", "DISPLAY")
    alarm.add("description", reminder.text)
    alarm.add("trigger", timedelta())
    event.add_component(alarm)
    return event
