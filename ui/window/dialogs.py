"""Dialogs. None blocks: each calls back when it is accepted."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from ui.window.tasks import Done, Queue
from ui.window.theme import MARGIN
from ui.window.translation import tr
from ui.window.widgets import EnterBox, Part, button, column, field, label, row

_last_folder = Path.home()


class Dialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        *parts: Part,
        verb: str = "",
        action: Callable[[], object] | None = None,
        destroys: bool = False,
        width: int = 480,
        dismiss: str = "",
    ) -> None:
        """Opens the dialog. With no `verb`, it only informs. Enter confirms, unless that would destroy something."""
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.confirm = button(verb or tr("Close"), self.accept, "destroy" if destroys else "primary")
        self.confirm.setDefault(not destroys)
        buttons = row(None, *[button(dismiss or tr("Cancel"), self.reject)] if verb else [], self.confirm)
        layout = column(label(title, "heading"), *parts, 4, buttons, gap=12, margin=MARGIN)
        self.setLayout(layout)
        self.setMinimumWidth(width)
        self.resize(width, layout.totalHeightForWidth(width))
        if action:
            self.accepted.connect(action)
        for box in self.findChildren(EnterBox):
            box.submitted.connect(self.confirm.click)
        if not destroys:  # For a box in which Enter starts a new line.
            QShortcut(QKeySequence("Ctrl+Return"), self, self.confirm.click)
        if inputs := [each for each in self.findChildren(QWidget) if isinstance(each, QLineEdit | QPlainTextEdit)]:
            inputs[0].setFocus()
        self.open()


class SavingDialog(Dialog):
    """A dialog that stays open until saving succeeds, so a refusal loses no input. `saving` returns the work."""

    def __init__(
        self,
        parent: QWidget,
        queue: Queue,
        title: str,
        *parts: Part,
        saving: Callable[[], Callable[[], Any]],
        saved: Done = lambda _: None,
    ) -> None:
        self._queue, self._saving, self._saved, self._error = queue, saving, saved, label(role="error")
        self._error.hide()
        super().__init__(parent, title, *parts, self._error, verb=tr("Save"))

    def accept(self) -> None:
        self.confirm.setEnabled(False)
        self._queue.run(self, self._saving(), self._close, self._show_refusal)

    def _close(self, result: object) -> None:
        self._saved(result)
        super().accept()

    def _show_refusal(self, reason: str) -> None:
        self._error.setText(reason)
        self._error.show()
        self.confirm.setEnabled(True)


def confirm(
    parent: QWidget, title: str, text: str, verb: str, action: Callable[[], object], *, destroys: bool = False
) -> Dialog:
    return Dialog(parent, title, label(text), verb=verb, action=action, destroys=destroys)


def ask_line(
    parent: QWidget, title: str, name: str, verb: str, action: Callable[[str], object], text: str = ""
) -> Dialog:
    line = field(name)
    line.setText(text)
    line.selectAll()
    return Dialog(parent, title, line, verb=verb, action=lambda: action(line.text()))


def text_box(name: str, text: str = "", height: int = 120) -> QPlainTextEdit:
    box = QPlainTextEdit()
    box.setPlainText(text)
    box.setAccessibleName(name)
    box.setTabChangesFocus(True)
    box.setFixedHeight(height)
    return box


def pick_paths(
    parent: QWidget,
    title: str,
    action: Callable[[list[Path]], object],
    kinds: str = "",
    mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFiles,
    start: Path | None = None,
) -> None:
    """Asks for files or, with no `kinds`, a folder. It opens at `start`, or else where the last choice was made."""

    def choose(names: list[str]) -> None:
        global _last_folder
        _last_folder = Path(names[0]).parent
        action(list(map(Path, names)))

    picker = QFileDialog(parent.window(), title, str(start or _last_folder), kinds)
    picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if mode == QFileDialog.FileMode.AnyFile:
        picker.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    picker.setFileMode(mode if kinds else QFileDialog.FileMode.Directory)
    picker.filesSelected.connect(choose)
    picker.open()


def pick_file(parent: QWidget, title: str, kinds: str, action: Callable[[Path], object], save_as: str = "") -> None:
    mode = QFileDialog.FileMode.AnyFile if save_as else QFileDialog.FileMode.ExistingFile
    pick_paths(parent, title, lambda paths: action(paths[0]), kinds, mode, _last_folder / save_as)
