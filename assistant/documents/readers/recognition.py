"""Text recognition (OCR): turns a picture upright, finds its lines of text, and puts them in reading order."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from assistant.documents.readers.layout import Box, Phrase, in_reading_order
from models.machine import physical_cores

_SEARCHED_PIXELS = 1_300_000  # Lines are found in a smaller copy, which is quicker, and read from the full picture.
_LEGIBLE = 0.5  # The recogniser's confidence.
_MOSTLY = 0.7  # The share of the text that must be legible, or else the page is named as partly unread.
_SAMPLED = 3  # lines that are read both ways up
_HALF_TURN, _QUARTER_TURN = Image.Transpose.ROTATE_180, Image.Transpose.ROTATE_90


class Recognised(NamedTuple):
    upright: Image.Image
    lines: list[list[Phrase]]  # Their boxes are in `upright`.
    is_whole: bool  # False if much of what looks like text could not be read.

    @property
    def text(self) -> str:
        return "\n".join(" ".join(phrase.text for phrase in line) for line in self.lines)


def recognise(picture: Image.Image) -> Recognised:
    """Reads a picture in RGB, whichever way up it is."""
    outlines = _outlines(picture)
    sizes = np.array([_size(outline) for outline in outlines]).reshape(-1, 2)
    if sizes[:, 1].sum() > sizes[:, 0].sum():
        picture = picture.transpose(_QUARTER_TURN)
        outlines = _outlines(picture)
    if _is_upside_down(picture, outlines):
        picture = picture.transpose(_HALF_TURN)
        outlines = [np.roll(picture.size - outline, 2, axis=0) for outline in outlines]
    read = _read([_cut_out(picture, outline) for outline in outlines])
    legible = [(outline, text) for outline, (text, sure) in zip(outlines, read, strict=True) if sure >= _LEGIBLE]
    slope = float(np.median([np.arctan2(*(each[1] - each[0])[::-1]) for each in _widest(outlines, 15)] or [0]))
    phrases = [Phrase(text, _box(outline, 0), _box(outline, slope)) for outline, text in legible if text]
    widths = [sum(_size(outline)[0] for outline in each) for each in ([outline for outline, _ in legible], outlines)]
    return Recognised(picture, in_reading_order(phrases), widths[0] >= _MOSTLY * widths[1])


@cache
def _engine(threads: int) -> Any:
    """Returns the cached OCR engine. Its models come with the library, so nothing is downloaded."""
    from rapidocr import RapidOCR

    settings = {"Global.log_level": "critical", "Global.use_cls": False, "Global.max_side_len": 4000}
    return RapidOCR(params=settings | {"EngineConfig.onnxruntime.intra_op_num_threads": threads})


def _outlines(picture: Image.Image) -> list[np.ndarray]:
    """The four corners of each run of text, clockwise from the top left."""
    scale = min(1.0, (_SEARCHED_PIXELS / (picture.width * picture.height)) ** 0.5)
    small = picture.resize(
        (round(picture.width * scale) or 1, round(picture.height * scale) or 1), Image.Resampling.BOX
    )
    # The library enlarges a picture until its shorter side is long enough, which a strip of one line never would be.
    padded = Image.new("RGB", (max(small.width, small.height // 4), max(small.height, small.width // 4)), "white")
    padded.paste(small)
    found = _engine(physical_cores())(padded, use_det=True, use_rec=False).boxes
    return [] if found is None else [np.array(outline, float) / scale for outline in found]


def _read(strips: list[Image.Image]) -> list[tuple[str, float]]:
    """The text of each strip, and the confidence in it. Each has a core to itself, so none is padded."""

    def read_one(strip: Image.Image) -> tuple[str, float]:
        result = _engine(1).recognize_txt([np.asarray(strip)[:, :, ::-1]])
        return result.txts[0].strip(), result.scores[0]

    _engine(1)
    with ThreadPoolExecutor(physical_cores()) as cores:
        return list(cores.map(read_one, strips))


def _is_upside_down(picture: Image.Image, outlines: list[np.ndarray]) -> bool:
    strips = [_cut_out(picture, outline) for outline in _widest(outlines, _SAMPLED)]
    strips = [strip.crop((0, 0, min(strip.width, 10 * strip.height), strip.height)) for strip in strips]

    def legibility(some: list[Image.Image]) -> float:
        return sum(len(text) * confidence**4 for text, confidence in _read(some))

    return legibility([strip.transpose(_HALF_TURN) for strip in strips]) > legibility(strips)


def _widest(outlines: list[np.ndarray], count: int) -> list[np.ndarray]:
    return sorted(outlines, key=lambda outline: -_size(outline)[0])[:count]


def _size(outline: np.ndarray) -> tuple[int, int]:
    return max(1, round(np.hypot(*(outline[1] - outline[0])))), max(1, round(np.hypot(*(outline[3] - outline[0]))))


def _cut_out(picture: Image.Image, outline: np.ndarray) -> Image.Image:
    corners = tuple(outline[[0, 3, 2, 1]].ravel())
    return picture.transform(_size(outline), Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, fillcolor="white")


def _box(outline: np.ndarray, slope: float) -> Box:
    """Returns the outline's bounding box, once the page has been rotated back by `slope` radians."""
    turned = outline @ np.array([[np.cos(slope), -np.sin(slope)], [np.sin(slope), np.cos(slope)]])
    return Box(*turned.min(axis=0), *turned.max(axis=0))
