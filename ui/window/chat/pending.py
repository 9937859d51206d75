"""Turns that are not in the store yet: the reply that is being written, and the messages that wait."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from assistant.types import events, shortened
from ui.window.chat.fold import Fold
from ui.window.chat.messages import bubble
from ui.window.chat.text_views import MarkdownView
from ui.window.chat.turns import Turn
from ui.window.connections.servers import approval
from ui.window.translation import tr
from ui.window.widgets import button, column, frame, label, refill, row

_REDRAW_MS = 60
_BAR_WIDTH = 140
_SHOWN_OF_THINKING = 4000


class LiveReply(QWidget):
    """The reply being streamed. Drawn from the turn alone, so it can be rebuilt when the user returns to the chat."""

    def __init__(self, turn: Turn) -> None:
        super().__init__()
        self.turn = turn
        self._reading = label(tr("Reading…"), "muted", wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(tr("Reading progress"))
        self._bar.setFixedWidth(_BAR_WIDTH)
        self._progress = frame(row(self._reading, self._bar, None, gap=10))
        self._fold = Fold(tr("Thinking…"), lambda: [label(turn.thinking[-_SHOWN_OF_THINKING:], "small")])
        self._body, self._approval = MarkdownView(), column()
        self._question: events.ConfirmCall | None = None
        self.setLayout(column(self._progress, self._approval, self._fold, self._body, gap=2))
        self._timer = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._timer.timeout.connect(self._redraw)
        self._redraw()

    def catch_up(self) -> None:
        """Schedules a redraw. A burst of tokens makes only one."""
        if not self._timer.isActive():
            self._timer.start()

    def _redraw(self) -> None:
        if self._question is not self.turn.question:
            self._question = self.turn.question
            refill(self._approval, *([approval(self._question)] if self._question else []))
        self._progress.setVisible(not self.turn.reply and not self.turn.thinking and not self._question)
        self._show_reading()
        self._fold.setVisible(bool(self.turn.thinking))
        self._fold.refresh()
        self._body.show_markdown(self.turn.reply)

    def _show_reading(self) -> None:
        reading = self.turn.reading
        if working := self.turn.working:
            self._reading.setText(f"{shortened(working.doing, 60)}…")
            self._bar.setValue(100 * working.done // (working.total or 1))
            self._bar.setVisible(bool(working.total))
            return
        if reading and reading.takes_a_while:
            is_its_own = len(self.turn.text) > 2 * reading.total  # A token is about four characters.
            what = (
                tr("Reading your message")
                if is_its_own
                else tr("Getting ready for this chat, which is needed only once")
            )
            self._reading.setText(tr("{what}… {percent}%", what=what, percent=reading.percent))
            self._bar.setValue(reading.percent)
        else:
            self._reading.setText(tr("Reading…"))
        self._bar.setVisible(bool(reading and reading.takes_a_while))


def waiting_view(turn: Turn, take_back: Callable[[], None]) -> QWidget:
    if not turn.text:
        caption = tr("Waiting to try again")
    elif turn.replacing:
        caption = tr("Waiting to replace an earlier message")
    else:
        caption = tr("Waiting to send")
    layout = column(gap=2)
    if turn.text:
        layout.addLayout(row(40, None, bubble(turn.text, waiting=True), gap=0))
    layout.addLayout(
        row(None, label(caption, "small", wrap=False), button(tr("Take back"), take_back, "link", "arrow-u-up-left"))
    )
    return frame(layout)
