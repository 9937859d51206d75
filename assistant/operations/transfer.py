"""Bringing data in, and taking it away. Whatever waits to be erased is erased before it can leave."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event as Flag
from typing import TypeVar

from assistant.operations.core import Core
from assistant.operations.erasing import finish_erasures
from assistant.transfer import backup, export
from assistant.transfer.importers import memories, run
from assistant.transfer.importers.writer import Report
from models.protocols import Progress

_Result = TypeVar("_Result")
_INDEXED_AT_ONCE = 2_000_000  # characters: a few minutes of work


def import_file(core: Core, path: Path | Sequence[Path], progress: Progress, cancel: Flag) -> Report:
    """Imports chats from a file or a folder, or from several that are parts of one export."""
    core.retention.hold()  # Old chats must not expire before the user has seen them arrive.
    return run.import_file(
        core.store, core.runtime.encoders, [path] if isinstance(path, Path) else path, progress, cancel
    )


def can_index_now(core: Core) -> bool:
    return not core.models.missing_encoder_bytes() and core.store.jobs.waiting_characters("index") <= _INDEXED_AT_ONCE


def import_memories(core: Core, text: str) -> Report:
    return memories.propose(core.store, text)


def export_everything(core: Core, path: Path, *, with_secrets: bool = False) -> int:
    """Exports the whole store as JSON. Returns how many held-back values it left out."""
    return _without_the_erased(core, lambda: export.export_json(core.store, path, with_secrets=with_secrets))


def export_chat(core: Core, chat_id: int, path: Path) -> None:
    core.eraser.finish()
    export.chat_markdown(core.store, chat_id, path)


def export_facts(core: Core, path: Path) -> None:
    core.eraser.finish()
    export.facts_markdown(core.store, path)


def back_up(core: Core, path: Path) -> None:
    def write() -> None:
        finish_erasures(core)
        with core.vault.lock("backup"):
            backup.create(core.vault, core.store, core.key, path)

    _without_the_erased(core, write)


def _without_the_erased(core: Core, write: Callable[[], _Result]) -> _Result:
    """Finishes pending erasures and calls `write`. Repeats if another erasure began while it was writing."""
    while True:
        begun = core.store.erasures.begun()
        core.eraser.finish()
        result = write()
        if core.store.erasures.begun() == begun:
            return result
