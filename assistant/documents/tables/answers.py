"""Runs a query on a table, and words the result with the conditions that it used."""

from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from assistant.documents.tables.cells import Column
from assistant.documents.tables.questions import TableQuery
from assistant.documents.tables.table import Row
from assistant.language.text import counted, escaped, readable
from assistant.language.words import commonness
from assistant.store.records import Hit, page_hit

_MOST_LISTED = 8  # rows in the reply itself
_A_FEW, _MOST_OTHERS = 3, 3
_MOST_CITED = 1000  # runs of rows


class Answer(NamedTuple):
    text: str
    rows: list[Hit]  # The header, and then the rows behind the answer.


def answer(query: TableQuery) -> Answer:
    rows, column = query.rows, query.column
    where = " and ".join(f"{each.column.name} {each.wording}" for each in query.filters)
    where = _shown(f" where {where}") if where else ""
    if column:
        rows = [row for row in rows if (column.numbers or column.dates)[row] is not None]
    if query.operation == "count":
        text = f"**{len(rows):,}** of {counted(len(query.table.rows), 'row')}{where}."
    elif not rows:
        text = (
            f"There is no row{where}{f' with a figure under {_shown(column.name)}' if column and query.rows else ''}."
        )
    elif not column:
        text = _listed(query, rows, where)
    elif len(units := _units(column, rows)) > 1:
        text = (
            f"{_shown(column.name)} mixes {_shown(' and '.join(units))}{where}, so those cannot be compared or added."
        )
    elif query.operation in ("sum", "average"):
        name, figure = "Total" if query.operation == "sum" else "Average", _figure(query.operation, column, rows)
        text = f"{name} of {_shown(column.name)}: **{_shown(figure)}**, over {counted(len(rows), 'row')}{where}."
    else:
        text, rows = _extreme(query, column, rows, where)
    if query.operation in ("sum", "average") and (
        others := [each for each in query.others if _has_figures(each, query.rows)]
    ):
        figures = (f"{each.name}, {_figure(query.operation, each, query.rows)}" for each in others[:_MOST_OTHERS])
        text += f" In case you meant another column: {_shown('; '.join(figures))}."
    if query.operation in ("count", "sum", "average") and 0 < len(rows) <= _A_FEW:
        text += f"\n\n{_lines(query, rows)}"
    if odd := [word for word in query.unused if not word.isalpha() or not commonness(word, complete=True)]:
        text += f"\n\nI found no place for “{_shown(' '.join(odd))}” in the table, and left it out."
    return Answer(text, _as_hits([query.table.header, *(query.table.rows[row] for row in rows)]))


def _has_figures(column: Column, rows: list[int]) -> bool:
    return any(column.numbers[row] is not None for row in rows) and len(_units(column, rows)) <= 1


def _figure(operation: str, column: Column, rows: list[int]) -> str:
    """The sum or the average, with the column's unit. Empty cells do not count."""
    numbers = [number for row in rows if (number := column.numbers[row]) is not None]
    total = Decimal(sum(numbers))
    if operation == "average":
        total = (total / len(numbers)).quantize(Decimal("0.01"), ROUND_HALF_UP)
    figure = (
        f"{abs(total):,.0f}" if total == int(total) else f"{abs(total):,.{max(2, -int(total.as_tuple().exponent))}f}"
    )
    before, after = column.unit
    return f"{'-' * (total < 0)}{before}{figure}{' ' * (after not in ('', '%'))}{after}"


def _extreme(query: TableQuery, column: Column, rows: list[int], where: str) -> tuple[str, list[int]]:
    values = {
        row: day.toordinal() if column.dates and (day := column.dates[row]) else column.numbers[row] or 0
        for row in rows
    }
    # A statement gives payments as negative figures, and its "largest" payment is the furthest below zero.
    is_highest = (query.operation == "largest") != all(value < 0 for value in values.values())
    best = (max if is_highest else min)(values.values())
    rows = [row for row in rows if values[row] == best]
    names = ("Earliest", "Latest") if column.dates else ("Smallest", "Largest")
    opening = f"{names[query.operation == 'largest']} {_shown(column.name)}{where}"
    return f"{opening}: **{_shown(column.cells[rows[0]])}**\n\n{_lines(query, rows)}", rows


def _listed(query: TableQuery, rows: list[int], where: str) -> str:
    if len(rows) > 1:
        return f"There are {counted(len(rows), 'row')}{where}:\n\n{_lines(query, rows)}"
    filtered = {each.column for each in query.filters}
    asked = [each for each in query.named if each not in filtered]
    opening = "; ".join(f"{_shown(each.name)}: **{_shown(each.cells[rows[0]]) or 'empty'}**" for each in asked)
    return f"{opening or f'This is the row{where}:'}\n\n{_lines(query, rows)}"


def _lines(query: TableQuery, rows: list[int]) -> str:
    columns, more = query.table.columns, len(rows) - _MOST_LISTED
    cells = [[f"{each.name}: {each.cells[row]}" for each in columns if each.cells[row]] for row in rows[:_MOST_LISTED]]
    return "\n".join([*(f"- {_shown(' · '.join(each))}" for each in cells), *[f"- …and {more:,} more"] * (more > 0)])


def _units(column: Column, rows: list[int]) -> list[str]:
    return ["".join(unit) for unit in Column("", [column.cells[row] for row in rows]).units] if column.numbers else []


def _as_hits(rows: list[Row]) -> list[Hit]:
    """Returns the rows as hits. Consecutive rows on a page share one hit."""
    runs = [rows[0]]
    for row in rows[1:]:
        if row.page is runs[-1].page and row.span[0] == runs[-1].span[1] + 1:
            runs[-1] = runs[-1]._replace(span=(runs[-1].span[0], row.span[1]))
        else:
            runs.append(row)
    return [replace(page_hit(run.page, run.span), is_rows=True) for run in runs[:_MOST_CITED]]


def _shown(text: str) -> str:
    return escaped(readable(text))
