"""A text from which each reader takes the words that it has understood, so that what is left shows what none has."""

import re

from assistant.language.text import Span

TAKEN = "\0"  # It stands where words were.


class Words:
    def __init__(self, text: str) -> None:
        self.whole = self.left = "".join(character.lower()[0] for character in text)
        self.hints = ""  # Taken words that still say which half of the day is meant.

    def find(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Takes the first match."""
        if match := pattern.search(self.left):
            self.take(match.span())
        return match

    def take(self, span: Span) -> None:
        self.left = self.left[: span[0]] + TAKEN * (span[1] - span[0]) + self.left[span[1] :]

    def left_of(self, text: str) -> str:
        """The same in the text's own case."""
        return "".join(TAKEN if left == TAKEN else own for own, left in zip(text, self.left, strict=True))
