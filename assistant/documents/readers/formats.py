"""The kinds of file that can be read, and the limits. docs/formats.md lists them for users."""

from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from assistant.errors import InputError

LARGEST_FILE = 1_000_000_000  # bytes
MOST_CHARACTERS = 30_000_000
MOST_PAGES = 20_000
MOST_PIXELS = 250_000_000
MOST_CELLS = 1_000_000
MOST_UNPACKED = 500_000_000  # bytes
MOST_SECONDS = 240  # for one page, or for a whole file that has none
MOST_MEMORY = 3_000_000_000  # bytes
TALLEST = 3  # times its width, for a page in the viewer
_TELLING = 12  # letters in a row
VERSION = 1  # Raise it when the readers get better, and each file is read again.
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif")

# Each suffix with its reader, by name: a reader's library is imported only when such a file comes.
READERS = {
    ".pdf": "pdf:read",
    ".docx": "office:read_docx",
    ".odt": "office:read_odt",
    ".pptx": "slides:read",
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "office:read_workbook"),
    **dict.fromkeys((".csv", ".tsv"), "csv_files:read"),
    ".epub": "markup:read_epub",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "markup:read_html"),
    **dict.fromkeys((".md", ".markdown"), "markup:read_markdown"),
    **dict.fromkeys((".txt", ".text", ".rst"), "plain:read"),
    **dict.fromkeys(PICTURE_SUFFIXES, "pictures:read"),
}

UNKNOWN_KIND = "Tuckaway cannot read this kind of file; save it as a PDF, a Word document or text."
LOCKED = "It is locked with a password or copy protection; add an unlocked copy."
DAMAGED = "It is damaged, cut short, or not what its name says; save or download it again."
EMPTY = "It is empty, or has no text in it."
TOO_LARGE = f"It is too large, at over {LARGEST_FILE / 1e9:.0f} GB; split it into parts."
TOO_LONG = f"It is too large, at over {MOST_CHARACTERS / 1e6:.0f} million characters; split it into parts."
TOO_MANY_PAGES = f"It is too large, at over {MOST_PAGES:,} pages; split it into parts."
TOO_MANY_PIXELS = f"It is too large, at over {MOST_PIXELS / 1e6:.0f} megapixels; save a smaller copy."
TOO_MANY_CELLS = f"It is too large, at over {MOST_CELLS:,} cells; split it into parts."
TOO_PACKED = f"It unpacks to more than can be read, which is {MOST_UNPACKED / 1e6:.0f} MB at most; split it into parts."
TOO_SLOW = f"Reading it took over {MOST_SECONDS // 60} minutes; split it into parts."
TOO_HUNGRY = f"Reading it needs over {MOST_MEMORY / 1e9:.0f} GB of memory; split it into parts."
WORDS_ONLY = "Tuckaway reads only the words in a picture, and does not see what else it shows."
NO_TEXT_FOUND = f"No words could be read in it. {WORDS_ONLY}"

# What a reader had to leave out of a file.
ILLEGIBLE, NO_WORDS, BROKEN = "Some words could not be read", "No words were found", "The file is damaged"
PICTURES, OBJECTS = "Some pictures were not read", "Embedded objects were not read"


class Unreadable(InputError):
    pass


class Section(NamedTuple):
    number: int | None  # Of a page or a slide.
    heading: str
    text: str


class Unread(NamedTuple):
    what: str
    number: int | None = None  # Of its page or slide.


class Advance(NamedTuple):
    """How many pages have been read. A reader that yields this can also resume from there."""

    done: int
    total: int


Part = Section | Unread | Advance


class Picture(NamedTuple):
    width: int
    height: int
    rgb: bytes
    marks: list[tuple[int, ...]]  # Two opposite corners of each line of the passage, in pixels.


def is_readable(path: Path | str) -> bool:
    return Path(path).suffix.lower() in READERS


def is_a_picture(path: Path | str) -> bool:
    return Path(path).suffix.lower() in PICTURE_SUFFIXES


def is_a_spreadsheet(path: Path | str) -> bool:
    return READERS.get(Path(path).suffix.lower()) in ("office:read_workbook", "csv_files:read")


def place_of(passage: str, page: str) -> tuple[int, int]:
    """Where a passage starts and stops among a page's letters and digits. Some of it may have been blanked since."""
    wanted, letters = ("".join(filter(str.isalnum, text)) for text in (passage, page))
    if wanted and (start := letters.find(wanted)) >= 0:
        return start, start + len(wanted)
    shared = SequenceMatcher(None, letters, wanted, autojunk=False).get_matching_blocks()
    shared = [block for block in shared if block.size >= _TELLING]
    return (shared[0].a, shared[-1].a + shared[-1].size) if shared else (0, 0)
