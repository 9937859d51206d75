"""Word and OpenDocument texts, and workbooks. anydoc parses them, with their numbering, notes and number formats."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import anydoc

from assistant.documents.readers import formats, opendocument, word, workbooks
from assistant.documents.readers.formats import Part, Unreadable
from assistant.documents.readers.outline import Outline, list_marker
from assistant.documents.readers.packages import OLE_FILE, Package

_MARKERS = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def read_docx(path: Path) -> Iterator[Part]:
    package = Package(path)
    yield from word.spell_out(package)
    yield from _Walk(_parsed(package.as_bytes(), "docx")).parts()


def read_odt(path: Path) -> Iterator[Part]:
    package = Package(path)
    if any(True for _ in package.xml("META-INF/manifest.xml").iter("{*}encryption-data")):
        raise Unreadable(formats.LOCKED)
    opendocument.spell_out(package)
    yield from _Walk(_parsed(package.as_bytes(), "odt")).parts()


def read_workbook(path: Path) -> Iterator[Part]:
    data = path.read_bytes()
    if not data.startswith(OLE_FILE):  # That is how the old .xls begins.
        data = workbooks.prepared(Package(path))
    yield from _Walk(_parsed(data, None)).parts()


def _parsed(data: bytes, kind: Any) -> Any:
    try:
        return anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise Unreadable(formats.LOCKED) from None
    except anydoc.ResourceLimitError as error:
        raise Unreadable(formats.TOO_MANY_CELLS if error.limit == "max_grid_slots" else formats.TOO_PACKED) from None


class _Walk:
    """Goes through anydoc's blocks in order. A footnote follows the paragraph that it belongs to."""

    def __init__(self, document: Any) -> None:
        self._document = document
        self._notes = {note.id: note.blocks for note in document.notes}
        self._cited: list[tuple[int, Any]] = []
        self._note_count = 0

    def parts(self) -> Iterator[Part]:
        outline = Outline()
        for block in self._document.blocks:
            if block.kind == "heading":
                outline.heading(self._words(block.content), block.level)
            elif block.kind == "table" and block.table.kind == "data":
                outline.table(self._rows(block.table))
            else:
                outline.paragraph("\n".join(self._lines([block])))
            while self._cited:
                number, blocks = self._cited.pop(0)
                outline.paragraph(f"[Note {number}: {' '.join(self._lines(blocks))}]")
        yield from outline.sections()
        yield from self._insets.unread if "_insets" in vars(self) else []

    @cached_property
    def _insets(self) -> Any:
        from assistant.documents.readers.pictures import Insets  # Most files never need its libraries.

        return Insets()

    def _lines(self, blocks: Iterable[Any]) -> Iterator[str]:
        for block in blocks:
            if block.kind == "list":
                yield from self._items(block.list)
            elif block.kind == "table":
                yield from map(" | ".join, self._rows(block.table))
            elif block.blocks:
                yield from self._lines(block.blocks)
            elif words := (block.text or self._words(block.content or [])).strip():
                yield _formula(words) if block.kind == "math" else words

    def _items(self, items: Any) -> Iterator[str]:
        for number, item in enumerate(items.items, items.start):
            marker = item.marker_label or list_marker(_MARKERS.get(items.marker, ""), number)
            yield f"{marker} " + "\n".join(self._lines(item.blocks))

    def _rows(self, table: Any) -> list[list[str]]:
        """Returns the table's cells by row. A cell that is merged down several rows is repeated in each."""
        rows: list[list[str]] = []
        for slots in table.grid:
            rows.append(row := [])
            for slot in slots:
                if slot.kind == "origin":
                    row.append(" ".join(self._lines(slot.cell.blocks)))
                else:
                    row.append(rows[slot.origin_row][slot.origin_col] if slot.origin_col == len(row) else "")
        return rows

    def _words(self, inlines: Iterable[Any]) -> str:
        return "".join(map(self._word, inlines))

    def _word(self, inline: Any) -> str:
        match inline.kind:
            case "text":
                return "" if inline.style.strike else inline.text
            case "link":
                return self._words(inline.content)
            case "line_break":
                return "\n"
            case "math":
                return f" {_formula(inline.text)} "
            case "checkbox":
                return "☒" if inline.checked else "☐"
            case "note_ref" if inline.note_id in self._notes:
                self._note_count += 1
                self._cited.append((self._note_count, self._notes.pop(inline.note_id)))
                return f" [note {self._note_count}]"
            case "image" if inline.source.kind == "asset":
                words = self._insets.text_of(self._document.assets[inline.source.asset_id].data)
                return words and f"\n{words}\n"
        return ""


def _formula(latex: str) -> str:
    """Returns the LaTeX with its simple fractions written as (a/b)."""
    return re.sub(r"\\frac\{(\w+)\}\{(\w+)\}", r"(\1/\2)", latex)
