"""A text from which each parser takes the words that it understood, so that what is left is what none did."""

import re

from assistant.language.text import Span

TAKEN = "\0"  # Replaces each character that has been parsed.


class Words:
    def __init__(self, text: str) -> None:
        self.whole = self.left = "".join(character.lower()[0] for character in text)
        self.hints = ""  # Taken words that still say which half of the day is meant.

    def find(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Returns the first match in the text that is left, and marks it as taken."""
        if match := pattern.search(self.left):
            self.take(match.span())
        return match

    def take(self, span: Span) -> None:
        self.left = self.left[: span[0]] + TAKEN * (span[1] - span[0]) + self.left[span[1] :]

    def left_of(self, text: str) -> str:
        """Returns `self.left` with the capitals of the original `text`."""
        return "".join(TAKEN if left == TAKEN else own for own, left in zip(text, self.left, strict=True))
