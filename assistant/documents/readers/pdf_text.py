"""The text of a PDF page as a person sees it. PDFium gives the characters, and leaves out what is drawn on them."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from assistant.documents.readers import scripts
from assistant.language.words import commonness, language_of

Bounds = tuple[float, float, float, float]  # Left, bottom, right and top.

_BROKEN_WORD = re.compile(r"(\w*)[\ufffe\x02](?=(\w*))")  # PDFium's marks for a hyphen at the end of a line.
_AFTER_A_FIGURE = re.compile(r"(?<=[\w%/.,)])(?:\r\n)?[-−]?\d+")
_SMALLER, _OFF_THE_LINE = 0.85, 0.08  # Shares of the font size of the text beside it.
_THICKEST_STROKE, _MOST_STROKES = 2.5, 2000
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_FILLED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def upright(page: pdfium.PdfPage) -> pdfium.PdfPage:
    """Turns a page so that most of its text is level. Otherwise PDFium gives its lines out of order."""
    with closing(page.get_textpage()) as text_page:
        count = text_page.count_chars()
        sampled = (
            index for index in range(0, count, count // 40 + 1) if not raw.FPDFText_IsGenerated(text_page, index)
        )
        quarters = Counter(round(raw.FPDFText_GetCharAngle(text_page, each) / (math.pi / 2)) % 4 for each in sampled)
    if quarters:
        page.set_rotation(-quarters.most_common(1)[0][0] * 90 % 360)
    return page


def seen_on(page: pdfium.PdfPage) -> list[str]:
    """Returns the visible text as one string per PDFium character: the character, "", or it with added words."""
    with closing(page.get_textpage()) as text_page:
        text = _Text(text_page)
        text.mend_hyphens()
        text.mark_scripts()
        for stroke in _strokes(page):
            text.strike_out_by_a_line(stroke)
        for annotation in _annotations(page):
            _apply(annotation, page, text)
        return text.result()


class _Text:
    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._page, count = text_page, text_page.count_chars()
        text = text_page.get_text_range()
        if len(text) != count:  # PDFium has left some out, or a character takes two places.
            text = "".join(chr(min(raw.FPDFText_GetUnicode(text_page, index), 0x10FFFF)) for index in range(count))
        self._text, self._shown, self._added = text, list(text), list[tuple[int, str, str]]()

    def result(self) -> list[str]:
        shown = [each.replace("\r", "") for each in self._shown] or [""]
        for index, before, after in self._added:
            shown[index] = before + shown[index] + after
        return shown

    def mend_hyphens(self) -> None:
        """Removes hyphens at line ends, as in "agree-ment", but keeps those of compounds such as "twenty-eight"."""
        for match in _BROKEN_WORD.finditer(self._text):
            first, second = match.groups()
            self._shown[match.end() - 1] = "-" if self._is_a_compound(first, second) else ""

    def mark_scripts(self) -> None:
        """Writes raised and lowered figures as super- and subscripts, dropping PDFium's line breaks around them."""
        for match in _AFTER_A_FIGURE.finditer(self._text):
            base = match.start() - 1
            shifts = {index: self._shift(base, index) for index in range(*match.span()) if self._text[index] > " "}
            for index, shift in shifts.items():
                if abs(shift) > _OFF_THE_LINE:
                    self._shown[index] = (scripts.raised if shift > 0 else scripts.lowered)(self._text[index])
            if self._shown[match.end() - 1] != self._text[match.end() - 1]:
                for start, following in ((match.start(), match.end() - 1), (match.end(), match.end() + 2)):
                    if self._text.startswith("\r\n", start) and self._is_beside(base, following):
                        self._shown[start : start + 2] = ["", ""]

    def strike_out_by_a_line(self, stroke: Bounds) -> None:
        """Removes the characters that a line strikes through. A line that runs past them is a grid or a table rule."""
        left, bottom, right, top = stroke
        level = (bottom + top) / 2
        if raw.FPDFText_GetCharIndexAtPos(self._page, left + 2, level, 2, 0) < 0:
            return
        boxes, heights = self._boxes, self._boxes[:, 3] - self._boxes[:, 1]
        through = self._between(left, right) & (abs(boxes[:, 1] + 0.45 * heights - level) < 0.2 * heights)
        if through.any():
            slack = heights[through].max() / 2
            if abs(boxes[through, 0].min() - left) < slack and abs(boxes[through, 2].max() - right) < slack:
                self._remove(through)

    def strike_out(self, area: Bounds) -> None:
        self._remove(self._between(area[0], area[2]) & self._level_with(area))

    def insert(self, words: str, area: Bounds) -> None:
        """Inserts words after the character left of `area`, or before the one to its right, or under the line above."""
        boxes, is_ink = self._boxes, np.array([not each.isspace() for each in self._text], bool)
        beside, middle = self._level_with(area) & is_ink, (boxes[:, 0] + boxes[:, 2]) / 2
        if (left := beside & (middle < area[0] + 1)).any():
            self._added.append((int(np.where(left, middle, -np.inf).argmax()), "", f" {words} "))
        elif beside.any():
            self._added.append((int(np.where(beside, middle, np.inf).argmin()), f"{words} ", ""))
        elif (above := is_ink & (boxes[:, 1] > area[1])).any():
            nearest = int(np.where(above, 3 * (boxes[:, 1] - area[3]) + abs(middle - area[0]), np.inf).argmin())
            self._added.append(((self._text + "\r").index("\r", nearest) - 1, "", f"\n{words}"))
        else:
            self._added.append((0, f"{words}\n", ""))

    @cached_property
    def _boxes(self) -> np.ndarray:
        return np.array([self._page.get_charbox(index, loose=True) for index in range(len(self._text))]).reshape(-1, 4)

    def _between(self, left: float, right: float) -> np.ndarray:
        middle = (self._boxes[:, 0] + self._boxes[:, 2]) / 2
        return (left < middle) & (middle < right)

    def _level_with(self, area: Bounds) -> np.ndarray:
        middle = (self._boxes[:, 1] + self._boxes[:, 3]) / 2
        return (area[1] - 1 < middle) & (middle < area[3] + 1)

    def _remove(self, chosen: np.ndarray) -> None:
        for index in np.flatnonzero(chosen):
            self._shown[index] = self._shown[index] * (self._text[index] in "\r\n")

    def _is_a_compound(self, first: str, second: str) -> bool:
        if not (first[-1:].isalpha() and second[:1].isalpha()) or (second[0].isupper() and not first.isupper()):
            return True
        language = language_of(self._text)
        language = "en" if language == "other" else language
        joined, *halves = (commonness(word, language) for word in (first + second, first, second))
        # Only English goes by word frequency: other languages join compounds, which a word list may lack.
        return f"{first}-{second}" in self._text or (language == "en" and not joined and min(halves) > 3.5)

    def _shift(self, base: int, index: int) -> float:
        """How far a smaller character stands above the line of another, as a share of that one's height."""
        if not self._is_beside(base, index):
            return 0
        (_, bottom, _, top), (_, own_bottom, _, own_top) = (self._page.get_charbox(at, True) for at in (base, index))
        if not 0 < own_top - own_bottom < _SMALLER * (top - bottom):
            return 0
        return (self._baseline(index) - self._baseline(base)) / (top - bottom) * 1.2

    def _is_beside(self, base: int, index: int) -> bool:
        if index >= len(self._text):
            return False
        (left, bottom, _, top), (own_left, own_bottom, _, own_top) = (
            self._page.get_charbox(at, True) for at in (base, index)
        )
        return bottom < (own_bottom + own_top) / 2 < top and 0 < own_left - left < 3 * (top - bottom)

    def _baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._page, index, x, y)
        return y.value


