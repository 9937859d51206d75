"""Reminders as a chat shows them: under a message, and in an empty chat."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from assistant.types import Agenda, Fact, ReminderChange, describe_time, moment_of, shortened
from ui.window.reminders.editor import edit_reminder
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Elided, Part, button, card, column, icon_label, label, refill, row

_COMING_UP = 3


def reminder_note(view: QWidget, session: Session, change: ReminderChange) -> QLayout:
    reminder = change.reminder
    if reminder.done:
        state = tr("Reminder cancelled") if change.kind == "cancelled" else tr("Reminder done")
    else:
        state = tr("Reminder: {time}", time=describe_time(reminder))
    text = label(state, "small" if reminder.done else "learned")
    text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    undo = partial(session.app.undo_reminder, reminder.id, change.message_id)
    edit = [] if reminder.done else [button(tr("Edit"), lambda: edit_reminder(view, session, reminder), "link")]
    layout = row(40, text, 6, *edit, button(tr("Undo"), lambda: session.do(undo), "link"), gap=0)
    layout.setStretch(1, 1)
    return layout


class AgendaView(QWidget):
    """Shows the agenda in an empty chat. `suggest` puts words into the message box."""

    def __init__(self, session: Session, suggest: Callable[[str], None]) -> None:
        super().__init__()
        self._session, self._suggest = session, suggest
        self._shown: Agenda | None = None
        self._cards = column()
        self.setLayout(self._cards)
        session.watch(self, ("reminders", "facts", "settings"), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        self._session.quick.run(self, self._session.app.read_agenda, self._show)

    def _show(self, agenda: Agenda) -> None:
        if agenda == self._shown:
            return
        self._shown = agenda
        coming = [(moment_of(each.due_at or 0), "%a %d %b, %H:%M", "bell", each.text) for each in agenda.reminders]
        coming += [
            (datetime.fromisoformat(each.event_date or ""), "%a %d %b", "calendar-blank", each.text)
            for each in agenda.plans
        ]
        lines = [_line(icon, text, f"{at:{layout}}") for at, layout, icon, text in sorted(coming)[:_COMING_UP]]
        cards: list[Part] = [card(label(tr("Coming up"), "strong"), *lines)] if lines else []
        refill(self._cards, *cards, *[self._question(agenda.to_ask_about)] if agenda.to_ask_about else [])

    def _question(self, fact: Fact) -> QWidget:
        close = partial(self._session.do, partial(self._session.app.mark_followed_up, fact.id))
        day = f"{date.fromisoformat(fact.event_date or ''):%A}"

        def answer() -> None:
            self._suggest(tr("About “{plan}”: ", plan=fact.text.rstrip(".")))
            close()

        buttons = row(None, button(tr("Not now"), close, "flat"), button(tr("Tell Tuckaway"), answer))
        return card(
            label(tr("How did it go on {day}?", day=day), "strong"), label(f"“{shortened(fact.text, 160)}”"), buttons
        )


def _line(icon: str, text: str, when: str) -> QLayout:
    what = Elided()
    what.setText(text)
    layout = row(icon_label(icon), what, label(when, "small", wrap=False))
    layout.setStretch(1, 1)
    return layout
