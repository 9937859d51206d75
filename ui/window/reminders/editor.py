"""Adding a reminder, or changing one."""

from datetime import datetime, timedelta
from functools import partial

from PySide6.QtCore import QDate, QTime
from PySide6.QtWidgets import QAbstractSpinBox, QDateEdit, QTimeEdit, QWidget

from assistant.types import Fact, Reminder, describe_repeat, describe_time, moment_of
from ui.window.dialogs import Dialog
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Choices, field, label, row

_REPEATS = ("FREQ=DAILY", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "FREQ=WEEKLY", "FREQ=WEEKLY;INTERVAL=2")
_REPEATS_LESS_OFTEN = ("FREQ=MONTHLY", "FREQ=YEARLY")


def add_reminder(parent: QWidget, session: Session) -> None:
    _Editor(parent, session, "", _next_hour())


def edit_reminder(parent: QWidget, session: Session, reminder: Reminder) -> None:
    due = moment_of(reminder.due_at) if reminder.due_at else _next_hour()
    _Editor(parent, session, reminder.text, due, reminder)


def remind_of(parent: QWidget, session: Session, fact: Fact, due: datetime) -> None:
    _Editor(parent, session, fact.text, due, fact_id=fact.id)


class _Editor(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        text: str,
        due: datetime,
        old: Reminder | None = None,
        fact_id: int | None = None,
    ) -> None:
        self._session, self._old, self._fact_id = session, old, fact_id
        self._text = field(tr("Remind me to…"))
        self._text.setText(text)
        self._day, self._time = QDateEdit(QDate(due.year, due.month, due.day)), QTimeEdit(QTime(due.hour, due.minute))
        for box, name, layout in ((self._day, tr("Day"), "ddd d MMM yyyy"), (self._time, tr("Time"), "HH:mm")):
            box.setAccessibleName(name)
            box.setDisplayFormat(layout)
            box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        rules = dict.fromkeys(filter(None, [old.repeat if old else None, *_REPEATS, *_REPEATS_LESS_OFTEN]))
        named = [(describe_repeat(rule)[0].upper() + describe_repeat(rule)[1:], rule) for rule in rules]
        self._repeat = Choices(tr("Repeat"), [(tr("Once"), None), *named])
        self._repeat.setCurrentIndex(1 if old and old.repeat else 0)
        self._error = label(role="error")
        self._error.hide()
        title = tr("Edit reminder") if old else tr("New reminder")
        super().__init__(
            parent, title, self._text, row(self._day, self._time), self._repeat, self._error, verb=tr("Save")
        )

    def accept(self) -> None:
        """It stays open until the reminder is saved, so that a refusal loses nothing."""
        day, time, session = self._day.date(), self._time.time(), self._session
        due = datetime(day.year(), day.month(), day.day(), time.hour(), time.minute())
        values = self._text.text(), due, self._repeat.currentData(), self._old.id if self._old else None, self._fact_id
        session.quick.run(self, partial(session.app.save_reminder, *values), self._saved, self._refused)

    def _saved(self, reminder: Reminder) -> None:
        self._session.tell(tr("Set for {time}.", time=describe_time(reminder)))
        super().accept()

    def _refused(self, reason: str) -> None:
        self._error.setText(reason)
        self._error.show()


def _next_hour() -> datetime:
    return datetime.now().replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
