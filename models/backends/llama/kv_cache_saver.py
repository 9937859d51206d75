"""Saves a context's KV cache before it is overwritten, and restores it for a prompt with the same prefix."""

import os
from dataclasses import dataclass

import numpy as np

from models.backends.llama.context import Context
from models.backends.llama.kv_cache_files import KvCacheFiles
from models.protocols import KvCacheWriteKey

_WORTH_A_FILE = 96  # tokens. Prefilling fewer is quicker than writing or reading a long chat's file.


@dataclass(frozen=True)
class _Allowed:
    write_key: KvCacheWriteKey
    tokens: list[int]


class KvCacheSaver:
    def __init__(self, context: Context, kind: str) -> None:
        self._context, self._kind = context, kind
        self._allowed: _Allowed | None = None

    def allow(self, write_key: KvCacheWriteKey | None, tokens: list[int]) -> None:
        """Sets the only tokens that may be saved, so that no draft, secret or temporary chat reaches the disk."""
        self._allowed = _Allowed(write_key, list(tokens)) if write_key and write_key.most_bytes else None

    def turn_to(self, prompt: list[int], write_key: KvCacheWriteKey | None) -> None:
        """Saves the KV cache that `prompt` would evict, and restores one that fits it. Call it before prefill."""
        if len(self._worth_keeping()) - _shared(self._context.tokens, prompt) >= _WORTH_A_FILE:
            self.save()
        if write_key and len(prompt) - _shared(self._context.tokens, prompt) >= _WORTH_A_FILE:
            self._restore(prompt, KvCacheFiles(write_key, self._kind))

    def save(self) -> None:
        """Writes the allowed tokens' KV cache to a file if worthwhile, first cutting the context back to them."""
        context, tokens = self._context, self._worth_keeping()
        if not self._allowed or len(tokens) < _WORTH_A_FILE:
            return
        files = KvCacheFiles(self._allowed.write_key, self._kind)
        if any(len(tokens) - self._usable(saved, tokens) < _WORTH_A_FILE // 4 for saved in files.contents().values()):
            return
        context.keep_at_most(len(tokens))
        if context.tokens:
            state = context.cache.state_of(context.slot)
            files.put(context.tokens, state)
            _overwrite(state)

    def _restore(self, prompt: list[int], files: KvCacheFiles) -> None:
        context = self._context
        contents = {path: tokens for path, tokens in files.contents().items() if len(tokens) <= context.size}
        gains = {path: self._usable(tokens, prompt[:-1]) for path, tokens in contents.items()}
        best = max(gains, key=lambda path: (gains[path], -len(contents[path])), default=None)
        if not best or gains[best] - _shared(context.tokens, prompt) < _WORTH_A_FILE:
            return
        if state := files.take(best):
            context.keep_at_most(0)
            if not context.cache.restore(context.slot, state, contents[best]):
                files.remove(best)
            _overwrite(state)

    def _worth_keeping(self) -> list[int]:
        allowed = self._allowed.tokens if self._allowed else []
        return allowed[: _shared(self._context.tokens, allowed)]

    def _usable(self, saved: list[int], prompt: list[int]) -> int:
        """How many tokens of prefill a saved state spares. One that cannot rewind helps only if used whole."""
        cache, shared = self._context.cache, _shared(saved, prompt)
        can_rewind = cache.can_rewind and not 0 < cache.window < len(saved)
        return shared if can_rewind or shared == len(saved) else 0


def _shared(first: list[int], second: list[int]) -> int:
    return len(os.path.commonprefix([first, second]))


def _overwrite(state: bytearray) -> None:
    """Zeroes a state, as it is derived from the user's text."""
    np.frombuffer(state, np.uint8).fill(0)
