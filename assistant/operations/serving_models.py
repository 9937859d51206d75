"""Lets the window and `ask` share one set of loaded models, over IPC."""

import time
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from assistant.operations.core import Core
from models.backends.model_ipc import ModelIpcClient, ModelIpcServer


def serve_models(core: Core) -> None:
    """Serves this process's models to commands over IPC, until the store is closed."""
    if not core.ipc_server:
        with suppress(OSError):  # A command then loads its own.
            core.ipc_server = ModelIpcServer(
                core.vault.models_address_path, core.key, lambda *call: _serve(core, *call)
            )


def use_served_models(core: Core) -> None:
    """Uses the window's models over IPC, if it is open and unlocked. Call it before any model is used."""
    core.runtime.ipc_client = ModelIpcClient(core.vault.models_address_path, core.key)


def _serve(core: Core, label: str, method: str, arguments: tuple[Any, ...]) -> Generator[Any, None, None]:
    """Runs a command's call on the models. Background work is paused, as the command is in the middle of a turn."""
    with core.upkeep.background.paused():
        try:
            yield from core.runtime.serve(label, method, arguments)
        finally:
            core.upkeep.schedule.active_at = core.upkeep.schedule.served_at = time.monotonic()
