"""Splitting text into sentences and passages, as spans of the original."""

import re

from assistant.language.text import Span, shortened

PASSAGE_CHARACTERS = 420
TITLE_LENGTH = 48

_BOUNDARY = re.compile(r"[.!?…]++[\"'”’)\]]*+(?=\s|$)|[。！？]+|\n")
_ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|approx|e\.g|i\.e|z\.B)|(?<!\w)[A-HJ-Z])\.$")


def sentences(text: str) -> list[Span]:
    spans, start = [], 0
    for boundary in _BOUNDARY.finditer(text):
        if not _ABBREVIATION.search(text, max(start, boundary.end() - 8), boundary.end()):
            spans.append(trimmed(text, start, boundary.end()))
            start = boundary.end()
    spans.append(trimmed(text, start, len(text)))
    return [(start, stop) for start, stop in spans if start < stop]


def trimmed(text: str, start: int, stop: int, junk: str = " \t\n") -> Span:
    piece = text[start:stop]
    start += len(piece) - len(piece.lstrip(junk))
    return start, start + len(piece.strip(junk))


def passages(text: str, size: int = PASSAGE_CHARACTERS) -> list[Span]:
    """Whole sentences packed into pieces short enough for the encoders, covering all of the text."""
    packed: list[Span] = []
    for start, stop in sentences(text):
        if packed and stop - packed[-1][0] <= size:
            packed[-1] = (packed[-1][0], stop)
            continue
        while stop - start > size:
            space = text.rfind(" ", start + size // 2, start + size)
            cut = space if space > 0 else start + size
            packed.append((start, cut))
            start = cut
        packed.append((start, stop))
    return packed


def title_from(text: str) -> str:
    """Returns a title made of the opening words. It needs no model call, and erasing those words can find it."""
    opening = [text[start:stop] for start, stop in sentences(text[:600])]
    title = next((sentence for sentence in opening if len(sentence) > 12), text)
    return shortened(title, TITLE_LENGTH).rstrip(".")
