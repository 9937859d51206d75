"""Adding a reminder, or changing one."""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from functools import partial

from PySide6.QtCore import QTime
from PySide6.QtWidgets import QAbstractSpinBox, QTimeEdit, QWidget

from assistant.types import Fact, Reminder, describe_repeat, describe_time, moment_of
from ui.window.dialogs import SavingDialog
from ui.window.diary.dates import DayBox
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Choices, field, row

_REPEATS = ("FREQ=DAILY", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "FREQ=WEEKLY", "FREQ=WEEKLY;INTERVAL=2")
_REPEATS_LESS_OFTEN = ("FREQ=MONTHLY", "FREQ=YEARLY")


def add_reminder(parent: QWidget, session: Session) -> None:
    _edit(parent, session, "", _next_hour())


def edit_reminder(parent: QWidget, session: Session, reminder: Reminder) -> None:
    _edit(parent, session, reminder.text, moment_of(reminder.due_at) if reminder.due_at else _next_hour(), reminder)


def remind_of(parent: QWidget, session: Session, fact: Fact, due: datetime) -> None:
    _edit(parent, session, fact.text, due, fact_id=fact.id)


def _edit(
    parent: QWidget, session: Session, said: str, due: datetime, old: Reminder | None = None, fact_id: int | None = None
) -> None:
    text, day, clock = field(tr("Remind me to…")), DayBox(tr("Day"), due), QTimeEdit(QTime(due.hour, due.minute))
    text.setText(said)
    clock.setAccessibleName(tr("Time"))
    clock.setDisplayFormat("HH:mm")
    clock.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
    rules = dict.fromkeys(filter(None, [old.repeat if old else None, *_REPEATS, *_REPEATS_LESS_OFTEN]))
    named = [(describe_repeat(rule)[0].upper() + describe_repeat(rule)[1:], rule) for rule in rules]
    repeat = Choices(tr("Repeat"), [(tr("Once"), None), *named])
    repeat.setCurrentIndex(1 if old and old.repeat else 0)

    def saving() -> Callable[[], Reminder]:
        at = datetime.combine(day.day, time(clock.time().hour(), clock.time().minute()))
        return partial(
            session.app.save_reminder, text.text(), at, repeat.currentData(), old.id if old else None, fact_id
        )

    SavingDialog(
        parent,
        session.quick,
        tr("Edit reminder") if old else tr("New reminder"),
        text,
        row(day, clock),
        repeat,
        saving=saving,
        saved=lambda reminder: session.tell(tr("Set for {time}.", time=describe_time(reminder))),
    )


def _next_hour() -> datetime:
    return datetime.now().replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
