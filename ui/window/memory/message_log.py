"""Everything that was said, by day."""

from datetime import date
from functools import partial
from itertools import groupby

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDateEdit, QMenu, QStackedWidget, QWidget

from assistant.types import Filter, Message, Selection, counted, readable, shortened
from ui.window import dialogs
from ui.window.chat import actions
from ui.window.memory import erase
from ui.window.memory.reloading import Reloader
from ui.window.memory.rows import Row, RowList
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Choices, button, clock_time, column, day_name, empty_state, field, label, row

_PAGE = 200
_MOODS = [(tr("Any mood"), ""), (tr("Positive"), "positive"), (tr("Neutral"), "neutral"), (tr("Negative"), "negative")]
_OUTCOMES = [(tr("Any outcome"), ""), (tr("Worked"), "worked"), (tr("Failed"), "failed"), (tr("Retried"), "retried")]
_ROLES = {
    "user": (tr("You"), "user"),
    "assistant": ("Tuckaway", "chat-teardrop-text"),
    "tool": (tr("Tool"), "wrench"),
    "summary": (tr("Summary"), "note"),
    "error": (tr("Error"), "warning"),
}


class MessagesView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._limit = session, _PAGE
        self._reloader = Reloader(self, session.quick)
        self.search = field(tr("Search everything that was said"))
        self.search.setClearButtonEnabled(True)
        self.filters = (
            Choices(tr("Type"), [(tr("Any type"), ""), *((name, role) for role, (name, _) in _ROLES.items())]),
            Choices(tr("Mood"), _MOODS),
            Choices(tr("Outcome"), _OUTCOMES),
        )
        self.list = RowList(tr("Messages"), _describe)
        self._body = QStackedWidget()
        self._body.addWidget(self.list)
        self._body.addWidget(
            empty_state(
                "clock-counter-clockwise", tr("Nothing here"), tr("Messages that match will appear here, day by day.")
            )
        )
        delete = button(tr("Delete…"), role="danger")
        menu = QMenu(delete)
        menu.addAction(tr("The selected messages"), self._delete_selected)
        menu.addAction(tr("The selected message's whole chat"), self._delete_chat)
        menu.addAction(tr("Everything between two dates"), self._ask_for_dates)
        delete.setMenu(menu)
        self.setLayout(
            column(
                row(self.search, delete),
                row(*self.filters, gap=6),
                self._body,
                label(tr("Double-click a message to open its chat."), "small"),
            )
        )

        self.search.textChanged.connect(self._start_over)
        for choices in self.filters:
            choices.activated.connect(self._start_over)
        self.list.activated.connect(lambda index: self._open(self.list.items[index.row()]))
        self.list.verticalScrollBar().valueChanged.connect(self._load_more)
        QShortcut(QKeySequence("Del"), self.list, self._delete_selected, context=Qt.ShortcutContext.WidgetShortcut)
        session.watch(self, ("messages",), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        wanted = Filter(self.search.text(), *(choices.currentData() for choices in self.filters))
        limit = self._limit
        self._reloader.run(lambda: _with_days(self._session.app.browse_log(wanted, limit)), self._show)

    def _start_over(self) -> None:
        self._limit = _PAGE
        self.list.scrollToTop()
        self.refresh()

    def _show(self, items: list[Message | str]) -> None:
        self.list.show_items(items)
        self._body.setCurrentIndex(not items)

    def _load_more(self, position: int) -> None:
        if position and position == self.list.verticalScrollBar().maximum() and len(self.list.items) > self._limit:
            self._limit += _PAGE
            self.refresh()

    def _open(self, item: Message | str) -> None:
        if isinstance(item, Message) and item.chat_id and item.role != "summary":
            self._session.open_chat.emit(item.chat_id, item.id)
        elif isinstance(item, Message):
            dialogs.Dialog(self, tr("Summary · {day}", day=day_name(item.at)), label(readable(item.text)))

    def _selected(self) -> list[Message]:
        messages = [item for item in self.list.selected() if isinstance(item, Message)]
        if not messages:
            self._session.tell(tr("Select a message first."))
        return messages

    def _delete_selected(self) -> None:
        if ids := [message.id for message in self._selected()]:
            select = partial(self._session.app.select_messages, messages=ids)
            self._session.quick.run(self, select, partial(self._confirm, tr("The rest of the chat stays.")))

    def _delete_chat(self) -> None:
        for chat_id in [message.chat_id for message in self._selected() if message.chat_id][:1]:
            self._session.quick.run(
                self, partial(self._session.app.get_chat, chat_id), partial(actions.delete, self, self._session)
            )

    def _ask_for_dates(self) -> None:
        first, last = QDateEdit(QDate.currentDate().addDays(-7)), QDateEdit(QDate.currentDate())
        for edit, name in ((first, tr("From")), (last, tr("To"))):
            edit.setCalendarPopup(True)
            edit.setDisplayFormat("d MMMM yyyy")
            edit.setAccessibleName(name)

        def proceed() -> None:
            days = sorted(date(edit.date().year(), edit.date().month(), edit.date().day()) for edit in (first, last))
            confirm = partial(self._confirm, tr("Everything said on those days will be erased."))
            self._session.quick.run(self, partial(self._session.app.select_days, *days), confirm)

        dialogs.Dialog(
            self,
            tr("Delete between two dates"),
            row(label(tr("From"), wrap=False), first, label(tr("to"), wrap=False), last, None),
            verb=tr("Continue"),
            action=proceed,
        )

    def _confirm(self, text: str, selection: Selection) -> None:
        if selection.messages:
            title = tr("Delete {counted}?", counted=counted(len(selection.messages), "message"))
            erase.delete_messages(self, self._session, title, text, selection)
        else:
            self._session.tell(tr("Nothing was said on those days."))


def _with_days(messages: list[Message]) -> list[Message | str]:
    items: list[Message | str] = []
    for day, group in groupby(messages, lambda message: day_name(message.at)):
        items += [day, *group]
    return items


def _describe(item: Message | str) -> Row:
    if isinstance(item, str):
        return Row(item, heading=True)
    name, icon = _ROLES[item.role]
    caption = [
        name,
        clock_time(item.at),
        item.sentiment if item.sentiment != "neutral" else "",
        item.outcome,
        item.entities.replace("\n", ", "),
    ]
    return Row(
        shortened(readable(item.text[:1000].replace("\n", ": ", item.role == "tool")), 200),
        " · ".join(filter(None, caption)),
        icon,
        dimmed=item.state == "replaced",
    )
