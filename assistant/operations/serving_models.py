"""One set of loaded models for the window and for `ask`."""

import time
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from assistant.operations.core import Core
from models.backends.model_ipc import ModelIpcClient, ModelIpcServer


def serve_models(core: Core) -> None:
    """Until the store is closed."""
    if not core.ipc_server:
        with suppress(OSError):  # A command then loads its own.
            core.ipc_server = ModelIpcServer(
                core.vault.models_address_path, core.key, lambda *call: _serve(core, *call)
            )


def use_served_models(core: Core) -> None:
    """From the window, if it is open and unlocked. Call it before any model is used."""
    core.runtime.ipc_client = ModelIpcClient(core.vault.models_address_path, core.key)


def _serve(core: Core, label: str, method: str, arguments: tuple[Any, ...]) -> Generator[Any, None, None]:
    """Runs a command's call on the models. It is in the middle of a turn, so the background keeps out of its way."""
    with core.upkeep.background.paused():
        try:
            yield from core.runtime.serve(label, method, arguments)
        finally:
            core.upkeep.schedule.active_at = core.upkeep.schedule.lent_at = time.monotonic()
