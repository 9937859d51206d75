"""A two-line list that stays smooth at any length, for facts and for the timeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ui.window.theme import icon, theme

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Row:
    text: str
    caption: str = ""
    icon: str = ""
    dimmed: bool = False
    heading: bool = False


class _Model(QAbstractListModel):
    def __init__(self, parent: QListView, describe: Callable[[Any], Row]) -> None:
        super().__init__(parent)
        self.items: Sequence[Any] = []
        self.describe = describe

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        row = self.describe(self.items[index.row()])
        return f"{row.text}. {row.caption}"


class _Delegate(QStyledItemDelegate):
    def __init__(self, parent: QListView, model: _Model) -> None:
        super().__init__(parent)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, theme().size * 2 + 26)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colours = self._model.describe(self._model.items[index.row()]), theme().colours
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
    """Items are described only when they are drawn. An item with an `id` stays selected across refreshes."""

    def __init__(self, name: str, describe: Callable[[Any], Row]) -> None:
        super().__init__()
        self._model = _Model(self, describe)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self, self._model))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(1000)
        self.setMouseTracking(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    @property
    def items(self) -> Sequence[Any]:
        return self._model.items

    def selected(self) -> list[Any]:
        spans = self.selectionModel().selection()
        return [
            self.items[row] for i in range(spans.count()) for row in range(spans.at(i).top(), spans.at(i).bottom() + 1)
        ]

    def show_items(self, items: Sequence[Any], select: set[int] | None = None) -> None:
        def ids(of: Sequence[Any]) -> list[Any]:
            return [getattr(item, "id", item) for item in of]

        wanted = select or set(ids(self.selected()[:200]))
        kept = len(self.items)
        if ids(items[:kept]) == ids(self.items) and not select and kept:
            if len(items) > kept:
                self._model.beginInsertRows(_ROOT, kept, len(items) - 1)
                self._model.items = items
                self._model.endInsertRows()
            self._model.items = items
            self.viewport().update()
            return
        position = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.items = items
        self._model.endResetModel()
        self.verticalScrollBar().setValue(position)
        for row, key in enumerate(ids(items) if wanted else []):
            if key in wanted:
                self.selectionModel().setCurrentIndex(self._model.index(row), QItemSelectionModel.SelectionFlag.Select)
