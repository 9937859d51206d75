"""Serves the window's loaded models to commands over IPC, on a socket that only the same user can reach.

Each side proves that it has the store's key before anything else is read or sent.
"""

import hmac
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any

from models.errors import Cancelled, ModelError, TuckawayError

Serve = Callable[[str, str, tuple[Any, ...]], Generator[Any, None, None]]  # A model's label, a method, its arguments.

_GREETING_S = 2  # A window that has not answered by then counts as hung.
_LOOK_FOR_STOP_S = 0.05
_LOST = (OSError, EOFError, AuthenticationError)


class ModelIpcServer:
    def __init__(self, address_file: Path, key: bytes, serve: Serve) -> None:
        self._address_file, self._secret, self._serve = address_file, _secret_from(key), serve
        self._listener = Listener()  # In a private temporary folder, or on Windows a named pipe.
        self._closed = False
        address_file.touch(mode=0o600)
        address_file.write_text(str(self._listener.address), "utf-8")
        threading.Thread(target=self._accept, name="lender", daemon=True).start()

    def close(self) -> None:
        self._closed = True
        self._address_file.unlink(missing_ok=True)
        with suppress(OSError):
            Client(self._listener.address).close()  # Nothing else wakes a thread that waits in `accept`.

    def _accept(self) -> None:
        with self._listener, suppress(OSError):
            while not self._closed:
                threading.Thread(target=self._answer, args=(self._listener.accept(),), daemon=True).start()

    def _answer(self, connection: Connection) -> None:
        with connection, suppress(*_LOST):  # A command that is stopped simply hangs up.
            deliver_challenge(connection, self._secret)
            answer_challenge(connection, self._secret)
            try:
                with closing(self._serve(*connection.recv())) as items:
                    for item in items:
                        connection.send(("item", item))
                connection.send(("end", None))
            except Cancelled:
                return
            except TuckawayError as error:
                connection.send(("error", error))


class ModelIpcClient:
    def __init__(self, address_file: Path, key: bytes) -> None:
        self._address_file, self._secret = address_file, _secret_from(key)
        self._is_gone = False

    def connect(self) -> Connection | None:
        """Returns an authenticated connection to the window, or None. After one failure it is always None."""
        if not self._is_gone:
            with suppress(*_LOST, ValueError):
                connection = Client(self._address_file.read_text("utf-8"))
                if connection.poll(_GREETING_S):
                    answer_challenge(connection, self._secret)
                    deliver_challenge(connection, self._secret)
                    return connection
        self._is_gone = True
        return None


def stream_over(
    connection: Connection, request: tuple[str, str, tuple[Any, ...]], cancel: threading.Event
) -> Generator[Any, None, None]:
    with connection:
        try:
            connection.send(request)
            while not cancel.is_set():
                if not connection.poll(_LOOK_FOR_STOP_S):
                    continue
                kind, value = connection.recv()
                if kind == "end":
                    return
                if kind == "error":
                    raise value
                yield value
        except _LOST:
            raise ModelError("The window was closed or locked while its model was in use; try again.") from None
    raise Cancelled


def _secret_from(key: bytes) -> bytes:
    return hmac.digest(key, b"lending the models", "sha256")
