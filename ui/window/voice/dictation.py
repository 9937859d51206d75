"""The microphone button. The microphone is open only while this shows that it is listening."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QSizePolicy, QWidget

from assistant.app import Microphone
from ui.window.session import Session
from ui.window.theme import set_icon
from ui.window.translation import tr
from ui.window.voice.speech_model import with_the_model
from ui.window.widgets import button, label, row

SHORTCUT = "Ctrl+D"
_LEVEL_EVERY_MS = 50


class Dictation(QWidget):
    changed = Signal()
    ended = Signal()  # The last words have been transcribed.
    failed = Signal(str)

    def __init__(self, session: Session, destination: Callable[[], Callable[[str], None]]) -> None:
        """`destination` is called as each recording starts, and returns the function that takes its words."""
        super().__init__()
        self._session, self._destination = session, destination
        self._microphone: Microphone | None = None
        self.is_listening = False
        self._button = button(tr("Dictate"), self.toggle, "icon", "microphone")
        self._button.setCheckable(True)
        self._button.setToolTip(tr("Dictate ({keys})", keys=SHORTCUT))
        self._button.setFixedSize(32, 32)
        self._state, self._level = label(role="learned", wrap=False), QProgressBar(textVisible=False)
        self._level.setAccessibleName(tr("Microphone level"))
        self._level.setFixedWidth(44)
        self.setLayout(row(self._state, self._level, self._button, gap=6))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._timer = QTimer(self, interval=_LEVEL_EVERY_MS)
        self._timer.timeout.connect(
            lambda: self._level.setValue(round(100 * self._microphone.level) if self._microphone else 0)
        )
        self._show()

    @property
    def is_busy(self) -> bool:
        """True while listening, or still transcribing the last words."""
        return self._microphone is not None

    def toggle(self) -> None:
        if self.is_busy:
            self.stop()
        else:
            ready = partial(self._session.tell, tr("Ready. Press the microphone, and speak."))
            with_the_model(self, self._session, self.start, ready)
        self._show()

    def start(self, *, until_a_pause: bool = False) -> None:
        if self.is_busy or not self.isVisible():
            return
        session, take, cancel = self._session, self._destination(), self._session.cancel_flag()
        microphone = self._microphone = Microphone()
        session.reader.stop()  # Or the microphone would pick up the spoken reply.

        def listen() -> None:
            for words in session.app.dictate(microphone, cancel, until_a_pause=until_a_pause):
                session.voice.post(self, partial(take, words))

        self.is_listening = True
        self._show()
        session.voice.run(self, listen, lambda _: self._end(""), self._end)

    def stop(self) -> None:
        """Closes the microphone at once. The last words follow."""
        if self._microphone:
            self._microphone.close()
        self.is_listening = False
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self.stop()

    def _end(self, failure: str) -> None:
        self._microphone, self.is_listening = None, False
        self._show()
        if failure:
            self.failed.emit(failure)
        else:
            self.ended.emit()

    def _show(self) -> None:
        self._button.setChecked(self.is_listening)
        self._button.setAccessibleName(tr("Stop dictating") if self.is_listening else tr("Dictate"))
        set_icon(self._button, "stop-fill" if self.is_listening else "microphone")
        self._state.setText(tr("Listening") if self.is_listening else tr("One moment…"))
        self._state.setVisible(self.is_busy)
        self._level.setVisible(self.is_listening)
        (self._timer.start if self.is_listening else self._timer.stop)()
        self.changed.emit()


def type_into(box: QPlainTextEdit, words: str) -> None:
    """Inserts words at the cursor. They never replace a selection, which the user may be correcting."""
    cursor = box.textCursor()
    cursor.setPosition(cursor.selectionEnd())
    cursor.insertText(
        words if cursor.atBlockStart() or cursor.block().text().endswith(" ") and cursor.atBlockEnd() else f" {words}"
    )
    box.ensureCursorVisible()
