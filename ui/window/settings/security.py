"""The passphrase, the recovery code, locking, and erasing everything."""

from PySide6.QtWidgets import QWidget

from ui.window import dialogs
from ui.window.gate import NewPassphrase, recovery_code_view
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import field, label


def change_passphrase(parent: QWidget, session: Session) -> None:
    app, entry = session.app, NewPassphrase()

    def save() -> None:
        read = entry.reader()
        session.slow.run(parent, lambda: app.set_passphrase(read() or None), saved)

    def saved(is_a_new_key: bool) -> None:
        rewrapped = tr("Saved. This only rewraps the key. To change the key as well, make a new recovery code.")
        session.tell(tr("Saved.") if is_a_new_key else rewrapped)

    text = tr(
        "You will type it at each start. Leave both boxes empty to keep the key in this computer's keyring instead."
    )
    dialog = dialogs.Dialog(parent, tr("Passphrase"), label(text, "muted"), entry, verb=tr("Save"), action=save)
    # Enter after the first box leads to the second, and must not close the dialog half filled in.
    entry.first.returnPressed.connect(entry.second.setFocus)
    for box in (entry.first, entry.second):
        box.textChanged.connect(lambda: dialog.confirm.setEnabled(bool(entry.second.text()) or not entry.first.text()))


def new_recovery_code(parent: QWidget, session: Session) -> None:
    def make() -> None:
        app = session.app
        session.slow.run(
            parent,
            lambda: app.renew_recovery_code(),
            lambda code: dialogs.Dialog(parent, tr("Your new recovery code"), recovery_code_view(code)),
        )

    dialogs.confirm(
        parent,
        tr("Make a new recovery code?"),
        tr("The old code will stop working here. Backups that you made earlier still need it."),
        tr("Make a new code"),
        make,
    )


def lock(parent: QWidget, session: Session) -> None:
    refusal = tr("Set a passphrase first, under Settings → Privacy. Without one, anyone could unlock it again.")
    session.quick.run(
        parent,
        lambda: session.vault.has_passphrase,
        lambda can: session.end.emit(False) if can else session.tell(refusal),
    )


def erase_everything(parent: QWidget, session: Session) -> None:
    entry = field(tr("Type ERASE to confirm"))
    text = tr(
        "Every chat, memory and setting will be destroyed, along with the keys. This cannot be undone. "
        "Exports and backups that you made are out of reach."
    )
    dialog = dialogs.Dialog(
        parent,
        tr("Erase everything?"),
        label(text),
        entry,
        verb=tr("Erase everything"),
        action=lambda: session.end.emit(True),
        destroys=True,
    )
    dialog.confirm.setEnabled(False)
    dialog.confirm.setDefault(True)  # The typed word is the safeguard here, so Enter need not mean Cancel.
    entry.textChanged.connect(lambda typed: dialog.confirm.setEnabled(typed.strip().upper() == "ERASE"))
