"""The background task that announces what another process has written to the store."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event

from watchdog.events import FileModifiedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from assistant.runtime.running import Runtime
from assistant.runtime.schedule import Schedule
from assistant.store.store import Store

_LOOK_WITHOUT_A_WATCH_S = 2


class OutsideWrites(FileSystemEventHandler):
    def __init__(self, store: Store, runtime: Runtime, schedule: Schedule, on_write: Callable[[], None]) -> None:
        self._store, self._runtime, self._schedule, self._on_write = store, runtime, schedule, on_write
        self._version = store.outside_version()
        self._observer, self._is_listening = Observer(), False

    def start(self) -> None:
        with suppress(OSError):  # The system has run out of watches.
            self._store.bell.touch(mode=0o600)
            self._observer.schedule(self, str(self._store.bell.parent), event_filter=[FileModifiedEvent])
            self._observer.start()
            self._is_listening = True

    def close(self) -> None:
        self._observer.stop()

    def on_modified(self, event: FileSystemEvent) -> None:
        if Path(str(event.src_path)).name == self._store.bell.name:
            self._schedule.wake()

    def step(self, cancel: Event) -> None:
        if not self._is_listening:
            self._schedule.wake_in(_LOOK_WITHOUT_A_WATCH_S)
        if (version := self._store.outside_version()) != self._version:
            if version[1] != self._version[1]:
                self._runtime.drop_cache()
            self._version = version
            self._store.announce("chats", "messages", "facts", "documents", "reminders", "spaces")
            self._store.announce("connections", "settings", "diary", "calendars")
            self._on_write()
