"""Date arithmetic: finds the days and lengths of time in a request, and what is asked about them."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from assistant.language.days import WEEKDAYS, Period, long_date
from assistant.language.english.dates import COUNT, UNIT, duration, period_in
from assistant.language.english.numerals import in_digits
from assistant.language.text import counted
from assistant.language.words import words

_LONGEST_REQUEST = 240
_NAMED_DAYS = {
    r"(?:christmas|xmas) eve": "24 december",
    r"christmas(?: day)?|xmas": "25 december",
    r"boxing day": "26 december",
    r"new year'?s eve": "31 december",
    r"(?:the )?new year(?:'?s)?(?: day)?": "1 january",
    r"hallowe'?en": "31 october",
    r"(?:st\.? )?valentine'?s(?: day)?": "14 february",
    r"st\.? patrick'?s(?: day)?": "17 march",
    r"april fool'?s'?(?: day)?": "1 april",
    r"bonfire night|guy fawkes(?: night)?": "5 november",
}
_LENGTH = re.compile(rf"\b{COUNT}[ -]{UNIT}\b")
_LOOKS_BACK = re.compile(
    r"\b(?:was|did|born|birth|since|ago|began|started|quit|been|bought|ordered|got married|elapsed|passed|old|age)\b"
)
_BACKWARDS_AFTER = re.compile(r"'? ?(?:ago|before|earlier|prior|back)\b")
_BACKWARDS_BEFORE = re.compile(r"\b(?:back|minus|subtract|take(?: away| off)?) $")
_ASKS_AGE = re.compile(r"\bhow old\b|\bage\b|\bhow many years\b")
_ASKS_DISTANCE = re.compile(
    r"\bhow (?:many|long|far|close|much)\b|\b(?:countdown|apart|gap|between)\b"
    r"|\b(?:days|weeks|wks|months|years|nights|sleeps)\b"
)
_ASKS_NOW = re.compile(
    r"\b(?:time check|wh?(?:at|ich)(?:'?s| is)? (?:the )?(?:current )?(?:time|date|day|month|year|hour)"
    r"(?: of the (?:week|month))?|(?:the|current) (?:time|date)|how late)"
    r"(?: (?:is|it|are we(?: in| on)?|do we have|today|now|right now|please|pls))*\W*(?:$|[,.?])"
)
_NAMES_A_MEASURE = re.compile(r"\b(?:date|time|countdown|(?:week)?days?|weeks|months?|years?|how (?:long|far))\b")
_NAMES_A_DIRECTION = re.compile(r"\b(?:from|after|before|ago|add|plus|minus)\b")
# A request made of nothing but dates, lengths of time and these words needs no classifier.
_PLAIN_WORDS = frozenset(
    """what whats which when how many much long far off away ago is was will be it the a an of on in to for are there s
    date day days week weekday weeks month months year years time current from until till til since between and after
    before now right left more fall falls does this next add plus minus countdown number please pls tell me give
    can could you""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class _Reading:
    rest: str  # The request without its days and lengths.
    days: list[date]
    shift: relativedelta | None


class DateAnswer(NamedTuple):
    text: str
    plainly_asked: bool  # The request has nothing else in it.


def date_answer(request: str, now: datetime) -> DateAnswer | None:
    """Answers a request for date arithmetic, or returns None if it cannot be read as one."""
    reading = _read(request, now.date())
    text = reading and _answer(reading, now)
    return DateAnswer(text, _is_plain(reading)) if reading and text else None


def _is_plain(reading: _Reading) -> bool:
    if not _PLAIN_WORDS.issuperset(words(reading.rest)):
        return False
    return bool(_NAMES_A_MEASURE.search(reading.rest) or (reading.shift and _NAMES_A_DIRECTION.search(reading.rest)))


def _answer(reading: _Reading, now: datetime) -> str | None:
    today = now.date()
    days, rest = reading.days, reading.rest
    if reading.shift is not None:
        if len(days) > 1 or re.search(r"\bhow (?:many|much|old)\b", rest):
            return None
        try:
            return f"That is {_spelled((days[0] if days else today) + reading.shift)}."
        except (OverflowError, ValueError):
            return "That date is beyond my calendar."
    if not days:
        return f"It is {now:%H:%M} on {_spelled(today)}." if _ASKS_NOW.search(rest) else None
    if len(days) > 2:
        return None
    if len(days) == 2 or _ASKS_AGE.search(rest) or _ASKS_DISTANCE.search(rest):
        first, second = sorted([*days, today][:2])
        return f"From {_spelled(first)} to {_spelled(second)} is {distance(first, second, rest)}."
    return f"That is {_spelled(days[0])}."


