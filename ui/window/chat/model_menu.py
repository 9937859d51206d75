"""The button in the chat's header that switches between installed models."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from assistant.types import ModelChoices, ModelServer, display_name, shortened
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import button, row, without_mnemonics


class ModelMenu(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._button = button(tr("Model"), role="flat", icon_name="cpu")
        self._menu = QMenu(self._button)
        self._button.setMenu(self._menu)
        self.setLayout(row(self._button))
        session.watch(self, ("settings", "models"), self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        app = self._session.app
        self._session.quick.run(self, lambda: (app.list_models(), app.list_connections().model_server), self._show)

    def _show(self, found: tuple[ModelChoices, ModelServer | None]) -> None:
        listed, server = found
        session, active = self._session, listed.active
        name = display_name(server.model) if server else display_name(active)
        self._button.setText(" " + without_mnemonics(shortened(name or tr("No model"), 22)))
        self._menu.clear()
        for choice in (choice for choice in listed.choices if choice.installed):
            switch = partial(session.app.change_setting, "model.chat", choice.id)
            action = self._menu.addAction(without_mnemonics(choice.name), partial(session.do, switch))
            action.setCheckable(True)
            action.setChecked(choice.id == active)
        self._menu.addSeparator()
        self._menu.addAction(tr("Get models…"), lambda: session.open_page.emit("first model"))
