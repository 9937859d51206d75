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
from models.protocols import ChatModelInfo, Options, Piece, Prompt, PromptMessage, Reading, ToolCall

_BYTES_A_TOKEN = 3.2  # The protocol has no way to count them, so this errs on the side of too many.
_UNKNOWN_SIZE = 7_000_000_000


@dataclass(frozen=True)
class ModelServer:
    address: str
    model: str = ""
    key: str = field(default="", repr=False)

    @property
    def elsewhere(self) -> str:
        """Its host, unless that is this computer. A name is never looked up: it could point anywhere tomorrow."""
        host = urlsplit(self.address).hostname or ""
        try:
            is_here = ipaddress.ip_address(host).is_loopback
        except ValueError:
            is_here = host == "localhost"
        return "" if is_here else host


def normal_address(typed: str) -> str:
    """ "localhost:11434" becomes "http://localhost:11434/v1"."""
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
    """It is sent only what a turn needs: no draft, and no side question in the background."""

    def __init__(self, server: ModelServer, context: int) -> None:
        self._server, self._context = server, context
        self._worker = self._new_worker()
        self._info: ChatModelInfo | None = None
        self._closed = False

    def models(self, cancel: Event | None = None) -> dict[str, dict[str, Any]]:
        return self._worker.call("models", cancel=cancel)

    def info(self) -> ChatModelInfo:
        if not self._info:
            about = self.models().get(self._server.model, {})
            size = about.get("n_params") or _size_in(self._server.model)
            self._info = ChatModelInfo(min(self._context, about.get("n_ctx") or self._context), size, native_tools=True)
        return self._info

    def count(self, prompt: Prompt) -> int:
        return 60 + sum(8 + size for size in self.sizes([message["content"] for message in prompt.messages]))

    def sizes(self, texts: Sequence[str]) -> list[int]:
        return [round(len(text.encode()) / _BYTES_A_TOKEN) for text in texts]

    def choose(
        self, prompt: Prompt, no_tool: str, cancel: Event, reply: Prompt | None = None
    ) -> Generator[Reading | ToolCall, None, None]:
        for calls in self._stream(cancel, "choose", prompt, no_tool):
            yield from calls

    def generate(self, prompt: Prompt, options: Options, cancel: Event) -> Generator[Piece, None, None]:
        return self._stream(cancel, "generate", prompt, options)

    def prefill(self, prompt: Prompt, cancel: Event) -> Generator[Reading, None, None]:
        yield Reading(0, 0)

    def complete(self, messages: Sequence[PromptMessage], grammar: str, max_tokens: int, cancel: Event) -> str:
        raise ModelError("A model server cannot be held to a grammar; choose a model on this computer for that.")

    def drop_cache(self) -> None:
        """The protocol cannot reach the server's cache."""

    def unload(self) -> None:
        self._worker.unload()

    def close(self) -> None:
        self._closed = True
        self._worker.close()

    def _stream(self, cancel: Event, *request: Any) -> Generator[Any, None, None]:
        worker = self._worker
        try:
            yield from worker.stream(*request, cancel=cancel)
        except BaseException:
            worker.close()  # Closing the connection is the only way to make a server stop.
            if not self._closed:
                self._worker = self._new_worker()
            raise

    def _new_worker(self) -> Worker:
        server = self._server
        return Worker(
            "server's client", "models.backends.server_engine:ServerEngine", server.address, server.model, server.key
        )


def _size_in(name: str) -> int:
    size = re.search(r"(?i)(\d+(?:\.\d+)?)([bm])(?![a-z])", name)
    return int(float(size[1]) * (1e9 if size[2] in "bB" else 1e6)) if size else _UNKNOWN_SIZE
