"""A two-line list that stays smooth at any length, for facts and for the timeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    QStringListModel,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ui.window.theme import icon, theme

Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Row:
    text: str
    caption: str = ""
    icon: str = ""
    dimmed: bool = False
    heading: bool = False


class _Model(QStringListModel):
    """A model whose empty strings only give it a length. Qt asks for that once for every row that it lays out, which
    in Python would mean waiting for the interpreter's lock each time."""

    def __init__(self, rows: "RowList") -> None:
        super().__init__(rows)
        self._rows = rows

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.AccessibleTextRole or not 0 <= index.row() < len(self._rows.items):
            return None
        row = self._rows.row_at(index.row())
        return f"{row.text}. {row.caption}"


class _Delegate(QStyledItemDelegate):
    def __init__(self, rows: "RowList") -> None:
        super().__init__(rows)
        self._rows = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, theme().size * 2 + 26)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colours = self._rows.row_at(index.row()), theme().colours
        box, state = option.rect.adjusted(1, 1, -1, -1), QStyle.StateFlag
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (state.State_Selected | state.State_MouseOver | state.State_HasFocus):
            painter.setPen(
                QColor(colours.accent) if option.state & state.State_HasFocus else QColor(Qt.GlobalColor.transparent)
            )
            painter.setBrush(QColor(colours.soft if option.state & state.State_Selected else colours.hover))
            painter.drawRoundedRect(box, 8, 8)
        if row.icon:
            icon(row.icon).paint(painter, QRect(box.left() + 10, box.center().y() - 9, 18, 18))
        box = box.adjusted(38 if row.icon else 10, 8, -8, -8)
        for text, size, colour, edge in (
            (row.text, theme().size, colours.muted if row.dimmed else colours.text, Qt.AlignmentFlag.AlignTop),
            (row.caption, theme().size - 2, colours.muted, Qt.AlignmentFlag.AlignBottom),
        ):
            font = QFont(option.font)
            font.setPixelSize(size)
            font.setBold(row.heading)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            side = Qt.AlignmentFlag.AlignBottom if row.heading else edge
            painter.drawText(box, side, QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width()))
        painter.restore()


class RowList(QListView):
    """A list that calls `describe` only for rows being drawn. An item with an `id` stays selected across refreshes."""

    def __init__(self, name: str, describe: Callable[[Any], Row]) -> None:
        super().__init__()
        self.items: Sequence[Any] = []
        self._describe, self._model = describe, _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setMouseTracking(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    def row_at(self, position: int) -> Row:
        return self._describe(self.items[position])

    def keys_of(self, items: Sequence[Any]) -> Sequence[Any]:
        return [getattr(item, "id", item) for item in items]

    def keyboardSearch(self, search: str) -> None:
        """Turns off type-to-search: Qt would look through every row, and find no text."""

    def selected(self) -> list[Any]:
        selection = self.selectionModel().selection()
        spans = (selection.at(position) for position in range(selection.count()))
        return [item for span in spans for item in self.items[span.top() : span.bottom() + 1]]

    def show_items(self, items: Sequence[Any], select: set[int] | None = None) -> None:
        keys = self.keys_of(items)
        if not select and self.items and keys[: len(self.items)] == self.keys_of(self.items):
            kept, self.items = len(self.items), items
            if len(items) > kept:
                self._model.insertRows(kept, len(items) - kept)
        else:
            wanted, row = select or set(self.keys_of(self.selected())), self.currentIndex().row()
            current = min(select) if select else self.keys_of([self.items[row]])[0] if row >= 0 else None
            self.items = items
            self._model.setStringList([""] * len(items))
            self._select(keys, wanted, current, scroll=bool(select))
        self.viewport().update()

    def _select(self, keys: Sequence[Any], wanted: set[Any], current: Any, *, scroll: bool) -> None:
        """Selects the `wanted` keys in one step, as each change of selection emits a signal."""
        if current is not None and current in keys:
            index, position = self._model.index(keys.index(current)), self.verticalScrollBar().value()
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            if scroll:
                self.scrollTo(index)
            else:
                self.verticalScrollBar().setValue(position)
        spans, row = QItemSelection(), 0
        for is_wanted, run in groupby(keys if wanted else [], wanted.__contains__):
            count = len(list(run))
            if is_wanted:
                spans.select(self._model.index(row), self._model.index(row + count - 1))
            row += count
        self.selectionModel().select(spans, QItemSelectionModel.SelectionFlag.Select)
