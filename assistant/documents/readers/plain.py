"""Text files."""

from pathlib import Path

import chardet

from assistant.documents.readers import formats
from assistant.documents.readers.formats import Section, Unreadable

_MOST_BYTES_A_CHARACTER = 4


def read(path: Path) -> list[Section]:
    return [Section(None, "", text_of(path))]


def text_of(path: Path) -> str:
    if path.stat().st_size > formats.MOST_CHARACTERS * _MOST_BYTES_A_CHARACTER:
        raise Unreadable(formats.TOO_LONG)
    return decoded(path.read_bytes())


def decoded(data: bytes) -> str:
    encoding = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) or 1)["encoding"]
    if encoding is None:
        raise Unreadable(formats.DAMAGED)
    return "\n".join(data.decode(encoding, "replace").splitlines())
