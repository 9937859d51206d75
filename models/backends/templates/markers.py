"""Finds markers in text that is still being written."""

import re
from collections.abc import Iterable

_ANY_CONTROL_TOKEN = r"<[|｜][\w▁:/-]{1,40}[|｜]>"
_CONTROL_TOKEN_START = re.compile(r"<(?:[|｜](?:[\w▁:/-]{1,40}[|｜]?)?)?")
_LONGEST_CONTROL_TOKEN = 44


class Markers:
    """Finds the given markers, and anything shaped like a control token. Where two begin alike, the longer wins."""

    def __init__(self, markers: Iterable[str]) -> None:
        longest_first = sorted(filter(None, markers), key=len, reverse=True)
        self._pattern = re.compile("|".join([*map(re.escape, longest_first), _ANY_CONTROL_TOKEN]))
        self._starts = {marker[:size] for marker in longest_first for size in range(1, len(marker))}
        self._longest = max([_LONGEST_CONTROL_TOKEN, *map(len, longest_first)])

    def find(self, text: str, *, final: bool) -> re.Match[str] | None:
        """The first marker, once no further text could make an earlier or a longer one."""
        match = self._pattern.search(text)
        return match if match and (final or match.start() < self._unfinished_from(text)) else None

    def settled(self, text: str) -> int:
        """The length of the prefix that cannot be part of a marker, whatever follows or is removed."""
        while (start := self._unfinished_from(text)) < len(text):
            text = text[:start]
        return len(text)

    def _unfinished_from(self, text: str) -> int:
        for start in range(max(0, len(text) - self._longest), len(text)):
            if text[start:] in self._starts or _CONTROL_TOKEN_START.fullmatch(text, start):
                return start
        return len(text)
