"""The scrolling list of messages. It holds only the range that has been looked at."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from assistant.types import Entry
from ui.window.chat.fold import Fold
from ui.window.chat.messages import Handlers, Placed, message_view
from ui.window.chat.pending import LiveReply, waiting_view
from ui.window.chat.turns import Turn
from ui.window.session import Session
from ui.window.theme import MARGIN
from ui.window.translation import tr
from ui.window.widgets import button, column, discard, refill, row, scrolling

_GAP = 14


@dataclass(frozen=True)
class _Drawn:
    placed: Placed
    view: QWidget


class Transcript(QWidget):
    wants_earlier = Signal()
    wants_latest = Signal()
    taken_back = Signal(object)  # A waiting turn.

    def __init__(self, session: Session, handlers: Handlers) -> None:
        super().__init__()
        self._session, self._handlers = session, handlers
        self._drawn: dict[int, _Drawn] = {}
        self._wanted: list[Placed] = []
        self._waiting_turns: list[Turn] = []
        self.live: LiveReply | None = None
        self._messages, self._reply, self._waiting = column(gap=_GAP), column(), column(gap=_GAP)
        self._earlier = button(tr("Show earlier messages"), self.wants_earlier.emit, "flat")
        self._latest = button(tr("Jump to the latest"), self.wants_latest.emit, "flat", "arrow-down")
        earlier, latest = row(None, self._earlier, None), row(None, self._latest, None)
        self._area = scrolling(column(earlier, self._messages, self._reply, self._waiting, latest, None, gap=_GAP))
        self.setLayout(column(self._area))
        # Positions are counted from the bottom, so that adding earlier messages does not move the view.
        self._from_bottom = 0
        self._bar = self._area.verticalScrollBar()
        self._bar.rangeChanged.connect(self._keep_position)
        self._bar.rangeChanged.connect(self._make_room_for_bar)
        self._bar.actionTriggered.connect(self._scrolled)
        self._builder = QTimer(self, singleShot=True, interval=1)
        self._builder.timeout.connect(self._build)

    def turn_page(self, direction: int) -> None:
        actions = self._bar.SliderAction
        self._bar.triggerAction(actions.SliderPageStepSub if direction < 0 else actions.SliderPageStepAdd)

    def clear(self) -> None:
        self.discard_views()
        self.scroll_to_end()

    def discard_views(self) -> None:
        self.show_entries([], has_earlier=False, has_later=False, idle=True)
        self.show_live(None)
        self.show_waiting([])

    def scroll_to_end(self) -> None:
        self._from_bottom = 0
        self._keep_position()

    def show_entries(self, entries: list[Entry], *, has_earlier: bool, has_later: bool, idle: bool) -> None:
        self._earlier.setVisible(has_earlier)
        self._latest.setVisible(has_later)
        own = [entry for entry in entries if entry.message.role == "user"]
        self._wanted = [
            Placed(
                entry,
                may_retry=idle and not has_later and entry is entries[-1],
                is_latest_own=bool(own) and entry is own[-1],
            )
            for entry in entries
        ]
        wanted_ids = {entry.message.id for entry in entries}
        for message_id in self._drawn.keys() - wanted_ids:
            self._remove(message_id)
        self._build()

    def show_live(self, turn: Turn | None) -> None:
        if self.live and self.live.turn is not turn:
            discard(self.live)
            self.live = None
        if turn and not self.live:
            self.live = LiveReply(turn)
            self._reply.addWidget(self.live)

    def show_waiting(self, turns: list[Turn]) -> None:
        if turns != self._waiting_turns:
            self._waiting_turns = turns
            refill(self._waiting, *(waiting_view(turn, partial(self.taken_back.emit, turn)) for turn in turns))

    def _build(self) -> None:
        """Builds the newest missing or stale message view. One at a time, so that the window never stalls."""
        stale = [placed for placed in reversed(self._wanted) if not self._is_drawn(placed)]
        if not stale:
            return
        placed = stale[0]
        message_id = placed.entry.message.id
        view = message_view(self._session, placed, self._handlers)
        if drawn := self._drawn.get(message_id):
            for old, new in zip(drawn.view.findChildren(Fold), view.findChildren(Fold), strict=False):
                new.set_open(old.is_open)
            self._remove(message_id)
        self._messages.insertWidget(sum(other < message_id for other in self._drawn), view)
        self._drawn[message_id] = _Drawn(placed, view)
        if len(stale) > 1:
            self._builder.start()

    def _is_drawn(self, placed: Placed) -> bool:
        drawn = self._drawn.get(placed.entry.message.id)
        return drawn is not None and drawn.placed == placed

    def _remove(self, message_id: int) -> None:
        view = self._drawn.pop(message_id).view
        self._messages.removeWidget(view)
        discard(view)

    def _make_room_for_bar(self) -> None:
        """Takes the scroll bar's width from the margin, so that the messages stay in line with the message box."""
        bar = self._bar.sizeHint().width() if self._bar.maximum() else 0
        if (content := self._area.widget()) and (layout := content.layout()):
            layout.setContentsMargins(MARGIN, _GAP, MARGIN - bar, _GAP)

    def _keep_position(self) -> None:
        if self._from_bottom == 0 or not self.live:
            self._bar.setValue(self._bar.maximum() - self._from_bottom)

    def _scrolled(self) -> None:
        self._from_bottom = self._bar.maximum() - self._bar.sliderPosition()
        if self._bar.sliderPosition() == 0 and self._earlier.isVisible():
            self.wants_earlier.emit()
