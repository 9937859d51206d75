"""What every page shares while the store is unlocked."""

from collections.abc import Callable
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from assistant.app import Assistant, Vault
from assistant.types import DEFAULT_SPACE, Change, Space, SpaceList
from ui.window.tasks import Queue
from ui.window.voice.reading_aloud import Reader

_SETTLE_MS = 120


class Session(QObject):
    changed = Signal(str)
    toast = Signal(str, object)  # Text, and what Undo calls, or None.
    offer = Signal(str, str, object)  # Text, a button's name, and what it calls. It stays until it is dismissed.
    open_chat = Signal(object, object)  # A chat, and a message in it or None.
    open_fact = Signal(int)
    open_page = Signal(str)
    enter_space = Signal(int)
    spaces_changed = Signal()
    end = Signal(bool)  # Lock; with True, erase everything first.

    def __init__(self, app: Assistant, vault: Vault, parent: QObject) -> None:
        super().__init__(parent)
        self.app, self.vault = app, vault
        # Separate queues, so that Delete never waits behind a reply or a download.
        self.quick, self.replies, self.slow = Queue(self), Queue(self), Queue(self, threads=3)
        self.voice, self._speech = Queue(self, threads=2), Queue(self)
        self.reader = Reader(self._speech)
        self.reader.failed.connect(self.tell)
        self._running: list[Event] = []
        self.spaces: list[Space] = []
        self.space = Space(DEFAULT_SPACE, "")  # Until the store has answered.
        for queue in self._queues:
            queue.failed.connect(self.tell)
        app.on_change(lambda change: self.quick.post(self, lambda: self.changed.emit(change)))
        self.changed.connect(lambda change: self._read_spaces() if change == "spaces" else None)
        self._read_spaces()

    def tell(self, text: str) -> None:
        self.toast.emit(text, None)

    def do(self, work: Callable[[], object]) -> None:
        self.quick.run(self, work)

    def cancel_flag(self) -> Event:
        """Returns a new cancel flag, which is also set when the session ends."""
        self._running = [flag for flag in self._running if not flag.is_set()] + [Event()]
        return self._running[-1]

    def watch(self, widget: QWidget, changes: tuple[Change, ...], refresh: Callable[[], object]) -> None:
        """Calls `refresh` soon after a change, while the widget is visible. A burst of changes makes one call."""
        timer = QTimer(widget, singleShot=True, interval=_SETTLE_MS)
        timer.timeout.connect(lambda: refresh() if widget.isVisible() else None)
        self.changed.connect(lambda change: timer.start() if change in changes and not timer.isActive() else None)

    def stop(self, *, keep_models: bool = False) -> None:
        """Cancels all work without waiting for it. Call `finish` or `hand_over` next, on any thread."""
        for flag in self._running:
            flag.set()
        self.reader.stop()
        for queue in self._queues:
            queue.close()
        self.app.stop_upkeep(keep_models=keep_models)

    def hand_over(self, space_id: int) -> Assistant:
        """Waits for the queues, switches the assistant to another space, and returns it for that space's session."""
        for queue in self._queues:
            queue.join()
        self.app.enter_space(space_id)
        return self.app

    def finish(self, *, erase_everything: bool = False) -> None:
        for queue in self._queues:
            queue.join()
        try:
            if not erase_everything:
                self.app.finish_erasures()
        finally:
            if erase_everything:
                self.app.erase_everything()
            else:
                self.app.close()

    def _read_spaces(self) -> None:
        def note(listed: SpaceList) -> None:
            if listed.current:
                self.spaces, self.space = listed.spaces, listed.current
                self.spaces_changed.emit()
            else:
                self.enter_space.emit(DEFAULT_SPACE)

        self.quick.run(self, self.app.list_spaces, note)

    @property
    def _queues(self) -> tuple[Queue, ...]:
        return self.quick, self.replies, self.slow, self.voice, self._speech