def _strokes(page: pdfium.PdfPage) -> list[Bounds]:
    """Returns the thin horizontal lines on a page, or none if there are so many that it must be a drawing."""
    count, found = raw.FPDFPage_CountObjects(page), []
    edges = [ctypes.c_float() for _ in range(4)]
    for item in (raw.FPDFPage_GetObject(page, index) for index in range(count)):
        if raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(item, *edges):
            left, bottom, right, top = (edge.value for edge in edges)
            if top - bottom <= _THICKEST_STROKE < right - left:
                found.append((left, bottom, right, top))
    return found if len(found) <= _MOST_STROKES else []


def _annotations(page: pdfium.PdfPage) -> Iterator[object]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if not raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
            yield annotation
        raw.FPDFPage_CloseAnnot(annotation)


def _apply(annotation: object, page: pdfium.PdfPage, text: _Text) -> None:
    """Adds a form's value, typed-on text or a comment, or takes out what was struck through."""
    kind, rectangle = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
    if kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP) or not raw.FPDFAnnot_GetRect(annotation, rectangle):
        return
    (left, right), (bottom, top) = sorted((rectangle.left, rectangle.right)), sorted((rectangle.bottom, rectangle.top))
    words = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if kind == raw.FPDF_ANNOT_WIDGET:
        words = _value_of(annotation, page.formenv)
    elif kind != raw.FPDF_ANNOT_FREETEXT:
        words = words and f"[Comment: {words}]"
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
            across, down = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            text.strike_out((min(across), min(down), max(across), max(down)))
    if words:
        text.insert(words, (left, bottom, right, top))


def _value_of(widget: object, form: object) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else None
    if kind in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, widget) else "☐"
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget) if kind in _FILLED else ""


def _string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(max(2, getter(*arguments, None, 0)))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
