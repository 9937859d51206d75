"""The open store as a whole: its keys, its background work, and its end."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from assistant.errors import TuckawayError
from assistant.operations import sharing_models
from assistant.operations.core import Core
from assistant.security.keys import Keys, new_code
from assistant.store.records import Change
from assistant.upkeep.tasks import Status


def on_change(core: Core, listener: Callable[[Change], None]) -> None:
    """The listener is called on the thread that made the change."""
    core.store.on_change(listener)


def start_upkeep(core: Core) -> None:
    core.upkeep.start()


def stop_upkeep(core: Core, *, keep_models: bool = False) -> None:
    """Also ends the models, so that nothing can be left waiting for one that hangs."""
    core.upkeep.background.stop()
    core.services.peers.close()
    if not keep_models:
        core.runtime.close()
        if core.lender:
            core.lender.close()
            core.lender = None


def retry_upkeep(core: Core) -> None:
    core.upkeep.retry()


def read_status(core: Core) -> Status:
    return core.upkeep.status()


def set_passphrase(core: Core, passphrase: str | None) -> bool:
    """With None, the keyring takes over. False if the data key had to stay, as the recovery slot is an older one."""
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
    """Whether the data key has changed."""
    with core.vault.lock("backup"):
        old, core.key = core.key, core.vault.change_keys(core.store, core.key, make)
    if core.lender and core.key != old:  # A command proves itself with the key.
        core.lender.close()
        core.lender = None
        sharing_models.lend_models(core)
    return core.key != old


def erase_everything(core: Core) -> None:
    close(core)
    core.vault.destroy()


def close(core: Core) -> None:
    stop_upkeep(core)
    core.upkeep.close()
    core.runtime.wait_until_closed()
    with suppress(TuckawayError):  # The store may be closed already, or damaged.
        core.store.remove_keyless_reading()
    core.store.close()
