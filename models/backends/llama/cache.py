"""The KV cache: one llama.cpp context, which holds several prompts and can decode for all in one forward pass."""

import ctypes
from collections.abc import Mapping
from threading import Event

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from models.errors import Cancelled, ModelError
from models.tuning import Tuning

_GPU_BATCH = 256
_MOST_LOGITS = 32  # Rows of logits in one forward pass. Each is as long as the vocabulary.
_TOO_LARGE = "There is not enough memory for this model; choose a smaller one, or a shorter context in Settings."


class Cache:
    """A KV cache with a slot for each prompt, numbered from 0. `size` is the tokens that all slots hold together."""

    def __init__(
        self, model: llama.llama_model_p, size: int, cancel: Event, tuning: Tuning, *, gpu: bool, slots: int = 1
    ) -> None:
        self.batch_size = _GPU_BATCH if gpu else tuning.batch
        parameters = llama.llama_context_default_params()
        parameters.n_ctx = size
        parameters.n_seq_max = slots
        parameters.kv_unified = True  # Otherwise, slots with unequal numbers of tokens need separate passes.
        parameters.n_batch = parameters.n_ubatch = self.batch_size
        parameters.n_outputs_max = _MOST_LOGITS
        parameters.n_threads, parameters.n_threads_batch = tuning.writing_threads, tuning.reading_threads
        parameters.offload_kqv = parameters.op_offload = gpu
        if not gpu:
            parameters.flash_attn_type = int(tuning.flash_attention)
        handle = llama.llama_init_from_model(model, parameters)
        if not handle:
            raise ModelError(_TOO_LARGE)
        self.handle = handle
        self.can_rewind = not (llama.llama_model_is_hybrid(model) or llama.llama_model_is_recurrent(model))
        self.window = llama.llama_model_n_swa(model)  # How many tokens a sliding-window layer sees, or 0.
        self.tokens: list[list[int]] = [[] for _ in range(slots)]
        self.logits_row: dict[int, int] = {}  # For each slot that was in the last pass.
        self._memory = llama.llama_get_memory(handle)
        self._batch = llama.llama_batch_init(self.batch_size, 0, 1)
        self._vocabulary_size = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(model))
        self._cancel = cancel
        self._abort = llama.ggml_abort_callback(lambda _: cancel.is_set())

    def append(self, additions: Mapping[int, list[int]], guessed: int = 0) -> None:
        """Adds at most `batch_size` tokens in one forward pass. `logits` ignores the last `guessed` of them."""
        if self._cancel.is_set():
            raise Cancelled
        self.logits_row = {}
        last_rows = self._fill_batch(additions, guessed)
        if llama.llama_decode(self.handle, self._batch):
            for slot in additions:  # A state that cannot be rewound may be half written.
                self.cut(slot, len(self.tokens[slot]) if self.can_rewind else 0)
            raise Cancelled if self._cancel.is_set() else ModelError(_TOO_LARGE)
        for slot, tokens in additions.items():
            self.tokens[slot] += tokens
        self.logits_row = last_rows

    def append_stoppably(self, additions: Mapping[int, list[int]]) -> None:
        """Like `append`, but cancellable mid-pass. Only for prefill: its callback on each graph node slows decode."""
        if self.can_rewind:  # A model that cannot rewind finishes the batch, or it would lose its whole state.
            llama.llama_set_abort_callback(self.handle, self._abort, None)
        try:
            self.append(additions)
        finally:
            llama.llama_set_abort_callback(self.handle, llama.ggml_abort_callback(), None)

    def logits(self, slot: int) -> NDArray[np.float32]:
        """The logits of the next token. This is llama.cpp's own array, so the sampler sees changes to it."""
        row = llama.llama_get_logits_ith(self.handle, self.logits_row[slot])
        return np.ctypeslib.as_array(row, (self._vocabulary_size,))

    def has_window_before(self, slot: int, position: int) -> bool:
        """True if all that a token at `position` attends to is cached. llama.cpp evicts what leaves the window."""
        oldest = llama.llama_memory_seq_pos_min(self._memory, slot)
        return not self.window or oldest <= max(0, position - self.window + 1)

    def cut(self, slot: int, count: int) -> None:
        """Keeps a slot's first `count` tokens, or none if the model cannot go back to there."""
        if not llama.llama_memory_seq_rm(self._memory, slot, count, -1):
            llama.llama_memory_seq_rm(self._memory, slot, -1, -1)
            count = 0
        del self.tokens[slot][count:]
        self.logits_row.pop(slot, None)

    def wipe(self) -> None:
        """Empties every slot, and overwrites what they held."""
        llama.llama_memory_clear(self._memory, True)
        self.logits_row = {}
        for tokens in self.tokens:
            tokens.clear()

    def state_of(self, slot: int) -> bytearray:
        state = bytearray(llama.llama_state_seq_get_size(self.handle, slot))
        llama.llama_state_seq_get_data(self.handle, _as_array(state), len(state), slot)
        return state

    def restore(self, slot: int, state: bytearray, tokens: list[int]) -> bool:
        """Loads a saved state into an empty slot. Returns False, and leaves it empty, if the state does not fit."""
        if not llama.llama_state_seq_set_data(self.handle, _as_array(state), len(state), slot):
            self.cut(slot, 0)
            return False
        self.tokens[slot] += tokens
        return True

    def close(self) -> None:
        llama.llama_batch_free(self._batch)
        llama.llama_free(self.handle)

    def _fill_batch(self, additions: Mapping[int, list[int]], guessed: int) -> dict[int, int]:
        """Puts the tokens in the batch, and returns the row of each slot's last token that is not a guess."""
        batch, row, last_rows = self._batch, 0, {}
        if sum(map(len, additions.values())) > self.batch_size:
            raise ValueError("more tokens than the batch has room for")
        for slot, tokens in additions.items():
            for position, token in enumerate(tokens, len(self.tokens[slot])):
                batch.token[row], batch.pos[row], batch.logits[row] = token, position, False
                batch.n_seq_id[row], batch.seq_id[row][0] = 1, slot
                row += 1
            last_rows[slot] = row - 1 - guessed
            for wanted in range(last_rows[slot], row):
                batch.logits[wanted] = True
        batch.n_tokens = row
        return last_rows


def _as_array(state: bytearray) -> ctypes.Array[ctypes.c_uint8]:
    return (ctypes.c_uint8 * len(state)).from_buffer(state)
