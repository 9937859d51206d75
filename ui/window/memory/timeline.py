"""The Timeline: a diary of days, charts of it, and every message."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from ui.window import transfer
from ui.window.diary.chart import ChartView
from ui.window.diary.days import DaysView
from ui.window.memory.message_log import MessagesView
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import button, column, row


class TimelineView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.days, self.chart, self.messages = DaysView(session), ChartView(session), MessagesView(session)
        stack, group, tabs = QStackedWidget(), QButtonGroup(self), []
        for name, view in ((tr("Days"), self.days), (tr("Charts"), self.chart), (tr("Messages"), self.messages)):
            stack.addWidget(view)
            tabs.append(button(name, partial(stack.setCurrentWidget, view), "flat"))
            tabs[-1].setCheckable(True)
            tabs[-1].setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # Or the focus ring would stay on another tab.
            group.addButton(tabs[-1])
        tabs[0].setChecked(True)
        export = button(tr("Export the log"), partial(transfer.export_log, self, session), "flat", "export")
        self.setLayout(column(row(*tabs, None, export, gap=2), stack))
