"""Rings reminders: as system notifications, and in a strip of the window until they are dealt with."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QWidget

from assistant.types import DAY, Reminder, describe_time
from ui.window import notifications
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Elided, Part, button, column, frame, icon_label, label, refill, row

# A timer stands still while the computer sleeps, and knows nothing of a change of clock or zone.
_LONGEST_WAIT_S = 20
_SHOWN = 3
_SNOOZES = {tr("For 10 minutes"): 600, tr("For an hour"): 3600, tr("For a day"): DAY}


def snooze_button(
    session: Session, reminders: Callable[[], list[Reminder]], then: Callable[[], object] = bool
) -> QPushButton:
    def snooze(seconds: int) -> None:
        for reminder in reminders():
            session.do(partial(session.app.snooze_reminder, reminder.id, seconds))
        then()

    widget = button(tr("Snooze"), icon_name="clock")
    widget.setMenu(QMenu(widget))
    for name, seconds in _SNOOZES.items():
        widget.menu().addAction(name, partial(snooze, seconds))
    return widget


class Ringer(QWidget):
    undelivered = Signal(str, str)  # A notification's title and text, which no notification service took.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.is_expecting = False  # Some reminder, in any space, has yet to ring.
        self.may_use_tray = True
        self._rung: list[Reminder] = []
        self._strips = column(gap=4)
        self.setLayout(self._strips)
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._look)
        session.changed.connect(self._on_change)
        self.hide()
        self._look()

    def _on_change(self, change: str) -> None:
        if change == "erased":  # A strip may hold what was just forgotten. The Reminders page still has the rest.
            self._show([])
        if change in ("reminders", "settings"):
            self._look()

    def _look(self) -> None:
        app = self._session.app
        self._timer.start(1000 * _LONGEST_WAIT_S)  # In case the store fails now.
        self._session.quick.run(self, lambda: (app.ring_reminders(), app.next_ring(), app.read_settings()), self._ring)

    def _ring(self, found: tuple[list[Reminder], float | None, dict[str, object]]) -> None:
        due, next_ring, settings = found
        self.is_expecting, self.may_use_tray = next_ring is not None, bool(settings["reminders.tray"])
        if next_ring is None:
            self._timer.stop()
        else:
            self._timer.start(round(1000 * min(_LONGEST_WAIT_S, max(0.05, next_ring - time.time()))))
        for reminder in due:
            self._notify(tr("A reminder is due") if settings["reminders.hide_text"] else reminder.text, _when(reminder))
        if due:
            self._show([*due, *(each for each in self._rung if each.id not in {other.id for other in due})])

    def _notify(self, title: str, text: str) -> None:
        def sent(was_taken: bool) -> None:
            if not was_taken:
                self.undelivered.emit(title, text)

        self._session.slow.run(self, partial(notifications.send, title, text), sent)

    def _show(self, rung: list[Reminder]) -> None:
        self._rung = rung
        refill(self._strips, *map(self._strip, rung[:_SHOWN]))
        self.setVisible(bool(rung))

    def _strip(self, reminder: Reminder) -> QFrame:
        session, text = self._session, Elided("strong")
        text.setText(reminder.text)

        def dismiss() -> None:
            self._show([each for each in self._rung if each.id != reminder.id])

        def done() -> None:
            if not reminder.repeat:  # A repeating reminder stays open for its next time.
                session.do(partial(session.app.close_reminder, reminder.id))
            dismiss()

        parts: list[Part] = [4, icon_label("bell-ringing", 20), column(text, label(_when(reminder), "small"), gap=0)]
        parts += [snooze_button(session, lambda: [reminder], dismiss), button(tr("Done"), done, "primary")]
        layout = row(*parts, button(tr("Dismiss"), dismiss, "icon", "x"), margin=8)
        layout.setStretch(2, 1)
        return frame(layout, "toast")


def _when(reminder: Reminder) -> str:
    return describe_time(replace(reminder, repeat=None))
