"""Before the store is open: the welcome, the passphrase, recovery, and the recovery code."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from assistant.app import Unlocked, Vault, check_backup, has_keyring, restore_backup
from assistant.types import InputError, Locked, counted
from ui.window import dialogs
from ui.window.tasks import Queue
from ui.window.theme import GAP, app_icon
from ui.window.translation import tr
from ui.window.widgets import Part, button, column, field, frame, label, refill, row, scrolling

_PROMISE = tr(
    "An assistant that remembers you. It runs on this computer alone, keeps its memory encrypted, "
    "and forgets whatever you tell it to."
)
_NO_KEYRING = tr(
    "This computer has no keyring to hold the key, so choose a passphrase. You will type it at each start."
)


class NewPassphrase(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = field(tr("New passphrase"), secret=True), field(tr("Once more"), secret=True)
        self.setLayout(column(self.first, self.second))
        self.setFocusProxy(self.first)

    def reader(self) -> Callable[[], str]:
        """Captures both boxes now, and returns a function that checks them, so its error shows like any other."""
        first, second = self.first.text(), self.second.text()

        def read() -> str:
            if first != second:
                raise InputError(tr("The two passphrases differ; type them again."))
            return first

        return read


def recovery_code_view(code: str) -> QFrame:
    shown = label(code, "code", wrap=False, centred=True)
    shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    copy = button(tr("Copy"), lambda: QGuiApplication.clipboard().setText(code), "flat", "copy")
    text = tr(
        "If you lose your passphrase or move to another computer, this code is the only way back in. "
        "Nobody can reset it."
    )
    return frame(column(label(text, "muted"), shown, row(None, copy)))


class Gate(QFrame):
    unlocked = Signal(object)
    asked = Signal()  # It cannot go on without the user.

    def __init__(self, vault: Vault, queue: Queue) -> None:
        super().__init__()
        self._vault, self._queue = vault, queue
        self._body = column(gap=12)
        self._error = label(role="error")
        logo = label()
        logo.setPixmap(app_icon().pixmap(56, 56))
        self.setLayout(column(scrolling(column(None, logo, GAP, self._body, self._error, None, None), 500)))
        self._show("Tuckaway", label(tr("One moment…"), "muted"))
        self.needs_the_user = False

    def start(self, passphrase: str | None) -> None:
        if self._vault.exists or passphrase:
            self._unlock_quietly(passphrase)
        else:
            self._queue.run(self, has_keyring, self._welcome)

    def _welcome(self, with_keyring: bool) -> None:
        title, restore = tr("Welcome to Tuckaway"), button(tr("Restore a backup…"), self._pick_backup, "flat")
        if with_keyring:
            begin = button(tr("Get started"), lambda: self._unlock_quietly(None), "primary")
            self._show(title, label(_PROMISE, "muted"), row(begin, None, restore))
            begin.setFocus()
            return
        entry = NewPassphrase()

        def create() -> None:
            self._try(lambda read: self._vault.unlock(read()), entry.reader())

        self._form(title, f"{_PROMISE}\n\n{_NO_KEYRING}", entry, tr("Get started"), create, restore)

    def show_failure(self, message: str, title: str = "") -> None:
        actions = row(
            button(tr("Try again"), lambda: self.start(None), "primary"),
            None,
            button(tr("Restore a backup…"), self._pick_backup, "flat"),
        )
        self._show(title or tr("Your memory could not be opened"), label(message), actions)

    def _unlock_quietly(self, passphrase: str | None) -> None:
        def attempt() -> Callable[[], None]:
            """Tries to unlock, and returns the function that shows the next step."""
            try:
                return partial(self._done, self._vault.unlock(passphrase))
            except Locked as error:
                if not self._vault.exists:
                    return partial(self._welcome, False)
                return self._ask_passphrase if self._vault.has_passphrase else partial(self._ask_code, str(error))

        self._queue.run(self, attempt, lambda show: show(), self.show_failure)

    def _ask_passphrase(self) -> None:
        entry = field(tr("Passphrase"), secret=True)
        forgot = button(
            tr("Use recovery code"),
            lambda: self._ask_code(tr("Enter the code that you saved when you first started Tuckaway.")),
            "flat",
        )
        self._form(
            tr("Welcome back"),
            tr("Enter your passphrase to unlock your memory."),
            entry,
            tr("Unlock"),
            lambda: self._try(self._vault.unlock, entry.text()),
            forgot,
        )

    def _ask_code(
        self,
        reason: str,
        check: Callable[[str], object] | None = None,
        finish: Callable[[str, str | None], Unlocked] | None = None,
    ) -> None:
        entry = field(tr("Recovery code"))

        def checked(code: str) -> None:
            text = tr("Choose a passphrase, or leave both boxes empty to keep the key in this computer's keyring.")
            self._ask_new_passphrase(
                tr("Protect your memory"),
                text,
                lambda passphrase: (finish or self._vault.recover)(code, passphrase or None),
            )

        def submit() -> None:
            code = entry.text()
            self._queue.run(
                self, lambda: (check or self._vault.check_code)(code), lambda _: checked(code), self._show_error
            )

        self._form(
            tr("Use your recovery code"),
            reason,
            entry,
            tr("Continue"),
            submit,
            button(tr("Back"), lambda: self.start(None), "flat"),
        )

    def _ask_new_passphrase(self, title: str, text: str, use: Callable[[str], Unlocked]) -> None:
        entry = NewPassphrase()
        self._form(title, text, entry, tr("Continue"), lambda: self._try(lambda read: use(read()), entry.reader()))

    def _pick_backup(self) -> None:
        def restore(path: Path) -> None:

            self._ask_code(
                tr("Enter the recovery code that was current when the backup was made."),
                lambda code: check_backup(path, code),
                partial(self._restore, path),
            )

        dialogs.pick_file(self, tr("Restore a backup"), tr("Tuckaway backups (*.tuckaway);;All files (*)"), restore)

    def _restore(self, path: Path, code: str, passphrase: str | None) -> Unlocked:
        """Restores a backup, and tells the user what was kept. Runs off the GUI thread."""
        restored = restore_backup(self._vault, path, code, passphrase)
        erased = tr(
            "It had {counted} that you had erased. That stays forgotten.", counted=counted(restored.forgotten, "fact")
        )
        lines = [
            erased * bool(restored.forgotten),
            tr("The recovery code that held before this restore still holds.") * restored.kept_the_code,
            tr("Your memory as it was before is kept. You can delete it under Settings → Privacy.")
            * bool(self._vault.moved_aside()),
        ]
        if text := "\n\n".join(filter(None, lines)):
            self._queue.post(self, lambda: dialogs.Dialog(self, tr("Restored"), label(text)))
        return restored.unlocked

    def _try(self, action: Callable[..., Unlocked], argument: object) -> None:
        self.setEnabled(False)
        self._queue.run(self, lambda: action(argument), self._done, self._show_error)

    def _done(self, unlocked: Unlocked) -> None:
        if not unlocked.recovery_code:
            self.unlocked.emit(unlocked)
            return
        saved = QCheckBox(tr("I have saved this code somewhere safe"))
        onward = button(tr("Continue"), lambda: self._done(Unlocked(unlocked.key)), "primary")
        onward.setEnabled(False)
        saved.toggled.connect(onward.setEnabled)
        self._show(tr("Save your recovery code"), recovery_code_view(unlocked.recovery_code), saved, row(onward, None))
        saved.setFocus()

    def _form(
        self, title: str, text: str, entry: QWidget, verb: str, submit: Callable[[], None], *others: QWidget
    ) -> None:
        self._show(title, label(text, "muted"), entry, row(button(verb, submit, "primary"), None, *others))
        last = entry.second if isinstance(entry, NewPassphrase) else entry
        if isinstance(last, QLineEdit):
            last.returnPressed.connect(submit)
        entry.setFocus()

    def _show(self, title: str, *parts: Part) -> None:
        self.needs_the_user = True
        self.asked.emit()
        refill(self._body, label(title, "title"), *parts)
        self._show_error("")

    def _show_error(self, message: str) -> None:
        self.setEnabled(True)
        self._error.setText(message.replace(" (`tuckaway recover`)", "").replace(", or set TUCKAWAY_PASSPHRASE", ""))
        if message and (entry := next((line for line in self.findChildren(QLineEdit) if line.isVisible()), None)):
            entry.setFocus()
            entry.selectAll()
