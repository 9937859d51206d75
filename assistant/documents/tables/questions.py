"""Turns a question into a typed query on one table. The tagger names the operation, and its words pick the rows."""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assistant.documents.tables.cells import Column, stem_of
from assistant.documents.tables.table import Table
from assistant.language import english
from assistant.language.days import Period
from assistant.language.text import Span, overlaps
from assistant.language.words import STOP_WORDS, commonness, words
from models.catalogue import multilingual_part
from models.protocols import Encoders

_SIGNS = {
    ">": (operator.gt, "over"),
    "<": (operator.lt, "under"),
    ">=": (operator.ge, "at least"),
    "<=": (operator.le, "at most"),
}
_WORD = re.compile(r"[^\W_]+(?:[.,]\d+)*")
_EVERYDAY, _RARE = 4.0, 3.0  # on the Zipf scale
_A_TYPO = 0.82  # difflib's ratio


class Filter(NamedTuple):
    column: Column
    wording: str  # Such as "is Leeds".
    rows: frozenset[int]


@dataclass
class TableQuery:
    table: Table
    operation: str  # A label of the tagger's "table" head.
    filters: list[Filter] = field(default_factory=list)
    column: Column | None = None  # What is added up, or compared.
    others: list[Column] = field(default_factory=list)  # Other columns that may be meant, if none was named.
    named: list[Column] = field(default_factory=list)  # The columns whose names the question has.
    unused: list[str] = field(default_factory=list)  # The question's words that match no column or cell.
    fit: float = 0.0  # The cosine of the question and the name of `column`, if that is how it was chosen.

    @property
    def rows(self) -> list[int]:
        return sorted(set(range(len(self.table.rows))).intersection(*(each.rows for each in self.filters)))


class _Word(NamedTuple):
    text: str
    stem: str
    span: Span


def query_for(question: str, operation: str, table: Table, today: date, encoders: Encoders) -> TableQuery:
    """Builds the query. An operation named in the question overrides the tagger's, which confuses best and worst."""
    operation = english.operation_named(question) or operation
    return _Builder(question, TableQuery(table, operation), encoders).build(today)


