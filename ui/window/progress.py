"""A long job with a progress bar and Cancel."""

import time
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtWidgets import QProgressBar, QWidget

from ui.window.dialogs import Dialog
from ui.window.session import Session
from ui.window.tasks import Done, Failed
from ui.window.translation import tr
from ui.window.widgets import label

Report = Callable[[str, int, int], None]
_STEPS = 1000


def run_with_progress(
    parent: QWidget,
    session: Session,
    title: str,
    work: Callable[[Report, Event], Any],
    done: Done,
    failed: Failed | None = None,
    *,
    quiet_cancel: bool = False,
) -> None:
    """Runs `work` on the slow queue behind a progress dialog. With `quiet_cancel`, Cancel drops the outcome."""
    text, bar, cancel = (
        label(tr("Starting…"), "muted"),
        QProgressBar(textVisible=False, maximum=0),
        session.cancel_flag(),
    )
    bar.setAccessibleName(tr("Progress"))
    dialog = Dialog(parent, title, text, bar)
    dialog.confirm.setText(tr("Cancel"))
    dialog.confirm.setAccessibleName(tr("Cancel"))
    dialog.finished.connect(cancel.set)
    shown = ("", 0.0)

    def show(doing: str, count: int, total: int) -> None:
        text.setText(f"{doing}… {count / total:.0%}" if total else f"{doing}…")
        dialog.resize(dialog.width(), max(dialog.height(), dialog.heightForWidth(dialog.width())))
        bar.setMaximum(_STEPS if total else 0)
        bar.setValue(_STEPS * count // (total or 1))

    def report(doing: str, count: int, total: int) -> None:
        nonlocal shown
        if doing != shown[0] or time.monotonic() - shown[1] > 0.1:
            shown = (doing, time.monotonic())
            session.slow.post(dialog, partial(show, doing, count, total))

    def then(callback: Done, outcome: object) -> None:
        if not cancel.is_set():
            dialog.close()
        elif quiet_cancel:
            return
        callback(outcome)

    tell = failed or (lambda message: Dialog(parent, tr("That did not work"), label(message)))
    session.slow.run(parent, lambda: work(report, cancel), partial(then, done), partial(then, tell))
