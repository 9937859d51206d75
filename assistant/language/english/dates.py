"""Finds the period that a sentence names, relative to the day it was said."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from assistant.language.days import MONTHS, WEEKDAYS, Period

NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
    )
}
_VAGUE_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "a few": 3, "few": 3}
_DAY_OFFSETS = {
    -2: "(?:the )?day before yesterday|vorgestern|avant-hier|anteayer|前天",
    2: "(?:the )?day after tomorrow|übermorgen|après-demain|pasado mañana|后天",
    -1: "yesterday|last night|gestern|hier soir|ayer|ieri|ontem|gisteren|wczoraj|вчера|昨天|昨日",
    1: "tomorrow|demain|domani|amanhã|jutro|завтра|明天|明日",
    0: "today|tonight|this (?:morning|afternoon|evening)|heute|aujourd'hui|hoy|oggi|hoje|vandaag|сегодня|今天|今日",
}
COUNT = rf"(?P<count>\d{{1,4}}|{'|'.join(sorted([*NUMBER_WORDS, *_VAGUE_COUNTS], key=len, reverse=True))})"
UNIT = r"(?P<unit>day|week|fortnight|month|year)s?"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WHICH = r"(?P<which>last|past|this|next|coming)"


def duration(match: re.Match[str]) -> relativedelta:
    """Returns the duration in a match of COUNT and UNIT."""
    word = match["count"].lower()
    return _length(int(word) if word.isdigit() else (NUMBER_WORDS | _VAGUE_COUNTS)[word], match["unit"].lower())


def period_in(text: str, today: date, *, future: bool = False) -> Period | None:
    """Returns the period that `text` names, or None. With `future`, a bare "Friday" or "3 May" is the coming one."""
    lowered = text[:2000].lower()
    for pattern, resolve in _RULES:
        if match := pattern.search(lowered):
            try:
                first, last = resolve(match, today, future)
            except (ValueError, OverflowError):  # 31 February, or 9,000 years ago
                continue
            if 1900 < first.year < 2200:
                parts = match.groupdict()
                undated = bool(parts.get("month") and not parts.get("year") and not parts.get("which"))
                return Period(first, last, text[match.start() : match.end()], undated)
    return None


def _length(count: int, unit: str) -> relativedelta:
    days = {"day": 1, "week": 7, "fortnight": 14}.get(unit, 0)
    return relativedelta(days=count * days, months=count * {"month": 1, "year": 12}.get(unit, 0))


def whole_period(unit: str, day: date) -> tuple[date, date]:
    """The first and the last day of the week, weekend, month or year that has that day."""
    monday = day - timedelta(days=day.weekday())
    return {
        "week": (monday, monday + timedelta(days=6)),
        "weekend": (monday + timedelta(days=5), monday + timedelta(days=6)),
        "month": (day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])),
        "year": (date(day.year, 1, 1), date(day.year, 12, 31)),
    }.get(unit, (day, day))


def _iso(match: re.Match[str], today: date, future: bool) -> tuple[date, date]:
    return whole_period("day", date.fromisoformat(match[0]))


def _calendar(match: re.Match[str], today: date, future: bool) -> tuple[date, date]:
    parts = match.groupdict()
    month = next(number for number, name in enumerate(MONTHS, 1) if name.startswith(parts["month"]))
    unit = "day" if parts.get("day") else "month"
    day = date(int(parts.get("year") or today.year), month, int(parts.get("day") or 1))
    first, last = whole_period(unit, day)
    which = parts.get("which")
    if not parts.get("year") and which != "this":
        if which in ("next", "coming") or (future and not which):
            day += relativedelta(years=(first <= today) if which else (last < today))
        else:
            day -= relativedelta(years=(last >= today) if which else (first > today))
    return whole_period(unit, day)


def _day_of_a_month(match: re.Match[str], today: date, future: bool) -> tuple[date, date]:
    day = int(match["day"])
    months = int(day < today.day) if future else -int(day > today.day)
    return whole_period("day", (today + relativedelta(months=months)).replace(day=day))


def _weekday(match: re.Match[str], today: date, future: bool) -> tuple[date, date]:
    ahead = (WEEKDAYS.index(match["weekday"]) - today.weekday()) % 7
    if match["which"] in ("next", "coming"):
        return whole_period("day", today + timedelta(days=ahead or 7))
    if future and match["which"] not in ("last", "past"):
        return whole_period("day", today + timedelta(days=ahead))
    return whole_period("day", today + timedelta(days=ahead - 7 if ahead or match["which"] in ("last", "past") else 0))


def _ago(match: re.Match[str], today: date, future: bool) -> tuple[date, date]:
    return whole_period("day", today - duration(match))


def _ahead(match: re.Match[str], today: date, future: bool) -> tuple[date, date]:
    if not future:
        raise ValueError("'in two days' can also be how long something took")
    return whole_period("day", today + duration(match))


def _recent(match: re.Match[str], today: date, future: bool) -> tuple[date, date]:
    return today - duration(match), today


def _relative(match: re.Match[str], today: date, future: bool) -> tuple[date, date]:
    step = {"last": -1, "past": -1, "this": 0}.get(match["which"], 1)
    return whole_period(match["unit"], today + _length(step, match["unit"].replace("weekend", "week")))


def _year(match: re.Match[str], today: date, future: bool) -> tuple[date, date]:
    return whole_period("year", date(int(match["year"]), 1, 1))


_Resolver = Callable[[re.Match[str], date, bool], tuple[date, date]]


def _offset(days: int) -> _Resolver:
    return lambda match, today, future: whole_period("day", today + timedelta(days=days))


_PATTERNS: list[tuple[str, _Resolver]] = [
    (r"\d{4}-\d\d-\d\d", _iso),
    (rf"{_DAY}(?: of)? {_MONTH}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (
        rf"(?:on|for|until|till|by) (?:\w+day )?the {_DAY}(?<=[a-z])(?=\W*$|[,.;!]| (?:at|and"
        rf"|but|so|in|with|for|to)\b)",
        _day_of_a_month,
    ),
    *((words, _offset(days)) for days, words in _DAY_OFFSETS.items()),
    (rf"{COUNT} {UNIT} ago", _ago),
    (rf"(?:last|past) {COUNT} {UNIT}", _recent),
    (rf"in {COUNT} {UNIT}", _ahead),
    (rf"(?:{_WHICH} )?(?P<weekday>{'|'.join(WEEKDAYS)})", _weekday),
    (rf"(?:{_WHICH}|in|during|since|until|till|by|of|early|late|mid) {_MONTH}", _calendar),
    (rf"{_WHICH} (?P<unit>weekend|week|month|year)", _relative),
    (rf"(?:in|during|since|of|until) {_YEAR}", _year),
]
_RULES = [(re.compile(rf"(?<![a-z\d])(?:{pattern})(?![a-z\d])"), resolve) for pattern, resolve in _PATTERNS]
