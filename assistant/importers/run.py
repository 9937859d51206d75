"""One import, from a path to a report."""

from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

from assistant.app import Assistant
from assistant.errors import InputError
from assistant.importers import plain
from assistant.importers.records import ImportedChat, Item, Skipped
from assistant.importers.writer import ChatWriter, Report

Progress = Callable[[str, int, int], None]


def import_file(app: Assistant, path: Path, progress: Progress, cancel: Event) -> Report:
    total = sum(1 for _ in _items(path))
    report = Report()
    writer = ChatWriter(app.store, report)
    for done, item in enumerate(_items(path)):
        progress("Importing", done, total)
        with app.store.db.transaction():
            if isinstance(item, ImportedChat):
                writer.write(item)
            elif isinstance(item, Skipped):
                report.skipped[item.reason] += item.count
    return report


def _items(path: Path) -> Iterator[Item]:
    with path.open("rb") as stream:
        try:
            yield from plain.read(stream)
        except UnicodeDecodeError as error:
            raise InputError(f"{path.name} is not UTF-8 text; save it as UTF-8 and import again.") from error
