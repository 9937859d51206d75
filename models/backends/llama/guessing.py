"""Speeds up a reply that copies from its prompt, as when it quotes or edits a text.

A pass over the weights costs little more for several tokens than for one. So when the last few tokens have appeared
before, those that followed them then are read in the same pass. Each token is still drawn as usual, so the reply is
the one that the model would have written anyway.
"""

import numpy as np

from models.backends.llama.context import Context

_SHORTEST_MATCH, _LONGEST_MATCH = 3, 12
_MOST_GUESSES = 15
_TOKENS_AT_ONCE = 4  # llama.cpp's quickest routines take tokens in fours.


class Guesser:
    """Stands in for `Context.append` while a reply is written. Close it afterwards."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._unconfirmed: list[int] = []  # At the end of the context.
        self._doubt = 0  # Grows with each guess that was wrong from its first token.
        self._any_was_right = False

    def append(self, tokens: list[int]) -> None:
        context = self._context
        if self._unconfirmed[:1] == tokens:
            del self._unconfirmed[0]
            context.cache.logits_row[context.slot] += 1
            self._doubt, self._any_was_right = 0, True
            return
        if self._unconfirmed and not self._any_was_right:
            self._doubt += 1
        self.close()
        room = context.size - len(context.tokens) - len(tokens)
        if context.cache.can_rewind and room > 0:
            self._unconfirmed = guess([*context.tokens, *tokens], _SHORTEST_MATCH + self._doubt)[:room]
        self._any_was_right = False
        context.cache.append({context.slot: tokens + self._unconfirmed}, guessed=len(self._unconfirmed))

    def close(self) -> None:
        """Takes the wrong guesses back."""
        context, wrong, self._unconfirmed = self._context, len(self._unconfirmed), []
        if wrong:
            context.cache.cut(context.slot, len(context.tokens) - wrong)


def guess(tokens: list[int], shortest_match: int = _SHORTEST_MATCH) -> list[int]:
    """What followed the longest earlier match for the end of `tokens`. A longer match earns a longer guess."""
    known = np.array(tokens)
    ends, length = np.flatnonzero(known[:-1] == known[-1]), 1
    while length < min(_LONGEST_MATCH, len(tokens)):
        longer = ends[(ends >= length) & (known[ends - length] == known[-1 - length])]
        if not len(longer):
            break
        ends, length = longer, length + 1
    if not len(ends) or length < min(shortest_match, _LONGEST_MATCH):
        return []
    count = min(_MOST_GUESSES, (length // _TOKENS_AT_ONCE + 1) * _TOKENS_AT_ONCE - 1)
    return tokens[ends[-1] + 1 :][:count]