class _Builder:
    """Builds a query in steps. Each step takes the words that it understands out of `_free`."""

    def __init__(self, question: str, query: TableQuery, encoders: Encoders) -> None:
        self._question, self._query, self._encoders = question, query, encoders
        self._columns = query.table.columns
        self._mentions: dict[Column, list[_Word]] = {}
        names = {each for column in self._columns for each in _stems(column.name)}
        known = names.union(*(stems for column in self._columns for stems in column.values.values()))
        self._free = [_word(match, known) for match in _WORD.finditer(question)]

    def build(self, today: date) -> TableQuery:
        query, dated = self._query, [each for each in self._columns if each.dates]
        period = dated and english.dates_in(self._question, today, is_day_first=dated[0].is_day_first)
        comparisons = [
            each for each in english.comparisons_in(self._question) if not (period and overlaps(each.span, [period[1]]))
        ]
        self._take_whole_values(least_words=2)
        if period and any(overlaps(word.span, [period[1]]) for word in self._free):  # "April Jones" is no month.
            self._take_spans([period[1]])
        else:
            period = None
        self._take_spans([each.span for each in comparisons])
        self._take_column_names(whole=True)
        self._take_whole_values(least_words=1)
        self._take_column_names(whole=False)
        if period:
            self._filter_by_date(next((each for each in dated if each in self._mentions), dated[0]), period[0])
        for comparison in comparisons:
            self._compare(*comparison)
        self._take_parts_of_values()
        self._take_figures()
        if query.operation == "count" and self._counts_a_quantity():
            query.operation = "sum"
        if query.operation != "count" and query.filters and len(query.rows) == 1 and not comparisons:
            query.operation = "rows"
        if query.operation not in ("rows", "count"):
            query.column = self._column_to_total()
        if query.operation != "rows":
            self._filter_by_being_filled()
        query.named = sorted(self._mentions, key=lambda column: self._mentions[column][0].span)
        query.unused = [word.text for word in self._content()]
        return query

    def _content(self) -> list[_Word]:
        return [word for word in self._free if word.text.lower() not in STOP_WORDS]

    def _take_spans(self, spans: Iterable[Span]) -> None:
        spans = list(spans)
        self._free = [word for word in self._free if not overlaps(word.span, spans)]

    def _take_column_names(self, *, whole: bool) -> None:
        """Records the columns that the question names, longest first. With `whole`, only those named in full."""
        for column in sorted(self._columns, key=lambda each: -len(_stems(each.name))):
            name = _stems(column.name)
            said = [word for word in self._content() if any(_abbreviates(word.stem, each) for each in name)]
            is_whole = all(any(_abbreviates(word.stem, each) for word in said) for each in name)
            if said and column not in self._mentions and (is_whole or not (whole or column.ticks and len(name) == 2)):
                self._mentions[column] = said
                self._take_spans(word.span for word in said if whole)
        self._take_spans(word.span for said in self._mentions.values() for word in said)

    def _take_whole_values(self, *, least_words: int) -> None:
        """Filters by the cells whose every word is in the question. Several in one column are alternatives."""
        for column in sorted(self._columns, key=lambda each: len(each.values)):
            free = {word.stem for word in self._free}
            found = {
                cell: said
                for cell, stems in column.values.items()
                if len(stems) >= least_words and stems <= free and (said := self._run_of(stems, cell))
            }
            found = {cell: said for cell, said in found.items() if not any(set(said) < set(o) for o in found.values())}
            if found:
                self._filter_by_cells(column, set(found), min(said[0].span for said in found.values()))
                self._take_spans(word.span for said in found.values() for word in said)

    def _run_of(self, stems: frozenset[str], cell: str) -> list[_Word]:
        """Returns the adjacent words, in any order, that spell a cell. "IT" needs its capitals, or "in" before it."""
        for start in range(len(self._free)):
            run = self._free[start : start + len(stems)]
            if {word.stem for word in run} == stems:
                is_marked = run[0].text == cell != "I" or self._question[: run[0].span[0]].lower().endswith(" in ")
                if any(word.text.lower() not in STOP_WORDS for word in run) or (is_marked and len(cell) > 1):
                    return run
        return []

    def _take_parts_of_values(self) -> None:
        """Filters by words that are part of a cell, such as a surname. Skips a common word that would leave no row."""
        for word in sorted(self._content(), key=lambda each: commonness(each.text)):
            rows, options = set(self._query.rows), []
            for column in self._columns:
                if cells := {cell for cell, stems in column.values.items() if word.stem in stems}:
                    options.append((sum(column.cells[row] in cells for row in rows), column, cells))
            if options:
                left, column, cells = max(options, key=lambda each: (bool(each[0]), each[1] in self._mentions, each[0]))
                if left or commonness(word.text) < _EVERYDAY or word.text.istitle():
                    self._filter_by_cells(column, cells, word.span, word.text)
                    self._take_spans([word.span])

    def _take_figures(self) -> None:
        """Filters by equality on each figure that has no comparison, as in "the $192.26 charge"."""
        for word in (each for each in self._content() if re.fullmatch(r"\d[\d,]*(?:\.\d+)?", each.text)):
            number, rows = Decimal(word.text.replace(",", "")), self._query.rows
            having = [each for each in self._columns if each.numbers and number in (each.numbers[at] for at in rows)]
            is_telling = len(word.text) > 2 or self._query.operation != "rows"
            if columns := self._named_near(word.span, having) or having[:is_telling]:
                self._filter(columns[0], f"is {word.text}", lambda value, n=number: value == n, columns[0].numbers)
                self._take_spans([word.span])

    def _compare(self, sign: str, number: Decimal, span: Span) -> None:
        holds, wording = _SIGNS[sign]
        numeric = [each for each in self._columns if each.is_a_quantity]
        spanning = [each for each in numeric if _lies_within(number, each)] or numeric
        for column in self._named_near(span, numeric) or self._nearest_in_meaning(spanning):
            self._filter(column, f"is {wording} {number:,}", lambda value: holds(value, number), column.numbers)

    def _named_near(self, span: Span, columns: list[Column]) -> list[Column]:
        """Returns the column named nearest to `span`, and for a question with "both" the one joined to it by "and"."""
        named = {each: self._mentions[each] for each in columns if each in self._mentions}
        if not named:
            return []
        nearest = min(named, key=lambda each: min(_distance(word.span, span) for word in named[each]))
        end = named[nearest][-1].span[1]
        joined = [each for each in named if self._question[end : named[each][0].span[0]].strip() in ("and", "&")]
        return [nearest, *joined][: 1 + ("both" in words(self._question))]

    def _counts_a_quantity(self) -> bool:
        """True if "how many" asks for a column's sum ("how many nights"), and not for rows ("how many stays")."""
        compared = {each.column for each in self._query.filters}
        firsts = [said[0] for each, said in self._mentions.items() if each.is_a_quantity and each not in compared]
        return any(self._question[: word.span[0]].lower().endswith("how many ") for word in firsts)

    def _column_to_total(self) -> Column | None:
        query = self._query
        if query.operation in ("largest", "smallest") and english.orders_by_time(self._question):
            dated = [each for each in self._columns if each.dates]
            if dated:
                return next((each for each in dated if each in self._mentions), dated[0])
        columns, compared = [each for each in self._columns if each.is_a_quantity], {e.column for e in query.filters}

        def how_fully_named(column: Column) -> tuple[bool, bool, float]:
            """Returns a sort key for the column meant. "Total" ranks low, as in "total nights" it names no column."""
            share = len(self._mentions[column]) / len(_stems(column.name))
            return column not in compared, column.name.lower() != "total", share

        if named := [each for each in columns if each in self._mentions]:
            best = max(map(how_fully_named, named))
            named = [each for each in named if how_fully_named(each) == best]
            return self._nearest_in_meaning(named)[0] if named[1:] else named[0]
        rows = query.rows
        columns = [each for each in columns if not _is_a_running_total(each, columns)]
        likeliest = self._nearest_in_meaning(
            [each for each in columns if any(each.cells[at] for at in rows)] or columns
        )
        query.others = [
            each for each in columns if likeliest and each.unit == likeliest[0].unit and each not in likeliest
        ]
        return next(iter(likeliest), None)

    def _nearest_in_meaning(self, columns: list[Column]) -> list[Column]:
        if not columns:
            return []
        said = sorted({*self._free, *(word for each in self._mentions.values() for word in each)}, key=lambda w: w.span)
        names = [f"{each.name} {each.unit[0]}".strip() for each in columns]
        cosines = self._cosines([" ".join(word.text for word in said)], names)[0]
        self._query.fit = float(cosines.max())
        return [columns[int(cosines.argmax())]]

    def _filter_by_being_filled(self) -> None:
        """Filters by whether a named column is filled or ticked, as in "how many have a dog" or "have no category"."""
        query = self._query
        for column, said in self._mentions.items():
            if column is query.column or column in (each.column for each in query.filters):
                continue
            is_wanted = not english.is_negated(self._question, said[0].span[0])
            is_set = [bool(each) for each in column.ticks or column.numbers or column.cells]
            is_named = query.operation == "count" and not (set(said) & self._words_of_others(column))
            if column.ticks or (is_named and not all(is_set)):
                wording = ("is no", "is yes") if column.ticks else ("is empty or zero", "is filled in")
                self._filter(column, wording[is_wanted], lambda value, wanted=is_wanted: value == wanted, is_set)

    def _words_of_others(self, column: Column) -> set[_Word]:
        return {word for other, said in self._mentions.items() if other is not column for word in said}

    def _filter_by_date(self, column: Column, period: Period) -> None:
        def holds(day: date) -> bool:
            first, last = period.first, period.last
            if not period.any_year:
                return first <= day <= last
            begin, own, end = ((each.month, each.day) for each in (first, day, last))
            return begin <= own <= end if begin <= end else own >= begin or own <= end

        self._filter(column, f"is {period.words}", holds, column.dates)

    def _filter_by_cells(self, column: Column, cells: set[str], span: Span, part: str = "") -> None:
        is_negated = self._query.operation != "rows" and english.is_negated(self._question, span[0])
        wording = f"is {'not ' * is_negated}{' or '.join(sorted(cells))}"
        if part and len(cells) > 1:
            wording = f"{'lacks' if is_negated else 'has'} “{part}”"
        self._filter(column, wording, lambda cell: (cell in cells) != is_negated, column.cells)

    def _filter(self, column: Column, wording: str, holds: Callable[..., bool], values: Iterable[object]) -> None:
        rows = frozenset(row for row, value in enumerate(values) if value is not None and holds(value))
        if all((column, rows) != (each.column, each.rows) for each in self._query.filters):
            self._query.filters.append(Filter(column, wording, rows))

    def _cosines(self, said: list[str], names: list[str]) -> np.ndarray:
        vectors = self._encoders.embed([*said, *names], "query")
        return multilingual_part(vectors[: len(said)]) @ vectors[len(said) :].T


