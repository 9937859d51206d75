"""The running MCP servers. Each starts when it is first needed, and ends with the app or with its first failure."""

from collections.abc import Callable
from threading import Event, Lock
from typing import Any

from assistant.errors import Cancelled, ModelError, ServerFailed
from assistant.runtime.deadline import Deadline
from assistant.store.connections import Server
from models.backends.worker import Worker

PATIENCE_S = 60
_PATIENCE_AT_FIRST_S = 120  # npx and uvx download the server first.


class Peer:
    def __init__(self, name: str, command: list[str], environment: dict[str, str]) -> None:
        self._name, self._launch = name, (command, environment)
        self._worker: Worker | None = None

    def tools(self, cancel: Event, *, is_new: bool = False) -> list[tuple[str, str, str]]:
        return self._ask(cancel, _PATIENCE_AT_FIRST_S if is_new else PATIENCE_S, "tools")

    def call(self, name: str, arguments: dict[str, Any], cancel: Event) -> tuple[str, bool]:
        return self._ask(cancel, PATIENCE_S, "call", name, arguments)

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _ask(self, cancel: Event, seconds: float, *request: Any) -> Any:
        worker = self._worker = self._worker or Worker("server", "assistant.tools.outside.engine:Engine", *self._launch)
        deadline = Deadline(cancel, seconds)
        try:
            return worker.call(*request, cancel=deadline)
        except (Cancelled, ModelError, ServerFailed) as error:
            self.close()
            if isinstance(error, Cancelled) and not deadline.has_passed():
                raise
            if isinstance(error, ServerFailed):
                fault = str(error)
            else:
                fault = f"gave no answer in {seconds:.0f} seconds" if deadline.has_passed() else "stopped unexpectedly"
                fault += "; try again, or check its command"
            raise ServerFailed(f"The server “{self._name}” {fault}.") from None


class Peers:
    def __init__(self, environment_of: Callable[[Server], dict[str, str]]) -> None:
        self._environment_of, self._lock = environment_of, Lock()
        self._running: dict[int, Peer] = {}

    def of(self, server: Server) -> Peer:
        with self._lock:
            if server.id not in self._running:
                self._running[server.id] = Peer(server.name, list(server.command), self._environment_of(server))
            return self._running[server.id]

    def close(self) -> None:
        with self._lock:
            while self._running:
                self._running.popitem()[1].close()
