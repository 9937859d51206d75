"""Parses the day on which something is due. Every pattern expects lower case."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from dateutil.rrule import DAILY, rrule

from assistant.language.days import MONTHS, WEEKDAYS
from assistant.language.english.clock_times import NUMBER, number
from assistant.language.english.dates import whole_period
from assistant.language.text import Span
from assistant.language.when import When

_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
NTH = rf"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?(?:{'|'.join(_ORDINALS)})|thirtieth)"
_DAY = rf"(?P<day>{NTH}|{NUMBER}(?![:.]\d| ?[ap]\.?m\b| o['’]?clock))"
MONTH_NAME = rf"{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
_MONTH = rf"(?P<month>{MONTH_NAME})\.?"
_YEAR = r"(?:,? (?P<year>20\d\d))?"
WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)}|mon|tues?|weds?|thurs?|thu|fri|(?<!the )(?:sat|sun))"
_ON = r"(?:(?:on|for|by) )?"
_NAMED_FIRST = rf"(?:{WEEKDAY},? )?(?:the )?"
_UNIT = r"(?P<unit>(?:working|business) day|day|week|fortnight|month|year)s?"
_TOMORROW = r"(?:tomm?orr?ow|tmrw?|tmw|tomoz|2moro)"
_COUNT = rf"(?P<count>{NUMBER}|an?)"
_ENDS_A_DAY = (
    r"(?=\s*(?:$|[^\w\s])| (?:at|to|in|of|for|about|that|and|so|with|from|by|i|we|remind|please|around|there|\d\S*)\b)"
)
_PARTS = "morning|afternoon|evening|night"
CODES = [day[:2].upper() for day in WEEKDAYS]

Found = tuple[Span, When]


def days_in(text: str, today: date) -> Iterator[Found]:
    """Yields each day named in `text`, with its span. More exact matches come first, and may overlap later ones."""
    for pattern in _DAYS:
        for match in pattern.finditer(text):
            try:
                yield match.span(), _day(match.groupdict(), today)
            except (ValueError, OverflowError):  # 31 February
                yield match.span(), When(doubt="day")


def month_number(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name[:3]) + 1


def whole(unit: str, which: str | None, today: date) -> tuple[date, date]:
    """The first and the last day of this or the next week, month or year."""
    return whole_period(unit, today + length_in_days("1" if which == "next" else "0", unit))


def whole_month(name: str, today: date, year: str | None = None) -> tuple[date, date]:
    """The first and the last day of the next month of that name, which may be this one."""
    month = month_number(name)
    return whole_period("month", date(int(year or today.year + (month < today.month)), month, 1))


def length_in_days(count: str, unit: str) -> relativedelta:
    times = _times(count)
    days, months = {"day": 1, "week": 7, "fortnight": 14}.get(unit, 0), {"month": 1, "year": 12}.get(unit, 0)
    return relativedelta(days=times * days, months=times * months)


def _times(count: str) -> int:
    return 1 if count in ("a", "an") else number(count)


def nth(words: str) -> int:
    tens, _, last = words.replace("-", " ").rpartition(" ")
    if last in _ORDINALS:
        return (number(tens) if tens else 0) + _ORDINALS.index(last) + 1
    return 30 if last == "thirtieth" else number(re.sub(r"(?<=\d)[a-z]+", "", words))


def weekday_number(word: str) -> int:
    return CODES.index(word[:2].upper())


def _day(parts: dict[str, str], today: date) -> When:
    if parts.get("vague"):
        return When(doubt="day")
    if parts.get("end"):
        return When(whole("month", parts["which"], today)[1])
    if parts.get("iso"):
        return When(date.fromisoformat(parts["iso"]))
    if parts.get("left"):
        left, right = int(parts["left"]), int(parts["right"])
        if left != right and max(left, right) <= 12:  # 3/4 is March in one country and April in another.
            return When(doubt="day")
        return _in_a_year(min(left, right), max(left, right), parts["year"], today)
    if parts.get("month"):
        return _in_a_year(month_number(parts["month"]), nth(parts["day"]), parts["year"], today)
    if parts.get("day"):
        return _in_a_month(nth(parts["day"]), today, skips=parts["which"] == "next")
    day = today + timedelta(days=2 * bool(parts.get("after")) + bool(parts.get("tomorrow")))
    if parts.get("weekday"):
        ahead = weekday_number(parts["weekday"]) - today.weekday()
        if parts.get("later") or parts.get("earlier"):
            day += timedelta(days=ahead + 7)
        else:
            day += timedelta(days=ahead % 7 or (7 if parts.get("which") in ("next", "coming") else 0))
    if " " in (parts.get("unit") or ""):
        working = rrule(DAILY, day + timedelta(days=1), byweekday=range(5))
        return When(working[max(0, _times(parts["count"]) - 1)].date())
    if parts.get("count"):
        return When(day + length_in_days(parts["count"], parts["unit"]))
    return When(day, "week" if parts.get("weekday") else None)


def _in_a_year(month: int, day: int, year: str | None, today: date) -> When:
    if year:
        return When(date(int(year) % 100 + 2000, month, day))
    return When(date(today.year + ((month, day) < (today.month, today.day)), month, day), "year")


def _in_a_month(day: int, today: date, *, skips: bool) -> When:
    for months in range(skips or day < today.day, 3):
        with suppress(ValueError):
            return When((today + relativedelta(months=months)).replace(day=day), "month")
    raise ValueError(day)


def _compiled(*sources: str) -> list[re.Pattern[str]]:
    return [re.compile(rf"(?<![\w:./])(?:{source})(?![\w/])") for source in sources]


_DAYS = _compiled(
    rf"{_ON}(?P<iso>\d{{4}}-\d\d-\d\d)",
    rf"{_ON}{_NAMED_FIRST}{_DAY}(?: of)? {_MONTH}{_YEAR}",
    rf"{_ON}{_NAMED_FIRST}{_MONTH} (?:the )?{_DAY}{_YEAR}",
    rf"(?:on|for|by|^) ?{_NAMED_FIRST}(?P<left>\d\d?)(?:/|\.(?=\d\d?\.\d))(?P<right>\d\d?)"
    rf"(?:[/.](?P<year>(?:20)?\d\d))?",
    rf"{_ON}(?:{WEEKDAY},? (?:the )?|the |on )(?P<day>{NTH})(?: of (?P<which>this|next) month|{_ENDS_A_DAY})",
    rf"(?:in )?{_COUNT} {_UNIT}(?: (?:from|on))? (?:now|today|(?P<tomorrow>{_TOMORROW})|(?P<weekday>{WEEKDAY}))",
    rf"{_ON}(?:at )?(?:the )?(?P<end>end|last day) of (?:the|(?P<which>this|next)) month",
    rf"{_ON}(?P<which>next) month,? on the (?P<day>{NTH})",
    rf"in {_COUNT} {_UNIT}(?:['’]s?)?(?: time)?",
    rf"{_ON}(?:the )?(?P<after>day after) {_TOMORROW}",
    rf"{_ON}(?P<tomorrow>{_TOMORROW})",
    rf"{_ON}(?P<earlier>next week),? (?:on )?(?P<weekday>{WEEKDAY})",
    rf"{_ON}(?:(?:this )?(?P<which>this|next|coming) )?(?P<weekday>{WEEKDAY})(?:(?: of)? (?:this week|"
    rf"(?P<later>next week)))?",
    rf"{_ON}(?:later )?(?:today|tonight|this(?= (?:{_PARTS})))",
    rf"{_ON}(?P<vague>(?:this|next|at the|the) weekend|(?:next|later this) (?:week|month|year)"
    r"|in a (?:few|couple of) (?:day|week|month)s)",
)
