"""What an empty chat shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from assistant.types import Fact
from ui.window import transfer
from ui.window.reminders.notes import AgendaView
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import button, column, empty_state, refill, scrolling

_FOR_A_STRANGER = (tr("My name is…"), tr("Remember that…"), tr("Remind me to…"))
_ONCE_ACQUAINTED = (tr("What's my day like?"), tr("Remind me to…"), tr("What do you know about me?"))


class _Ideas(QWidget):
    """Suggested first messages, chosen by what is known about the user."""

    def __init__(self, session: Session, suggest: Callable[[str], None]) -> None:
        super().__init__()
        self._session, self._suggest, self._rows = session, suggest, column()
        self._shown: tuple[str, ...] = ()
        self.setLayout(self._rows)
        session.watch(self, ("facts",), self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self._session.quick.run(self, self._session.app.read_card, self._show)

    def _show(self, card: list[Fact]) -> None:
        if (ideas := _ONCE_ACQUAINTED if card else _FOR_A_STRANGER) != self._shown:
            self._shown = ideas
            refill(self._rows, *(button(idea, partial(self._suggest, idea.replace("…", " "))) for idea in ideas))


def welcome(parent: QWidget, session: Session, suggest: Callable[[str], None]) -> QWidget:
    bring = button(
        tr("Import your ChatGPT or Claude history…"),
        lambda: transfer.pick_import(parent, session),
        "flat",
        "download-simple",
    )
    content = empty_state(
        "chat-teardrop-text",
        tr("What's on your mind?"),
        tr("What you tell me, I remember.\nNothing leaves this computer unless you connect something."),
        AgendaView(session, suggest),
        _Ideas(session, suggest),
        bring,
    )
    return scrolling(column(content), margin=0)
