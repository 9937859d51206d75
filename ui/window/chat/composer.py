"""The message box."""

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent, QTextOption
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from ui.window.theme import set_icon
from ui.window.widgets import button, column, row

_MOST_LINES = 8
_LARGE_PASTE = 20_000


class _Input(QPlainTextEdit):
    submitted = Signal()
    escaped = Signal()
    focus_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self._composing = False
        self.setPlaceholderText("Message Tuckaway…")
        self.setAccessibleName("Message")
        self.setTabChangesFocus(True)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def show_text(self, text: str) -> None:
        self._choose_wrapping(len(text))
        self.setPlainText(text)
        self.moveCursor(self.textCursor().MoveOperation.End)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if enter and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        elif enter and not self._composing:  # In an input method, Enter picks a candidate.
            self.submitted.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        elif not enter:
            super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())  # A dropped file is an import.

    def insertFromMimeData(self, source: QMimeData) -> None:
        self._choose_wrapping(len(source.text()))
        super().insertFromMimeData(source)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit(False)

    def _choose_wrapping(self, size: int) -> None:
        # Looking for word breaks in one enormous word takes quadratic time.
        modes = QTextOption.WrapMode
        self.setWordWrapMode(modes.WrapAnywhere if size > _LARGE_PASTE else modes.WrapAtWordBoundaryOrAnywhere)

    def _fit(self) -> None:
        lines = max(1, min(_MOST_LINES, int(self.document().size().height())))
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 12)


class Composer(QFrame):
    stopped = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("composer")
        self.input = _Input()
        self._busy = False
        self.button = button(
            "Send", lambda: (self.stopped if self._busy else self.input.submitted).emit(), "primary", "arrow-up"
        )
        layout = row(self.input, column(None, self.button))
        layout.setContentsMargins(12, 8, 8, 8)
        self.setLayout(layout)
        self.setFocusProxy(self.input)
        self.input.focus_changed.connect(self._outline)

    def set_busy(self, busy: bool) -> None:
        self._busy = busy
        self.button.setText(" Stop" if busy else " Send")
        self.button.setAccessibleName(self.button.text().strip())
        set_icon(self.button, "stop-fill" if busy else "arrow-up")

    def _outline(self, focused: bool) -> None:
        self.setProperty("focused", focused)
        self.style().polish(self)
