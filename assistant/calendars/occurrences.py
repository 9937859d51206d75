"""Reads an iCalendar text, and expands its events for some days."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from dateutil.rrule import rrulestr

from assistant.errors import InputError
from assistant.language.days import Period, start_of, timestamp_of, zoned
from assistant.language.text import shortened, storable

NOT_A_CALENDAR = "That is not a calendar in the iCalendar (.ics) format, or it is cut short; export it again."
MOST_EVENTS, MOST_REPEATS = 20_000, 500_000
_A_YEAR = {"HOURLY": 8760, "DAILY": 365, "WEEKLY": 52, "MONTHLY": 12, "YEARLY": 1}
_LONGEST_TITLE = 200
_FAULTS = (ValueError, LookupError, TypeError, AttributeError, OverflowError)  # What the libraries raise on bad input.


@dataclass(frozen=True)
class Occurrence:
    title: str
    start: float
    end: float
    all_day: bool

    def is_on(self, period: Period) -> bool:
        return self.start < period.end and (self.end > period.start or self.start >= period.start)


def check(content: str, today: date) -> None:
    """Raises InputError if the calendar cannot be parsed, or exceeds a limit."""
    if content.count("BEGIN:VEVENT") > MOST_EVENTS:
        raise InputError(f"That calendar has over {MOST_EVENTS:,} events; export a shorter stretch of it.")
    try:
        if sum(_repeats_until(today.year + 10, event) for event in _parsed(content).walk("VEVENT")) > MOST_REPEATS:
            raise InputError(f"That calendar's events repeat over {MOST_REPEATS:,} times; remove the most frequent.")
        _expander(content)
    except _FAULTS as error:
        raise InputError(NOT_A_CALENDAR) from error


def between(content: str, first: date, last: date) -> list[Occurrence]:
    """The occurrences that overlap the days `first` to `last`, in local time, without cancelled ones."""
    period = Period(first, last)
    # An event in another time zone can fall a day earlier or later, so search a day more on each side.
    events = _expander(content).between(zoned(period.start - 86_400), zoned(period.end + 86_400)) if content else []
    found = (_occurrence(event) for event in events if str(event.get("STATUS", "")).upper() != "CANCELLED")
    return [each for each in found if each.is_on(period)]


def forget_parsed() -> None:
    _parsed.cache_clear()
    _expander.cache_clear()


@lru_cache(maxsize=8)
def _parsed(content: str) -> Any:
    import icalendar  # Late: it is slow to import.

    calendar = icalendar.Calendar.from_ical(content)
    if calendar.name != "VCALENDAR":
        raise InputError(NOT_A_CALENDAR)
    return calendar


@lru_cache(maxsize=8)
def _expander(content: str) -> Any:
    import recurring_ical_events

    return recurring_ical_events.of(_parsed(content), skip_bad_series=True)


def _repeats_until(year: int, event: Any) -> float:
    """Estimates how often the event occurs from its start until `year`, which is the cost of expanding it."""
    rules, total = event.get("RRULE", []), 0.0
    for rule in rules if isinstance(rules, list) else [rules]:
        frequency = str(rule["FREQ"][0]).upper()
        if frequency not in _A_YEAR:
            raise InputError("An event in that calendar repeats more often than hourly; remove it.")
        times = _A_YEAR[frequency] * max(
            1, min(year, rule["UNTIL"][0].year + 1 if "UNTIL" in rule else year) - event.start.year
        )
        for part in ("BYHOUR", "BYMINUTE", "BYSECOND"):
            times *= len(rule.get(part, [0]))
        total += min(times, int(rule.get("COUNT", [times])[0])) if _ever_happens(rule) else float("inf")
    return total


def _ever_happens(rule: Any) -> bool:
    """False for a rule such as "every 30 February". The search runs to the year 9999, so it starts just before."""
    days = {name: rule[name] for name in ("BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO") if name in rule}
    listed = ";".join(f"{name}={','.join(map(str, values))}" for name, values in days.items())
    return len(days) < 2 or bool(rrulestr(f"FREQ=YEARLY;{listed}", dtstart=datetime(9970, 1, 1)).after(datetime.min))


def _occurrence(event: Any) -> Occurrence:
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    title = shortened(storable(str(event.get("SUMMARY", ""))), _LONGEST_TITLE) or "(no title)"
    if not isinstance(start, datetime):
        last = end.date() if isinstance(end, datetime) else end
        return Occurrence(title, start_of(start), start_of(max(last, start + timedelta(days=1))), all_day=True)
    return Occurrence(
        title,
        timestamp_of(start),
        timestamp_of(end if isinstance(end, datetime) else datetime.combine(end, time())),
        False,
    )
