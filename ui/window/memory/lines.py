"""Lines of "About you", each of which opens its fact."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLayout, QPushButton, QSizePolicy, QWidget

from ui.window.memory.rows import Row, RowList
from ui.window.memory.summary import Line
from ui.window.session import Session
from ui.window.theme import set_icon, theme
from ui.window.translation import tr
from ui.window.widgets import Part, button, column, label, refill, row

_MOST_AS_BUTTONS = 30  # More than these would be slow to make, so they go in a list that scrolls.
_ROWS_IN_VIEW = 7
_TOP = Qt.AlignmentFlag.AlignTop


class LineButton(QPushButton):
    """A button that opens a line's fact. Unlike a plain button's, its text wraps."""

    def __init__(self, session: Session, line: Line, *parts: Part) -> None:
        super().__init__()
        self._content: QLayout = row(*parts)
        self._content.setContentsMargins(6, 3, 6, 3)
        self.setLayout(self._content)
        self.setProperty("role", "line")
        self.setAccessibleName(", ".join(filter(None, (line.caption, line.text, line.note))))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(True)
        self.clicked.connect(lambda: session.open_fact.emit(line.fact_id))

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()


class Lines(QWidget):
    """Shows the first few lines, and a button for the rest. `opened` names the groups that are expanded, and outlives
    this widget, which is made anew when one of its facts changes."""

    def __init__(
        self,
        session: Session,
        name: str,
        lines: list[Line],
        opened: set[str],
        *,
        first: int,
        narrow: bool = False,
        every_caption: bool = False,
    ) -> None:
        super().__init__()
        self._session, self._name, self._lines, self._opened = session, name, lines, opened
        self._caption_width, self._every_caption = theme().size * (6 if narrow else 8), every_caption
        # Keep conflicting facts together, and never hide just one line, as the button takes as much room.
        while first < len(lines) and (lines[first].rivals_previous or first == len(lines) - 1):
            first += 1
        self._first, self._rest = first, column(gap=0)
        self._toggle = button("", self._switch, "link", "caret-down")
        more = [row(self._toggle, None)] if first < len(lines) else []
        self.setLayout(column(*map(self._button, range(min(first, len(lines)))), self._rest, *more, gap=0))
        if more:
            self._show_rest()

    def _switch(self) -> None:
        self._opened ^= {self._name}
        self._show_rest()

    def _show_rest(self) -> None:
        rest, is_open = range(self._first, len(self._lines)), self._name in self._opened
        parts: list[QWidget] = []
        if is_open:
            parts = [self._list()] if len(rest) > _MOST_AS_BUTTONS else [self._button(position) for position in rest]
        refill(self._rest, *parts)
        # Tab would otherwise come to the new lines only after the rest of the page.
        for earlier, later in zip([self._toggle, *parts], parts, strict=False):
            QWidget.setTabOrder(earlier, later)
        text = tr("Show fewer") if is_open else tr("Show {count:,} more", count=len(rest))
        self._toggle.setText(f" {text}")
        self._toggle.setAccessibleName(text)
        set_icon(self._toggle, "caret-up" if is_open else "caret-down")

    def _button(self, position: int) -> QWidget:
        line = self._lines[position]
        is_repeat = not self._every_caption and position > 0 and self._lines[position - 1].caption == line.caption
        caption, text = label("" if is_repeat else line.caption, "muted"), label(line.text)
        caption.setFixedWidth(self._caption_width)
        caption.setAlignment(_TOP)
        text.setAlignment(_TOP)
        body = column(text, *([label(line.note, "small")] if line.note else []), gap=0)
        return LineButton(self._session, line, *([caption] if line.caption else []), body)

    def _list(self) -> RowList:
        rest = RowList(
            tr("More facts"), lambda line: Row(line.text, " · ".join(filter(None, (line.caption, line.note))))
        )
        rest.setSelectionMode(RowList.SelectionMode.NoSelection)
        rest.show_items(self._lines[self._first :])
        rest.setFixedHeight(_ROWS_IN_VIEW * rest.sizeHintForRow(0))
        for signal in (rest.clicked, rest.activated):
            signal.connect(lambda index: self._session.open_fact.emit(rest.items[index.row()].fact_id))
        return rest
