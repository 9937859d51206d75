"""`tuckaway mcp NAME`: memory for another app, over standard input and output."""

import os
import threading
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import date
from importlib.metadata import version

from assistant.app import Assistant, Vault, find_keyring_bus
from assistant.types import Hit, Locked, LooksSecret, explain, written_amount
from ui.cli import output

_IDLE_S = 120  # Then the store is closed, which frees the models' memory, and lets a restore go ahead.
_UNLOCK_S = 15  # A locked keyring waits for a prompt that nobody may be there to see.
_NEEDS_PASSPHRASE = (
    "Tuckaway's memory is locked with a passphrase, so other apps cannot use it; "
    "to let them, keep its key in the keyring under Settings → Privacy."
)


def serve(options: Namespace) -> None:
    from mcp.server import MCPServer  # Late: it is slow to import.
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations

    find_keyring_bus()
    # The server's log would quote the queries, and the other app keeps that log in a plain file.
    server, door = MCPServer("tuckaway", version=version("tuckaway"), log_level="CRITICAL"), _Door()

    @contextmanager
    def opened() -> Iterator[Assistant]:
        try:
            with door.opened() as app:
                yield app
        except LooksSecret:
            raise ToolError("That looks like a password or another secret, which Tuckaway never stores.") from None
        except Exception as error:  # noqa: BLE001 - one sentence, as on the command line
            raise ToolError(explain(error)) from None

    @server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False), structured_output=False)
    def search_memory(query: str) -> str:
        """Search what the user has told their Tuckaway assistant: their people, tastes, work and plans.

        Gives the closest memories, best first, in the user's own words. Some may have no bearing on the query."""
        with opened() as app:
            return "\n".join(map(_line, app.search_for_app(options.name, query))) or "Nothing found."

    @server.tool(annotations=ToolAnnotations(destructive_hint=False, open_world_hint=False), structured_output=False)
    def remember(text: str) -> str:
        """Suggest one fact for the user's memory, as one sentence in their voice, such as "I live in Porto."."""
        with opened() as app:
            app.propose_from_app(options.name, text)
        return "Noted. If it is new, it waits in Tuckaway's Review until the user keeps it."

    @server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False), structured_output=False)
    def read_lists() -> str:
        """Read the open items of the user's lists, such as shopping and to-do. It needs a permission of its own."""
        with opened() as app:
            return (
                "\n".join(f"- {item.list}: {item.text}" for item in app.read_lists_for_app(options.name)) or "No items."
            )

    @server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False), structured_output=False)
    def read_log(first_day: date, last_day: date) -> str:
        """Read what the user spent and did between two dates, oldest first. It needs a permission of its own."""
        with opened() as app:
            events = app.read_log_for_app(options.name, first_day, last_day)
        return (
            "\n".join(f"- {each.day}: {each.what} {written_amount(each)}".rstrip() for each in events) or "No events."
        )

    try:
        server.run()
    finally:
        door.close()


class _Door:
    """Opens the store at the first call, so that a locked store fails that call instead of killing the server."""

    def __init__(self) -> None:
        self._vault, self._lock = Vault(), threading.RLock()
        self._app: Assistant | None = None
        self._timer: threading.Timer | None = None

    @contextmanager
    def opened(self) -> Iterator[Assistant]:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            passphrase = os.environ.get("TUCKAWAY_PASSPHRASE") or None
            if not self._vault.exists:
                raise Locked("Tuckaway has no memory here yet; open it once, and copy its settings for this app again.")
            if self._vault.has_passphrase and not passphrase:  # It may have been set since the last call.
                self.close()
                raise Locked(_NEEDS_PASSPHRASE)
            self._app = self._app or Assistant(self._vault, self._key(passphrase))
            try:
                yield self._app
            finally:
                self._timer = threading.Timer(_IDLE_S, self.close)
                self._timer.daemon = True
                self._timer.start()

    def close(self) -> None:
        with self._lock:
            app, self._app = self._app, None
            if app:
                app.close()

    def _key(self, passphrase: str | None) -> bytes:
        key: Future[bytes] = Future()

        def unlock() -> None:
            try:
                key.set_result(self._vault.keys.unlock(passphrase))
            except Exception as error:  # noqa: BLE001 - raised again below
                key.set_exception(error)

        threading.Thread(target=unlock, daemon=True).start()
        try:
            return key.result(_UNLOCK_S)
        except TimeoutError:
            raise Locked(
                "The system keyring is locked, so Tuckaway's memory is too; unlock it, and try again."
            ) from None


def _line(hit: Hit) -> str:
    source = hit.citation if hit.file else output.iso(hit.at)[:10]
    return f"- {' '.join(hit.text.split())} ({source})"
