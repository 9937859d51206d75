"""Loading a view's contents off the GUI thread, however often it asks."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject

from ui.window.tasks import Done, Queue


class Reloader:
    """Runs one load at a time, and merges all requests made meanwhile, such as from typing, into one more."""

    def __init__(self, owner: QObject, queue: Queue) -> None:
        self._owner, self._queue = owner, queue
        self.busy = False
        self._next: tuple[Callable[[], Any], Done] | None = None

    def run(self, load: Callable[[], Any], show: Done) -> None:
        if self.busy:
            self._next = load, show
            return

        def attempt() -> None:
            try:
                loaded = load()
                self._queue.post(self._owner, lambda: show(loaded))
            finally:
                self._queue.post(self._owner, self._go_on)

        self.busy = True
        self._queue.run(self._owner, attempt)

    def _go_on(self) -> None:
        waiting, self._next, self.busy = self._next, None, False
        if waiting:
            self.run(*waiting)
