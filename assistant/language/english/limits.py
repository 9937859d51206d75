"""Reads what limits a repeating schedule: its exceptions, its start and its end. Every pattern is for lower case."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from assistant.language.english import due_days, repeats
from assistant.language.english.clock_times import NUMBER, Clock, clocks_in, number
from assistant.language.english.dates import whole_period
from assistant.language.english.due_days import MONTH_NAME, NTH, WEEKDAY
from assistant.language.english.taking import Words

_JOIN = re.compile(r"(?: *(?:,|&|\+|/|\band\b|\bor\b|\bnor\b))* *(?:(?:on|in|at|for|during|over) )?")
_EXCEPT = re.compile(
    r"\b(?:but )?(?:except(?:ing)?(?: for)?|excl(?:uding|ude)?|not(?: including)?|none|no(?: reminders?)?"
    r"|barring|never|skip(?:ping)?|other than|apart from|bar|minus|without|but)\b"
)
_START = re.compile(
    r"\b(?:start(?:ing|s)?|begin(?:ning|s)?|from|as of|as from|first(?: one| dose| time)(?: is)?"
    r"|first(?= (?:at|on) ))(?: from)?\b"
)
_END = re.compile(
    r"\b(?:(?:up )?(?:un)?till?|through|thru|up to(?: and including)?|to(?= (?:the )?end)|end(?:ing|s)"
    r"|finish(?:ing|es)?"
    r"|(?:with )?(?:the )?(?:last|final)(?:(?: one| day| dose| reminder)(?: is| being)?|(?= (?:at|on) ))"
    r"|(?:then )?(?:stop(?:ping|s)?|nothing|none)(?: after)?)\b"
)
_COUNT = rf"(?P<count>{NUMBER}|a couple of|an?)"
_RINGS = re.compile(
    rf"\b(?:for |(?:and |then )?stop(?:ping)? after |only |just )?(?:{_COUNT}(?<!\ba) ?(?:more )?"
    r"(?:times|x\b|doses|sessions|reminders|rings|lessons|classes|payments|instalments|occurrences"
    r"|in all|in total|total"
    r"|altogether)(?! (?:a|per|each) (?:day|week)| daily)|x ?(?P<times>\d\d?)\b)(?: in all| in total| total| only)?"
)
_FOR = (
    r"\b(?P<lead>(?:for|over|during)(?: the)?(?: next| coming)? |(?:the )?next |stop(?:ping)? after |each of the next )"
)
_LASTING = re.compile(
    rf"(?:{_FOR}|(?<=, )|(?=\w+ \w+ in a row)){_COUNT} (?:more )?"
    r"(?:(?P<unit>day|week|fortnight|month|year)|(?P<hours>hour|hr)|(?P<part>night|morning|evening)"
    rf"|(?P<named>{WEEKDAY}|weekend)|(?P<working>working day|work ?day|weekday|business day))s?\b"
    r"(?! (?:before|after|ahead|from (?:now|today)))(?: only| straight| running| in a row)?"
)
_DATE = r"(?:{0} )?(?:the )?({1}|\d\d?)(?:(?: of)? ({2}))?"
_DATES = re.compile(
    rf"(?:(?:from|between) )?{_DATE.format(WEEKDAY, NTH, MONTH_NAME)} ?(?:-|–|to|through|thru|(?:un)?till?) ?"
    rf"{_DATE.format(WEEKDAY, NTH, MONTH_NAME)}(?![\w:]|\.\d| ?[ap]m)"
)
_MONTH_FIRST = re.compile(rf"(?:from )?({MONTH_NAME}) ({NTH}|\d\d?) ?(?:-|–|to|through|thru) ?({NTH}|\d\d?)\b")
_WHOLE = re.compile(
    r"(?:(?:for |all |during )?(?:the )?rest of (?:the|this)|(?:all |for )?(?P<which>this|next))"
    r" (?P<unit>week|month|year)\b"
)
_END_OF = re.compile(
    rf"(?:the )?end of (?:(?:the |(?P<which>this|next) )?(?P<unit>week|month|year)|(?P<month>{MONTH_NAME}))\b"
)
_A_MONTH = re.compile(
    rf"(?P<month>{MONTH_NAME})\b(?! ?\d\d?(?:st|nd|rd|th)?\b(?![:.]\d| ?[ap]m))(?: (?P<year>20\d\d))?"
)
_IN_A_MONTH = re.compile(
    rf"\b(?:in|during|throughout|for|all of|all) (?=(?:{MONTH_NAME})\b(?! ?(?:-|to\b|and\b|,? ?(?:{MONTH_NAME})\b)))"
)
_WEEK_OF = re.compile(r"(?:the )?week (?:of|starting|beginning|commencing) ")
_BARE_DAY = re.compile(rf"(?:the )?(?P<day>{NTH})\b(?! (?:of|{WEEKDAY}|day|work))")

Days = tuple[date, date]


@dataclass
class Limits:
    skips: list[str] = field(default_factory=list)  # In the format of `When.skips`.
    skipped_weekdays: set[str] = field(default_factory=set)
    skipped_clocks: list[Clock] = field(default_factory=list)
    first_day: date | None = None
    last_day: date | None = None
    first_clock: Clock | None = None
    last_clock: Clock | None = None
    rings: int | None = None
    days: int | None = None  # The number of days on which it rings.
    lasting: relativedelta | None = None
    implied_rule: str | None = None  # "For the next 4 Saturdays" needs no "every".

    @property
    def has_an_end(self) -> bool:
        return any((self.last_day, self.rings, self.days, self.lasting))


class LimitReader:
    """Parses a schedule's exceptions, start and end into `limits`, and takes the parsed words out of `words`."""

    def __init__(self, words: Words, today: date) -> None:
        self._words, self._today, self.limits = words, today, Limits()

    def read_exceptions(self) -> None:
        for cue in _EXCEPT.finditer(self._words.left):
            end = cue.end()
            while stop := self._exception_at(self._after_a_join(end)):
                end = stop
            if end > cue.end():
                self._words.take((cue.start(), end))

    def read_length(self) -> None:
        limits = self.limits
        if rings := self._words.find(_RINGS):
            limits.rings = _count(rings["count"] or rings["times"])
        if not (lasting := self._words.find(_LASTING)):
            return
        count = _count(lasting["count"])
        if lasting["unit"]:
            limits.lasting = due_days.length_in_days(str(count), lasting["unit"])
            limits.implied_rule = {"day": "FREQ=DAILY", "month": "FREQ=MONTHLY"}.get(lasting["unit"])
        elif lasting["hours"]:
            limits.lasting = relativedelta(hours=count)
        elif lasting["named"]:
            limits.lasting, limits.implied_rule = relativedelta(weeks=count), repeats.weekly_on(lasting["named"])
        else:
            limits.days, limits.implied_rule = count, "FREQ=DAILY" if lasting["part"] else repeats.ON_WEEKDAYS
            self._words.hints += f" {lasting['part'] or ''}"

    def read_start_and_end(self, *, with_clocks: bool) -> None:
        """Parses the first and last day. `with_clocks` allows times of day too, for a repeat within a day."""
        words, limits = self._words, self.limits
        for start in range(len(words.left)):
            if not words.left[start - 1 : start].isalnum() and (found := self._range_at(start)):
                (limits.first_day, limits.last_day), stop = found
                words.take((start, stop))
                break
        for cue in _START.finditer(words.left):
            if found_at := self._moment_at(cue.end(), with_clocks):
                days, clock, stop = found_at
                limits.first_day = max(days[0], self._today) if days else limits.first_day
                limits.first_clock = clock or limits.first_clock
                words.take((cue.start(), stop))
        for cue in _END.finditer(words.left):
            if found_at := self._moment_at(cue.end(), with_clocks):
                days, clock, stop = found_at
                limits.last_day = (
                    self._not_before_the_start(days[1], words.left[cue.end() : stop]) if days else limits.last_day
                )
                limits.last_clock = clock or limits.last_clock
                words.take((cue.start(), stop))
        if not (limits.first_day or limits.last_day):
            self._read_a_whole_period()

    def _read_a_whole_period(self) -> None:
        words = self._words
        cue = _IN_A_MONTH.search(words.left) or _WHOLE.search(words.left)
        if cue and (found := self._days_at(cue.end() if cue.re is _IN_A_MONTH else cue.start())):
            (first, self.limits.last_day), stop = found
            self.limits.first_day = max(first, self._today)
            words.take((cue.start(), stop))

    def _not_before_the_start(self, day: date, said: str) -> date:
        """Moves an end weekday past the start: in "from Friday until Thursday", the Thursday after that Friday."""
        first = self.limits.first_day
        is_a_weekday = re.search(rf"\b{WEEKDAY}\b", said) and not re.search(r"\d", said)
        return first + timedelta(days=(day - first).days % 7) if first and day < first and is_a_weekday else day

    def _moment_at(self, position: int, with_clocks: bool) -> tuple[Days | None, Clock | None, int] | None:
        """Parses a day, a time of day, or both in either order, at `position`. Also returns where they end."""
        days, clock, stop = None, None, position
        for _ in range(2):
            start = self._after_a_join(stop) if stop == position else stop + self._words.left[stop:].startswith(" ")
            if not days and (found := self._days_at(start)):
                days, stop = found
            elif with_clocks and not clock and (timed := self._clock_at(start)):
                clock, stop = timed
        return (days, clock, stop) if days or clock else None

    def _exception_at(self, position: int) -> int | None:
        """Records the exception that starts at `position` in `limits`, and returns where it ends."""
        left, limits = self._words.left, self.limits
        if monthly := repeats.monthly_at(left, position):
            limits.skips.append(monthly[1])
            return monthly[0]
        is_dated = self._days_at(position) and re.match(
            rf"(?:this|next) |{WEEKDAY},? (?:the )?\d\d?(?:st|nd|rd|th| [a-z]{{3}})\b(?<![ap]m)", left[position:]
        )
        if not is_dated and (weekdays := repeats.weekdays_at(left, position)):
            limits.skipped_weekdays.update(weekdays[1])
            return weekdays[0]
        if (month := _A_MONTH.match(left, position)) and not month["year"]:
            limits.skips.append(f"FREQ=DAILY;BYMONTH={due_days.month_number(month['month'])}")
            return month.end()
        if found := self._range_at(position) or self._days_at(position):
            limits.skips.append("/".join(day.isoformat() for day in found[0]))
            return found[1]
        if timed := self._clock_at(position):
            limits.skipped_clocks.append(timed[0])
            return timed[1]
        return None

    def _range_at(self, position: int) -> tuple[Days, int] | None:
        """Parses a date range at `position`, such as "14th to 18th March". Two bare numbers are hours, not dates."""
        left = self._words.left
        if dates := _MONTH_FIRST.match(left, position):
            month, first, last = dates.groups()
            first_month = month
        elif (dates := _DATES.match(left, position)) and re.search(
            r"\d(?:st|nd|rd|th)|\d (?:of )?(?!to|th|ti|un)[a-z]{3}", dates[0]
        ):
            first, first_month, last, month = dates.groups()
        else:
            return None
        ends = [
            self._day_of(f"{day} {name}" if name else f"on the {day}")
            for day, name in ((first, first_month or month), (last, month or first_month))
        ]
        if not (ends[0] and ends[1]):
            return None
        start = ends[0] if ends[0] <= ends[1] else self._today  # It has begun already.
        return (start, ends[1]), dates.end()

    def _day_of(self, words: str) -> date | None:
        words = re.sub(r"(?<=the )(\d+)$", r"\1th", words)
        return next((when.day for _, when in due_days.days_in(words, self._today)), None)

    def _days_at(self, position: int) -> tuple[Days, int] | None:
        """Parses a day, or a whole week or month, at `position`. Returns its first and last day, and where it ends."""
        left, today = self._words.left, self._today
        if (match := _END_OF.match(left, position)) or (match := _WHOLE.match(left, position)):
            month = match.groupdict().get("month")
            days = due_days.whole_month(month, today) if month else due_days.whole(match["unit"], match["which"], today)
            return (days[1], days[1]) if match.re is _END_OF else days, match.end()
        if (week := _WEEK_OF.match(left, position)) and (found := self._days_at(week.end())):
            return whole_period("week", found[0][0]), found[1]
        if weekend := re.compile(r"(this|next) weekend\b").match(left, position):
            sunday = due_days.whole("week", weekend[1], today)[1]
            return (sunday - timedelta(days=1), sunday), weekend.end()
        for (start, stop), when in due_days.days_in(left[position:], today):
            if start == 0 and when.day:
                self._words.hints += f" {left[position : position + stop]}"  # "Tonight" also implies pm.
                return (when.day, when.day), position + stop
        if match := _A_MONTH.match(left, position):
            return due_days.whole_month(match["month"], today, match["year"]), match.end()
        day = self._day_of(f"on the {match['day']}") if (match := _BARE_DAY.match(left, position)) else None
        return ((day, day), match.end()) if day and match else None

    def _clock_at(self, position: int) -> tuple[Clock, int] | None:
        rest = self._words.left[position:].partition("\0")[0]
        lead = "" if rest.startswith("at ") else "at "
        clock = next((each for each in clocks_in(lead + rest) if each.span[0] <= len(lead)), None)
        return (clock, position + clock.span[1] - len(lead)) if clock else None

    def _after_a_join(self, position: int) -> int:
        join = _JOIN.match(self._words.left, position)
        return join.end() if join else position


def _count(words: str) -> int:
    return {"a": 1, "an": 1, "a couple of": 2}.get(words) or number(words)
