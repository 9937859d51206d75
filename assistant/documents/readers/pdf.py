"""PDF files: their text by page, and a picture of a page. A scanned page goes through text recognition."""

import mmap
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium

from assistant.documents.readers import formats, pdf_text
from assistant.documents.readers.formats import Advance, Part, Picture, Section, Unread, Unreadable

_SCANNED_PIXELS = 5_500_000  # An A4 page at about 240 dots an inch.
_STAMP = 500  # characters. A full-page picture with less text than this counts as a scan.


def read(path: Path, first: int = 0) -> Iterator[Part]:
    """Yields the parts of each page, skipping the `first` pages, which were read before."""
    _refuse_if_cut_short(path)
    with closing(_opened(path)) as document:
        count, bookmarks = len(document), _bookmarks(document)
        if count > formats.MOST_PAGES:
            raise Unreadable(formats.TOO_MANY_PAGES)
        for index in range(first, count):
            yield from _parts_of(document, index, bookmarks[max(start for start in bookmarks if start <= index)])
            yield Advance(index + 1, count)


def picture(path: Path, number: int, passage: str, width: int) -> Picture:
    with closing(_opened(path)) as document:
        page = pdf_text.upright(document[number - 1])
        characters = pdf_text.seen_on(page)
        if _is_scanned(page, "".join(characters)):
            from assistant.documents.readers import pictures

            return pictures.marked(_recognised(page), passage, width)
        scale = min(width / page.get_width(), formats.TALLEST * width / page.get_height())
        bitmap, marks, text_page = page.render(scale, rev_byteorder=True), [], page.get_textpage()
        to_pixels = bitmap.get_posconv(page).to_bitmap
        owners = [index for index, each in enumerate(characters) for character in each if character.isalnum()]
        if cited := owners[slice(*formats.place_of(passage, "".join(characters)))]:
            for box in map(text_page.get_rect, range(text_page.count_rects(cited[0], cited[-1] - cited[0] + 1))):
                marks.append((*to_pixels(box[0], box[3]), *to_pixels(box[2], box[1])))
        return Picture(bitmap.width, bitmap.height, bitmap.to_pil().convert("RGB").tobytes(), marks)


def _parts_of(document: pdfium.PdfDocument, index: int, heading: str) -> list[Part]:
    try:
        with closing(document[index]) as page:
            text = "".join(pdf_text.seen_on(pdf_text.upright(page)))
            if not _is_scanned(page, text):
                return [Section(index + 1, heading, text)]
            from assistant.documents.readers import pictures  # Most files never need its libraries.

            scan = _recognised(page)
    except pdfium.PdfiumError:
        return [Unread(formats.BROKEN, index + 1)]
    if _letters(text) > _letters(scan.text) and not _is_garbled(text):  # A page of text on a plain background.
        return [Section(index + 1, heading, text)]
    parts = list(pictures.parts_of(scan, index + 1, heading))
    return parts if scan.text or not _has_ink(scan.upright) else [Unread(formats.NO_WORDS, index + 1)]


def _is_scanned(page: pdfium.PdfPage, text: str) -> bool:
    """True if the page's words are in a picture, are drawn as shapes, or are in a font that names no letters."""
    if _is_garbled(text):
        return True
    if _letters(text) >= _STAMP:
        return False
    if not _letters(text):
        return any(page.get_objects())
    bounds = (each.get_bounds() for each in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return _letters(text) < _STAMP * covered / (page.get_width() * page.get_height())


def _is_garbled(text: str) -> bool:
    return 3 * sum(not each.isprintable() and not each.isspace() for each in text) > len(text.strip()) > 0


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _recognised(page: pdfium.PdfPage) -> Any:
    from assistant.documents.readers.recognition import recognise

    scale = (_SCANNED_PIXELS / (page.get_width() * page.get_height())) ** 0.5
    return recognise(page.render(scale, rev_byteorder=True).to_pil().convert("RGB"))


def _has_ink(page: Any) -> bool:
    """True if the picture has enough dark pixels not to be a blank page."""
    levels = page.convert("L").histogram()
    return sum(levels[:160]) > 0.002 * sum(levels)


def _refuse_if_cut_short(path: Path) -> None:
    """Raises Unreadable for a truncated PDF, which PDFium would read in part. Padding after the end is allowed."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = data.rfind(b"%%EOF")
        if end < 0 or data.find(b" obj", end) >= 0:
            raise Unreadable(formats.DAMAGED)


def _opened(path: Path) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise Unreadable(formats.LOCKED if is_locked else formats.DAMAGED) from None
    document.init_forms()
    return document


def _bookmarks(document: pdfium.PdfDocument) -> dict[int, str]:
    """Maps page indexes to the title of the first bookmark on each. Page 0 is always there."""
    titles: dict[int, str] = {}
    for bookmark in document.get_toc():
        if (destination := bookmark.get_dest()) and destination.get_index() is not None:
            titles.setdefault(destination.get_index(), bookmark.get_title())
    return {0: ""} | titles
