"""A reminder's time and repeat, in plain words."""

import re
from datetime import date, datetime, time
from itertools import product

from assistant.language.days import MONTHS, WEEKDAYS, long_date, moment_of, timestamp_in
from assistant.reminders.recurrence import is_within_a_day, parts_of
from assistant.reminders.ringing import next_rings
from assistant.store.records import Reminder

_UNITS = {
    "MINUTELY": "minute",
    "HOURLY": "hour",
    "DAILY": "day",
    "WEEKLY": "week",
    "MONTHLY": "month",
    "YEARLY": "year",
}
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_DAYS = {day[:2].upper(): day.title() for day in WEEKDAYS}
_WORKING_DAYS = "MO,TU,WE,TH,FR"
_MOST_TIMES_NAMED = 4


def describe_time(reminder: Reminder) -> str:
    if reminder.due_at is None:
        return "no time yet"
    due = moment_of(reminder.due_at)
    said = f"{due:%A} {long_date(due)} at {due:%H:%M}"
    if reminder.zone and reminder.wall and not is_within_a_day(reminder.repeat or ""):
        place = reminder.zone.rpartition("/")[2].replace("_", " ").translate(str.maketrans("+-", "-+"))
        said += f" ({datetime.fromisoformat(reminder.wall):%H:%M} {place} time)"
    if reminder.repeat:
        said += f", then {describe_repeat(reminder.repeat, reminder.zone)}"
    skipped = [_describe_skip(skip) for skip in reminder.skips.split()]
    return f"{said}, except {_joined(skipped)}" if skipped else said


def describe_next_times(reminder: Reminder) -> str:
    """A sentence with a repeating reminder's next three times, or "" if it does not repeat."""
    times = [moment_of(each) for each in next_rings(reminder, 3)] if reminder.repeat else []
    return f"Next: {'; '.join(f'{each:%a} {each.day} {each:%b %H:%M}' for each in times)}." if times else ""


def describe_repeat(repeat: str, zone: str | None = None) -> str:
    parts = parts_of(repeat)
    unit, interval = _UNITS[parts["FREQ"]], parts.get("INTERVAL")
    said, days = f"every {interval} {unit}s" if interval else f"every {unit}", _describe_days(parts)
    if parts["FREQ"] in ("DAILY", "WEEKLY") and days and not interval:
        said = "every weekday" if days == "weekdays" else f"every {days}"
    elif days:
        said += f" on {days}"
    if "BYMONTH" in parts:
        said += f" in {_describe_months(parts)}"
    if "BYHOUR" in parts:
        said += f" {_describe_times(parts)}"
    if "UNTIL" in parts:
        end = moment_of(timestamp_in(datetime.fromisoformat(parts["UNTIL"]), zone))
        said += f" until {f'{end:%H:%M} on ' * is_within_a_day(repeat)}{long_date(end)}"
    return said


def _describe_days(parts: dict[str, str]) -> str:
    if parts.get("BYDAY") == _WORKING_DAYS:
        is_picked = parts["FREQ"] == "MONTHLY" and "BYSETPOS" in parts
        return (
            f"the {_joined([_position(each) for each in _numbers(parts['BYSETPOS'])])} working day"
            if is_picked
            else "weekdays"
        )
    if days := re.findall(r"(-?\d)?([A-Z]{2})", parts.get("BYDAY", "")):
        return _joined([f"the {_position(int(nth))} {_DAYS[day]}" if nth else _DAYS[day] for nth, day in days])
    numbers = _numbers(parts.get("BYMONTHDAY", ""))[-1 if parts.get("BYSETPOS") == "-1" else 0 :]
    return _joined([f"day {each}" if each > 0 else f"its {_position(each)} day" for each in numbers])


def _describe_times(parts: dict[str, str]) -> str:
    times = [time(*each) for each in product(_numbers(parts["BYHOUR"]), _numbers(parts.get("BYMINUTE", "0")))]
    times = [times[at - 1] for at in _numbers(parts["BYSETPOS"])] if "BYSETPOS" in parts else times
    if len(times) > _MOST_TIMES_NAMED:
        return f"{len(times)} times from {times[0]:%H:%M} to {times[-1]:%H:%M}"
    return f"at {_joined([f'{each:%H:%M}' for each in times])}"


def _describe_months(parts: dict[str, str]) -> str:
    return _joined([MONTHS[each - 1].title() for each in _numbers(parts["BYMONTH"])])


def _describe_skip(skip: str) -> str:
    if "/" in skip:
        return " to ".join(long_date(date.fromisoformat(each)) for each in dict.fromkeys(skip.split("/")))
    parts = parts_of(skip)
    return f"in {_describe_months(parts)}" if "BYMONTH" in parts else f"on {_describe_days(parts)}"


def _position(number: int) -> str:
    word = _ORDINALS[abs(number) - 1] if 0 < abs(number) <= len(_ORDINALS) else f"{abs(number)}th"
    return word if number > 0 else "last" if number == -1 else f"{word} to last"


def _numbers(listed: str) -> list[int]:
    return [int(each) for each in listed.split(",") if each]


def _joined(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
