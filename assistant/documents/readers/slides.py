"""PowerPoint files, slide by slide."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pptx

from assistant.documents.readers import formats, scripts
from assistant.documents.readers.formats import Part, Section, Unread
from assistant.documents.readers.outline import Outline
from assistant.documents.readers.packages import Package
from assistant.documents.readers.pictures import Insets


def read(path: Path) -> Iterator[Part]:
    Package(path)  # It refuses a file that is locked or past a limit.
    insets = Insets()
    for number, slide in enumerate(pptx.Presentation(str(path)).slides, 1):
        outline = Outline()
        for shape in _shapes_in(slide.shapes):
            if shape.has_text_frame:
                outline.paragraph(_text_in(shape.element))
            elif getattr(shape, "has_table", False):
                outline.table(_rows_of(shape.table))
            elif getattr(shape, "has_chart", False):
                outline.table(_figures_of(shape.chart))
            elif shape.element.xpath("self::p:pic[.//a:blip/@r:embed]") and hasattr(shape, "image"):
                outline.paragraph(insets.text_of(shape.image.blob, number))
            elif shape.element.xpath("self::p:graphicFrame"):
                yield Unread(formats.OBJECTS, number)
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
            outline.paragraph(slide.notes_slide.notes_text_frame.text)
        title = _text_in(slide.shapes.title.element) if slide.shapes.title else ""
        yield Section(number, title, "\n".join(section.text for section in outline.sections()))
    yield from insets.unread


def _shapes_in(shapes: Any) -> Iterator[Any]:
    for shape in shapes:
        yield from _shapes_in(shape.shapes) if hasattr(shape, "shapes") else [shape]


def _text_in(element: Any) -> str:
    return "\n".join("".join(map(_words_of, paragraph)) for paragraph in element.iter("{*}p"))


def _words_of(run: Any) -> str:
    if run.tag.endswith("}br"):
        return "\n"
    words, properties = run.findtext("{*}t") or "", run.find("{*}rPr")
    settings = {} if properties is None else properties.attrib
    if settings.get("strike", "noStrike") != "noStrike":
        return ""
    shift = float(settings.get("baseline", "0").rstrip("%"))
    return scripts.raised(words) if shift > 0 else scripts.lowered(words) if shift else words


def _rows_of(table: Any) -> list[list[str]]:
    """Returns the table's cells by row. A cell that is merged down several rows is repeated in each."""
    rows: list[list[str]] = []
    for row in table._tbl.iter("{*}tr"):
        cells = enumerate(row.iterfind("{*}tc"))
        rows.append([rows[-1][at] if rows and cell.vMerge else _text_in(cell) for at, cell in cells])
    return rows


def _figures_of(chart: Any) -> list[list[str]]:
    rows = []
    for plot in chart.plots:
        rows.append(["", *map(str, plot.categories)])
        rows += [[each.name, *("" if value is None else f"{value:g}" for value in each.values)] for each in plot.series]
    return rows
