"""The message box."""

from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QFocusEvent, QImage, QKeyEvent, QTextOption
from PySide6.QtWidgets import QFrame, QWidget

from ui.window.translation import tr
from ui.window.widgets import EnterBox, button, column, row, tab_in_reading_order

_MOST_LINES = 8
_LARGE_PASTE = 20_000


class MessageBox(EnterBox):
    escaped = Signal()
    paged = Signal(int)  # Up is -1, and down is 1.
    focus_changed = Signal(bool)
    picture_pasted = Signal(QImage)
    files_pasted = Signal(list)

    def __init__(self) -> None:
        super().__init__(tr("Message"))
        self.setPlaceholderText(tr("Message Tuckaway…"))
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def show_text(self, text: str) -> None:
        self._choose_wrapping(len(text))
        self.setPlainText(text)
        self.moveCursor(self.textCursor().MoveOperation.End)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and (event.type(), event.key()) == (
            QEvent.Type.ShortcutOverride,
            Qt.Key.Key_Escape,
        ):
            event.accept()  # Or the page's shortcut would take Esc from an input method.
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pages = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
        if event.key() == Qt.Key.Key_Escape and not self._composing:  # In an input method, it drops the candidates.
            self.escaped.emit()
        elif event.key() in pages and not self._composing and not self.verticalScrollBar().maximum():
            self.paged.emit(pages[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _files_in(event.mimeData()):
            event.ignore()  # The window takes files, as some are for importing.
        else:
            super().dragEnterEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasText() or source.hasImage() or bool(_files_in(source))

    def insertFromMimeData(self, source: QMimeData) -> None:
        if paths := _files_in(source):
            self.files_pasted.emit(paths)
            return
        # Cells that are copied from a spreadsheet come with a picture of themselves; a web picture, with its address.
        if source.hasImage() and (source.hasUrls() or not source.text().strip()):
            self.picture_pasted.emit(QImage(source.imageData()))
            return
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


def _files_in(source: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in source.urls() if url.isLocalFile()]


class Composer(QFrame):
    stopped = Signal()
    wants_files = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("composer")
        self.input = MessageBox()
        self._replying = False
        self._send = button(tr("Send"), self.input.submitted.emit, "round", "arrow-up-bold")
        self._stop = button(tr("Stop"), self.stopped.emit, "round", "stop-fill")
        self.think = button(tr("Think"), role="flat", icon_name="lightbulb")
        self.think.setCheckable(True)
        self.think.setToolTip(tr("Think before replying in this chat. Slower, and better for hard questions"))
        self.think.hide()  # Until the model is known to have the switch.
        attach = button(tr("Attach files"), self.wants_files.emit, "icon", "paperclip")
        attach.setMinimumHeight(32)
        self._tools = row(self.think, self._stop, self._send, gap=4)
        layout = row(column(None, attach), self.input, column(None, self._tools))
        layout.setContentsMargins(8, 8, 8, 8)
        self.setLayout(layout)
        self.setFocusProxy(self.input)
        self.setTabOrder(self.input, attach)  # Tab enters at the box, and would skip a button before it.
        self.input.focus_changed.connect(self._outline)
        self.input.textChanged.connect(self._show_buttons)
        self._show_buttons()

    def add_voice(self, *controls: QWidget) -> None:
        for position, control in enumerate(controls, 1):
            self._tools.insertWidget(position, control)
        tab_in_reading_order(self._tools)

    def set_replying(self, replying: bool) -> None:
        self._replying = replying
        self._show_buttons()

    def suggest(self, text: str) -> None:
        self.input.show_text(text)
        self.setFocus()

    def _show_buttons(self) -> None:
        has_text = not self.input.document().isEmpty()
        self._stop.setVisible(self._replying)
        self._send.setVisible(has_text or not self._replying)
        self._send.setEnabled(has_text)

    def _outline(self, focused: bool) -> None:
        self.setProperty("focused", focused)
        self.style().polish(self)
