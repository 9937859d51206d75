"""Gathers headings, paragraphs and tables into sections."""

from collections.abc import Iterable

from assistant.documents.readers.formats import Section

_SHORT_TABLE = 12  # rows
_ROWS_A_SECTION = 2500  # characters


class Outline:
    def __init__(self) -> None:
        self._sections: list[Section] = []
        self._headings: dict[int, str] = {}
        self._lines: list[str] = []
        self._has_body = False
        self._marker = ""

    def start_item(self, marker: str) -> None:
        """Sets the list marker that the next paragraph or heading begins with."""
        self._marker = f"{marker} "

    def heading(self, text: str, level: int = 1) -> None:
        if text.strip():
            text, self._marker = self._marker + " ".join(text.split()), ""
            if self._has_body:
                self._end_section()
            self._headings = {above: words for above, words in self._headings.items() if above < level} | {level: text}
            self._lines.append(text)

    def paragraph(self, text: str) -> None:
        if text.strip():
            self._lines.append(self._marker + text.strip())
            self._has_body, self._marker = True, ""

    def table(self, rows: Iterable[Iterable[str]]) -> None:
        """Adds a table. A long one is split into sections, each with the column names in its heading."""
        filled = [cells for cells in map(_cells, rows) if cells]
        if len(filled) <= _SHORT_TABLE:
            self.paragraph("\n".join(map(" | ".join, filled)))
            return
        columns, length = " | ".join(header_of(filled)), 0
        for line in map(" | ".join, filled):
            if length + len(line) > _ROWS_A_SECTION:
                self._end_section(columns)
                length = 0
            self.paragraph(line)
            length += len(line) + 1
        self._end_section(columns)

    def sections(self) -> list[Section]:
        self._end_section()
        return self._sections

    def _end_section(self, columns: str = "") -> None:
        if self._lines:
            heading = " › ".join(filter(None, [*list(self._headings.values())[-2:], columns]))
            self._sections.append(Section(None, heading, "\n".join(self._lines)))
        self._lines, self._has_body = [], False


def list_marker(style: str, number: int) -> str:
    """Returns a list item's marker, such as "3." or "c.". `style` is 1, a, A, i or I, or "" for a bullet."""
    if style in ("a", "A") and number > 0:
        return f"{chr(ord(style) + (number - 1) % 26)}."
    if style in ("i", "I") and 0 < number < 40:
        numeral = "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
        return f"{numeral.upper() if style == 'I' else numeral}."
    return f"{number}." if style else "-"


def _cells(row: Iterable[str]) -> list[str]:
    cells = [" ".join(cell.replace("|", "¦").split()) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def header_of(rows: list[list[str]]) -> list[str]:
    """Returns the header: the first of the fullest rows near the top, as a title may stand above it."""
    return max(rows[:_SHORT_TABLE], key=lambda cells: sum(map(bool, cells[1:])))
