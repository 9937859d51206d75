"""Adding a fact, or rewording one."""

from functools import partial

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from assistant.types import Fact, LooksSecret
from ui.window import dialogs
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Choices, EnterBox

CATEGORY_NAMES = {
    "identity": tr("Personal details"),
    "people": tr("People and pets"),
    "preference": tr("Likes and habits"),
    "health": tr("Health"),
    "safety": tr("Allergies and safety"),
    "work": tr("Work and study"),
    "plan": tr("Plans"),
    "event": tr("Events"),
    "instruction": tr("Instructions"),
    "knowledge": tr("General knowledge"),
}


def edit_fact(parent: QWidget, session: Session, fact: Fact | None = None) -> None:
    box = EnterBox(tr("Fact"))
    box.setFixedHeight(80)
    box.setPlainText(fact.text if fact else "")
    box.moveCursor(QTextCursor.MoveOperation.End)
    box.setPlaceholderText(tr("One thing, in your own words: “My sister is called Ana.”"))
    kind = Choices(
        tr("Kind"), [(tr("Work out the kind for me"), None), *((name, key) for key, name in CATEGORY_NAMES.items())]
    )
    kind.setCurrentIndex(max(0, kind.findData(fact.category)) if fact else 0)

    def save() -> None:
        _save(parent.window(), session, fact, box.toPlainText(), kind.currentData())

    dialog = dialogs.Dialog(
        parent, tr("Edit fact") if fact else tr("Add a fact"), box, kind, verb=tr("Save"), action=save
    )
    dialog.confirm.setEnabled(fact is not None)
    box.textChanged.connect(lambda: dialog.confirm.setEnabled(bool(box.toPlainText().strip())))


def _save(window: QWidget, session: Session, fact: Fact | None, text: str, category: str | None) -> None:
    app = session.app
    write = partial(app.edit_fact, fact.id, text, category) if fact else partial(app.add_fact, text, category)

    def attempt() -> bool:
        try:
            return bool(write())
        except LooksSecret:
            return False

    def ask() -> None:
        advice = tr("Tuckaway does not store passwords or codes: a password manager keeps them better.")
        keep = partial(session.do, partial(write, keep_secrets=True))
        dialogs.confirm(window, tr("This looks like a secret"), advice, tr("It is not one: save it"), keep)

    session.quick.run(session, attempt, lambda saved: None if saved else ask())
