"""Prompt lookup decoding: speeds up a reply that copies from its prompt, as when it quotes or edits a text.

Several tokens in one forward pass cost much less than a pass for each. So when the last few tokens have appeared
before, those that followed them then join the same pass as guesses. Each token is still sampled as usual, so the
reply is one that the model would have written anyway.
"""

import numpy as np

from models.backends.llama.context import Context

# On a CPU, a pass for 4 tokens costs as much as 2 single ones, and a pass for 16 as much as 7.
_SHORTEST_MATCH, _FEW_GUESSES = 3, 3
_LONGEST_MATCH, _MANY_GUESSES = 12, 15


class PromptLookupDecoder:
    """Stands in for `Context.append` during decode, and adds guessed tokens to each pass. Close it afterwards."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._unconfirmed: list[int] = []  # Guessed tokens, at the end of the context.

    def append(self, tokens: list[int]) -> None:
        context = self._context
        if self._unconfirmed[:1] == tokens:
            del self._unconfirmed[0]
            context.cache.logits_row[context.slot] += 1
            return
        self.close()
        room = context.size - len(context.tokens) - len(tokens)
        if context.cache.can_rewind and room > 0:
            self._unconfirmed = guess([*context.tokens, *tokens])[:room]
        context.cache.append({context.slot: tokens + self._unconfirmed}, guessed=len(self._unconfirmed))

    def close(self) -> None:
        """Removes the unconfirmed guesses from the KV cache."""
        context, wrong, self._unconfirmed = self._context, len(self._unconfirmed), []
        if wrong:
            context.cache.cut(context.slot, len(context.tokens) - wrong)


def guess(tokens: list[int]) -> list[int]:
    """Returns the tokens that followed the longest earlier match of the end of `tokens`: more for a longer match."""
    known = np.array(tokens)
    ends, length = np.flatnonzero(known[:-1] == known[-1]), 1
    while length < min(_LONGEST_MATCH, len(tokens)):
        longer = ends[(ends >= length) & (known[ends - length] == known[-1 - length])]
        if not len(longer):
            break
        ends, length = longer, length + 1
    if not len(ends) or length < _SHORTEST_MATCH:
        return []
    count = _MANY_GUESSES if length == _LONGEST_MATCH else _FEW_GUESSES
    return tokens[ends[-1] + 1 :][:count]