def _read(request: str, today: date) -> _Reading | None:
    if len(request) > _LONGEST_REQUEST:
        return None
    text = _with_plain_dates(in_digits(request.lower().replace("’", "'")), today)
    lengths = list(_LENGTH.finditer(text))
    backwards = bool(lengths) and bool(
        _BACKWARDS_AFTER.match(text, lengths[-1].end()) or _BACKWARDS_BEFORE.search(text[: lengths[0].start()])
    )
    shift = sum(map(duration, lengths), relativedelta()) * (-1 if backwards else 1) if lengths else None
    future, rest = not _LOOKS_BACK.search(text), _LENGTH.sub(" ", text)
    years = re.search(r"\b(?:this|next|last) year\b", rest)
    rest = rest.replace(years[0], " ") if years else rest
    named, rest = _days_in(rest, today, future)
    # Give up on a whole month or year, or on a stray number: the answer would be wrong.
    if any(period.first != period.last for period in named) or re.search(r"\d", rest):
        return None
    days = [period.first for period in named]
    if years and named and named[0].any_year:
        days[0] += relativedelta(year=today.year + {"this": 0, "next": 1, "last": -1}[years[0][:4]])
    elif years:
        return None
    elif lengths and named and named[0].any_year:  # A count starts from the nearest such day, past or to come.
        days[0] = min((_again(named[0], today, future=way) for way in (True, False)), key=lambda day: abs(day - today))
    if len(named) == 2 and named[0].any_year and not named[1].any_year:
        days[0] = _again(named[0], days[1], future=False)
    elif len(named) == 2 and named[1].any_year:
        days[1] = _again(named[1], days[0], future=True)
    return _Reading(rest, days, shift)


def _with_plain_dates(text: str, today: date) -> str:
    for name, day in _NAMED_DAYS.items():
        text = re.sub(rf"\b(?:{name})", day, text)
    for unit, last in (("year", relativedelta(month=12, day=31)), ("month", relativedelta(day=31))):
        ends = rf"(?:(?:left|remain\w*) (?:in |of )?|(?:the )?end of )(?:the|this) {unit}|of this {unit} is left"
        text = re.sub(ends, f"until {today + last}", text)

    def easter_sunday(match: re.Match[str]) -> str:
        return str(easter(int(match[1] or today.year + (easter(today.year) < today))))

    def numeric(match: re.Match[str]) -> str:
        month, day = sorted((int(match[1]), int(match[2])))
        return f"{match[3]}-{month:02}-{day:02}" if day > 12 or day == month else match[0]  # Else it is ambiguous.

    text = re.sub(r"\beaster(?: sunday| day)?(?! monday)(?: ((?:19|20)\d\d))?", easter_sunday, text)
    text = re.sub(r"\b(\d\d?)[/.](\d\d?)[/.](\d{4})\b", numeric, text)
    return re.sub(r"\b(today|tomorrow|yesterday)'?s\b", r"\1 ", text)


def _days_in(text: str, today: date, future: bool) -> tuple[list[Period], str]:
    """The periods that the text names, in its order, and the text without them."""
    found: dict[int, Period] = {}
    while period := period_in(text, today, future=future):
        found[text.index(period.words)] = period
        text = text.replace(period.words, " " * len(period.words), 1)
    periods = [found[position] for position in sorted(found)]
    # In "is 3 May a Friday?" and "from 3 May to today", only one day needs working out.
    telling = [period for period in periods if period.words not in (*WEEKDAYS, "today")]
    weekdays = [period for period in periods if period.words in WEEKDAYS]
    named = telling or weekdays[:1] or (periods if re.search(r"\bdate\b", text) else [])
    return named, " ".join(text.split())


def _again(period: Period, near: date, *, future: bool) -> date:
    """Resolves a date that has no year again, relative to `near` instead of today."""
    return (period_in(period.words, near, future=future) or period).first


def distance(first: date, second: date, question: str) -> str:
    """The time from the first day to the second, in the units that the question asks for."""
    days, span = (second - first).days, relativedelta(second, first)
    in_months = _listed(year=span.years, month=span.months, day=span.days)
    if _ASKS_AGE.search(question) and days:
        return in_months
    if days < 14 or re.search(r"\b(?:days|nights|sleeps)\b", question):
        return _listed(day=days) or "0 days"
    by_month = "weeks" not in question and (span.years or "months" in question)
    return f"{_listed(day=days)} ({in_months if by_month else _listed(week=days // 7, day=days % 7)})"


def _listed(**counts: int) -> str:
    parts = [counted(count, unit).replace(",", "") for unit, count in counts.items() if count]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _spelled(day: date) -> str:
    return f"{day:%A} {long_date(day)}"
