"""The list of chats, and the way to the other pages."""

from datetime import date
from difflib import SequenceMatcher
from functools import partial
from itertools import groupby

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QMenu

from assistant.types import Chat, Status, counted, day_of, shortened
from ui.window.chat import actions
from ui.window.chat.turns import Conversation, Turn
from ui.window.memory.reloading import Reloader
from ui.window.page_links import page_links
from ui.window.session import Session
from ui.window.spaces import switcher
from ui.window.translation import tr
from ui.window.widgets import Elided, button, column, field, frame, refill, row, rule, tab_in_reading_order

_CHAT = Qt.ItemDataRole.UserRole
_PAGE = 150
_MOST_WAITING = 4
_WORTH_TELLING = 3  # messages to learn from
_Line = tuple[int | None, str]  # A chat and its title, or a heading.


class Sidebar(QFrame):
    wants_folding = Signal()
    wants_conversation = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._chat_id: int | None = None
        self._on_chat_page = True
        self._limit = _PAGE
        self._chats: dict[int, Chat] = {}
        self._lines: list[_Line] = []
        self._listing, self._counting = Reloader(self, session.quick), Reloader(self, session.quick)
        self.setObjectName("sidebar")
        self.setFixedWidth(228)
        self.search = field(tr("Search chats"))
        self.search.setClearButtonEnabled(True)
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Chats"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setUniformItemSizes(True)  # Or every change would measure every row.
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._status = Elided("small")
        self._status_row = frame(row(self._status))
        self._status_row.setContentsMargins(11, 4, 0, 2)
        self._status_row.hide()
        self._links = page_links(session, "nav", as_icons=("connections",))
        for link in self._links.values():
            link.setCheckable(True)
        new = button(tr("New chat"), lambda: session.open_chat.emit(None, None), "nav", "plus")
        top = row(switcher(session), button(tr("Hide sidebar"), self.wants_folding.emit, "icon", "list"), gap=2)
        top.setStretch(0, 1)
        self._waiting = column(gap=0)
        links = self._links
        your_day = column(links["today"], links["lists"], links["reminders"], gap=0)
        set_up = row(links["settings"], links["connections"], gap=0)
        set_up.setStretch(0, 1)
        foot = (self._status_row, rule(), links["memory"], links["documents"], set_up)
        layout = column(top, your_day, rule(), new, self.search, self._waiting, self.list, *foot, gap=4, margin=10)
        self.setLayout(layout)
        tab_in_reading_order(layout)

        self.search.textChanged.connect(self._start_over)
        self.list.itemClicked.connect(self._open)
        self.list.itemActivated.connect(self._open)
        self.list.customContextMenuRequested.connect(self._show_menu)
        self.list.verticalScrollBar().valueChanged.connect(self._load_more)
        for key, action in (("F2", actions.rename), ("Del", actions.delete)):
            shortcut = QShortcut(QKeySequence(key), self.list, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(lambda action=action: (chat := self._current()) and action(self, session, chat))
        session.watch(self, ("chats",), self.refresh)
        session.watch(self, ("facts",), self._count_questions)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self._count_questions()

    def refresh(self) -> None:
        search, limit = self.search.text(), self._limit
        self._listing.run(
            lambda: _laid_out(self._session.app.list_chats(search, limit), search),
            lambda loaded: self._show_chats(*loaded),
        )

    def mark_page(self, name: str) -> None:
        self._on_chat_page = name == "chat"
        for link_name, link in self._links.items():
            link.setChecked(link_name == name)
        self.mark_chat(self._chat_id)

    def mark_chat(self, chat_id: int | None) -> None:
        self._chat_id = chat_id
        self.list.setCurrentRow(-1)
        self.list.clearSelection()
        if self._on_chat_page and chat_id in self._chats:
            self.list.setCurrentRow([each for each, _ in self._lines].index(chat_id))

    def show_waiting(self, turns: list[Turn]) -> None:
        """Shows links to new chats whose first message is still waiting, as those are not in the list yet."""
        first_of_each: dict[Conversation, Turn] = {}
        for turn in turns:
            if turn.conversation.chat_id is None and not turn.conversation.temporary:
                first_of_each.setdefault(turn.conversation, turn)
        refill(self._waiting)
        for turn in list(first_of_each.values())[:_MOST_WAITING]:
            words = shortened(turn.text, 20)
            link = button(words, partial(self.wants_conversation.emit, turn.conversation), "nav", "clock")
            link.setAccessibleName(tr("Waiting: {words}", words=words))
            self._waiting.addWidget(link)

    def show_status(self, status: Status) -> None:
        """Shows the work that is happening now. Work that waits for an idle moment is left out."""
        if status.loading:
            self._status.setText(tr("Waking up…"))
        elif status.reading:
            self._status.setText(tr("Getting ready… {percent}%", percent=status.reading.percent))
        elif status.documents:
            self._status.setText(tr("Reading {documents}…", documents=counted(status.documents, "document")))
        else:
            self._status.setText(tr("Catching up on your chats…") if status.waiting > _WORTH_TELLING else "")
        self._status_row.setVisible(bool(self._status.text()))

    def _start_over(self) -> None:
        self._limit = _PAGE
        self.list.scrollToTop()
        self.refresh()

    def _show_chats(self, chats: dict[int, Chat], lines: list[_Line]) -> None:
        """Updates only the lines of the list that differ, as the user may have scrolled through thousands."""
        shown, self._chats, self._lines = self._lines, chats, lines
        if lines == shown:
            return
        position = self.list.verticalScrollBar().value()
        for change, start, stop, first, last in reversed(SequenceMatcher(None, shown, lines).get_opcodes()):
            if change != "equal":
                self.list.model().removeRows(start, stop - start)
                for offset, line in enumerate(lines[first:last]):
                    self.list.insertItem(start + offset, self._item(*line))
        self.mark_chat(self._chat_id)
        self.list.verticalScrollBar().setValue(position)

    def _item(self, chat_id: int | None, text: str) -> QListWidgetItem:
        item = QListWidgetItem(text)
        if chat_id:
            item.setData(_CHAT, chat_id)
        else:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
            font = self.list.font()
            font.setPixelSize(max(10, font.pixelSize() - 2))
            item.setFont(font)
        return item

    def _load_more(self, position: int) -> None:
        if position == self.list.verticalScrollBar().maximum() and len(self._chats) == self._limit:
            self._limit += _PAGE
            self.refresh()

    def _count_questions(self) -> None:
        def show(count: int) -> None:
            self._links["memory"].setText(tr(" Memory  ·  {count} to review", count=count) if count else tr(" Memory"))

        self._counting.run(self._session.app.count_questions, show)

    def _current(self) -> Chat | None:
        item = self.list.currentItem()
        return self._chats.get(item.data(_CHAT)) if item else None

    def _open(self, item: QListWidgetItem) -> None:
        if item.data(_CHAT):
            self._session.open_chat.emit(item.data(_CHAT), None)

    def _show_menu(self, point: QPoint) -> None:
        item = self.list.itemAt(point)
        if item and (chat := self._chats.get(item.data(_CHAT))):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            actions.fill_menu(menu, self, self._session, chat)
            menu.popup(self.list.mapToGlobal(point))


def _laid_out(chats: list[Chat], search: str) -> tuple[dict[int, Chat], list[_Line]]:
    lines: list[_Line] = []
    for heading, group in groupby(chats, _group):
        lines += [(None, heading), *((chat.id, chat.title or tr("Untitled")) for chat in group)]
    when_empty = tr("No chat matches") if search else tr("Your chats will appear here")
    return {chat.id: chat for chat in chats}, lines or [(None, when_empty)]


def _group(chat: Chat) -> str:
    if chat.pinned:
        return tr("Pinned")
    day = day_of(chat.updated_at)
    age = (date.today() - day).days
    if age <= 1:
        return tr("Yesterday") if age == 1 else tr("Today")
    return tr("Last week") if age <= 7 else f"{day:%B %Y}"
