"""The confirmations that come before chats are deleted or expire."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from assistant.types import ErasureRequest, Expiring, Selection, counted
from ui.window.dialogs import Dialog
from ui.window.memory.forgetting import forget
from ui.window.memory.listing import bullets, listing, section
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import label


def delete_messages(parent: QWidget, session: Session, title: str, text: str, selection: Selection) -> None:
    chats, messages, facts = selection
    also = QCheckBox(tr("Also forget the {counted} learned only there", counted=counted(len(facts), "fact")))

    def proceed() -> None:
        forget(parent, session, ErasureRequest(messages=messages, chats=chats, with_their_facts=also.isChecked()))

    parts = [also, listing(bullets(fact.text for fact in facts))] if facts else []
    Dialog(parent, title, label(text), *parts, verb=tr("Delete"), action=proceed, destroys=True)


def confirm_expiry(parent: QWidget, expiring: Expiring, action: Callable[[], object]) -> Dialog:
    parts = section(tr("Chats"), [chat.title for chat in expiring.chats]) + section(
        tr("Facts"), [fact.text for fact in expiring.facts]
    )
    text = label(
        tr("This cannot be undone. Facts, lists and events from these chats stay.")
        if expiring.chats
        else tr("This cannot be undone."),
        "muted",
    )
    return Dialog(
        parent,
        tr("Erase {expiring}?", expiring=expiring),
        text,
        listing(parts),
        verb=tr("Erase"),
        action=action,
        destroys=True,
    )
