"""Chat through an OpenAI-compatible server, such as Ollama, LM Studio or llama-server."""

import ipaddress
import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from models.backends.worker import Worker
from models.errors import ModelError
from models.protocols import ChatModelInfo, Options, Piece, PrefillProgress, Prompt, PromptMessage, ToolCall

_BYTES_A_TOKEN = 3.2  # The protocol cannot count tokens, so they are estimated, on the high side.


@dataclass(frozen=True)
class ModelServer:
    address: str
    model: str = ""
    key: str = field(default="", repr=False)
    forwarded_to: str = ""  # Where a server on this computer sends the model's work. Stored only with consent.
    since_message: int = 0  # The newest message when it was connected.
    reads_history: bool = False  # Even a remote server may be sent imports and older messages, to learn from.

    @property
    def elsewhere(self) -> str:
        """The other computer that gets the chats, if one does."""
        return self.other_host or self.forwarded_to

    @property
    def other_host(self) -> str:
        """The server's host, or "" if it is this computer. Names are not resolved, as DNS answers can change."""
        host = urlsplit(self.address).hostname or ""
        try:
            is_here = ipaddress.ip_address(host).is_loopback
        except ValueError:
            is_here = host == "localhost"
        return "" if is_here else host

    def may_learn_from(self, message_id: int, *, imported: bool) -> bool:
        return not self.elsewhere or self.reads_history or (not imported and message_id > self.since_message)


def normal_address(typed: str) -> str:
    """Completes a typed address: "localhost:11434" becomes "http://localhost:11434/v1"."""
    typed = typed.strip()
    try:
        parts = urlsplit(typed if "://" in typed else f"http://{typed}")
        is_plain = parts.port != 0 and re.fullmatch(r"[\w.:\[\]-]+", parts.netloc, re.ASCII) and parts.hostname
    except ValueError:
        is_plain = None
    if not is_plain or parts.scheme not in ("http", "https"):
        raise ModelError("That is not a server's address; give one such as http://localhost:11434.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/models")
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}"


class ServerChat:
    """A chat model on a server. It is sent no draft, and nothing while it forwards to a host without consent."""

    def __init__(self, server: ModelServer, context: int) -> None:
        self.server, self._context = server, context
        self._turns, self._side = _Client(server), _Client(server)  # Hanging up on one must not end the other's call.
        self._info: ChatModelInfo | None = None

    def models(self, cancel: Event | None = None) -> dict[str, dict[str, Any]]:
        return self._turns.worker.call("models", cancel=cancel)

    def forwarding(self, names: Sequence[str], cancel: Event) -> dict[str, str]:
        """The host that each of these models is forwarded to, or "" for none."""
        return self._turns.worker.call("forwarding", names, cancel=cancel)

    def check(self) -> None:
        """Raises ModelError unless the server can be reached now, and may be sent text."""
        self._side.worker.call("check")

    def info(self) -> ChatModelInfo:
        if not self._info:
            self._info = self._turns.worker.call("info", self._context)
        return self._info

    def count(self, prompt: Prompt) -> int:
        return 60 + sum(8 + size for size in self.sizes([message["content"] for message in prompt.messages]))

    def sizes(self, texts: Sequence[str]) -> list[int]:
        return [round(len(text.encode()) / _BYTES_A_TOKEN) for text in texts]

    def choose(
        self, prompt: Prompt, no_tool: str, cancel: Event, reply: Prompt | None = None
    ) -> Generator[PrefillProgress | ToolCall, None, None]:
        for calls in self._turns.stream(cancel, "choose", prompt, no_tool):
            yield from calls

    def generate(self, prompt: Prompt, options: Options, cancel: Event) -> Generator[Piece, None, None]:
        return self._turns.stream(cancel, "generate", prompt, options)

    def prefill(self, prompt: Prompt, cancel: Event) -> Generator[PrefillProgress, None, None]:
        yield PrefillProgress(0, 0)

    def complete(
        self,
        messages: Sequence[PromptMessage],
        grammar: str,
        max_tokens: int,
        cancel: Event,
        schema: dict[str, Any] | None = None,
    ) -> str:
        if schema is None:
            raise ModelError("A model server cannot be held to a grammar; choose a model on this computer for that.")
        *_, answer = self._side.stream(cancel, "complete", messages, schema, max_tokens)
        return answer

    def drop_cache(self) -> None:
        """Does nothing: the protocol cannot clear the server's KV cache."""

    def unload(self) -> None:
        self._turns.worker.unload()
        self._side.worker.unload()

    def close(self) -> None:
        self._turns.close()
        self._side.close()


class _Client:
    """A process that calls the server. It starts on first use."""

    def __init__(self, server: ModelServer) -> None:
        self._server = server
        self._closed = False
        self.worker = self._new_worker()

    def stream(self, cancel: Event, *request: Any) -> Generator[Any, None, None]:
        worker = self.worker
        try:
            yield from worker.stream(*request, cancel=cancel)
        except BaseException:
            worker.close()  # Closing the connection is the only way to make a server stop.
            if not self._closed:
                self.worker = self._new_worker()
            raise

    def close(self) -> None:
        self._closed = True
        self.worker.close()

    def _new_worker(self) -> Worker:
        return Worker("server's client", "models.backends.server_engine:ServerEngine", self._server)
