"""Lists what may be secrets and is held back, so that the user can keep or erase each."""

from functools import partial

from PySide6.QtWidgets import QWidget

from assistant.types import HeldValue
from ui.window import dialogs
from ui.window.memory.listing import listing
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import button, column, label, row

_LISTED = 100
_WIDTH = 580
_PLACES = {"message": tr("In a chat"), "reminder": tr("In a reminder")}


def show_held_back(parent: QWidget, session: Session) -> None:
    session.quick.run(session, session.app.list_held_back, partial(_show, parent.window(), session))


def _show(window: QWidget, session: Session, values: list[HeldValue]) -> None:
    title = tr("Held back")
    if not values:
        dialogs.Dialog(window, title, label(tr("Nothing is held back. What looks like a password will wait here.")))
        return
    text = tr("These may be passwords or codes, so no model, search or app sees them. Keep any that is harmless.")
    rows = listing([_entry(session, each) for each in values[:_LISTED]], _WIDTH - 60, 360)
    dialogs.Dialog(window, title, label(text), rows, width=_WIDTH)


def _entry(session: Session, held: HeldValue) -> QWidget:
    entry = QWidget()

    def decide(keep: bool) -> None:
        session.do(partial(session.app.keep_held_back if keep else session.app.erase_held_back, held.id))
        entry.hide()

    texts = column(
        label(held.value, "strong"), label(f"{_PLACES.get(held.where, held.where)}: {held.context}", "small"), gap=0
    )
    layout = row(
        texts, button(tr("Keep"), partial(decide, True)), button(tr("Erase"), partial(decide, False), "danger")
    )
    layout.setStretch(0, 1)
    entry.setLayout(layout)
    return entry
