"""Watches followed folders and single files for file system events."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from assistant.documents import disk
from assistant.documents.readers.formats import is_readable


class Watcher:
    def __init__(self, own_data: Sequence[Path], on_change: Callable[[], None]) -> None:
        self._own_data, self._on_change = own_data, on_change
        self._observer: BaseObserver | None = None
        self._watched: object = None

    def watch(self, folders: dict[str, str], files: set[str]) -> None:
        """Watches just these. `folders` maps paths to identities, as a replugged or replaced one needs a new watch."""
        if (folders, files) == self._watched:
            return
        self.close()
        self._watched = folders, files
        if not folders and not files:
            return
        observer = self._observer = Observer()
        observer.start()
        places = {str(Path(file).parent): False for file in files} | dict.fromkeys(folders, True)
        for place, is_followed in places.items():
            handler = _Handler(Path(place), None if is_followed else files, self._own_data, self._on_change)
            with suppress(OSError):  # The system may have run out of watches. Polling still covers it.
                observer.schedule(handler, place, recursive=is_followed)

    def close(self) -> None:
        observer, self._observer, self._watched = self._observer, None, None
        if observer:
            observer.stop()


class _Handler(FileSystemEventHandler):
    def __init__(
        self, root: Path, only: set[str] | None, own_data: Sequence[Path], on_change: Callable[[], None]
    ) -> None:
        self._root, self._only, self._own_data, self._on_change = root, only, own_data, on_change

    def on_any_event(self, event: FileSystemEvent) -> None:
        is_a_change = event.event_type in ("created", "deleted", "moved")
        is_a_change |= event.event_type == "modified" and not event.is_directory
        paths = [Path(str(path)) for path in (event.src_path, event.dest_path) if path]
        if is_a_change and any(self._matters(path, event.is_directory) for path in paths):
            self._on_change()

    def _matters(self, path: Path, is_folder: bool) -> bool:
        if self._only is not None:
            return str(path) in self._only
        if not path.is_relative_to(self._root) or disk.is_within(path, self._own_data):
            return False
        return (is_folder or is_readable(path)) and not disk.is_hidden_in(self._root, path)
