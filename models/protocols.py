"""What the core needs from models."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from threading import Event
from typing import Any, Literal, NamedTuple, NotRequired, Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Progress = Callable[[str, int, int], None]  # What is happening, how much is done, and how much there is in all.

# Smaller models follow instructions too poorly to rewrite facts or to choose tools.
_CAPABLE_PARAMETERS = 1_500_000_000
_SLOW_READ = 130  # tokens: more than one batch


@dataclass(frozen=True)
class ToolSchema:
    name: str
    description: str
    parameters: dict[str, Any]  # JSON Schema, of type "object".
    head_start: float = 0.0  # A bias added to its logit when the model chooses a tool. It is not in the prompt.


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any]  # As the model wrote them: not yet checked against the schema.


Samples = NDArray[np.float32]  # Of sound in one channel, from -1 to 1.
SAMPLE_RATE = 16_000


class Heard(NamedTuple):
    text: str = ""
    language: str = ""  # Such as "en".
    quiet_seconds: float = 0  # Since the last speech.


class PromptMessage(TypedDict):
    """One message of a prompt. One with `calls` is followed by a tool message for each result, in order."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: NotRequired[list[ToolCall]]


@dataclass(frozen=True)
class KvCacheWriteKey:
    """Permission, and the key, to save a prompt's KV cache encrypted and to restore one that was saved before."""

    folder: Path
    key: bytes = field(repr=False)
    most_bytes: int
    messages: int = 0  # How many of the prompt's first messages may be saved. If all, so may the reply.


@dataclass(frozen=True)
class Prompt:
    messages: Sequence[PromptMessage]
    tools: Sequence[ToolSchema] = ()
    think: bool = False
    today: date | None = None  # For templates that write the date. Fixed, the KV cache stays valid at midnight.
    aside: bool = False  # A side question, or a choice among tools that change. It must evict no other prompt.
    write_key: KvCacheWriteKey | None = None
    is_finished: bool = False  # Its last message is unlikely to grow, so prefill runs to the reply's start.
    stock: Sequence[PromptMessage] = ()  # Its opening without the user's text. An erasure keeps that KV cache.


@dataclass(frozen=True)
class Options:
    max_tokens: int  # Thinking included.
    temperature: float | None = None  # None follows the model's own advice.
    thinking_tokens: int = 1024  # After this many, the thinking is closed and the reply must begin.


@dataclass(frozen=True)
class PrefillProgress:
    """How many of a prompt's uncached tokens have been prefilled."""

    done: int
    total: int

    @property
    def takes_a_while(self) -> bool:
        """Whether its progress is worth showing."""
        return self.done < self.total and self.total >= _SLOW_READ

    @property
    def percent(self) -> int:
        return 100 * self.done // self.total


@dataclass(frozen=True)
class Thought:
    text: str


@dataclass(frozen=True)
class Token:
    """Reply text, free of every marker."""

    text: str


@dataclass(frozen=True)
class Ended:
    tokens: int  # How many were generated.
    complete: bool  # False if the limit cut it short.


Piece = PrefillProgress | Thought | Token | Ended


@dataclass(frozen=True)
class ChatModelInfo:
    context: int
    parameters: int
    gpu: bool = False
    native_tools: bool = False  # Its template renders tools, and its calls can be parsed.
    can_think: bool = False  # `Prompt.think` makes a difference.

    @property
    def capable(self) -> bool:
        return self.parameters >= _CAPABLE_PARAMETERS

    @property
    def uses_tools(self) -> bool:
        return self.capable and self.native_tools


class ChatModel(Protocol):
    def info(self) -> ChatModelInfo:
        """Describes the model, loading it if need be."""

    def count(self, prompt: Prompt) -> int:
        """The length of the whole prompt in tokens."""

    def sizes(self, texts: Sequence[str]) -> list[int]:
        """The length of each text in tokens."""

    def choose(
        self, prompt: Prompt, no_tool: str, cancel: Event, reply: Prompt | None = None
    ) -> Generator[PrefillProgress | ToolCall, None, None]:
        """Has the model call some of `prompt.tools`. Choosing the one named `no_tool` gives no call.

        `reply` is the prompt that will be answered if nothing is called, which may be prefilled at the same time.
        """

    def generate(self, prompt: Prompt, options: Options, cancel: Event) -> Generator[Piece, None, None]:
        """Streams a reply, reusing the cached prefix. It calls no tool, and its last piece is `Ended`."""

    def prefill(self, prompt: Prompt, cancel: Event) -> Generator[PrefillProgress, None, None]:
        """Fills the KV cache with a prompt, up to the end of its last message's text.

        Prompts with tools have a slot of their own, so choosing tools never evicts the chat.
        """

    def complete(
        self,
        messages: Sequence[PromptMessage],
        grammar: str,
        max_tokens: int,
        cancel: Event,
        schema: dict[str, Any] | None = None,
    ) -> str:
        """Answers a side question under a grammar, with no thinking. It leaves the chat's KV cache alone.

        `schema` is the JSON Schema of the answer that `grammar` describes. A model server needs it.
        """

    def drop_cache(self) -> None: ...

    def unload(self) -> None:
        """Frees the model's memory until the next call, after saving what it may of the KV cache."""

    def close(self) -> None: ...


class Turn(NamedTuple):
    """A message for the tagger, with the user's message before it and the reply to that."""

    message: str
    earlier: str = ""
    reply: str = ""


EARLIER, REPLY, MESSAGE, MARKER = range(4)


class TextToken(NamedTuple):
    id: int
    part: int  # Which text of a turn it is from, or MARKER.
    start: int = 0
    stop: int = 0


class TaggedWindow(NamedTuple):
    tokens: list[TextToken]
    logits: Vectors  # A row for each token.


class Encoders(Protocol):
    def __hash__(self) -> int: ...

    @property
    def is_complete(self) -> bool:
        """False while an embedder is still to be downloaded. `embed` then gives zeros, and `tag` fails."""

    def embed(self, texts: Sequence[str], kind: Literal["query", "passage"]) -> Vectors:
        """Returns unit-length embeddings, one row for each text."""

    def rerank(self, query: str, passages: Sequence[str]) -> Vectors:
        """A relevance logit for each passage."""

    def entail(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        """For each (premise, hypothesis): logits of contradiction, entailment and neutrality, then a hidden state."""

    def tag(self, graph: Path, turns: Sequence[Turn]) -> list[list[TaggedWindow]]:
        """Runs a tagger on the multilingual embedder's token embeddings. A long message has several windows."""

    def close(self) -> None: ...
