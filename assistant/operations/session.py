"""The open store as a whole: its keys, its background work, and its end."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from assistant.errors import TuckawayError
from assistant.memory.retention import Expiring
from assistant.operations import serving_models
from assistant.operations.core import Core
from assistant.security.keys import Keys, new_code
from assistant.store.records import Change
from models.protocols import PrefillProgress


@dataclass(frozen=True)
class Status:
    loading: bool
    waiting: int
    documents: int  # Those that are not fully indexed yet.
    failure: str
    held: Expiring | None  # Due to be erased, once the user agrees.
    reading: PrefillProgress | None  # The progress of a long background prefill.
    can_think: bool  # Known once the chat model has been loaded.
    missing_bytes: int  # Of a memory model that is still to be downloaded, though chat works.


def on_change(core: Core, listener: Callable[[Change], None]) -> None:
    """Registers a listener for changes to the store. It is called on the thread that made the change."""
    core.store.on_change(listener)


def start_upkeep(core: Core) -> None:
    core.upkeep.start()


def stop_upkeep(core: Core, *, keep_models: bool = False) -> None:
    """Stops background work, MCP servers and, unless `keep_models`, the models, so that a hung one blocks nothing."""
    core.upkeep.background.stop()
    core.services.peers.close()
    if not keep_models:
        core.runtime.close()
        core.transcriber.close()
        if core.ipc_server:
            core.ipc_server.close()
            core.ipc_server = None


def retry_upkeep(core: Core) -> None:
    core.store.jobs.retry_failed()
    core.upkeep.background.retry_now()


def read_status(core: Core) -> Status:
    upkeep, is_ready = core.upkeep, core.models.ready()
    failures = [task.failure for task in upkeep.background.tasks if task.failure and not task.quiet]
    failures += [f"Learning failed. {reason}" for reason in core.store.jobs.failures()]
    return Status(
        is_ready and not upkeep.warm_up.is_done(),
        core.store.jobs.waiting("learn"),
        core.store.documents.waiting(),
        failures[0] if failures else "",
        upkeep.retention.held,
        upkeep.read_ahead.reading,
        upkeep.read_ahead.can_think,
        core.models.missing_encoder_bytes() if is_ready else 0,
    )


def set_passphrase(core: Core, passphrase: str | None) -> bool:
    """Sets the passphrase, or with None uses the keyring. False if an old recovery slot kept the data key unchanged."""
    return _change_keys(core, lambda: core.vault.keys.with_passphrase(core.key, passphrase))


def renew_recovery_code(core: Core) -> str:
    code = new_code()
    _change_keys(core, lambda: core.vault.keys.with_code(core.key, code))
    return code


def list_moved_aside(core: Core) -> list[Path]:
    return core.vault.moved_aside()


def delete_moved_aside(core: Core) -> None:
    core.vault.delete_moved_aside()


def _change_keys(core: Core, make: Callable[[], Keys]) -> bool:
    """Switches the vault to the keys that `make` returns. True if the data key has changed."""
    with core.vault.lock("backup"):
        old, core.key = core.key, core.vault.change_keys(core.store, core.key, make)
    if core.ipc_server and core.key != old:  # Commands authenticate with the key, so the server restarts.
        core.ipc_server.close()
        core.ipc_server = None
        serving_models.serve_models(core)
    return core.key != old


def erase_everything(core: Core) -> None:
    close(core)
    core.vault.destroy()


def close(core: Core) -> None:
    stop_upkeep(core)
    core.upkeep.close()
    core.runtime.wait_until_closed()
    with suppress(TuckawayError):  # The store may be closed already, or damaged.
        core.store.remove_keyless_kv_cache()
    core.store.close()
