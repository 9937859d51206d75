"""The child process's side of reading: it picks a file's reader, and tidies the sections."""

import io
import pkgutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

from assistant.documents.readers import formats
from assistant.documents.readers.formats import Advance, Part, Picture, Section, Unreadable
from assistant.language.sentences import passages
from assistant.language.text import storable

_LONGEST_SECTION = 3000  # characters: about a page
_LONGEST_PAGE = 20_000
_LONGEST_HEADING = 300


class Engine:
    def __init__(self, cancel: Event) -> None:
        pass

    def read(self, source: Path | bytes, first: int, seconds: float) -> Iterator[Part]:
        """Reads a file or a pasted picture, from the page after `first`. It stops between pages after `seconds`."""
        started = time.monotonic()
        reader = _named("pictures:read" if isinstance(source, bytes) else formats.READERS[source.suffix.lower()])
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        try:
            parts = reader(file, first) if first else reader(file)
            for part in parts:
                yield from _tidied(part) if isinstance(part, Section) else [part]
                if isinstance(part, Advance) and part.done < part.total and time.monotonic() - started > seconds:
                    return
        except Unreadable:
            raise
        except MemoryError:
            raise Unreadable(formats.TOO_HUNGRY) from None
        except Exception:  # noqa: BLE001 - each library has errors of its own, and their text can be private
            raise Unreadable(formats.DAMAGED) from None

    def picture(self, path: Path, number: int | None, passage: str, width: int) -> Picture:
        return _named("pictures:picture" if formats.is_a_picture(path) else "pdf:picture")(path, number, passage, width)


def _named(function: str) -> Callable:
    return pkgutil.resolve_name(f"{__package__}.{function}")


def _tidied(section: Section) -> list[Section]:
    """Returns the section as storable text, split into pieces of about a page."""
    if len(section.text) > formats.MOST_CHARACTERS:
        raise Unreadable(formats.TOO_LONG)
    heading, text = " ".join(storable(section.heading).split())[:_LONGEST_HEADING], storable(section.text).strip()
    longest = _LONGEST_PAGE if section.number or " | " in heading else _LONGEST_SECTION
    spans = passages(text, longest) if len(text) > longest else [(0, len(text))]
    return [Section(section.number, heading, text[start:stop]) for start, stop in spans if start < stop]
