"""What the core needs from models."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Literal, Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Progress = Callable[[str, int, int], None]  # What is happening, how much is done, and how much there is in all.

# Smaller models follow instructions too poorly to rewrite facts or to choose tools.
_CAPABLE_PARAMETERS = 1_500_000_000


class PromptMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class ChatModelInfo:
    context: int
    parameters: int
    gpu: bool = False
    opens_thinking: bool = False  # The template itself writes "<think>" before the reply.

    @property
    def capable(self) -> bool:
        return self.parameters >= _CAPABLE_PARAMETERS


class ChatModel(Protocol):
    def info(self) -> ChatModelInfo:
        """Loads the model if need be."""

    def count(self, messages: Sequence[PromptMessage]) -> int:
        """The length of the whole prompt in tokens."""

    def generate(
        self, messages: Sequence[PromptMessage], max_tokens: int, temperature: float, cancel: Event
    ) -> Generator[str, None, None]:
        """Streams a reply, one token a piece, reusing the cached prefix."""

    def prefill(self, messages: Sequence[PromptMessage], cancel: Event) -> None:
        """Reads a prompt into the cache, up to the end of its last message's text."""

    def complete(self, messages: Sequence[PromptMessage], grammar: str, max_tokens: int, cancel: Event) -> str:
        """A grammar-constrained side question. It leaves the chat's cache alone."""

    def drop_cache(self) -> None: ...

    def close(self) -> None: ...


class Encoders(Protocol):
    def __hash__(self) -> int: ...

    @property
    def embedder(self) -> str:
        """The catalogue id of the model behind `embed`."""

    def embed(self, texts: Sequence[str], kind: Literal["query", "passage"]) -> Vectors:
        """Unit vectors, one row a text."""

    def rerank(self, query: str, passages: Sequence[str]) -> Vectors:
        """A relevance logit for each passage."""

    def entail(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        """For each (premise, hypothesis): logits of contradiction, entailment and neutrality, then a hidden state."""

    def close(self) -> None: ...
