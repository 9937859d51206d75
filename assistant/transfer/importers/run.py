"""Runs one import: checks the files, stores their chats, and returns a report."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Event

from assistant.store.store import Store
from assistant.transfer.importers import memories, restore, sources
from assistant.transfer.importers.records import ImportedChat, Item, Memories
from assistant.transfer.importers.writer import ChatWriter, MaskedChat, Report
from models.protocols import Encoders, Progress

_BATCH_CHARACTERS = 1_000_000  # Per transaction. Sending a message has to wait for one to finish.


def import_file(
    store: Store, encoders: Callable[[], Encoders], paths: Sequence[Path], progress: Progress, cancel: Event
) -> Report:
    if len(paths) == 1 and restore.is_export(paths[0]):
        progress("Restoring", 0, 0)
        return restore.restore(store, paths[0], cancel)
    source, report = sources.Source(paths), Report()
    for _ in source.check():
        progress("Checking the file", source.position, source.size)
        if cancel.is_set():
            return Report(cancelled=True)
    writer = ChatWriter(store, report, encoders)
    for batch in _batches(source.items()):
        progress("Importing", source.position, source.size)
        if cancel.is_set():
            report.cancelled = True
            break
        masked = [writer.mask(item) if isinstance(item, ImportedChat) else item for item in batch]
        with store.transaction():
            for item in masked:
                if isinstance(item, MaskedChat):
                    writer.write(item)
                elif isinstance(item, Memories):
                    memories.propose(store, item.text[: memories.MAX_CHARACTERS], report)
                else:
                    report.skipped[item.reason] += item.count
    return report


def _batches(items: Iterator[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += sum(len(message.text) + 500 for message in item.messages) if isinstance(item, ImportedChat) else 100
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch
