"""Runs work off the GUI thread, and brings its result back."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from assistant.types import Cancelled, explain

Done = Callable[[Any], object]
Failed = Callable[[str], object]


class Queue(QObject):
    failed = Signal(str)
    _arrived = Signal(object, object)

    def __init__(self, parent: QObject, threads: int = 1) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(threads)
        self._open = True
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self, owner: QObject, work: Callable[[], Any], done: Done | None = None, failed: Failed | None = None
    ) -> None:
        """Runs `work`, then `done` or `failed` if `owner` still exists. With no `failed`, an error is shown."""

        def attempt() -> None:
            try:
                result = work()
            except Exception as error:  # noqa: BLE001 - every failure is shown to the user
                if failed or not isinstance(error, Cancelled):
                    self.post(owner if failed else self, partial(failed or self.failed.emit, explain(error)))
            else:
                if done:
                    self.post(owner, partial(done, result))

        if self._open:
            self._pool.submit(attempt)

    def post(self, owner: QObject, callback: Callable[[], object]) -> None:
        """Runs `callback` on the GUI thread, if `owner` still exists. Callable from any thread."""
        if self._open:
            self._arrived.emit(owner, callback)

    def close(self) -> None:
        self._open = False
        self._pool.shutdown(wait=False)

    def join(self) -> None:
        self._pool.shutdown()

    def _deliver(self, owner: QObject, callback: Callable[[], object]) -> None:
        if self._open and shiboken6.isValid(owner):
            callback()
