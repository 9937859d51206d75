"""The events that a turn yields. Both front ends consume them."""

from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, Literal

from assistant.store.records import Hit
from assistant.tools.tool import ConfirmForget
from models.protocols import PrefillProgress, Thought, Token


@dataclass(frozen=True)
class Saved:
    """The user's message is safely stored."""

    chat_id: int
    message_id: int


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class Caveat(Notice):
    """A notice of a limit of this reply. It is not kept in the transcript."""


@dataclass(frozen=True)
class Working:
    """A long step before the reply. `total` is 0 where its length is not known."""

    doing: str
    done: int
    total: int


@dataclass(frozen=True)
class Checked:
    """The span `start:stop` of the reply is final. `text` is what was streamed there, or its replacement."""

    start: int
    stop: int
    text: str

    def applied_to(self, reply: str) -> str:
        return reply[: self.start] + self.text + reply[self.stop :]


@dataclass(frozen=True)
class Step:
    """A tool has run, and is in the log."""

    tool: str
    ok: bool


@dataclass(frozen=True)
class ConfirmCall:
    """The model wants an outside tool. The turn waits for the answer, which may come from any thread, or for Stop."""

    server: str
    tool: str
    description: str
    arguments: dict[str, Any]
    has_changed: bool
    answers: SimpleQueue[str] = field(default_factory=SimpleQueue, compare=False)

    def answer(self, decision: Literal["once", "always", "decline"]) -> None:
        self.answers.put(decision)


@dataclass(frozen=True)
class Finished:
    reply: str
    used: list[Hit] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    first_token_s: float | None = None
    tokens_per_second: float | None = None
    context_share: float | None = None


Event = (
    Saved
    | Notice
    | Working
    | PrefillProgress
    | Thought
    | Token
    | Checked
    | Step
    | ConfirmForget
    | ConfirmCall
    | Finished
)
