"""What a request says of its time. It may say too little; reminders/schedule.py settles it, or asks."""

from dataclasses import dataclass, fields, replace
from datetime import date, time, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

Half = Literal["am", "pm"]


@dataclass(frozen=True)
class When:
    day: date | None = None
    rolls: Literal["week", "month", "year"] | None = None  # The step to move `day` by if its time has passed.
    clock: time | None = None
    half: Half | None = None  # Stated, or implied by a 24-hour time.
    leaning: Half | None = None  # The half that other words suggest: "wake me", "dinner".
    span: timedelta | None = None  # A delay from now: "in ten minutes".
    early: timedelta | None = None  # "Ten minutes before".
    repeat: str | None = None  # An RRULE.
    doubt: Literal["day", "time"] | None = None  # That part was vague, or could be read in two ways.
    unknown: str | None = None  # Words of the schedule that were not understood.
    zone: str | None = None  # IANA
    clocks: tuple[time, ...] | None = None  # Several times of day, on the 24-hour clock.
    skips: tuple[str, ...] | None = None  # As in reminders/recurrence.py.
    # A repeat can end in any of these ways.
    last_day: date | None = None
    last_clock: time | None = None
    rings: int | None = None
    days: int | None = None  # The number of days on which it rings.
    lasting: relativedelta | None = None

    @property
    def says_anything(self) -> bool:
        said = (self.day, self.clock, self.clocks, self.half, self.span, self.repeat, self.doubt)
        return any(each is not None for each in said)

    def at(self, clock: time) -> "When":
        """Returns a copy with `clock` and `half` set from a 24-hour time."""
        return replace(self, clock=clock.replace(hour=clock.hour % 12 or 12), half="pm" if clock.hour >= 12 else "am")

    def amended_by(self, later: "When") -> "When":
        # What was not understood may have been anything, so the answer must give the whole schedule.
        base = When() if self.unknown else replace(self, span=None)
        if later.day:
            base = replace(base, rolls=None, doubt=None if base.doubt == "day" else base.doubt)
        if later.clock is not None:
            # "Tomorrow evening" and then "at 7" is 19:00. "At 9 pm" and then "at 10" leans the same way.
            half, leaning = (None, self.half or self.leaning) if self.clock is not None else (self.half, self.leaning)
            base = replace(
                base, clocks=None, half=half, leaning=leaning, doubt=None if base.doubt == "time" else base.doubt
            )
        if later.span:
            base = When()
        said = {field.name: value for field in fields(later) if (value := getattr(later, field.name)) is not None}
        return replace(base, **said)
