"""Small building blocks. Every label is plain text, whatever it is given."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from assistant.types import day_of, long_date, moment_of
from ui.window.theme import GAP, LINE_WIDTH, MARGIN, icon, set_icon, set_picture, theme
from ui.window.translation import tr

Part = QWidget | QLayout | int | None  # An int is a space; None is a stretch.
Box = TypeVar("Box", bound=QBoxLayout)
CENTRE = Qt.AlignmentFlag.AlignCenter
_ICON_ONLY = ("icon", "round")


def label(text: str = "", role: str = "", *, wrap: bool = True, centred: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(re.sub(r"\S{32}(?=\S{12})", "\\g<0>\u200b", text) if wrap else text)  # Lets a long run break.
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if centred:
        widget.setAlignment(CENTRE)
    return widget


def without_mnemonics(text: str) -> str:
    """Escapes "&", which Qt takes for the mark of a shortcut on a button or in a menu."""
    return text.replace("&", "&&")


def icon_label(name: str, size: int = 16) -> QLabel:
    widget = label(wrap=False)
    set_picture(widget, name, size)
    return widget


def button(text: str, action: Callable[[], object] | None = None, role: str = "", icon_name: str = "") -> QPushButton:
    """Makes a button. With the role "icon" or "round", `text` is only its tooltip and accessible name."""
    widget = QPushButton()
    if role not in _ICON_ONLY:
        shown = without_mnemonics(text)
        widget.setText(f" {shown}" if icon_name else shown)
    widget.setProperty("role", role)
    widget.setAccessibleName(text)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(True)  # So that Enter presses it too.
    if role in _ICON_ONLY:
        widget.setToolTip(text)
    if icon_name:
        set_icon(widget, icon_name)
        widget.setIconSize(QSize(14, 14) if role in ("link", "chip") else QSize(18, 18))
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def field(name: str, *, secret: bool = False) -> QLineEdit:
    widget = QLineEdit()
    widget.setPlaceholderText(name)
    widget.setAccessibleName(name)
    if secret:
        widget.setEchoMode(QLineEdit.EchoMode.Password)
    return widget


class EnterBox(QPlainTextEdit):
    """A box of several lines in which Enter submits, and Shift+Enter starts a new line."""

    submitted = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self._composing = False
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        elif not self._composing:  # In an input method, Enter picks a candidate.
            self.submitted.emit()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)


class Choices(QComboBox):
    def __init__(self, name: str, options: Iterable[tuple[str, object]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for text, value in options:
            self.addItem(text, value)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:  # A style sheet can take an arrow only from an image file.
            icon("caret-down").paint(painter, self.width() - 22, (self.height() - 14) // 2, 14, 14)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past must not change it.


class Elided(QLabel):
    """A one-line label, cut short to fit."""

    def __init__(self, role: str = "", *, keeps_its_width: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        if keeps_its_width:  # For as long as there is room.
            self.setMinimumWidth(1)
            self.setContentsMargins(0, 0, 1, 0)  # Or rounding would cut a text that just fits.
        else:
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self.alignment(), text)


def row(*parts: Part, gap: int = GAP, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = GAP, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin)


def frame(layout: QLayout, name: str = "") -> QFrame:
    widget = QFrame()
    widget.setObjectName(name)
    widget.setLayout(layout)
    return widget


def card(*parts: Part) -> QFrame:
    return frame(column(*parts, margin=14), "card")


def rule() -> QFrame:
    line = frame(row(), "rule")
    line.setFixedHeight(1)
    return line


def centred(content: QWidget, width: int = LINE_WIDTH) -> QHBoxLayout:
    content.setMaximumWidth(width)
    layout = row(None, content, None, gap=0)
    layout.setStretch(1, 1000)
    return layout


def scrolling(layout: QLayout, width: int = LINE_WIDTH, margin: int = MARGIN) -> QScrollArea:
    outer = centred(frame(layout), width)
    outer.setContentsMargins(margin, GAP, margin, margin)
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setAccessibleName(tr("Scrolling area"))
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    # Text that runs past the edge must be within the keyboard's reach, even with no control below it.
    area.verticalScrollBar().rangeChanged.connect(
        lambda _, most: area.setFocusPolicy(Qt.FocusPolicy.TabFocus if most else Qt.FocusPolicy.NoFocus)
    )
    area.setWidget(frame(outer, "scrolled"))
    return area


def empty_state(icon_name: str, heading: str, text: str, *extras: Part) -> QFrame:
    picture = label(centred=True)
    picture.setPixmap(icon(icon_name, theme().colours.faint).pixmap(44, 44))
    content = frame(
        column(picture, label(heading, "heading", centred=True), label(text, "muted", centred=True), GAP, *extras)
    )
    return frame(column(None, centred(content, 440), None, margin=MARGIN))


def refill(layout: QBoxLayout, *parts: Part) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)
        elif isinstance(inner := item.layout(), QBoxLayout):
            refill(inner)
    _filled(layout, parts, layout.spacing(), None)


def tab_in_reading_order(layout: QLayout) -> None:
    """Makes Tab follow the layout's order, instead of the order in which the controls were made."""
    for earlier, later in pairwise(_controls(layout)):
        QWidget.setTabOrder(earlier, later)


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def day_name(timestamp: float) -> str:
    day = day_of(timestamp)
    return {0: tr("Today"), 1: tr("Yesterday")}.get((date.today() - day).days) or long_date(day)


def clock_time(timestamp: float) -> str:
    return f"{moment_of(timestamp):%H:%M}"


def _controls(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        widget = item.widget()
        if widget and widget.focusPolicy() != Qt.FocusPolicy.NoFocus:
            yield widget
        elif inner := widget.layout() if widget else item.layout():
            yield from _controls(inner)


def _filled(layout: Box, parts: Iterable[Part], gap: int, margin: int | None) -> Box:
    layout.setSpacing(gap)
    if margin is not None:
        layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
