"""The facts learned from imports, in groups. Whatever stays ticked is kept."""

import html
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from assistant.types import Fact, Group, counted
from ui.window.memory.editor import CATEGORY_NAMES
from ui.window.memory.reloading import Reloader
from ui.window.progress import run_with_progress
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import button, column, day_name, empty_state, frame, label, row

_ROWS_AT_ONCE = 200  # A longer group comes in parts, so that no single step holds up the window.
_TICKED, _UNTICKED, _MIXED = Qt.CheckState.Checked, Qt.CheckState.Unchecked, Qt.CheckState.PartiallyChecked


class ImportedView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._reloader = session, Reloader(self, session.quick)
        self._parts: list[list[Fact]] = []  # One for each top row.
        self._latest: list[Group] = []
        self._unwanted: set[int] = set()
        self._waiting = 0
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName(tr("What imports taught"))
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, 11 * self.fontMetrics().height() - 30)
        self.tree.itemExpanded.connect(self._fill)
        self.tree.itemChanged.connect(self._on_tick)
        self._summary, self._more = label(role="small"), button(tr("Show the newest"), self._rebuild, "link")
        self._done = button(tr("Keep the ticked ones"), self._settle, "primary")
        advice = label(
            tr("Untick what is wrong or unwanted, one by one or a group at once. Space ticks; → opens."), "muted"
        )
        footer = row(self._summary, self._more, self._done)
        footer.setStretch(0, 1)
        self._body = QStackedWidget()
        text = tr("What Tuckaway learns from imported chats gathers here, for you to look over.")
        self._body.addWidget(empty_state("download-simple", tr("Nothing new from imports"), text))
        self._body.addWidget(frame(column(advice, self.tree, footer)))
        self.setLayout(column(self._body))
        session.watch(self, ("facts", "jobs"), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._parts = []
        self.refresh()

    def refresh(self) -> None:
        app = self._session.app
        self._reloader.run(
            lambda: (app.group_imported_facts(), app.read_status().waiting), lambda got: self._take(*got)
        )

    def _take(self, groups: list[Group], waiting: int) -> None:
        """Takes newly loaded groups. New facts wait for a click, so rows do not move; erased ones go at once."""
        self._latest, self._waiting = groups, waiting
        present = {(fact.id, fact.text) for group in groups for fact in group.facts}
        if not self._parts or any((fact.id, fact.text) not in present for fact in self._shown):
            self._rebuild()
        self._show_summary()

    @property
    def _shown(self) -> list[Fact]:
        return [fact for part in self._parts for fact in part]

    def _rebuild(self) -> None:
        self.tree.clear()
        self._parts = []
        for group in self._latest:
            for start in range(0, len(group.facts), _ROWS_AT_ONCE):
                facts = group.facts[start : start + _ROWS_AT_ONCE]
                item = QTreeWidgetItem([_name(group, start), counted(len(facts), "fact")])
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
                item.setCheckState(0, self._state_of(facts))
                font = item.font(0)
                font.setBold(True)
                item.setFont(0, font)
                self._parts.append(facts)
                self.tree.addTopLevelItem(item)
        self._body.setCurrentIndex(bool(self._parts))
        if first := self.tree.topLevelItem(0):
            first.setExpanded(True)
            self.tree.setCurrentItem(first)
        self._show_summary()

    def _fill(self, item: QTreeWidgetItem) -> None:
        if not item.childCount():
            facts = self._parts[self.tree.indexOfTopLevelItem(item)]
            rows = [QTreeWidgetItem([fact.text, day_name(fact.said_at)]) for fact in facts]
            for fact, child in zip(facts, rows, strict=True):
                child.setCheckState(0, self._state_of([fact]))
                child.setToolTip(0, _as_tip(fact.text))
            item.addChildren(rows)

    def _on_tick(self, item: QTreeWidgetItem) -> None:
        top = item.parent() or item
        facts = self._parts[self.tree.indexOfTopLevelItem(top)]
        ids = {fact.id for fact in (facts if item is top else [facts[top.indexOfChild(item)]])}
        self._unwanted = self._unwanted | ids if item.checkState(0) == _UNTICKED else self._unwanted - ids
        self.tree.blockSignals(True)
        top.setCheckState(0, self._state_of(facts))
        for position, fact in enumerate(facts):
            if child := top.child(position):
                child.setCheckState(0, self._state_of([fact]))
        self.tree.blockSignals(False)
        self._show_summary()

    def _state_of(self, facts: list[Fact]) -> Qt.CheckState:
        unwanted = sum(fact.id in self._unwanted for fact in facts)
        return _TICKED if not unwanted else _UNTICKED if unwanted == len(facts) else _MIXED

    def _show_summary(self) -> None:
        shown = self._shown
        unwanted = sum(fact.id in self._unwanted for fact in shown)
        parts = [tr("{kept:,} to keep, {unwanted:,} to discard.", kept=len(shown) - unwanted, unwanted=unwanted)]
        if self._waiting:
            parts.append(tr("Still learning: {count:,} messages to go.", count=self._waiting))
        self._summary.setText(" ".join(parts))
        self._more.setVisible(sum(len(group.facts) for group in self._latest) > len(shown))

    def _settle(self) -> None:
        def settled(_: None) -> None:
            self._parts, self._unwanted = [], set()
            self.refresh()

        work = partial(self._session.app.settle_imported_facts, self._shown, set(self._unwanted))
        run_with_progress(self, self._session, tr("Keeping the ticked ones"), work, settled)


def _as_tip(text: str) -> str:
    """Escapes text as HTML for a tooltip, as Qt would otherwise guess whether it is HTML."""
    return f"<p>{html.escape(text)}</p>"


def _name(group: Group, start: int) -> str:
    names = CATEGORY_NAMES | {"suggested": tr("Notes from another assistant")}
    name = group.person[:1].upper() + group.person[1:] or names.get(group.category, tr("Other"))
    return tr("{name}, continued", name=name) if start else name
