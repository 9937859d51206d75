"""The times of a repeating reminder: an RRULE in a time zone, minus the days that it skips."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice

from dateutil.rrule import rrulestr

from assistant.language.days import timestamp_in

_LIST = r"-?\d{1,3}(?:,-?\d{1,3})*"
_RULE = re.compile(
    r"FREQ=(?:MINUTELY|HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY)(?:;INTERVAL=[1-9]\d{0,5})?"
    rf"(?:;BYDAY=(?:(?:-?[1-5])?(?:MO|TU|WE|TH|FR|SA|SU),?)+|;BY(?:MONTH|MONTHDAY|HOUR|MINUTE|SETPOS)={_LIST})*"
    r"(?:;UNTIL=\d{8}T\d{6})?"
)
_MOST_SKIPPED = 20_000  # A schedule that skips this many times in a row has ended.


@dataclass(frozen=True)
class Recurrence:
    rule: str
    first: datetime  # One of its times, or the moment from which they are counted.
    zone: str | None = None  # None means the computer's time zone.
    skips: Sequence[str] = ()  # Each is two ISO dates with "/" between them, or an RRULE of whole days.

    def after(self, timestamp: float) -> Iterator[datetime]:
        """Yields the wall-clock times after `timestamp`. In an hour that DST repeats, only the first pass counts."""
        skipped = 0
        for wall in rrulestr(self.rule, dtstart=self.first):
            if timestamp_in(wall, self.zone) > timestamp:
                skipped = skipped + 1 if self.is_skipped(wall.date()) else 0
                if not skipped:
                    yield wall
                elif skipped > _MOST_SKIPPED:
                    return

    def next_after(self, timestamp: float) -> datetime | None:
        return next(self.after(timestamp), None)

    def timestamps_after(self, timestamp: float, count: int) -> list[float]:
        return [timestamp_in(wall, self.zone) for wall in islice(self.after(timestamp), count)]

    def is_skipped(self, day: date) -> bool:
        return any(_covers(skip, day) for skip in self.skips)


def parts_of(rule: str) -> dict[str, str]:
    return dict(part.split("=") for part in rule.split(";"))


def rule_from(parts: dict[str, str]) -> str:
    ordered = sorted(parts.items(), key=lambda part: part[0] == "UNTIL")
    return ";".join(f"{name}={value}" for name, value in ordered if value)


def is_within_a_day(rule: str) -> bool:
    """True for a minutely or hourly rule. Such a rule counts elapsed time, so it is kept in UTC."""
    return rule.startswith(("FREQ=MINUTELY", "FREQ=HOURLY"))


def checked_rule(rule: str) -> str:
    """Returns the RRULE, or raises ValueError if it is not of a kind that Tuckaway writes."""
    if not _RULE.fullmatch(rule):
        raise ValueError("not a repeat that Tuckaway writes")
    rrulestr(rule)
    return rule


def checked_skips(skips: str) -> str:
    """Returns `skips`, or raises ValueError unless each space-separated entry is a range of days or an RRULE."""
    for skip in skips.split():
        _covers(skip if "/" in skip else checked_rule(skip), date(2000, 1, 1))
    return skips


def _covers(skip: str, day: date) -> bool:
    if "/" in skip:
        first, last = map(date.fromisoformat, skip.split("/"))
        return first <= day <= last
    month_start, midnight = (datetime.combine(each, time()) for each in (day.replace(day=1), day))
    return midnight in rrulestr(f"{skip};UNTIL={midnight + timedelta(days=1):%Y%m%dT%H%M%S}", dtstart=month_start)
