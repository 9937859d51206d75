"""What can be done to a whole chat, from the sidebar or from the chat's own menu."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from assistant.types import Chat
from ui.window import dialogs, spaces, transfer
from ui.window.memory import erase
from ui.window.session import Session
from ui.window.translation import tr


def fill_menu(menu: QMenu, parent: QWidget, session: Session, chat: Chat) -> None:
    pin = partial(session.app.pin_chat, chat.id, not chat.pinned)
    menu.addAction(tr("Unpin") if chat.pinned else tr("Pin"), lambda: session.do(pin))
    menu.addAction(tr("Rename…"), lambda: rename(parent, session, chat))
    memory = menu.addAction(tr("Use memory in this chat"))
    memory.setCheckable(True)
    memory.setChecked(bool(chat.memory_on))
    memory.toggled.connect(lambda on: session.do(lambda: session.app.set_chat_memory(chat.id, on)))
    menu.addAction(tr("Export as Markdown…"), lambda: transfer.export_chat(parent, session, chat))
    spaces.add_moves(menu, session, chat)
    menu.addSeparator()
    menu.addAction(tr("Delete…"), lambda: delete(parent, session, chat))


def rename(parent: QWidget, session: Session, chat: Chat) -> None:
    dialogs.ask_line(
        parent,
        tr("Rename chat"),
        tr("Title"),
        tr("Rename"),
        lambda title: session.do(lambda: session.app.rename_chat(chat.id, title)),
        chat.title,
    )


def delete(parent: QWidget, session: Session, chat: Chat) -> None:
    text = tr("“{title}” and all its messages will be erased.", title=chat.title)
    ask = partial(erase.delete_messages, parent, session, tr("Delete this chat?"), text)
    session.quick.run(parent, partial(session.app.select_messages, chats=[chat.id]), ask)
