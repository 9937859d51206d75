"""Reads the cells of one column as numbers, dates or ticks."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, cached_property
from typing import TypeVar

from dateutil import parser

from assistant.language.words import stem, words

Value = TypeVar("Value")
_NUMBER = re.compile(r"(?P<before>[-−(]?(?:[^\w\s#]|[A-Z]{1,3}[$ ])? ?[-−]?)(?P<figure>\d[\d.,'\s]*)(?P<after>\D{0,4})")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d?\w*[- ][A-Za-z]{3,9}[-, ]+\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4}")
_TICKS = dict.fromkeys(("yes", "y", "true", "x", "☒", "✓", "ja", "oui", "sí", "si", "sim", "tak"), True)
_TICKS |= dict.fromkeys(("no", "n", "false", "☐", "nein", "non", "não", "nie"), False)
_MOSTLY = 0.9  # A column keeps its type beside a few cells such as "n/a".
_SAMPLE = 200


class Column:
    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name, self.cells = name, cells
        self._sample = [cell for cell in cells if cell][:_SAMPLE]

    @cached_property
    def numbers(self) -> list[Decimal | None]:
        """Each cell as a number, or an empty list if this is no column of numbers. `dates` and `ticks` do likewise."""
        figures = [match["figure"].strip() for cell in self._sample if (match := _NUMBER.fullmatch(cell))]
        commas, points = (sum(bool(re.search(rf"\{mark}\d\d?$", each)) for each in figures) for mark in ",.")
        return [] if self.dates else self._typed(lambda cell: _number(cell, "," if commas > points else "."))

    @cached_property
    def dates(self) -> list[date | None]:
        return self._typed(lambda cell: as_date(cell, is_day_first=self.is_day_first))

    @cached_property
    def ticks(self) -> list[bool | None]:
        return self._typed(lambda cell: _TICKS.get(cell.lower()))

    @cached_property
    def is_day_first(self) -> bool:
        return not any(re.match(r"\d\d?/(?:1[3-9]|[23]\d)/", cell) for cell in self.cells)

    @cached_property
    def is_a_quantity(self) -> bool:
        """True for a column of amounts. False for ids: bare numbers of equal length that hardly ever repeat."""
        is_bare = all(cell.isdecimal() and len(cell) == len(self._sample[0]) > 2 for cell in self._sample)
        return bool(self.numbers) and not (is_bare and len(set(self._sample)) > _MOSTLY * len(self._sample))

    @cached_property
    def values(self) -> dict[str, frozenset[str]]:
        """The stems of each distinct cell, in a column that names things."""
        if self.is_a_quantity or self.dates or self.ticks:
            return {}
        return {cell: frozenset(map(stem_of, words(cell))) for cell in set(self.cells) if cell}

    @cached_property
    def unit(self) -> tuple[str, str]:
        """What stands before and after its figures, such as a currency."""
        return next(iter(self.units), ("", ""))

    @cached_property
    def units(self) -> list[tuple[str, str]]:
        matches = filter(None, map(_NUMBER.fullmatch, set(self.cells)))
        return sorted({(each["before"].strip("-−( "), each["after"].strip(" )-")) for each in matches} - {("", "")})

    def _typed(self, read: Callable[[str], Value | None]) -> list[Value | None]:
        read = cache(read)
        is_typed = sum(read(cell) is not None for cell in self._sample) >= _MOSTLY * len(self._sample) > 0
        return list(map(read, self.cells)) if is_typed else []


def stem_of(word: str) -> str:
    return (word.lstrip("0") or "0") if word.isdecimal() else stem(word)


def as_date(text: str, *, is_day_first: bool) -> date | None:
    if not (match := _DATE.match(text)):
        return None
    try:
        return parser.parse(match[0], dayfirst=is_day_first and not text[:4].isdecimal()).date()
    except (ValueError, OverflowError):
        return None


def _number(cell: str, decimal_mark: str) -> Decimal | None:
    match = _NUMBER.fullmatch(cell)
    # The form "9B" is a name, and "9 kg" a quantity.
    if not match or (match["after"][:1].isalpha() and not match["figure"][-1].isspace() and match["after"].isupper()):
        return None
    whole, _, fraction = match["figure"].partition(decimal_mark)
    if not re.fullmatch(r"\d+(?:\D\d{2,3})*\s*", whole) or len(whole) > 20 or not re.fullmatch(r"\d*\s*", fraction):
        return None
    number = Decimal(f"{re.sub(r'[^0-9]', '', whole) or 0}.{fraction.strip() or 0}")
    return -number if re.search("[-−(]", match["before"]) else number
