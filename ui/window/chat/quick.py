"""The small box that `tuckaway --quick` raises. What is asked in it is a chat like any other."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from assistant.types import events
from ui.window.chat.messages import warning_note
from ui.window.chat.pending import LiveReply
from ui.window.chat.turns import Conversation, Turn, Turns
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.voice.dictation import SHORTCUT, Dictation, type_into
from ui.window.widgets import Elided, EnterBox, button, column, label, refill, row, scrolling

_WIDTH, _HEIGHT_WITH_A_REPLY = 560, 360


class QuickBox(QFrame):
    wants_window = Signal(object)  # The conversation to show there.
    closed = Signal()

    def __init__(self, parent: QWidget, session: Session, turns: Turns) -> None:
        super().__init__(parent, Qt.WindowType.Window | Qt.WindowType.WindowStaysOnTopHint)
        self._session, self._turns = session, turns
        self._conversation = Conversation()
        self._live: LiveReply | None = None
        self.setObjectName("page")
        self.setWindowTitle(tr("Ask Tuckaway"))
        self.input = EnterBox(tr("Quick question"))
        self.input.setPlaceholderText(tr("Ask, or tell me something to remember"))
        self.input.setFixedHeight(self.input.fontMetrics().lineSpacing() * 2 + 20)
        self._asked, self._failure, self._reply = Elided("muted"), label(role="error"), column()
        self._warnings = column()
        self._answer = scrolling(column(self._asked, self._reply, self._warnings, self._failure, None), margin=0)
        self._answer.setAccessibleName(tr("Reply"))
        hint = label(tr("Enter sends · Esc closes"), "small", wrap=False)
        self._dictation = Dictation(session, lambda: partial(type_into, self.input))
        self._sends_once_heard = False
        self._dictation.ended.connect(lambda: self._send() if self._sends_once_heard else None)
        self._dictation.failed.connect(self._show_failure)
        QShortcut(QKeySequence(SHORTCUT), self, self._dictation.toggle)
        footer = row(hint, None, self._dictation, button(tr("Open in Tuckaway"), self._hand_over, "link"))
        self.setLayout(column(self.input, self._answer, footer, margin=16))
        self.input.submitted.connect(self._send)
        self.input.textChanged.connect(self._read_ahead)
        QShortcut(QKeySequence("Esc"), self, self.close)
        turns.progressed.connect(self._on_event)
        turns.failed.connect(self._on_failure)
        session.changed.connect(lambda change: self._begin_afresh() if change == "erased" else None)

    def raise_box(self) -> None:
        if not self.isVisible():
            self._begin_afresh()
        self.show()
        self.raise_()
        self.activateWindow()
        self.input.setFocus()
        self._read_ahead()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._sends_once_heard = False
        self._turns.stop(self._conversation)
        self._session.reader.stop()
        self.closed.emit()

    def _begin_afresh(self) -> None:
        self._conversation, self._live = Conversation(), None
        refill(self._warnings)
        refill(self._reply)
        self._asked.setText("")
        self._answer.hide()
        self.adjustSize()
        self.resize(_WIDTH, self.sizeHint().height())

    def _read_ahead(self) -> None:
        self._session.app.read_ahead(self._conversation.chat_id, self.input.toPlainText())

    def _send(self) -> None:
        turn = Turn(self._conversation, self.input.toPlainText().strip())
        self._sends_once_heard = self._dictation.is_busy
        self._dictation.stop()
        if not turn.text or self._sends_once_heard:
            return
        self._live = LiveReply(turn)
        refill(self._reply, self._live)
        refill(self._warnings)
        self._asked.setText(" ".join(turn.text.split()))
        self._failure.setText("")
        self._answer.show()
        self.resize(self.width(), max(self.height(), _HEIGHT_WITH_A_REPLY))
        self._turns.add(turn)
        self.input.clear()

    def _on_event(self, turn: Turn, event: events.Event) -> None:
        if not self._live or turn is not self._live.turn:
            return
        self._live.catch_up()
        if isinstance(event, events.Notice):
            self._failure.setText(event.text)
        elif isinstance(event, events.Finished):
            refill(self._warnings, *map(warning_note, event.warnings))
        elif isinstance(event, events.ConfirmForget):  # Only the main window can confirm that.
            self._hand_over()

    def _on_failure(self, turn: Turn, failure: str) -> None:
        if self._live and turn is self._live.turn:
            self._failure.setText(failure)

    def _show_failure(self, failure: str) -> None:
        self._failure.setText(failure)
        self._answer.show()
        self.resize(self.width(), max(self.height(), _HEIGHT_WITH_A_REPLY // 2))

    def _hand_over(self) -> None:
        self.wants_window.emit(self._conversation)
        self.hide()
