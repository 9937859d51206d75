"""A line that opens to show more."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from ui.window.theme import set_icon
from ui.window.widgets import Part, button, column, frame, refill, row


class Fold(QWidget):
    """A title that expands to show `content`, which is built only when it is opened."""

    def __init__(self, title: str, content: Callable[[], list[Part]], *before: Part, after: Part = None) -> None:
        super().__init__()
        self._content = content
        self._body = column()
        self._body.setContentsMargins(12, 2, 0, 2)
        self._aside = frame(self._body, "aside")
        self.toggle = button(title, lambda: self.set_open(not self.is_open), "link", "caret-right")
        self.setLayout(column(row(*before, self.toggle, after, gap=0), self._aside, gap=4))
        self._aside.hide()

    @property
    def is_open(self) -> bool:
        return not self._aside.isHidden()

    def refresh(self) -> None:
        if self.is_open:
            refill(self._body, *self._content())

    def set_open(self, is_open: bool) -> None:
        self._aside.setVisible(is_open)
        set_icon(self.toggle, "caret-down" if is_open else "caret-right")
        self.refresh()
