"""The operating system's keyring, which may be absent, locked, or accept writes and keep nothing."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import psutil

from assistant.errors import Locked

_SERVICE = "Tuckaway"
_BUS = "DBUS_SESSION_BUS_ADDRESS"
_TIMEOUT_S = 45  # Long enough to answer the system's own unlock prompt.


def find_bus() -> None:
    """Sets the D-Bus session address if it is missing. Linux's keyring needs it, and MCP clients do not pass it on."""
    if sys.platform != "linux" or os.environ.get(_BUS):
        return
    for ancestor in psutil.Process().parents():
        with suppress(psutil.Error):
            if address := ancestor.environ().get(_BUS):
                os.environ[_BUS] = address
                return
    os.environ[_BUS] = f"unix:path=/run/user/{os.getuid()}/bus"


def is_present() -> bool:
    """True if there is a keyring backend. Does not unlock it, so the user sees no prompt."""
    try:
        return bool(_call(lambda backend: backend.name if backend.priority > 0 else None))
    except Locked:
        return False


def read(name: str) -> str | None:
    return _call(lambda backend: backend.get_password(_SERVICE, name))


def write(name: str, secret: str) -> None:
    _call(lambda backend: backend.set_password(_SERVICE, name, secret))
    if read(name) != secret:
        raise Locked("The system keyring keeps nothing.")


def delete(name: str) -> None:
    _call(lambda backend: backend.delete_password(_SERVICE, name))


def _call(action: Callable[[Any], str | None]) -> str | None:
    result: Future[str | None] = Future()

    def run() -> None:
        try:
            import keyring

            backend = keyring.get_keyring()
            if any(
                type(part).__module__.startswith("keyrings.alt") for part in getattr(backend, "backends", [backend])
            ):
                raise Locked("keyrings.alt can keep secrets in a plain file.")
            backend.persist = "local machine"  # type: ignore[attr-defined]  # Windows would roam the key.
            result.set_result(action(backend))
        except Exception as error:  # noqa: BLE001 - every backend raises its own kinds
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        failure = result.exception(_TIMEOUT_S)
    except TimeoutError as timeout:
        failure = timeout
    if failure:
        raise Locked("The system keyring is locked or unavailable.") from failure
    return result.result()
