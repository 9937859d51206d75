"""The Memory page and its views."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from ui.window.memory.facts import FactsView
from ui.window.memory.imported import ImportedView
from ui.window.memory.map import MapView
from ui.window.memory.profile import ProfileView
from ui.window.memory.review import ReviewView
from ui.window.memory.timeline import TimelineView
from ui.window.session import Session
from ui.window.theme import MARGIN
from ui.window.translation import tr
from ui.window.widgets import button, column, label, row


class MemoryPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.facts = FactsView(session)
        self._makers: dict[str, Callable[[], QWidget]] = {
            tr("About you"): partial(ProfileView, session),
            tr("Facts"): lambda: self.facts,
            tr("Timeline"): partial(TimelineView, session),
            tr("Map"): partial(MapView, session),
            tr("Review"): partial(ReviewView, session),
            tr("Imported"): partial(ImportedView, session),
        }
        self.views: dict[str, QWidget] = {}  # Each is made when it is first shown.
        self._stack, group = QStackedWidget(), QButtonGroup(self)
        self._tabs = {name: button(name, partial(self.show_view, name), "tab") for name in self._makers}
        for tab in self._tabs.values():
            tab.setCheckable(True)
            group.addButton(tab)
        layout = column(
            row(label(tr("Memory"), "title", wrap=False), None, *self._tabs.values(), gap=2), self._stack, gap=12
        )
        layout.setContentsMargins(MARGIN, 14, MARGIN, 8)
        self.setLayout(layout)
        # Building the first view and drawing it each take a few frames, so let the event loop run between them.
        QTimer.singleShot(1, self, lambda: None if self.views else self.show_view(tr("Facts")))

    def show_view(self, name: str) -> None:
        if name not in self.views:
            self.views[name] = self._makers[name]()
            self.views[name].setAccessibleName(name)
            self._stack.addWidget(self.views[name])
        self._tabs[name].setChecked(True)
        self._stack.setCurrentWidget(self.views[name])

    def show_fact(self, fact_id: int) -> None:
        self.show_view(tr("Facts"))
        self.facts.reveal(fact_id)
