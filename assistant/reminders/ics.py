"""Reminders as an iCalendar file."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar

from assistant.language.days import timestamp_in, zoned
from assistant.reminders.ringing import recurrence_of
from assistant.security.files import replacing
from assistant.store.records import Reminder
from assistant.store.store import Store

_TIMES_CHECKED_FOR_SKIPS = 750  # Calendars take exceptions only as single dates.


class _Text(icalendar.vText):
    def to_ical(self) -> bytes:
        # Escape backslashes here, as the library would take the \N of C:\Notes for a line break.
        return rb"\\".join(icalendar.vText(part).to_ical() for part in self.split("\\"))


def export(store: Store, path: Path) -> None:
    """Writes the open reminders that have a time to an .ics file. A time with no zone stays a floating local time."""
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Tuckaway//Reminders//EN")
    calendar.add("version", "2.0")
    for reminder in store.reminders.open():
        if reminder.due_at:
            calendar.add_component(_event(store, reminder, reminder.due_at))
    calendar.add_missing_timezones()
    if not calendar.subcomponents:  # RFC 5545 asks for at least one.
        calendar.add_component(icalendar.Timezone.from_tzid("UTC"))
    with replacing(path) as stream:
        stream.write(calendar.to_ical())


def _event(store: Store, reminder: Reminder, due_at: float) -> icalendar.Event:
    event, alarm = icalendar.Event(), icalendar.Alarm()
    # The UID is the same at each export, so that importing again updates the event and does not duplicate it.
    event.add("uid", blake2b(str(reminder.id).encode(), key=store.state("salt"), digest_size=16).hexdigest())
    event.add("dtstamp", zoned(store.clock(), UTC))
    event.add("summary", _Text(reminder.text))
    if reminder.wall and (reminder.repeat or not reminder.fixed_at):
        zone = ZoneInfo(reminder.zone) if reminder.zone else None
        event.add("dtstart", datetime.fromisoformat(reminder.wall).replace(tzinfo=zone))
    else:
        event.add("dtstart", zoned(due_at, UTC))
    if times := recurrence_of(reminder):
        rule = icalendar.vRecur.from_ical(times.rule)
        if reminder.zone and "UNTIL" in rule:  # If DTSTART has a time zone, UNTIL must be in UTC.
            rule["UNTIL"] = [zoned(timestamp_in(rule["UNTIL"][0], reminder.zone), UTC)]
        event.add("rrule", rule)
        for wall in islice(replace(times, skips=()).after(due_at), _TIMES_CHECKED_FOR_SKIPS if times.skips else 0):
            if times.is_skipped(wall.date()):
                event.add("exdate", wall.replace(tzinfo=ZoneInfo(times.zone) if times.zone else None))
    alarm.add("action", "DISPLAY")
    alarm.add("description", _Text(reminder.text))
    alarm.add("trigger", timedelta())
    event.add_component(alarm)
    return event
