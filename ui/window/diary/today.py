"""The Today page."""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from assistant.types import Day, lines_of, long_date
from ui.window.diary.calendars import CalendarList
from ui.window.diary.lists import item_line
from ui.window.memory.reloading import Reloader
from ui.window.session import Session
from ui.window.theme import MARGIN, theme
from ui.window.translation import tr
from ui.window.widgets import Part, button, card, column, icon_label, label, refill, row, scrolling

_ICONS = {"event": "calendar-blank", "reminder": "bell", "birthday": "cake", "plan": "flag"}
_MOST_SHOWN = 100


class TodayPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._reloader, self._offset = session, Reloader(self, session.slow), 0
        self._title, self._date, self._cards = (
            label(role="title", wrap=False),
            label(role="muted", wrap=False),
            column(gap=12),
        )
        self._back = button(tr("Back to today"), lambda: self._go(-self._offset), "flat")
        top = row(
            self._title,
            6,
            self._date,
            None,
            button(tr("The day before"), partial(self._go, -1), "icon", "caret-left"),
            self._back,
            button(tr("The day after"), partial(self._go, 1), "icon", "caret-right"),
        )
        top.setContentsMargins(MARGIN, 14, MARGIN, 4)
        self.setLayout(column(top, scrolling(column(self._cards, 12, CalendarList(session), None)), gap=0))
        session.watch(self, ("diary", "calendars", "reminders", "facts"), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._go(-self._offset)

    def refresh(self) -> None:
        self._reloader.run(partial(self._session.app.read_day, date.today() + timedelta(days=self._offset)), self._show)

    def _go(self, days: int) -> None:
        self._offset += days
        self.refresh()

    def _show(self, day: Day) -> None:
        near = {-1: tr("Yesterday"), 0: tr("Today"), 1: tr("Tomorrow")}.get((day.date - date.today()).days)
        self._back.setEnabled(day.date != date.today())
        self._title.setText(near or f"{day.date:%A}")
        self._date.setText(f"{day.date:%A} {long_date(day.date)}" if near else long_date(day.date))
        lines = [_line(*entry) for entry in lines_of(replace(day, tasks=[]))[:_MOST_SHOWN]]
        tasks = [item_line(self, self._session, item) for item in day.tasks[:_MOST_SHOWN]]
        cards: list[Part] = [card(*lines)] if lines else []
        cards += [card(label(tr("Due"), "strong"), column(*tasks, gap=0))] if tasks else []
        nothing = tr("Calendar events, reminders, tasks that are due, birthdays and plans will appear here.")
        refill(self._cards, *(cards or [card(label(tr("Nothing is planned"), "strong"), label(nothing, "muted"))]))


def _line(kind: str, when: str, text: str) -> QLayout:
    time = label(when, "muted", wrap=False)
    time.setMinimumWidth(7 * theme().size)
    layout = row(icon_label(_ICONS[kind]), time, label(text))
    layout.setStretch(2, 1)
    return layout
