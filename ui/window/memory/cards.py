"""A column of cards that never holds up the window."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ui.window.widgets import column, discard


class Cards(QWidget):
    """Builds cards one at a time, as each takes milliseconds, and keeps any whose item is unchanged."""

    filled = Signal()  # The last of the missing cards has been made.

    def __init__(self, make: Callable[[Any], QWidget]) -> None:
        super().__init__()
        self._make, self._column = make, column(None, gap=10)
        self._items: Sequence[Any] = []
        self._cards: list[QWidget | None] = []
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._add_next)
        self.setLayout(self._column)

    def show_items(self, items: Sequence[Any]) -> None:
        cards: list[QWidget | None] = [None] * len(items)
        last = -1
        for item, card in zip(self._items, self._cards, strict=True):
            if card and item in items[last + 1 :]:
                last = items.index(item, last + 1)
                cards[last] = card
            elif card:
                self._column.removeWidget(card)
                discard(card)
        self._items, self._cards = items, cards
        self._add_next()

    def _add_next(self) -> None:
        if None in self._cards:
            position = self._cards.index(None)
            self._cards[position] = card = self._make(self._items[position])
            self._column.insertWidget(position, card)
            self._timer.start()
            if None not in self._cards:
                self.filled.emit()
