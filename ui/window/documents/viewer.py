"""A cited passage in its place: highlighted on the PDF's own page or the photo, or in the text around it."""

from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QStackedWidget, QTableView, QTextEdit, QWidget

from assistant.types import Hit, Page, Picture, cells_of, counted, is_a_picture, readable
from ui.window.dialogs import Dialog
from ui.window.session import Session
from ui.window.theme import theme
from ui.window.translation import tr
from ui.window.widgets import CENTRE, label

_WIDTH, _PAGE_WIDTH = 780, 720
_TEXT = Qt.ItemDataRole.DisplayRole
_MARKER = QColor(255, 236, 140)


def open_passage(parent: QWidget, session: Session, hit: Hit) -> None:
    window = parent.window()
    session.quick.run(window, partial(session.app.open_passage, hit), partial(_show, window, session, hit))


def open_rows(parent: QWidget, hits: list[Hit]) -> None:
    """Shows the rows behind an answer. The first names the columns."""
    names, *rows = (cells_of(readable(line)) for hit in hits for line in hit.text.splitlines())
    table = QTableView()
    table.setTabKeyNavigation(False)
    table.setModel(_Rows(names, rows, table))
    table.setAccessibleName(tr("The rows"))
    table.resizeColumnsToContents()
    table.horizontalHeader().setStretchLastSection(True)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.verticalHeader().hide()
    table.setMinimumHeight(min(max(240, parent.window().height() - 260), 80 + 32 * len(rows)))
    Dialog(parent, hits[0].citation, label(counted(len(rows), "row"), "small"), table, width=_WIDTH)


class _Rows(QAbstractTableModel):
    def __init__(self, names: list[str], rows: list[list[str]], parent: QWidget) -> None:
        super().__init__(parent)
        self._names, self._rows = names, rows

    def rowCount(self, parent: object = None) -> int:
        return len(self._rows)

    def columnCount(self, parent: object = None) -> int:
        return len(self._names)

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = _TEXT) -> str | None:
        return "".join(self._rows[index.row()][index.column() : index.column() + 1]) if role == _TEXT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> str | None:
        return self._names[section] if role == _TEXT and orientation == Qt.Orientation.Horizontal else None


def _show(window: QWidget, session: Session, hit: Hit, page: Page) -> None:
    text, views = QPlainTextEdit(readOnly=True), QStackedWidget()
    text.setAccessibleName(tr("The passage"))
    text.setPlainText(page.text)
    views.addWidget(text)
    views.setMinimumHeight(max(240, window.height() - 260))
    where = label(" · ".join(filter(None, [page.heading, page.path])), "small")
    drawing = label(tr("Finding these words in the picture…"), "small")
    dialog = Dialog(window, hit.citation, where, drawing, views, width=_WIDTH)
    drawing.setVisible(is_a_picture(page.path))
    dialog.confirm.setFocus()
    _highlight(text, page, hit)
    scale, cancel = window.devicePixelRatioF(), session.cancel_flag()
    dialog.finished.connect(cancel.set)
    draw = partial(session.app.draw_page, hit, round(_PAGE_WIDTH * scale), cancel)
    session.slow.run(views, draw, partial(_show_picture, views, drawing, scale))


def _highlight(text: QPlainTextEdit, page: Page, hit: Hit) -> None:
    start, stop = (len(page.text[:position].encode("utf-16-le")) // 2 for position in hit.spans[0])  # Qt counts UTF-16.
    cursor, style, marked = text.textCursor(), QTextCharFormat(), QTextEdit.ExtraSelection()
    cursor.setPosition(start)
    text.setTextCursor(cursor)
    text.centerCursor()
    cursor.setPosition(stop, QTextCursor.MoveMode.KeepAnchor)
    style.setBackground(QColor(theme().colours.warning))
    marked.cursor, marked.format = cursor, style
    text.setExtraSelections([marked])


def _show_picture(views: QStackedWidget, drawing: QWidget, scale: float, picture: Picture | None) -> None:
    drawing.hide()
    if not picture:
        return
    image = QImage(picture.rgb, picture.width, picture.height, 3 * picture.width, QImage.Format.Format_RGB888)
    pixmap = QPixmap.fromImage(image)
    boxes = [QRect(QPoint(*mark[:2]), QPoint(*mark[2:])).normalized().adjusted(-2, -2, 2, 2) for mark in picture.marks]
    with QPainter(pixmap) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Darken)
        for box in boxes:
            painter.fillRect(box, _MARKER)
    pixmap.setDevicePixelRatio(scale)
    sheet, area = label(centred=True), QScrollArea()
    sheet.setPixmap(pixmap)
    sheet.resize(pixmap.deviceIndependentSize().toSize())
    area.setAccessibleName(tr("The page"))
    area.setAlignment(CENTRE)
    area.setWidget(sheet)
    views.setCurrentIndex(views.addWidget(area))
    top = round(min((box.top() for box in boxes), default=0) / scale)
    QTimer.singleShot(0, area, lambda: area.verticalScrollBar().setValue(top - 80))
