"""Reads a large JSON document one entry at a time, within size limits. A bad entry is skipped, not fatal."""

import json
import re
from collections.abc import Iterator
from io import TextIOBase
from typing import Any

from assistant.transfer.importers.records import Skipped

MAX_DEPTH = 64
MAX_ENTRY = 50_000_000  # characters of JSON

_CHUNK = 1 << 20
_VISIBLE = re.compile(r"\S")
_END_OF_A_WORD = re.compile(r"[\s,\]}]")
_NEXT_MARK = {False: re.compile(r'[\[\]{}"]'), True: re.compile(r'["\\]')}  # By whether it is within a string.
_DECODER = json.JSONDecoder(strict=False)  # It takes lone surrogates, huge numbers and raw tabs.


class Malformed(ValueError):
    """The document's structure is broken, so parsing cannot continue."""


class TooDeep(Malformed):
    pass


def entries(stream: TextIOBase, lists: set[str]) -> Iterator[tuple[str, Any]]:
    """Yields ("", item) for a top-level array, (key, item) for the arrays under the keys in `lists`, and last
    ("", rest) for whatever else a top-level object holds. An item that cannot be read is a `Skipped`."""
    cursor = _Cursor(stream)
    while opening := cursor.peek():
        if opening == "[":
            yield from (("", cursor.value()) for _ in cursor.members("[]"))
            continue
        rest = {}
        for _ in cursor.members("{}"):
            key = cursor.value()
            cursor.expect(":")
            if not isinstance(key, str):
                raise Malformed
            if key in lists and cursor.peek() == "[":
                yield from ((key, cursor.value()) for _ in cursor.members("[]"))
            else:
                rest[key] = cursor.value()
        yield "", next((value for value in rest.values() if isinstance(value, Skipped)), rest)


def parsed(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return Skipped("entries that are not valid JSON")


class _Cursor:
    def __init__(self, stream: TextIOBase) -> None:
        self._stream, self._text, self._at = stream, "", 0

    def peek(self) -> str:
        """Skips whitespace and returns the next character without consuming it, or "" at the end."""
        while not (found := _VISIBLE.search(self._text, self._at)):
            self._text, self._at = self._stream.read(_CHUNK), 0
            if not self._text:
                return ""
        self._at = found.start()
        return found[0]

    def expect(self, character: str) -> None:
        if self.peek() != character:
            raise Malformed
        self._at += 1

    def members(self, brackets: str) -> Iterator[None]:
        """Yields once before each member of an array or object. The caller must then read that member."""
        opening, closing = brackets[0], brackets[1]
        self.expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(",")
        self._at += 1

    def value(self) -> Any:
        if self.peek() not in ("[", "{", '"'):
            return parsed(self._word())
        try:
            value, self._at = _DECODER.raw_decode(self._text, self._at)
        except (ValueError, RecursionError):  # Usually the value just continues in the next chunk.
            text = self._bracketed()
            return Skipped(f"chats of over {MAX_ENTRY // 10**6} MB") if text is None else parsed(text)
        return value

    def _word(self) -> str:
        if len(self._text) - self._at < _CHUNK:
            self._text, self._at = self._text[self._at :] + self._stream.read(2 * _CHUNK), 0
        end = _END_OF_A_WORD.search(self._text, self._at)
        if not end or end.start() == self._at:
            raise Malformed
        start, self._at = self._at, end.start()
        return self._text[start : self._at]

    def _bracketed(self) -> str | None:
        """Moves past a string, array or object by its brackets alone. Returns its text, unless that is too long."""
        pieces, size, depth, in_string = [], 0, 0, False
        position = self._at
        while True:
            mark = _NEXT_MARK[in_string].search(self._text, position)
            if not mark:
                size += len(self._text) - self._at
                if size <= MAX_ENTRY:
                    pieces.append(self._text[self._at :])
                position = max(0, position - len(self._text))  # A backslash may have ended the chunk.
                self._text, self._at = self._stream.read(_CHUNK), 0
                if not self._text:
                    raise TooDeep if depth > MAX_DEPTH else Malformed
                continue
            position = mark.end() + (mark[0] == "\\")
            in_string ^= mark[0] == '"'
            depth += (mark[0] in "[{") - (mark[0] in "]}")
            if not depth and not in_string:
                last, self._at = self._text[self._at : position], position
                return None if size + len(last) > MAX_ENTRY else "".join([*pieces, last])
