"""Turns the tagger's labels for tokens into spans of text."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from assistant.classifiers.fitted import softmax
from assistant.classifiers.tagger_heads import COLUMNS, LABELS
from assistant.language.text import Span
from assistant.language.words import UNSPACED
from models.protocols import EARLIER, MESSAGE, TaggedWindow, Turn

# No span may start or stop inside a word or a figure, such as "10,000".
_WORD = re.compile(rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963]|(?<=\d)[.,:](?=\d))+")
_RULED_OUT = -1e4


class Marked(NamedTuple):
    kind: str
    span: Span
    probability: float
    tokens: list[int]
    part: int = MESSAGE


class Tokens:
    """One window of a message, with the tagger's output for each token."""

    def __init__(self, turn: Turn, window: TaggedWindow) -> None:
        self.texts = {MESSAGE: turn.message, EARLIER: turn.earlier}
        self._tokens, self._logits = window
        self.in_message = self._in_part(MESSAGE)
        self._probabilities: dict[str, np.ndarray] = {}

    def probabilities(self, head: str) -> np.ndarray:
        if head not in self._probabilities:
            self._probabilities[head] = softmax(self._logits[:, COLUMNS[head]])
        return self._probabilities[head]

    def pointing(self, pointer: str, sources: Sequence[int]) -> np.ndarray:
        """The probability that those tokens point at each token."""
        queries, keys = (self._logits[:, COLUMNS[f"{pointer} {end}"]] for end in ("query", "key"))
        return softmax(queries[sources] @ keys.T).mean(0)

    def span_of(self, positions: Sequence[int]) -> Span:
        return self._tokens[positions[0]].start, self._tokens[positions[-1]].stop

    def within(self, span: Span) -> list[int]:
        return [at for at in self.in_message if self._tokens[at].start < span[1] and span[0] < self._tokens[at].stop]

    def spans(self, head: str, bonus: float = 0, part: int = MESSAGE) -> list[Marked]:
        """The likeliest spans of a head with B, I and O labels. `bonus` favours being inside one."""
        positions, probabilities = self._in_part(part), self.probabilities(head)
        scores = np.log(probabilities[positions] + 1e-9)
        scores[:, 1:] += bonus
        if not scores.argmax(1).any():
            return []
        # A name can stop before the last letter of "Omars".
        inside = self._inside_a_word(positions, part, but_for="s" if head == "mention" else "")
        runs: list[tuple[str, list[int]]] = []
        for position, label in zip(positions, _viterbi(scores, inside), strict=True):
            edge, _, kind = LABELS[head][label].partition("-")
            if edge == "B":
                runs.append((kind, []))
            if edge != "O":
                runs[-1][1].append(position)
        found = [
            Marked(kind, self.span_of(run), 1 - float(probabilities[run, 0].mean()), run, part) for kind, run in runs
        ]
        return [each for each in found if any(map(str.isalnum, self.words(each)))]

    def words(self, marked: Marked) -> str:
        return self.texts[marked.part][slice(*marked.span)].strip()

    def _in_part(self, part: int) -> list[int]:
        return [at for at, token in enumerate(self._tokens) if token.part == part]

    def _inside_a_word(self, positions: list[int], part: int, but_for: str) -> list[bool]:
        text = self.texts[part]
        joins = {
            at
            for word in _WORD.finditer(text)
            for at in range(word.start() + 1, word.end())
            if text[at : word.end()] != but_for
        }
        return [self._tokens[at].start in joins for at in positions]


def _viterbi(scores: np.ndarray, inside_a_word: list[bool]) -> list[int]:
    """The likeliest label sequence in which every I follows a B or I of the same kind."""
    between_words, in_a_word = _transitions(scores.shape[1])
    best, steps = between_words[0] + scores[0], []
    for row, is_inside in zip(scores[1:], inside_a_word[1:], strict=True):
        totals = best[:, None] + (in_a_word if is_inside else between_words)
        steps.append(totals.argmax(0))
        best = totals.max(0) + row
    path = [int(best.argmax())]
    for step in reversed(steps):
        path.append(int(step[path[-1]]))
    return path[::-1]


@cache
def _transitions(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Transition scores between words, and inside a word. Label 0 is O, and each B comes just before its I."""
    between_words, in_a_word = np.zeros((count, count)), np.full((count, count), _RULED_OUT)
    in_a_word[0, 0] = 0
    for inside in range(2, count, 2):
        between_words[:, inside] = _RULED_OUT
        between_words[inside - 1 : inside + 1, inside] = in_a_word[inside - 1 : inside + 1, inside] = 0
    return between_words, in_a_word
