"""The diary: for each day, what was done and spent, and what was talked about."""

from datetime import date
from functools import partial
from itertools import groupby

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from assistant.types import KINDS, Chat, LoggedEvent, day_of, long_date
from ui.window.diary.events import describe, edit_event, strike
from ui.window.memory.forgetting import forget_facts
from ui.window.memory.reloading import Reloader
from ui.window.memory.rows import Row, RowList
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import button, column, empty_state, frame, row

Line = LoggedEvent | Chat | str


class DaysView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._reloader = session, Reloader(self, session.quick)
        self.list, self._body = _DayList(tr("Diary"), _describe), QStackedWidget()
        self._body.addWidget(self.list)
        text = tr("What you spend and do, and what you talk about, will appear here day by day.")
        self._body.addWidget(empty_state("clock-counter-clockwise", tr("Nothing here yet"), text))
        self._strike = button(tr("Strike out"), self._strike_selected)
        self._put_back = button(tr("Put back"), self._strike_selected)
        edit, forget = (
            button(tr("Edit"), lambda: self._open(self._selected()[0])),
            button(tr("Forget…"), self._forget, "danger"),
        )
        self._actions = frame(row(None, edit, self._strike, self._put_back, forget))
        self.setLayout(column(self._body, self._actions))
        self._actions.hide()
        self.list.activated.connect(lambda index: self._open(self.list.items[index.row()]))
        self.list.selectionModel().selectionChanged.connect(self._show_selection)
        session.watch(self, ("diary", "chats"), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        app = self._session.app
        self._reloader.run(lambda: _by_day(app.list_events(), app.list_chats()), self._show)

    def _show(self, lines: list[Line]) -> None:
        self.list.show_items(lines)
        self._body.setCurrentIndex(not lines)
        self._show_selection()

    def _selected(self) -> list[LoggedEvent]:
        return [line for line in self.list.selected() if isinstance(line, LoggedEvent)]

    def _show_selection(self) -> None:
        selected = self._selected()
        self._actions.setVisible(len(selected) == 1)
        self._strike.setVisible(not any(event.struck for event in selected))
        self._put_back.setVisible(any(event.struck for event in selected))

    def _strike_selected(self) -> None:
        strike(self._session, self._selected()[0])

    def _forget(self) -> None:
        session, event = self._session, self._selected()[0]
        session.quick.run(self, partial(session.app.quote_event, event), partial(forget_facts, self, session, []))

    def _open(self, line: Line) -> None:
        if isinstance(line, LoggedEvent):
            edit_event(self, self._session, line)
        elif isinstance(line, Chat):
            self._session.open_chat.emit(line.id, None)


class _DayList(RowList):
    def keys_of(self, items: list[Line]) -> list[object]:  # type: ignore[override]
        return [line if isinstance(line, str) else (type(line), line.id) for line in items]


def _by_day(events: list[LoggedEvent], chats: list[Chat]) -> list[Line]:
    """Groups events and chats under a heading for each day, newest day first."""
    dated: list[tuple[str, Line]] = [(event.day or "", event) for event in events]
    dated += [(day_of(chat.updated_at).isoformat(), chat) for chat in chats]
    lines: list[Line] = []
    for iso, group in groupby(sorted(dated, key=lambda pair: pair[0], reverse=True), lambda pair: pair[0]):
        lines += [_heading(iso), *(line for _, line in group)]
    return lines


def _heading(iso: str) -> str:
    if not iso:
        return tr("No date")
    day = date.fromisoformat(iso)
    return {0: tr("Today"), 1: tr("Yesterday")}.get((date.today() - day).days) or f"{day:%A} {long_date(day)}"


def _describe(line: Line) -> Row:
    if isinstance(line, str):
        return Row(line, heading=True)
    if isinstance(line, Chat):
        return Row(line.title or tr("Untitled"), tr("Chat"), "chat-teardrop-text", dimmed=True)
    caption = tr("Struck out") if line.struck else KINDS.get(line.kind, "")
    return Row(describe(line), caption, "x" if line.struck else "note-pencil", dimmed=bool(line.struck))
