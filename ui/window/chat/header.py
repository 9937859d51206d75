"""The strip above a chat: its title, the model, and its options."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QMenu

from assistant.types import Chat
from ui.window.chat import actions
from ui.window.chat.model_menu import ModelMenu
from ui.window.session import Session
from ui.window.theme import MARGIN
from ui.window.translation import tr
from ui.window.widgets import Elided, button, row


class Header(QFrame):
    temporary_chosen = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("header")
        self._session = session
        self._chat: Chat | None = None
        self._title = Elided("strong")
        self._temporary = button(tr("Temporary"), role="flat", icon_name="eye-slash")
        self._temporary.setCheckable(True)
        self._temporary.setToolTip(tr("A temporary chat is never saved or learned from"))
        self._temporary.clicked.connect(self.temporary_chosen)
        self._more = button(tr("Chat options"), role="icon", icon_name="dots-three-outline-fill")
        self._more.setMenu(QMenu(self._more))
        self._more.menu().aboutToShow.connect(self._fill_menu)
        self.models = ModelMenu(session)
        layout = row(self._title, self.models, self._temporary, self._more, gap=4)
        layout.setStretch(0, 1)
        layout.setContentsMargins(MARGIN, 8, 12, 8)
        self.setLayout(layout)

    def show_chat(self, chat: Chat | None) -> None:
        self._chat = chat
        title = chat.title if chat and chat.title else tr("New chat")
        self._title.setText(tr("{title} (memory off)", title=title) if chat and not chat.memory_on else title)
        self._more.setVisible(bool(chat and not chat.temporary))

    def show_temporary(self, *, temporary: bool, started: bool) -> None:
        self._temporary.setChecked(temporary)
        self._temporary.setVisible(temporary or not started)

    def _fill_menu(self) -> None:
        self._more.menu().clear()
        if self._chat:
            actions.fill_menu(self._more.menu(), self, self._session, self._chat)
