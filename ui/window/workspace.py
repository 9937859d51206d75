"""The unlocked window: the sidebar, the current page, and notices."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QResizeEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from assistant.types import SOUND_SUFFIXES, UNDO_S, Connections, Status
from ui.window import dialogs, transfer
from ui.window.chat.page import ChatPage
from ui.window.chat.quick import QuickBox
from ui.window.chat.turns import Conversation
from ui.window.connections.page import ConnectionsPage
from ui.window.diary import calendars
from ui.window.diary.lists import ListsPage
from ui.window.diary.today import TodayPage
from ui.window.documents import adding
from ui.window.documents.page import DocumentsPage
from ui.window.memory.erase import confirm_expiry
from ui.window.memory.page import MemoryPage
from ui.window.progress import run_with_progress
from ui.window.rail import Rail
from ui.window.reminders.page import RemindersPage
from ui.window.reminders.ringer import Ringer
from ui.window.session import Session
from ui.window.settings.models import ModelList
from ui.window.settings.page import SettingsPage
from ui.window.sidebar import Sidebar
from ui.window.theme import GAP, MARGIN
from ui.window.translation import tr
from ui.window.widgets import Part, button, column, frame, label, refill, row, scrolling

_EXPORTS = (".zip", ".json", ".jsonl")
_ROOM_FOR_SIDEBAR = 940  # In a narrower window, the sidebar folds away.


class Workspace(QFrame):
    looks_changed = Signal(str, int)
    wants_to_be_seen = Signal()
    quick_box_closed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.sidebar, self._rail, self.chat = Sidebar(session), Rail(session), ChatPage(session)
        self._narrow = False
        self._folded = False
        self._folded_by_choice = False  # While there was room for it.
        self._pages: dict[str, QWidget] = {"chat": self.chat}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.chat)
        self._banner_row, self._toast_row = row(margin=GAP), row(margin=GAP)
        self._banner, self._toast = frame(self._banner_row, "banner"), frame(self._toast_row, "toast")
        self._toast_timer = QTimer(self, singleShot=True)
        self._toast_timer.timeout.connect(self._toast.hide)
        self.ringer, self._space = Ringer(session), label(role="small")
        self._space.setObjectName("space")
        self._elsewhere = label(role="small")
        self._elsewhere.setObjectName("elsewhere")
        notices = column(self.ringer, self._banner, self._toast, gap=4)
        notices.setContentsMargins(MARGIN, 4, MARGIN, 4)
        main = column(self._space, self._elsewhere, self._stack, notices, gap=0)
        main.setStretch(2, 1)
        self._elsewhere.hide()
        self._space.hide()
        self.setLayout(row(self._rail, self.sidebar, frame(main, "page"), gap=0))
        self._rail.hide()
        self._banner.hide()
        self._toast.hide()
        self.setAcceptDrops(True)

        self.chat.opened.connect(self.sidebar.mark_chat)
        self.chat.turns.changed.connect(lambda: self.sidebar.show_waiting(self.chat.turns.waiting))
        self.sidebar.wants_conversation.connect(self.open_conversation)
        self.sidebar.wants_folding.connect(self.toggle_sidebar)
        self._rail.wants_sidebar.connect(self.toggle_sidebar)
        self._rail.wants_search.connect(self.find_chat)
        session.spaces_changed.connect(self._show_space)
        session.toast.connect(self._show_toast)
        session.offer.connect(self._show_offer)
        session.open_page.connect(self.show_page)
        session.open_chat.connect(self._open_chat)
        session.open_fact.connect(lambda fact_id: self.memory().show_fact(fact_id))
        session.changed.connect(self._on_change)
        session.watch(
            self,
            ("status", "jobs", "documents"),
            lambda: session.quick.run(self, session.app.read_status, self._show_status),
        )
        self._on_change("settings")
        session.quick.run(
            self, session.app.check_models, lambda ready: None if ready else self.show_page("first model")
        )
        session.app.start_upkeep()
        session.do(session.app.serve_models)
        calendars.keep_fresh(self, session)

    def show_page(self, name: str) -> None:
        if name == "imported":
            self.memory().show_view(tr("Imported"))
            return
        if name not in self._pages:
            makers: dict[str, Callable[[], QWidget]] = {
                "today": lambda: TodayPage(self.session),
                "lists": lambda: ListsPage(self.session),
                "memory": lambda: MemoryPage(self.session),
                "documents": lambda: DocumentsPage(self.session),
                "reminders": lambda: RemindersPage(self.session),
                "connections": lambda: ConnectionsPage(self.session),
                "settings": lambda: SettingsPage(self.session),
                "first model": self._first_model_page,
            }
            self._pages[name] = makers[name]()
            self._stack.addWidget(self._pages[name])
        self._stack.setCurrentWidget(self._pages[name])
        self.sidebar.mark_page(name)
        self._rail.mark_page(name)
        self._fold(self._narrow or self._folded)  # In a narrow window, fold the sidebar once a page is chosen.

    def open_conversation(self, conversation: Conversation) -> None:
        self.show_page("chat")
        self.chat.open_conversation(conversation)

    @cached_property
    def quick_box(self) -> QuickBox:
        box = QuickBox(self, self.session, self.chat.turns)
        box.wants_window.connect(self.open_conversation)
        box.wants_window.connect(self.wants_to_be_seen)
        box.closed.connect(self.quick_box_closed)
        return box

    def toggle_sidebar(self) -> None:
        self._fold(not self._folded)
        if not self._narrow:
            self._folded_by_choice = self._folded

    def find_chat(self) -> None:
        if self._folded:
            self.toggle_sidebar()
        self.sidebar.search.setFocus()
        self.sidebar.search.selectAll()

    def memory(self) -> MemoryPage:
        self.show_page("memory")
        page = self._pages["memory"]
        assert isinstance(page, MemoryPage)
        return page

    def resizeEvent(self, event: QResizeEvent) -> None:
        narrow = self.width() < _ROOM_FOR_SIDEBAR
        if narrow != self._narrow:
            self._narrow = narrow
            self._fold(narrow or self._folded_by_choice)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        has_a_picture = event.mimeData().hasImage() and self._stack.currentWidget() is self.chat
        if has_a_picture or any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            self.chat.attach_picture(QImage(event.mimeData().imageData()))
        elif paths[0].suffix.lower() in _EXPORTS:
            run = partial(transfer.run_import, self, self.session, *paths)
            names = "\n".join(path.name for path in paths[:12])
            dialogs.confirm(
                self,
                tr("Import this file?") if len(paths) == 1 else tr("Import these files?"),
                names,
                tr("Import"),
                run,
            )
        elif all(path.suffix.lower() in SOUND_SUFFIXES for path in paths):
            self.show_page("chat")
            self.chat.attach(paths)
        elif self._stack.currentWidget() is self.chat and not any(path.is_dir() for path in paths):
            self.chat.attach(paths)
        elif self._stack.currentWidget() is self._pages.get("documents"):
            adding.add(self.session, paths)
        else:
            names, add = "\n".join(path.name for path in paths[:12]), partial(self._add_documents, paths)
            dialogs.confirm(self, tr("Add to Documents, for all chats?"), names, tr("Add"), add)

    def _add_documents(self, paths: list[Path]) -> None:
        adding.add(self.session, paths)
        self.show_page("documents")

    def _fold(self, folded: bool) -> None:
        self._folded = folded
        choosing_model = self._stack.currentWidget() is self._pages.get("first model")
        self.sidebar.setVisible(not folded and not choosing_model)
        self._rail.setVisible(folded and not choosing_model)
        self._show_space()

    def _show_space(self) -> None:
        """Shows the space's name above the page, if there are several and the sidebar is folded away."""
        self._space.setText(self.session.space.name)
        self._space.setVisible(self._folded and len(self.session.spaces) > 1)

    def _first_model_page(self) -> QWidget:
        models = ModelList(self.session)
        models.chosen.connect(lambda: self.show_page("chat"))
        text = tr("The model writes the replies. It is downloaded once; after that, Tuckaway needs no internet.")
        later = button(tr("Later"), lambda: self.show_page("chat"), "flat")
        return scrolling(
            column(MARGIN, row(label(tr("Choose a model"), "title"), None, later), label(text, "muted"), models, None),
            640,
        )

    def _open_chat(self, chat_id: int | None, message_id: int | None) -> None:
        self.show_page("chat")
        self.chat.open(chat_id, message_id)

    def _on_change(self, change: str) -> None:
        app = self.session.app
        if change == "settings":
            self.session.quick.run(self, app.list_connections, self._show_where_chats_go)
            self.session.quick.run(
                self,
                app.read_settings,
                lambda all_: self.looks_changed.emit(all_["appearance.theme"], all_["appearance.text_size"]),
            )
        elif change == "scrubbed" and (receipt := app.take_receipt()):
            self._show_receipt(tr("{receipt} It is gone from Tuckaway's files.", receipt=receipt))

    def _show_where_chats_go(self, connections: Connections) -> None:
        host = connections.model_server.elsewhere if connections.model_server else ""
        self._elsewhere.setText(tr("Your chats go to another computer: {host}", host=host))
        self._elsewhere.setVisible(bool(host))

    def _show_receipt(self, text: str) -> None:
        if self._toast.isHidden() or self._toast_timer.isActive():  # Never cover an offer to review what is left.
            self.session.tell(text)

    def _show_toast(self, text: str, undo: Callable[[], None] | None) -> None:
        self._show_offer(text, tr("Undo"), undo)
        self._toast_timer.start(1000 * UNDO_S if undo else 12_000)

    def _show_offer(self, text: str, verb: str, action: Callable[[], object] | None) -> None:
        parts: list[Part] = [button(tr("Dismiss"), self._toast.hide, "icon", "x")]
        if action:
            offered = button(verb, action, "primary")
            offered.clicked.connect(self._toast.hide)
            parts.insert(0, offered)
        refill(self._toast_row, 4, label(text), *parts)
        self._toast_row.setStretch(1, 1)
        self._toast.show()
        self._toast_timer.stop()

    def _show_status(self, status: Status) -> None:
        app, held = self.session.app, status.held
        self.sidebar.show_status(status)
        self.chat.composer.think.setVisible(status.can_think)
        action: QWidget
        if status.failure:
            text, action = status.failure, button(tr("Try again"), lambda: self.session.do(app.retry_upkeep))
        elif held:
            text = tr(
                "Under your settings, {held} would be erased. If this computer's date is wrong, correct it first.",
                held=held,
            )
            action = button(
                tr("Review…"),
                lambda: confirm_expiry(self, held, lambda: self.session.do(lambda: app.apply_expiry(held))),
            )
        elif status.missing_bytes:
            size = f"{status.missing_bytes / 1e9:.1f}"
            text = tr(
                "Tuckaway needs a download of {size} GB to go on learning. What you say meanwhile is kept.", size=size
            )
            action = button(tr("Download"), self._get_encoders)
        else:
            self._banner.hide()
            return
        self._banner.show()
        refill(self._banner_row, 4, label(text), action)
        self._banner_row.setStretch(1, 1)

    def _get_encoders(self) -> None:
        get = self.session.app.get_encoders
        done = tr("Done. Your memories are being read again in the background.")
        run_with_progress(self, self.session, tr("Getting the memory models"), get, lambda _: self.session.tell(done))
