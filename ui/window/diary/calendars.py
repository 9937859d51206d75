"""The calendars that the user follows."""

from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from assistant.types import Calendar
from ui.window import dialogs
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Elided, button, card, column, field, icon_label, label, refill, row

_HOUR_S = 3600


def keep_fresh(owner: QObject, session: Session) -> None:
    """Reads the calendars now, and then every hour."""
    refresh = partial(session.slow.run, owner, partial(session.app.refresh_calendars, _HOUR_S - 60))
    timer = QTimer(owner, interval=1000 * _HOUR_S)
    timer.timeout.connect(lambda: refresh())
    timer.start()
    refresh()


class CalendarList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._rows = session, column()
        buttons = row(
            button(tr("Follow a file…"), self._pick_file), button(tr("Follow an address…"), self._ask_for_address), None
        )
        text = tr("Tuckaway only reads them. It fetches an address about once an hour.")
        self.setLayout(column(label(tr("Calendars"), "heading"), card(self._rows, label(text, "small"), buttons)))
        session.watch(self, ("calendars",), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self._session.slow.run(self, partial(self._session.app.refresh_calendars, _HOUR_S))

    def refresh(self) -> None:
        self._session.quick.run(
            self, self._session.app.list_calendars, lambda found: refill(self._rows, *map(self._line, found))
        )

    def _line(self, calendar: Calendar) -> QLayout:
        source = Elided()
        source.setText(calendar.source)
        failure = [label(tr("{reason} Its last good copy is shown.", reason=calendar.reason), "error")]
        layout = row(
            icon_label("warning" if calendar.reason else "calendar-blank"),
            column(source, *failure * bool(calendar.reason), gap=0),
            button(tr("Remove…"), partial(self._remove, calendar), "link"),
        )
        layout.setStretch(1, 1)
        return layout

    def _pick_file(self) -> None:
        def follow(path: object) -> None:
            self._session.slow.run(self, partial(self._session.app.add_calendar, str(path)))

        dialogs.pick_file(self, tr("Follow a calendar"), tr("Calendars (*.ics)"), follow)

    def _ask_for_address(self) -> None:
        address = field(tr("The calendar's address"))
        text = tr("Copy the private iCal or ICS address from your calendar's settings. It is kept encrypted.")
        dialogs.SavingDialog(
            self,
            self._session.slow,
            tr("Follow an address"),
            label(text, "muted"),
            address,
            saving=lambda: partial(self._session.app.add_calendar, address.text()),
        )

    def _remove(self, calendar: Calendar) -> None:
        remove = partial(self._session.do, partial(self._session.app.remove_calendar, calendar))
        text = tr("Tuckaway erases its copy of {source}. The calendar itself stays as it is.", source=calendar.source)
        dialogs.confirm(self, tr("Remove this calendar?"), text, tr("Remove"), remove, destroys=True)
