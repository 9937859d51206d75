"""Turns what was said of a time into one exact schedule, or into a question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import groupby, islice, product

from dateutil.relativedelta import relativedelta

from assistant.language.days import long_date, timestamp_in, wall_in
from assistant.language.when import When
from assistant.reminders.recurrence import Recurrence, is_within_a_day, parts_of, rule_from

_FIRST_WAKING_HOUR, _LAST_WAKING_HOUR = 7, 22
_EARLIEST_ALARM = 4  # A bare "alarm for 2" is more often the afternoon.
_ENDED = "That has already ended. When instead?"


@dataclass(frozen=True)
class Settled:
    """An exact schedule, or else a question for the user and no time."""

    wall: str | None = None
    fixed_at: float | None = None
    repeat: str | None = None
    zone: str | None = None
    skips: str = ""
    question: str = ""

    @property
    def values(self) -> dict[str, object]:
        """The column values to store in the reminder's row."""
        return {name: value for name, value in vars(self).items() if name != "question"} | {
            "armed": True,
            "done": False,
        }


def settle_all(whens: Sequence[When], timestamp: float) -> list[Settled]:
    """Settles each of a request's schedules. If any needs a question, returns only that question."""
    settled = [settle(when, timestamp) for when in whens]
    question = next((each.question for each in settled if each.question), "")
    return [Settled(question=question)] if question and len(settled) > 1 else settled


def settle(when: When, timestamp: float) -> Settled:
    """Turns `when` into an exact schedule, or into a question if it is unclear. `timestamp` is the current time."""
    now = wall_in(timestamp, when.zone)
    if when.unknown:
        return Settled(question=f"I did not understand “{when.unknown}”. When exactly should it ring?")
    if when.span and not when.repeat:
        return Settled(fixed_at=round(timestamp + (when.span - (when.early or timedelta())).total_seconds()))
    if when.doubt:
        return Settled(repeat=when.repeat, question=f"Which {when.doubt} do you mean, exactly?")
    if when.clocks:
        return _at_several_times(when, now, timestamp)
    if when.repeat and when.clock is None and (when.span or is_within_a_day(when.repeat)):
        if when.day and when.day != now.date():
            return Settled(question="From what time?")
        return _repeating(when, now.replace(second=0, microsecond=0) + (when.span or timedelta()), timestamp)
    if when.clock is None:
        on = f" on {when.day:%A} {long_date(when.day)}" if when.day else ""
        return Settled(repeat=when.repeat, question=f"At what time{on}?" if on or when.repeat else "When?")
    readings = _readings(when, when.clock, now)
    if len(readings) > 1:
        return Settled(question=f"Do you mean {readings[0]:%H:%M} or {readings[1]:%H:%M}?")
    said = _on_its_day(when, readings[0], now)
    due = said - (when.early or timedelta())
    if when.repeat and due.date() != said.date():
        return Settled(question="On which days, and at what time, should it ring?")
    return exactly(when, due, timestamp)


def exactly(when: When, due: datetime, timestamp: float) -> Settled:
    """Settles a schedule that starts at `due`, ignoring the day and the time in `when`."""
    if when.repeat:
        return _repeating(when, due, timestamp)
    if timestamp_in(due, when.zone) <= timestamp:
        return Settled(question=f"{due:%H:%M} on {long_date(due)} has passed. When instead?")
    return Settled(due.isoformat(), zone=when.zone)


