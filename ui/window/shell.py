"""The top-level window: the gate while locked, and the workspace once open."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from assistant.app import Assistant, Unlocked, Vault
from assistant.types import DEFAULT_SPACE
from ui.window import dialogs
from ui.window.gate import Gate
from ui.window.tasks import Queue
from ui.window.theme import theme
from ui.window.translation import tr
from ui.window.tray import has_tray, tray_icon

if TYPE_CHECKING:
    from ui.window.workspace import Workspace


class Shell(QMainWindow):
    ended = Signal()

    def __init__(
        self, vault: Vault, passphrase: str | None = None, opener: Callable[[Vault, bytes], Assistant] = Assistant
    ) -> None:
        super().__init__()
        # Drawing takes the GIL many times; at the default 5 ms a wait, a busy worker would stall it.
        sys.setswitchinterval(0.0002)
        self._vault, self._opener = vault, opener
        self._queue = Queue(self)
        self.workspace: Workspace | None = None
        self._app: Assistant | None = None  # Only while it passes from one space's workspace to the next.
        self._quitting = False
        self._wants_quick_box = False
        self._tray = tray_icon(self, self.come_forward, self.ask_to_quit)
        # Outside the store, because they are needed before it is unlocked.
        self._looks = QSettings(str(Path(vault.home, "window.ini")), QSettings.Format.IniFormat, self)
        theme().choose(str(self._looks.value("theme", "system")), int(str(self._looks.value("size", 14))))
        self.setWindowTitle("Tuckaway")
        self.setMinimumSize(760, 540)
        self.resize(1100, 760)
        if geometry := self._looks.value("geometry"):
            self.restoreGeometry(geometry)
        gate = self._show_gate()
        QTimer.singleShot(0, gate, lambda: gate.start(passphrase))

    def start_out_of_sight(self) -> None:
        if has_tray() and self._vault.exists and not self._vault.has_passphrase:
            self._tray.show()
        elif self._vault.has_passphrase:  # No reminder rings while locked, so show the passphrase prompt.
            self.show()
        else:
            self.showMinimized()

    def come_forward(self) -> None:
        self.show()
        if self.isMinimized():
            self.showNormal()
        self.raise_()
        self.activateWindow()

    def ask_quickly(self) -> None:
        if self.workspace:
            self.workspace.quick_box.raise_box()
        else:  # The box follows once the store is open, which may need the user.
            self._wants_quick_box = True
            if self.gate.needs_the_user:
                self.come_forward()

    def ask_to_quit(self) -> None:
        if not self._is_expecting():
            self.quit()
            return
        self.come_forward()
        text = tr("Nothing will be running to ring your reminders. One that comes due will show at the next start.")
        dialogs.confirm(self, tr("Quit Tuckaway?"), text, tr("Quit"), self.quit)

    def quit(self) -> None:
        self._quitting = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        application = QApplication.instance()
        is_logging_out = isinstance(application, QApplication) and application.isSavingSession()
        if self.workspace and self._is_expecting() and not self._quitting and not is_logging_out:
            event.ignore()
            if self.workspace.ringer.may_use_tray and has_tray():
                self._tray.show()
                self.hide()
            else:
                self.ask_to_quit()
            return
        self._tray.hide()
        self._looks.setValue("geometry", self.saveGeometry())
        self.hide()
        if workspace := self._leave():
            self._queue.run(self, workspace.session.finish)
        elif self._app:
            self._queue.run(self, self._app.close)
        self._queue.close()
        self._queue.join()
        self._looks.sync()
        super().closeEvent(event)
        self.ended.emit()

    def _after_the_quick_box(self) -> None:
        """Stays in the tray, or quits if there is none, when the quick box closes and the window is hidden."""
        if self.isVisible():
            return
        if has_tray():
            self._tray.show()
        else:
            self.ask_to_quit()

    def _is_expecting(self) -> bool:
        return bool(self.workspace and self.workspace.ringer.is_expecting)

    def _notify_by_tray(self, title: str, text: str) -> None:
        if has_tray():
            self._tray.show()
            self._tray.showMessage(title, text, self._tray.icon())
        QApplication.alert(self)

    def _show_gate(self) -> Gate:
        self.gate = Gate(self._vault, self._queue)
        self.gate.unlocked.connect(self._open_store)
        self.gate.asked.connect(lambda: self.come_forward() if self._wants_quick_box else None)
        self.setCentralWidget(self.gate)
        self.setWindowTitle("Tuckaway")
        self.menuBar().clear()
        self.menuBar().hide()
        return self.gate

    def _open_store(self, unlocked: Unlocked) -> None:
        last_space = int(str(self._looks.value("space", DEFAULT_SPACE)))

        def open_() -> Assistant:
            app = self._opener(self._vault, unlocked.key)
            app.enter_space(last_space)
            return app

        self._queue.run(self, open_, self._enter, self.gate.show_failure)

    def _enter_space(self, space_id: int) -> None:
        """Switches to another space. Every page is rebuilt, so that nothing of the last space stays on screen."""
        if (
            not self.workspace
            or space_id == self.workspace.session.space.id
            or not (left := self._leave(keep_models=True))
        ):
            return
        session, self._app = left.session, left.session.app
        left.setEnabled(False)

        def entered(app: Assistant) -> None:
            for dialog in self.findChildren(dialogs.Dialog):
                dialog.close()
            self.menuBar().clear()
            self._enter(app)
            session.deleteLater()

        self._queue.run(self, partial(session.hand_over, space_id), entered)

    def _show_space(self) -> None:
        if self.workspace:
            session = self.workspace.session
            self._looks.setValue("space", session.space.id)
            self.setWindowTitle(f"{session.space.name} – Tuckaway" if len(session.spaces) > 1 else "Tuckaway")

    def _enter(self, app: Assistant) -> None:
        from ui.window import menus  # Late, so that the window is up first.
        from ui.window.session import Session
        from ui.window.workspace import Workspace

        self.workspace, self._app = Workspace(Session(app, self._vault, self)), None
        self.workspace.session.enter_space.connect(self._enter_space)
        self.workspace.session.spaces_changed.connect(self._show_space)
        self.workspace.ringer.undelivered.connect(self._notify_by_tray)
        self.workspace.session.end.connect(self._lock)
        self.workspace.looks_changed.connect(self._set_looks)
        self.workspace.wants_to_be_seen.connect(self.come_forward)
        self.workspace.quick_box_closed.connect(self._after_the_quick_box)
        self.setCentralWidget(self.workspace)
        menus.fill(self.menuBar(), self.workspace, self.ask_to_quit)
        self.menuBar().show()
        self.workspace.chat.composer.setFocus()
        if self._wants_quick_box:
            self._wants_quick_box = False
            self.ask_quickly()

    def _set_looks(self, choice: str, size: int) -> None:
        theme().choose(choice, size)
        self._looks.setValue("theme", choice)
        self._looks.setValue("size", size)

    def _leave(self, *, keep_models: bool = False) -> "Workspace | None":
        workspace, self.workspace = self.workspace, None
        if workspace:
            workspace.chat.keep_unsent()
            workspace.session.stop(keep_models=keep_models)
        return workspace

    def _lock(self, erase_everything: bool) -> None:
        if workspace := self._leave():
            session, gate = workspace.session, self._show_gate()

            def locked(_: None) -> None:
                session.deleteLater()  # It holds the key.
                gate.start(None)

            finish = partial(session.finish, erase_everything=erase_everything)
            title = tr("Nothing was erased") if erase_everything else ""
            self._queue.run(gate, finish, locked, partial(gate.show_failure, title=title))
