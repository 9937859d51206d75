"""Text as it is stored and shown, whatever its language."""

import re
import unicodedata
from collections.abc import Iterable

Span = tuple[int, int]
MAX_STATEMENT = 400
LONG_MESSAGE = 3000  # Hardly anyone types this much; past it, only the opening counts.
BLANK = "█"  # Erased text is overwritten in place, so that spans into the rest stay valid.
MASK = re.compile(r"\[[A-Za-z ]+ (?:not saved|held back)\]")  # What stands in for a secret.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def storable(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSTORABLE.sub("\ufffd", text).replace("\r\n", "\n"))


def readable(text: str) -> str:
    return re.sub(f"{BLANK}+(?:\\W{{1,2}}{BLANK}+)*", "[forgotten]", text) if BLANK in text else text


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < stop for start, stop in others)


def blanked(text: str, spans: Iterable[Span]) -> str:
    for start, stop in spans:
        text = text[:start] + BLANK * len(text[start:stop]) + text[stop:]
    return text


def shortened(text: str, limit: int) -> str:
    text = " ".join(text[: limit * 4].split())
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"


def escaped(text: str) -> str:
    """Escapes Markdown, so that remembered text shows literally in a reply."""
    return re.sub(r"[\\`*\[\]]|^[#>]", r"\\\g<0>", text)


def counted(count: int, noun: str) -> str:
    """Returns the count with its noun, such as "3 facts", or "" for zero."""
    plural = noun if count == 1 else f"{noun}s"
    return f"{count:,} {plural}" if count else ""


def is_damaged(statement: str) -> bool:
    """True if part of the statement was erased, or masked as a secret."""
    return BLANK in statement or bool(MASK.search(statement))


def without(spans: Iterable[Span], kept: Iterable[Span]) -> list[Span]:
    remaining = list(spans)
    for begin, end in kept:
        pieces = (piece for start, stop in remaining for piece in ((start, min(stop, begin)), (max(start, end), stop)))
        remaining = [(start, stop) for start, stop in pieces if start < stop]
    return remaining