def _at_several_times(when: When, now: datetime, timestamp: float) -> Settled:
    """Settles several times of day as one RRULE. That rings at every hour-minute pair, so BYSETPOS picks among them."""
    day, early = when.day or now.date(), when.early or timedelta()
    clocks = sorted({(datetime.combine(day, each) - early).time() for each in when.clocks or ()})
    if not when.repeat:
        day += timedelta(days=not when.day and clocks[-1] <= now.time())
        when = replace(when, repeat="FREQ=DAILY", last_day=day)
    parts = parts_of(when.repeat or "")
    hours, minutes = sorted({each.hour for each in clocks}), sorted({each.minute for each in clocks})
    positions = [at for at, each in enumerate(product(hours, minutes), 1) if time(*each) in clocks]
    is_picked = len(positions) < len(hours) * len(minutes)
    if is_picked and parts["FREQ"] == "WEEKLY" and "INTERVAL" not in parts and "BYDAY" in parts:
        parts["FREQ"] = "DAILY"
    if "BYSETPOS" in parts or (is_picked and parts["FREQ"] != "DAILY"):
        return Settled(question="That needs a reminder for each time. At which time should this one ring?")
    lists = {"BYHOUR": hours, "BYMINUTE": minutes, "BYSETPOS": positions * is_picked}
    parts |= {name: ",".join(map(str, values)) for name, values in lists.items()}
    return _repeating(replace(when, repeat=rule_from(parts)), datetime.combine(day, time()), timestamp)


def _repeating(when: When, first: datetime, timestamp: float) -> Settled:
    parts, zone, skips = parts_of(when.repeat or ""), when.zone, when.skips or ()
    until = _last_moment(when, first)
    if is_within_a_day(when.repeat or ""):
        first, zone = wall_in(timestamp_in(first, zone), "UTC"), "UTC"
        until = until and wall_in(timestamp_in(until, when.zone), zone)
    # "Every second Tuesday" begins on the next Tuesday, whichever week that falls in.
    is_free = "BYDAY" in parts or "BYMONTHDAY" in parts
    due = Recurrence(rule_from(parts | {"INTERVAL": ""} if is_free else parts), first, zone, skips).next_after(
        timestamp
    )
    if not due:
        return Settled(question=_ENDED)
    until = until or _end_by_count(when, Recurrence(rule_from(parts), due, zone, skips), timestamp)
    if until and until < due:
        return Settled(question=_ENDED)
    if until == due:
        return Settled(due.isoformat(), zone=zone)
    parts |= {"UNTIL": f"{until:%Y%m%dT%H%M%S}"} if until else {}
    return Settled(due.isoformat(), repeat=rule_from(parts), zone=zone, skips=" ".join(skips))


def _last_moment(when: When, first: datetime) -> datetime | None:
    if when.last_clock is not None:
        end = datetime.combine(when.last_day or first.date(), when.last_clock)
        return end if end > first else end + timedelta(days=1)
    is_for_a_day = is_within_a_day(when.repeat or "") and when.day and when.clock is None and not when.rings
    last_day = when.last_day or (when.day if is_for_a_day and not when.lasting else None)
    return datetime.combine(last_day, time(23, 59, 59)) if last_day else None


def _end_by_count(when: When, recurrence: Recurrence, timestamp: float) -> datetime | None:
    """Converts a number of rings or days, or a duration, to an end time, as the rule restarts from each ring."""
    times = recurrence.after(timestamp)
    if when.rings:
        return list(islice(times, when.rings))[-1]
    if when.days:
        return datetime.combine(
            [day for day, _ in islice(groupby(times, datetime.date), when.days)][-1], time(23, 59, 59)
        )
    if when.lasting:
        start = recurrence.first if is_within_a_day(recurrence.rule) else datetime.combine(recurrence.first, time())
        return start + when.lasting - timedelta(seconds=1)
    return None


def _readings(when: When, clock: time, now: datetime) -> list[time]:
    """The times that a 12-hour `clock` may mean: one, or two if morning and evening are equally likely."""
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
    if is_that_night and not when.repeat:  # "Friday at midnight" is the end of Friday.
        due += timedelta(days=1)
    if due > now or (when.day and not when.rolls) or (when.repeat and (when.day or is_within_a_day(when.repeat))):
        return due
    step = {None: relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1)}
    return due + step.get(when.rolls, relativedelta(years=1))


def as_said(day: date, clock: time, repeat: str | None) -> When:
    """A reminder's current schedule as a `When`, so that a change can amend it."""
    return When(day, repeat=repeat).at(clock)
