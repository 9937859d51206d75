"""Offers the speech model, which is downloaded only if the user agrees."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ui.window import dialogs
from ui.window.progress import run_with_progress
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import button, refill, row


def with_the_model(parent: QWidget, session: Session, then: Callable[[], object], after: Callable[[], object]) -> None:
    """Calls `then` if the model is here. Otherwise it offers the download, and calls `after` when that is done."""
    if not (size := session.app.measure_speech_download()):
        then()
        return
    text = tr(
        "To understand speech, Tuckaway needs a download of {size:.1f} GB, once. "
        "What you say never leaves this computer, and no sound is saved.",
        size=size / 1e9,
    )
    get = partial(run_with_progress, parent, session, tr("Getting the speech model"), session.app.get_speech_model)
    dialogs.confirm(parent, tr("Get the speech model?"), text, tr("Download"), lambda: get(lambda _: after()))


class SpeechModelButton(QWidget):
    """The button in Settings that downloads or removes the speech model."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._row = session, row()
        self.setLayout(self._row)
        session.watch(self, ("models",), self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        session = self._session
        if session.app.measure_speech_download():
            refill(self._row, button(tr("Download…"), lambda: with_the_model(self, session, self._show, self._show)))
        else:
            refill(self._row, button(tr("Remove"), lambda: session.do(session.app.remove_speech_model), "danger"))
