"""One prompt in a KV cache: prefills only the new tokens, and rewinds to where a changed prompt diverges."""

import ctypes
import os
from collections.abc import Collection, Iterator, Mapping

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from models.backends.llama.cache import Cache
from models.errors import ModelError
from models.protocols import PrefillProgress

_RECURRENT_PART = llama.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY


class Context:
    """One slot of a KV cache. A hybrid or recurrent model cannot rewind, so it restores a checkpoint of its state."""

    def __init__(self, cache: Cache, size: int, slot: int = 0) -> None:
        self.cache, self.size, self.slot = cache, size, slot
        self._checkpoints: dict[int, ctypes.Array[ctypes.c_uint8]] = {}  # By position, in tokens.

    @property
    def tokens(self) -> list[int]:
        return self.cache.tokens[self.slot]

    def read(
        self, prompt: list[int], *, need_logits: bool, checkpoints: Collection[int] = ()
    ) -> Iterator[PrefillProgress]:
        """Prefills the tokens that the KV cache lacks. Checkpoints are kept at the given positions only."""
        if len(prompt) >= self.size:
            raise ModelError("The message is too long for this model; shorten it, or raise the context in Settings.")
        has_logits = self.tokens == prompt and self.slot in self.cache.logits_row
        if has_logits or (not need_logits and self.tokens[: len(prompt)] == prompt):
            yield PrefillProgress(0, 0)
            return
        self.rewind_for(prompt)
        start = len(self.tokens)
        self._erase_checkpoints([position for position in self._checkpoints if position not in checkpoints])
        while True:
            position = len(self.tokens)
            if position in checkpoints:
                self._save_checkpoint()
            yield PrefillProgress(position - start, len(prompt) - start)
            if position == len(prompt):
                return
            end = min([position + self.cache.batch_size, *(later for later in checkpoints if later > position)])
            self.cache.append_stoppably({self.slot: prompt[position:end]})

    def append(self, tokens: list[int]) -> None:
        self.cache.append({self.slot: tokens})

    def logits(self) -> NDArray[np.float32]:
        return self.cache.logits(self.slot)

    def wipe(self) -> None:
        self.cache.wipe()
        self._erase_checkpoints(list(self._checkpoints))

    def rewind_for(self, prompt: list[int]) -> None:
        """Rewinds to the prefix shared with `prompt`, less its last token, which must be run to get the logits."""
        self.keep_at_most(len(os.path.commonprefix([self.tokens, prompt[:-1]])))

    def keep_at_most(self, count: int) -> None:
        if count < len(self.tokens):
            if not self.cache.can_rewind:
                count = self._restore_checkpoint(count)
            elif not self.cache.has_window_before(self.slot, count):
                count = 0
        self.cache.cut(self.slot, count)
        self._erase_checkpoints([position for position in self._checkpoints if position > len(self.tokens)])

    def _save_checkpoint(self) -> None:
        handle = self.cache.handle
        if self.tokens and len(self.tokens) not in self._checkpoints:
            state = (ctypes.c_uint8 * llama.llama_state_seq_get_size_ext(handle, self.slot, _RECURRENT_PART))()
            if llama.llama_state_seq_get_data_ext(handle, state, len(state), self.slot, _RECURRENT_PART):
                self._checkpoints[len(self.tokens)] = state

    def _restore_checkpoint(self, limit: int) -> int:
        """Returns the position of the latest checkpoint up to `limit`, or 0 if none could be restored."""
        position = max((position for position in self._checkpoints if position <= limit), default=0)
        state, handle = self._checkpoints.get(position), self.cache.handle
        if state and llama.llama_state_seq_set_data_ext(handle, state, len(state), self.slot, _RECURRENT_PART):
            return position
        return 0

    def _erase_checkpoints(self, positions: list[int]) -> None:
        for position in positions:
            state = self._checkpoints.pop(position)
            ctypes.memset(state, 0, len(state))  # It is derived from the user's text.


def read_together(prompts: Mapping[Context, list[int]]) -> None:
    """Prefills the rest of all prompts in one pass, if it fits in a batch. That takes hardly longer than for one."""
    cache = next(iter(prompts)).cache
    if not cache.can_rewind or any(len(prompt) >= context.size for context, prompt in prompts.items()):
        return
    unread = {}
    for context, prompt in prompts.items():
        context.rewind_for(prompt)
        unread[context.slot] = prompt[len(context.tokens) :]
    if sum(map(len, unread.values())) <= cache.batch_size:
        cache.append_stoppably(unread)


def wipe_all_but(openings: Mapping[Context, list[int]]) -> None:
    """Overwrites a KV cache, but for the prefix that each context shares with its opening, which is put back."""
    kept = {}
    for context, opening in openings.items():
        context.keep_at_most(len(os.path.commonprefix([context.tokens, opening])))
        if context.tokens:
            kept[context] = context.cache.state_of(context.slot), list(context.tokens)
    for context in openings:
        context.wipe()
    for context, (state, tokens) in kept.items():
        context.cache.restore(context.slot, state, tokens)
