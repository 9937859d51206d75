"""Turns what was said of a time into one exact time, or into a question. All times are on the wall clock."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

from assistant.language.days import long_date, timestamp_of
from assistant.language.when import When

_FIRST_WAKING_HOUR, _LAST_WAKING_HOUR = 7, 22
_EARLIEST_ALARM = 4  # A bare "alarm for 2" is more often the afternoon.
_RULE = re.compile(
    r"FREQ=(?:MINUTELY|HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY)(?:;INTERVAL=[1-9]\d{0,3})?"
    r"(?:;BYDAY=(?:(?:-1|[1-5])?(?:MO|TU|WE|TH|FR|SA|SU),?)+|;BYMONTHDAY=[-\d,]+(?:;BYSETPOS=-1)?)?(?:;UNTIL=\d{8}T\d{6})?"
)


@dataclass(frozen=True)
class Settled:
    """With a question, it has no time."""

    wall: str | None = None
    fixed_at: float | None = None
    repeat: str | None = None
    question: str = ""

    @property
    def values(self) -> dict[str, object]:
        return {"wall": self.wall, "fixed_at": self.fixed_at, "repeat": self.repeat, "armed": True, "done": False}


def settle(when: When, now: datetime) -> Settled:
    if when.span and not when.repeat:
        return Settled(fixed_at=round(timestamp_of(now) + (when.span - (when.early or timedelta())).total_seconds()))
    if when.doubt:
        return Settled(repeat=when.repeat, question=f"Which {when.doubt} do you mean, exactly?")
    if when.repeat and when.clock is None and (when.span or is_within_a_day(when.repeat)):
        return _repeating(when.repeat, now.replace(second=0, microsecond=0) + (when.span or timedelta()), now)
    if when.clock is None:
        on = f" on {when.day:%A} {long_date(when.day)}" if when.day else ""
        return Settled(repeat=when.repeat, question=f"At what time{on}?" if on or when.repeat else "When?")
    readings = _readings(when, when.clock, now)
    if len(readings) > 1:
        return Settled(question=f"Do you mean {readings[0]:%H:%M} or {readings[1]:%H:%M}?")
    return exactly(_on_its_day(when, readings[0], now) - (when.early or timedelta()), when.repeat, now)


def exactly(due: datetime, repeat: str | None, now: datetime) -> Settled:
    if repeat:
        return _repeating(repeat, due, now)
    if due <= now:
        return Settled(question=f"{due:%H:%M} on {long_date(due)} has passed. When instead?")
    return Settled(due.isoformat())


def next_after(repeat: str, first: datetime, now: datetime) -> datetime | None:
    return rrulestr(repeat, dtstart=first).after(now)


def is_within_a_day(repeat: str) -> bool:
    return repeat.startswith(("FREQ=MINUTELY", "FREQ=HOURLY"))


def checked_rule(repeat: str) -> str:
    """Raises ValueError unless it is of a kind that Tuckaway writes."""
    if not _RULE.fullmatch(repeat):
        raise ValueError("not a repeat that Tuckaway writes")
    rrulestr(repeat)
    return repeat


def _repeating(repeat: str, first: datetime, now: datetime) -> Settled:
    # "Every second Tuesday" begins on the next Tuesday, whichever week that falls in.
    due = next_after(re.sub(r";INTERVAL=\d+", "", repeat) if ";BY" in repeat else repeat, first, now)
    return Settled(due.isoformat(), repeat=repeat) if due else Settled(question="That has already ended. When instead?")


def _readings(when: When, clock: time, now: datetime) -> list[time]:
    """Two, if the morning and the evening are as likely."""
    morning, evening = (clock.replace(hour=clock.hour % 12 + hours) for hours in (0, 12))
    half = when.half or (when.leaning if when.leaning == "pm" or morning.hour >= _EARLIEST_ALARM else None)
    if half:
        return [morning if half == "am" else evening]
    waking = [each for each in (morning, evening) if _FIRST_WAKING_HOUR <= each.hour <= _LAST_WAKING_HOUR]
    if when.repeat or (when.day and when.day != now.date()):
        return waking[:1]
    still_today = [each for each in (morning, evening) if each > now.time()]
    return [each for each in still_today if each in waking] or (still_today[-1:] if when.day else []) or waking[:1]


def _on_its_day(when: When, clock: time, now: datetime) -> datetime:
    due = datetime.combine(when.day or now.date(), clock)
    is_that_night = clock.hour < _EARLIEST_ALARM and (when.leaning == "pm" or clock == time(0)) and when.day
    if is_that_night and not when.repeat:  # "Friday at midnight" ends Friday.
        due += timedelta(days=1)
    if due > now or (when.day and not when.rolls) or (when.repeat and (when.day or is_within_a_day(when.repeat))):
        return due
    step = {None: relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1)}
    return due + step.get(when.rolls, relativedelta(years=1))


def as_said(day: date, clock: time, repeat: str | None) -> When:
    """A reminder's present time, for a change to amend."""
    return When(
        day, clock=clock.replace(hour=clock.hour % 12 or 12), half="pm" if clock.hour >= 12 else "am", repeat=repeat
    )
