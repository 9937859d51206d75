"""A recording that was dropped on a chat: its text, and the question of whose words they are."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QRadioButton, QWidget

from assistant.types import Transcript
from ui.window import dialogs
from ui.window.progress import run_with_progress
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.voice.speech_model import with_the_model
from ui.window.widgets import label

Use = Callable[[str], object]


def take_voice_note(parent: QWidget, session: Session, path: Path, send: Use, attach: Use) -> None:
    work, ask = partial(session.app.transcribe, path), partial(_ask_whose, parent, session, path, send, attach)
    run = partial(run_with_progress, parent, session, tr("Listening to the recording"), work, ask, quiet_cancel=True)
    with_the_model(parent, session, run, run)


def _ask_whose(parent: QWidget, session: Session, path: Path, send: Use, attach: Use, transcript: Transcript) -> None:
    if not transcript.text:
        session.tell(tr("No speech was heard in {name}.", name=path.name))
        return
    box = dialogs.text_box(tr("What was said"), transcript.text, 220)
    own = QRadioButton(tr("These are my own words: send them, and learn from them"))
    document = QRadioButton(tr("This is a document: attach it, and learn nothing from it"))
    warning = [label(transcript.failure, "error")] if transcript.failure else []
    dialog = dialogs.Dialog(
        parent,
        path.name,
        *warning,
        box,
        own,
        document,
        verb=tr("Continue"),
        action=lambda: (send if own.isChecked() else attach)(box.toPlainText()) if box.toPlainText().strip() else None,
        width=600,
    )
    dialog.confirm.setEnabled(False)  # Neither choice is a safe default.
    for choice in (own, document):
        choice.toggled.connect(lambda: dialog.confirm.setEnabled(True))
