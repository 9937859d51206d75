"""The background tasks that follow folders, and read and embed documents."""

import time
from collections.abc import Callable
from pathlib import Path
from threading import Event

from assistant.documents import indexer, screening
from assistant.documents.library import Library
from assistant.documents.reading import Reader
from assistant.documents.watching import Watcher
from assistant.runtime.schedule import Schedule
from assistant.store.log import Log
from assistant.store.store import Store
from models.protocols import Encoders

_SETTLE_S = 1.0  # A file that is being saved or copied changes many times.
_LOOK_EVERY_S = 300  # Polling finds what no event reports: a plugged-in drive, or a change on a network share.


class DocumentTasks:
    def __init__(
        self, store: Store, own_data: list[Path], temporary_logs: Callable[[], list[Log]], schedule: Schedule
    ) -> None:
        self._store, self._own_data, self._temporary_logs = store, own_data, temporary_logs
        self._log, self.schedule = store.whole.log, schedule
        self._reader = Reader()
        self._watcher = Watcher(own_data, self.look_soon)
        self._next_look = 0.0

    def look_soon(self) -> None:
        self._next_look = min(self._next_look, time.monotonic() + _SETTLE_S)
        self.schedule.wake()

    def follow(self, cancel: Event) -> None:
        while self.schedule.is_due(self._next_look):
            self._next_look = time.monotonic() + _LOOK_EVERY_S
            try:
                self._watch()  # Before the sync, so that no change during it is missed.
                for space in self._store.each_space():
                    Library(space.log, self._own_data).sync(cancel)
                self._watch()
            except BaseException:
                self._next_look = 0
                raise

    def read_next(self, cancel: Event) -> bool:
        for log in self._logs():
            if document := log.documents.next_unread():
                indexer.read_step(log, document, self._reader, self._store.rulings, cancel)
                return True
        self._reader.close()
        return screening.screen_next(self._log, self._store.rulings)

    def embed_next(self, encoders: Encoders, cancel: Event) -> bool:
        return any(indexer.embed_next(log, encoders, cancel) for log in self._logs())

    def close(self) -> None:
        self._watcher.close()
        self._reader.close()

    def _logs(self) -> list[Log]:
        return [*self._temporary_logs(), self._log]

    def _watch(self) -> None:
        documents = self._log.documents
        folders = {folder.path: folder.identity for folder in documents.folders() if folder.reachable}
        files = {document.path for document in documents.single()}
        self._watcher.watch(folders, files)
