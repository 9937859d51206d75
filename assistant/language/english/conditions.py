"""The conditions in a question on a table: comparisons with a figure, periods, operations and negation."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from assistant.language.days import MONTHS, Period
from assistant.language.english.dates import period_in
from assistant.language.text import Span, pattern

_FIGURE = r"[£$€]?\d[\d,]*(?:\.\d+)?(?:k\b|%)?"
_BEFORE = {
    ">=": "at least|no less than|minimum of|>=",
    "<=": "at most|no more than|up to|<=",
    ">": r"over|above|exceeding|(?:more|greater|higher|bigger|larger|longer) than|>",
    "<": r"under|below|(?:less|fewer|lower|smaller|shorter|cheaper) than|<",
}
_AFTER = {
    ">=": r"\+|or (?:more|over|above|higher|longer|better)|and (?:over|above|up)",
    "<=": r"or (?:less|under|below|fewer|lower)|and (?:under|below)",
}
_COMPARISONS = [
    *((sign, pattern(rf"(?<!\w)(?:{words}) ?(?P<figure>{_FIGURE})")) for sign, words in _BEFORE.items()),
    *((sign, pattern(rf"(?P<figure>{_FIGURE})(?= ?(?:\w+ )?(?:{words})(?!\w))")) for sign, words in _AFTER.items()),
    (">=", pattern(rf"\bbetween (?P<figure>{_FIGURE})(?= and {_FIGURE})")),
    ("<=", pattern(rf"\bbetween {_FIGURE} and (?P<figure>{_FIGURE})")),
]
_MONTH = "|".join([*MONTHS, "sept", *(name[:3] for name in MONTHS)])
_A_DAY_OR_MONTH = pattern(
    rf"\b(?:(?P<day>\d\d?)(?:st|nd|rd|th)?(?: of)? )?(?P<month>{_MONTH})\b"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>(?:19|20)\d\d))?"
)
_FIRST_DAY = pattern(r"\b(\d\d?)(?:st|nd|rd|th)? ?(?:-|–|to|and) ?(?:the )?$")
_IN_FIGURES = re.compile(r"(?<![\d/.])(\d\d?)/(\d\d?)(?:/(\d{4}|\d\d))?(?![\d/])")
_A_YEAR = pattern(r"\b(?:in|during|for|of|since|before|after|from) ((?:19|20)\d\d)\b")
_OPEN_ENDED = pattern(r"\b(before|after|since|until|up to|by) (?:the )?$")
_NEGATION = pattern(
    r"\b(?:no|not|non|\w+n['’]t|(?:do|does|did|has|have|is|are|was|were)nt|without|missing|blanks?|empty|outside|except"
    r"|excluding|other than|apart from|yet to)\b(?: \w+){0,3}? ?$"
)
_OPERATIONS = {
    "average": pattern(r"\b(?:averag\w*|avg|mean)\b"),
    "smallest": pattern(
        r"\b(?:(?<!at )least|(?:small|low|few|cheap|short|light|slow|earli|old)est|worst|bottom|min(?:imum)?)\b"
    ),
    "largest": pattern(
        r"\b(?:(?<!at )most|(?:larg|bigg|high|great|long|dear|prici|heavi|lat|new|young)est|best|top|max(?:imum)?)\b"
    ),
    "count": pattern(r"\bhow many\b|(?:^|\bthe )(?:count|number of|no\. of|# of)"),
    "sum": pattern(r"\b(?:sum|totals?|add(?:ed)? (?:\w+ )?up|altogether|combined)\b"),
}
_BY_TIME = pattern(r"\b(?:(?:earli|lat|old|new|young)est|recent(?:ly)?|first|last)\b(?! name)")
_A_LEAP_YEAR = 2000


class Comparison(NamedTuple):
    sign: str
    number: Decimal
    span: Span


def comparisons_in(question: str) -> list[Comparison]:
    found: dict[int, Comparison] = {}
    for sign, rule in _COMPARISONS:
        for match in rule.finditer(question):
            figure = match["figure"].lower()
            number = Decimal(re.sub(r"[^\d.]", "", figure)) * (1000 if figure.endswith("k") else 1)
            found.setdefault(match.start("figure"), Comparison(sign, number, match.span()))
    return list(found.values())


def dates_in(question: str, today: date, *, is_day_first: bool) -> tuple[Period, Span] | None:
    """The period that rows must lie in, and its span in the question. A month with no year matches in any year."""
    try:
        found = list(_periods(question, is_day_first))
    except ValueError:  # 31 February
        return None
    if not found:
        period = period_in(question, today)
        start = question.index(period.words) if period else 0
        return (period, (start, start + len(period.words))) if period else None
    (first, (start, _)), (last, (_, stop)) = found[0], found[-1]
    begin, end = first.first, last.last
    if first.any_year and not last.any_year:
        begin = begin.replace(year=end.year)
    if (earlier := _FIRST_DAY.search(question[:start])) and 0 < int(earlier[1]) <= begin.day:
        begin, start = begin.replace(day=int(earlier[1])), earlier.start()
    if bound := _OPEN_ENDED.search(question[:start]):
        lowest, highest = (
            (date(_A_LEAP_YEAR, 1, 1), date(_A_LEAP_YEAR, 12, 31)) if last.any_year else (date.min, date.max)
        )
        begin, end = {
            "before": (lowest, date.fromordinal(begin.toordinal() - 1)),
            "after": (date.fromordinal(end.toordinal() + 1), highest),
            "since": (begin, highest),
        }.get(bound[1].lower(), (lowest, end))
        start = bound.start()
    return Period(begin, end, question[start:stop], last.any_year), (start, stop)


def operation_named(question: str) -> str:
    """Returns the operation that a word such as "average" or "lowest" names outright, or ""."""
    return next((name for name, words in _OPERATIONS.items() if words.search(question)), "")


def orders_by_time(question: str) -> bool:
    return bool(_BY_TIME.search(question))


def is_negated(question: str, start: int) -> bool:
    """Whether the words just before `start` deny what follows, as in "haven't handed in"."""
    return bool(_NEGATION.search(question[:start]))


def _periods(question: str, is_day_first: bool) -> Iterator[tuple[Period, Span]]:
    for match in _A_DAY_OR_MONTH.finditer(question):
        month = next(number for number, name in enumerate(MONTHS, 1) if name.startswith(match["month"].lower()))
        yield _period(match["year"], month, match["day"] or match["day_after"]), match.span()
    for match in _IN_FIGURES.finditer(question):
        first, second = int(match[1]), int(match[2])
        day, month = (first, second) if first > 12 or (is_day_first and second <= 12) else (second, first)
        yield _period(match[3] and f"20{match[3]}"[-4:], month, str(day)), match.span()
    for match in _A_YEAR.finditer(question):
        yield Period(date(int(match[1]), 1, 1), date(int(match[1]), 12, 31)), match.span(1)


def _period(year: str | None, month: int, day: str | None) -> Period:
    first = date(int(year or _A_LEAP_YEAR), month, int(day or 1))
    last = first if day else date.fromordinal(date(first.year + month // 12, month % 12 + 1, 1).toordinal() - 1)
    return Period(first, last, any_year=not year)
