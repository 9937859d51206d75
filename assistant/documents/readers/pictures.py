"""Photos and scans: JPEG, PNG, TIFF, WebP and HEIC, also where they stand in another document."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path

from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from assistant.documents.readers import formats
from assistant.documents.readers.formats import Advance, Part, Picture, Section, Unread, Unreadable
from assistant.documents.readers.recognition import Recognised, recognise

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `_frame` has its own limit.
_KINDS = ("JPEG", "PNG", "TIFF", "WEBP", "HEIF")  # Pillow would start another program for some of the others.
_READ_PIXELS = 12_000_000  # A larger picture is scaled down first.
_SMALLEST_INSET = 500  # pixels on its longer side. A smaller picture in a document is a logo or an ornament.
_MOST_INSETS = 30


def read(source: Path | io.BytesIO, first: int = 0) -> Iterator[Part]:
    """Yields a picture's text by OCR, skipping the `first` pages. Only a TIFF of several pages has page numbers."""
    with Image.open(source, formats=_KINDS) as file:
        count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
        if count > formats.MOST_PAGES:
            raise Unreadable(formats.TOO_MANY_PAGES)
        for index in range(first, count):
            yield from parts_of(recognise(_frame(file, index)), index + 1 if count > 1 else None, "")
            yield Advance(index + 1, count)


def parts_of(page: Recognised, number: int | None, heading: str) -> Iterator[Part]:
    yield Section(number, heading, page.text)
    if not page.is_whole:
        yield Unread(formats.ILLEGIBLE, number)


def picture(path: Path, number: int | None, passage: str, width: int) -> Picture:
    with Image.open(path, formats=_KINDS) as file:
        return marked(recognise(_frame(file, (number or 1) - 1)), passage, width)


def marked(page: Recognised, passage: str, width: int) -> Picture:
    """Returns the page as an upright picture, with the boxes around the passage's words."""
    shown = ImageOps.contain(page.upright, (width, formats.TALLEST * width))
    phrases, scale = [phrase for line in page.lines for phrase in line], shown.width / page.upright.width
    owners = [phrase for phrase in phrases for character in phrase.text if character.isalnum()]
    cited = dict.fromkeys(owners[slice(*formats.place_of(passage, "".join(phrase.text for phrase in phrases)))])
    marks = [tuple(round(edge * scale) for edge in phrase.box) for phrase in cited]
    return Picture(shown.width, shown.height, shown.tobytes(), marks)


class Insets:
    """Reads the pictures in one document, and notes those that it could not."""

    def __init__(self) -> None:
        self.unread: list[Unread] = []
        self._texts: dict[int, str] = {}

    def text_of(self, data: bytes, number: int | None = None) -> str:
        if hash(data) in self._texts:
            return self._texts[hash(data)]
        try:
            with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_KINDS) as file:
                if max(file.size) < _SMALLEST_INSET:
                    return ""
                page = recognise(_frame(file, 0)) if len(self._texts) < _MOST_INSETS else None
        except (OSError, Unreadable):
            page = None
        if not page or not page.is_whole:
            self.unread.append(Unread(formats.PICTURES, number))
        return self._texts.setdefault(hash(data), page.text) if page else ""


def _frame(file: Image.Image, index: int) -> Image.Image:
    """One page in RGB, turned as the camera noted, and on white where it is transparent."""
    if index:
        file.seek(index)
    pixels = file.width * file.height
    if pixels > formats.MOST_PIXELS:
        raise Unreadable(formats.TOO_MANY_PIXELS)
    size = tuple(max(1, round(side * min(1, (_READ_PIXELS / pixels) ** 0.5))) for side in file.size)
    file.draft("RGB", (size[0], size[1]))
    frame = ImageOps.exif_transpose(file)
    if frame.mode.startswith("I"):  # Converting 16 bits would clip nearly every grey to white.
        frame = frame.convert("I").point(lambda level: level / 256)
    frame = frame.convert("RGBA" if frame.has_transparency_data else "RGB")
    frame.thumbnail((max(size), max(size)))
    if frame.mode == "RGB":
        return frame
    return Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame).convert("RGB")
