"""A reminder's time and repeat, in plain words."""

import re
from datetime import datetime

from assistant.language.days import WEEKDAYS, long_date, moment_of
from assistant.store.records import Reminder

_UNITS = {
    "MINUTELY": "minute",
    "HOURLY": "hour",
    "DAILY": "day",
    "WEEKLY": "week",
    "MONTHLY": "month",
    "YEARLY": "year",
}
_POSITIONS = {"-1": "last", "1": "first", "2": "second", "3": "third", "4": "fourth", "5": "fifth"}
_DAYS = {day[:2].upper(): day.title() for day in WEEKDAYS}


def describe_time(reminder: Reminder) -> str:
    if reminder.due_at is None:
        return "no time yet"
    due = moment_of(reminder.due_at)
    said = f"{due:%A} {long_date(due)} at {due:%H:%M}"
    return f"{said}, then {describe_repeat(reminder.repeat)}" if reminder.repeat else said


def describe_repeat(repeat: str) -> str:
    parts = dict(part.split("=") for part in repeat.split(";"))
    unit, interval = _UNITS[parts["FREQ"]], parts.get("INTERVAL")
    said = f"every {interval} {unit}s" if interval else f"every {unit}"
    if parts.get("BYDAY") == "MO,TU,WE,TH,FR":
        said = f"{said} on weekdays" if interval else "every weekday"
    elif days := re.findall(r"(-?\d)?([A-Z]{2})", parts.get("BYDAY", "")):
        names = " and ".join(f"the {_POSITIONS[nth]} {_DAYS[day]}" if nth else _DAYS[day] for nth, day in days)
        said = f"every {names}" if said == "every week" else f"{said} on {names}"
    elif day := parts.get("BYMONTHDAY", "").split(",")[-1]:
        said += " on its last day" if day == "-1" else f" on day {day}"
    return said + (f" until {long_date(datetime.fromisoformat(parts['UNTIL']))}" if "UNTIL" in parts else "")
