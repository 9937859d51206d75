"""Shows the card, the facts that every chat starts with, and lets the user keep one off it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from assistant.types import Fact
from ui.window import dialogs
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import label

_FACT = Qt.ItemDataRole.UserRole
_HEIGHT = 280


def show_card(parent: QWidget, session: Session) -> None:
    session.slow.run(session, session.app.read_card, partial(_show, parent.window(), session))


def _show(window: QWidget, session: Session, facts: list[Fact]) -> None:
    title = tr("Always in mind")
    if not facts:
        dialogs.Dialog(window, title, label(tr("Nothing yet. Your name, your family and any allergies will go here.")))
        return
    boxes = QListWidget()
    boxes.setWordWrap(True)
    boxes.setAccessibleName(title)
    boxes.setFixedHeight(_HEIGHT)
    for fact in facts:
        item = QListWidgetItem(fact.text, boxes)
        item.setData(_FACT, fact.id)
        item.setCheckState(Qt.CheckState.Unchecked if fact.off_card else Qt.CheckState.Checked)

    def save(item: QListWidgetItem) -> None:
        session.do(partial(session.app.set_on_card, item.data(_FACT), item.checkState() == Qt.CheckState.Checked))

    boxes.itemChanged.connect(save)
    text = tr("Every chat starts with these. Untick one, and it comes up only when it bears on what you ask.")
    dialogs.Dialog(window, title, label(text), boxes)
