"""Buttons that stay out of sight until the pointer is near, so that a long chat is not a wall of icons."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QGraphicsOpacityEffect, QWidget


class HoverArea(QWidget):
    """Shows its buttons on hover. They are transparent, not hidden, so Tab and screen readers still reach them."""

    def __init__(self) -> None:
        super().__init__()
        self._blocked_spans: list[QGraphicsOpacityEffect] = []

    def reveal_on_hover(self, *buttons: QWidget) -> None:
        for button in buttons:
            veil = QGraphicsOpacityEffect(button, opacity=0)
            button.setGraphicsEffect(veil)
            button.installEventFilter(self)
            self._blocked_spans.append(veil)

    def enterEvent(self, event: QEvent) -> None:
        self._reveal(True)

    def leaveEvent(self, event: QEvent) -> None:
        self._reveal(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self._reveal(True)
        elif event.type() == QEvent.Type.FocusOut:
            self._reveal(self.underMouse())
        return False

    def _reveal(self, revealed: bool) -> None:
        for veil in self._blocked_spans:
            veil.setEnabled(not revealed)
