"""Finds the tables in a document's stored text, where a row is a line with " | " between its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from assistant.documents.readers.outline import header_of
from assistant.documents.tables.cells import Column
from assistant.language.text import Span, pattern
from assistant.store.records import Page

_A_TOTAL = pattern(r"(?:grand |sub-?)?totals?\b.{0,20}|(?:sum|summe|gesamt\w*|totale|totaal|razem|итого|合计)\W*")


class Row(NamedTuple):
    page: Page
    span: Span
    cells: list[str]


@dataclass(frozen=True)
class Table:
    header: Row
    rows: list[Row]
    columns: list[Column]


def tables_in(pages: Sequence[Page]) -> list[Table]:
    """Returns the tables in the pages. One runs on over pages with the same heading, a long one over subheadings."""
    tables = []
    for _, group in groupby(pages, lambda page: page.heading):
        rows: list[Row] = []
        gap = 0
        for page in group:
            for line in re.finditer(r".+", page.text):
                if "|" not in line[0]:
                    gap += 1
                    continue
                if gap and " | " not in page.heading:
                    tables.append(_table(rows))
                    rows = []
                rows.append(Row(page, line.span(), cells_of(line[0])))
                gap = 0
        tables.append(_table(rows))
    return [table for table in tables if table]


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


def _table(rows: list[Row]) -> Table | None:
    if len(rows) < 2:
        return None
    names = header_of([row.cells for row in rows])
    at = next(position for position, row in enumerate(rows) if row.cells is names)
    body = [row for row in rows[at + 1 :] if row.cells != names and not _is_a_total(row, len(names))]
    columns = [
        Column(name or f"Column {index + 1}", [(row.cells[index : index + 1] or [""])[0] for row in body])
        for index, name in enumerate(names)
    ]
    return Table(rows[at], body, columns) if body else None


def _is_a_total(row: Row, width: int) -> bool:
    """True for a row of totals, which would be counted twice. A full row for a firm called "Total Gas" is not one."""
    labels = [cell for cell in row.cells if cell and not any(map(str.isdigit, cell))]
    is_sparse = width <= 2 or sum(map(bool, row.cells)) < width or " " not in "".join(labels)
    return len(labels) == 1 and bool(_A_TOTAL.fullmatch(labels[0])) and is_sparse