def _word(match: re.Match[str], known: set[str]) -> _Word:
    """Returns the word with its stem. A likely typo gets the closest stem in the table, if one is close."""
    stem = stem_of(match[0].lower())
    if stem not in known and match[0].isalpha() and commonness(match[0]) < _RARE:
        alike = [each for each in known if each[:1] == stem[:1]]
        stem = next(iter(get_close_matches(stem, alike, 1, _A_TYPO)), stem)
    return _Word(match[0], stem, match.span())


def _stems(name: str) -> set[str]:
    said = words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return {stem_of(word) for word in said if word not in STOP_WORDS} or set(said)


def _abbreviates(one: str, other: str) -> bool:
    """True if the two are equal, or one is short for the other, as "ext" is for "extension"."""
    short, long = sorted((one, other), key=len)
    return short == long or (
        len(short) >= 3 and long.startswith(short) and (len(short) > 3 or commonness(short) < _EVERYDAY)
    )


def _is_a_running_total(column: Column, columns: list[Column]) -> bool:
    """True for a balance, whose step from row to row stands in another column. Its sum would mean nothing."""
    steps = [(at, abs(b - a)) for at, (a, b) in enumerate(pairwise(column.numbers[:20])) if a and b and a != b]
    others = [each.numbers for each in columns if each is not column]
    explained = [any(abs(figure or 0) == step for each in others for figure in each[at : at + 2]) for at, step in steps]
    return len(explained) > 2 and all(explained)


def _lies_within(number: Decimal, column: Column) -> bool:
    numbers = [each for each in column.numbers if each is not None]
    return min(numbers) <= number <= max(numbers)


def _distance(one: Span, other: Span) -> int:
    return max(one[0] - other[1], other[0] - one[1])
