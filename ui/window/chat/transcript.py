"""The scrolling list of messages. It holds only the stretch that has been looked at."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from assistant.chats import Entry
from ui.window.chat.messages import Fold, Handlers, message_view
from ui.window.chat.text_views import MarkdownView
from ui.window.session import Session
from ui.window.widgets import button, column, discard, label, row, scrolling

_REDRAW_MS = 60


class LiveReply(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text, self._thinking = "", ""
        self._waiting = label("Reading…", "muted")
        self._fold = Fold("Thinking…", lambda: [label(self._thinking[-4000:], "small")])
        self._body = MarkdownView()
        self.setLayout(column(self._waiting, self._fold, self._body, gap=2))
        self._fold.hide()
        self._timer = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._timer.timeout.connect(self._redraw)

    def append(self, text: str = "", thinking: str = "") -> None:
        first = not self.text and not self._thinking
        self.text += text
        self._thinking += thinking
        if first:
            self._redraw()
        elif not self._timer.isActive():
            self._timer.start()

    def _redraw(self) -> None:
        self._waiting.hide()
        self._fold.setVisible(bool(self._thinking))
        self._fold.refresh()
        self._body.show_markdown(self.text)


class Transcript(QWidget):
    wants_earlier = Signal()
    wants_latest = Signal()

    def __init__(self, session: Session, handlers: Handlers) -> None:
        super().__init__()
        self._session, self._handlers = session, handlers
        self._views: dict[int, tuple[tuple[Entry, bool], QWidget]] = {}
        self._wanted: list[tuple[Entry, bool]] = []
        self.live: LiveReply | None = None
        self._messages, self._tail = column(gap=14), column()
        self._earlier = button("Show earlier messages", self.wants_earlier.emit, "flat")
        self._latest = button("Jump to the latest", self.wants_latest.emit, "flat", "arrow-down")
        self._area = scrolling(
            column(
                row(None, self._earlier, None), self._messages, self._tail, row(None, self._latest, None), None, gap=14
            )
        )
        self.setLayout(column(self._area))
        # Positions are counted from the bottom, so that adding earlier messages does not move the view.
        self._from_bottom = 0
        self._bar = self._area.verticalScrollBar()
        self._bar.rangeChanged.connect(self._keep_position)
        self._bar.actionTriggered.connect(self._scrolled)
        self._builder = QTimer(self, singleShot=True, interval=1)
        self._builder.timeout.connect(self._build)

    def clear(self) -> None:
        self.show_entries([], has_earlier=False, has_later=False, idle=True)
        self.end_live()
        self.scroll_to_end()

    def scroll_to_end(self) -> None:
        self._from_bottom = 0
        self._keep_position()

    def show_entries(self, entries: list[Entry], *, has_earlier: bool, has_later: bool, idle: bool) -> None:
        self._earlier.setVisible(has_earlier)
        self._latest.setVisible(has_later)
        self._wanted = [(entry, idle and not has_later and entry is entries[-1]) for entry in entries]
        wanted_ids = {entry.message.id for entry in entries}
        for message_id in self._views.keys() - wanted_ids:
            self._remove(message_id)
        self._build()

    def begin_live(self) -> None:
        self.end_live()
        self.live = LiveReply()
        self._tail.addWidget(self.live)
        self.scroll_to_end()

    def end_live(self) -> None:
        if self.live:
            discard(self.live)
            self.live = None

    def _build(self) -> None:
        """One view at a time, newest first, so that the window never stalls."""
        stale = [key for key in reversed(self._wanted) if self._views.get(key[0].message.id, (None,))[0] != key]
        if not stale:
            return
        entry, is_last = stale[0]
        message_id = entry.message.id
        view = message_view(self._session, entry, self._handlers, is_last=is_last)
        if message_id in self._views:
            for old, new in zip(self._views[message_id][1].findChildren(Fold), view.findChildren(Fold), strict=False):
                new.set_open(old.is_open)
            self._remove(message_id)
        self._messages.insertWidget(sum(other < message_id for other in self._views), view)
        self._views[message_id] = ((entry, is_last), view)
        if len(stale) > 1:
            self._builder.start()

    def _remove(self, message_id: int) -> None:
        view = self._views.pop(message_id)[1]
        self._messages.removeWidget(view)
        discard(view)

    def _keep_position(self) -> None:
        if self._from_bottom == 0 or not self.live:
            self._bar.setValue(self._bar.maximum() - self._from_bottom)

    def _scrolled(self) -> None:
        self._from_bottom = self._bar.maximum() - self._bar.sliderPosition()
        if self._bar.sliderPosition() == 0 and self._earlier.isVisible():
            self.wants_earlier.emit()
