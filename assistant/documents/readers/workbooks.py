"""Makes an Excel or OpenDocument workbook ready for anydoc, which reads each sheet as one full grid."""

import re
from bisect import bisect_left

from lxml import etree

from assistant.documents.readers import formats, opendocument
from assistant.documents.readers.formats import Unreadable
from assistant.documents.readers.packages import Package

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml|content\.xml")
_FILLED_CELL = re.compile(rb"</(?:\w+:)?(?:c|table-cell)>")
_ADDRESS = re.compile(r"([A-Z]+)(\d+)")


def prepared(package: Package) -> bytes:
    sheets = list(filter(_SHEET.fullmatch, package.names))
    if sum(1 for name in sheets for _ in _FILLED_CELL.finditer(package.read(name))) > formats.MOST_CELLS:
        raise Unreadable(formats.TOO_MANY_CELLS)
    if "content.xml" in sheets:
        opendocument.spell_out(package)
    else:
        for name in sheets:
            if _spans_too_much(package.read(name)):
                _close_gaps(package.xml(name))
    return package.as_bytes()


def _spans_too_much(sheet: bytes) -> bool:
    """True if the sheet's grid is far larger than its filled rows and columns, as when a stray cell lies far out."""
    columns, rows = (set(re.findall(pattern, sheet)) for pattern in (rb'c r="([A-Z]+)', rb'row r="(\d+)'))
    width = max((_column_number(letters.decode()) for letters in columns), default=0)
    return width * max(map(int, rows), default=0) > max(10_000, 2 * len(columns) * len(rows))


def _close_gaps(sheet: etree._Element) -> None:
    """Takes out the rows and columns that hold nothing."""
    for cell in [each for each in sheet.iter("{*}c") if not len(each)]:
        cell.getparent().remove(cell)
    for row in [each for each in sheet.iter("{*}row") if not len(each)]:
        row.getparent().remove(row)
    places = [place for cell in sheet.iter("{*}c") for place in _ADDRESS.findall(cell.get("r", ""))]
    columns, rows = sorted({_column_number(each) for each, _ in places}), sorted({int(each) for _, each in places})

    def moved(address: re.Match[str]) -> str:
        column, row = bisect_left(columns, _column_number(address[1]) + 1), bisect_left(rows, int(address[2]) + 1)
        return f"{_column_letters(max(1, column))}{max(1, row)}"

    for element, name in [(each, "r") for each in sheet.iter("{*}c")] + [
        (e, "ref") for e in sheet.iter("{*}mergeCell")
    ]:
        if name in element.attrib:
            element.set(name, _ADDRESS.sub(moved, element.get(name)))
    for row in sheet.iter("{*}row"):
        row.set("r", str(bisect_left(rows, int(row.get("r", 1))) + 1))
    etree.strip_elements(sheet, "{*}cols", "{*}dimension")


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _column_letters(number: int) -> str:
    return _column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""
