"""Hears from the system when any process writes to the store, so that nothing has to keep looking."""

from collections.abc import Callable
from pathlib import Path

from watchdog.events import FileModifiedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer


class WriteListener(FileSystemEventHandler):
    def __init__(self, bell: Path, on_write: Callable[[], None]) -> None:
        self._bell, self._on_write = bell, on_write
        self._observer = Observer()
        self.is_listening = False

    def start(self) -> None:
        try:
            self._bell.touch(mode=0o600)
            self._observer.schedule(self, str(self._bell.parent), event_filter=[FileModifiedEvent])
            self._observer.start()
            self.is_listening = True
        except OSError:  # The system has run out of watches.
            pass

    def close(self) -> None:
        self._observer.stop()

    def on_modified(self, event: FileSystemEvent) -> None:
        if Path(str(event.src_path)).name == self._bell.name:
            self._on_write()
