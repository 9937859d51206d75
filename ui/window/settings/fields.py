"""An editor for each kind of setting, made from its declaration."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from assistant.types import Setting
from ui.window import dialogs
from ui.window.memory.editor import CATEGORY_NAMES
from ui.window.translation import tr
from ui.window.widgets import Choices, field, frame, label, row

Change = Callable[[Any], None]
_CHOICE_NAMES = {"ask": tr("Ask me first"), "system": tr("Same as computer")}


@dataclass(frozen=True)
class Field:
    widget: QWidget
    show: Change
    wide: bool = False


def make(setting: Setting, change: Change) -> Field:
    if isinstance(setting.default, bool):
        box = QCheckBox()
        box.setAccessibleName(setting.label)
        box.clicked.connect(change)
        return Field(box, box.setChecked)
    if isinstance(setting.default, int | float):
        return _number(setting, change)
    if isinstance(setting.default, list):
        return _ticks(setting, change) if setting.choices else _list(setting, change)
    if setting.choices:
        choices = Choices(
            setting.label, ((_CHOICE_NAMES.get(choice, choice.title()), choice) for choice in setting.choices)
        )
        choices.setMinimumWidth(170)
        choices.activated.connect(lambda: change(choices.currentData()))
        return Field(choices, lambda value: choices.setCurrentIndex(choices.findData(value)))
    text = dialogs.text_box(setting.label, height=80)
    text.installEventFilter(_OnLeave(text, lambda: change(text.toPlainText())))
    return Field(text, lambda value: None if text.hasFocus() else text.setPlainText(value), wide=True)


def _number(setting: Setting, change: Change) -> Field:
    """A number field. It is not a spinner, so that a value out of range is explained, not silently corrected."""
    line, unit = field(setting.label), label(role="muted", wrap=False)
    line.setPlaceholderText(setting.zero)
    line.setFixedWidth(104)
    unit.setMinimumWidth(60)

    def means_zero() -> bool:
        return bool(setting.zero) and not line.text().strip().strip("0")

    def show_unit() -> None:
        if means_zero():  # An empty box shows the word itself, as its placeholder.
            unit.setText(setting.zero if line.text() else "")
        else:
            unit.setText(setting.unit.removesuffix("s") if line.text().strip() == "1" else setting.unit)

    def finish() -> None:
        if means_zero():
            line.setText("")
        change("0" if means_zero() else line.text())

    def show(value: float) -> None:
        if not (line.isModified() and line.hasFocus()):
            line.setText("" if setting.zero and not value else str(value))

    line.textChanged.connect(show_unit)
    line.editingFinished.connect(finish)
    show_unit()
    return Field(frame(row(line, unit, gap=6)), show)


def _list(setting: Setting, change: Change) -> Field:
    line = field(setting.label)
    line.setPlaceholderText(tr("For example: politics, my divorce"))
    line.editingFinished.connect(lambda: change(line.text()))
    return Field(line, lambda value: None if line.hasFocus() else line.setText(", ".join(value)), wide=True)


def _ticks(setting: Setting, change: Change) -> Field:
    boxes, grid = {choice: QCheckBox(CATEGORY_NAMES[choice]) for choice in setting.choices}, QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    for position, box in enumerate(boxes.values()):
        grid.addWidget(box, *divmod(position, 2))
        box.clicked.connect(lambda: change([choice for choice, each in boxes.items() if each.isChecked()]))

    def show(value: list[str]) -> None:
        for choice, box in boxes.items():
            box.setChecked(choice in value)

    return Field(frame(grid), show, wide=True)


class _OnLeave(QObject):
    def __init__(self, parent: QObject, action: Callable[[], None]) -> None:
        super().__init__(parent)
        self._action = action

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._action()
        return False
