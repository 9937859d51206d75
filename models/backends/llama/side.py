"""A KV cache for side questions. Learning asks a few kinds in turn, so each kind keeps its instruction cached."""

from threading import Event

import llama_cpp as llama

from models.backends.llama.cache import Cache
from models.backends.llama.context import Context
from models.tuning import Tuning

_SIZE = 2048  # tokens, for all kinds together
_KINDS = 4


class SideContexts:
    def __init__(self, model: llama.llama_model_p, cancel: Event, tuning: Tuning, *, gpu: bool) -> None:
        cache = Cache(model, _SIZE, cancel, tuning, gpu=gpu, slots=_KINDS)
        # Each with the hash of the instruction that it holds, least recently used first.
        self._contexts: dict[Context, int | None] = {Context(cache, _SIZE, slot): None for slot in range(_KINDS)}

    def for_question(self, instruction: str, tokens: int) -> Context:
        """Returns the context holding `instruction`, or else the least recently used, with room for `tokens`."""
        kind = hash(instruction)
        chosen = next((each for each, held in self._contexts.items() if held == kind), next(iter(self._contexts)))
        del self._contexts[chosen]
        for other in self._contexts:
            if tokens + sum(len(each.tokens) for each in self._contexts) > _SIZE:
                other.cache.cut(other.slot, 0)
        self._contexts[chosen] = kind
        return chosen

    def wipe(self) -> None:
        for context in self._contexts:
            context.wipe()
