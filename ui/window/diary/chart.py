"""A total or a habit as bars, by week or by month."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from assistant.types import Series
from ui.window.memory.reloading import Reloader
from ui.window.session import Session
from ui.window.theme import theme
from ui.window.translation import tr
from ui.window.widgets import Choices, column, empty_state, row

_LABEL_HEIGHT = 22


class ChartView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._reloader = session, Reloader(self, session.quick)
        self._series: list[Series] = []
        self.what, self.by = (
            Choices(tr("What to chart")),
            Choices(tr("Period"), [(tr("By week"), "week"), (tr("By month"), "month")]),
        )
        self.what.setSizeAdjustPolicy(Choices.SizeAdjustPolicy.AdjustToContents)
        self.bars, self._body = _Bars(), QStackedWidget()
        self._body.addWidget(self.bars)
        text = tr("Tell Tuckaway what you spend and do, such as “ran 5k” or “£12 on lunch”.")
        self._body.addWidget(empty_state("chart-bar", tr("Nothing to chart yet"), text))
        self.setLayout(column(row(self.what, self.by, None), self._body))
        self.what.activated.connect(self._draw)
        self.by.activated.connect(self.refresh)
        session.watch(self, ("diary", "settings"), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        self._reloader.run(partial(self._session.app.chart_events, self.by.currentData()), self._show)

    def _show(self, series: list[Series]) -> None:
        chosen, self._series = self.what.currentText(), series
        self.what.clear()
        self.what.addItems([each.name for each in series])
        self.what.setCurrentIndex(max(0, self.what.findText(chosen)))
        self.what.setVisible(bool(series))
        self._body.setCurrentIndex(not series)
        self._draw()

    def _draw(self) -> None:
        if self._series:
            self.bars.show_series(self._series[self.what.currentIndex()], is_by_month=self.by.currentData() == "month")


class _Bars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.series, self._names = Series("", []), list[str]()
        self.setMinimumHeight(200)

    def show_series(self, series: Series, *, is_by_month: bool) -> None:
        self.series = series
        self._names = [f"{bar.first:%b}" if is_by_month else f"{bar.first.day} {bar.first:%b}" for bar in series.bars]
        self.setAccessibleName(series.name)
        self.setAccessibleDescription(
            "; ".join(f"{name}: {bar.written}" for name, bar in zip(self._names, series.bars, strict=True))
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, bars = theme().colours, self.series.bars
        step, floor = self.width() / (len(bars) or 1), min(self.height(), 420) - _LABEL_HEIGHT
        scale = (floor - 2 * _LABEL_HEIGHT) / (max((bar.number for bar in bars), default=0) or 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = self.font()
            font.setPixelSize(theme().size - 3)
            painter.setFont(font)
            painter.setPen(QColor(colours.border))
            painter.drawLine(0, floor, self.width(), floor)
            for position, (name, bar) in enumerate(zip(self._names, bars, strict=True)):
                left, top = position * step, floor - bar.number * scale
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.accent))
                painter.drawRoundedRect(QRectF(left + 0.2 * step, top, 0.6 * step, floor - top), 3, 3)
                fits = painter.fontMetrics().horizontalAdvance(bar.written) < step
                figure = bar.written if fits else f"{bar.number:,.0f}"
                for text, colour, y in (
                    (figure * bool(bar.number), colours.text, top - _LABEL_HEIGHT),
                    (name, colours.muted, floor),
                ):
                    painter.setPen(QColor(colour))
                    painter.drawText(QRectF(left, y, step, _LABEL_HEIGHT), Qt.AlignmentFlag.AlignCenter, text)
