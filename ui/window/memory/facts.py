"""The list of facts, with search, filters and a detail pane."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from assistant.types import Fact, FactDetails, FactFilter, FactListing, counted
from ui.window import transfer
from ui.window.memory import detail
from ui.window.memory.editor import CATEGORY_NAMES, edit_fact
from ui.window.memory.forgetting import forget_facts
from ui.window.memory.lazy_rows import LazyRowList
from ui.window.memory.reloading import Reloader
from ui.window.memory.rows import Row
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import (
    Choices,
    button,
    column,
    day_name,
    empty_state,
    field,
    frame,
    label,
    refill,
    row,
    scrolling,
)

_STATES = [
    (tr("Current"), "current"),
    (tr("Pinned"), "pinned"),
    (tr("Fading"), "fading"),
    (tr("Outdated"), "ended"),
    (tr("To review"), "review"),
    (tr("Any state"), "any"),
]
_ORDERS = [
    (tr("Newest"), "newest"),
    (tr("Oldest"), "oldest"),
    (tr("Strongest"), "strongest"),
    (tr("Weakest"), "weakest"),
    (tr("A to Z"), "alphabetical"),
]


class FactsView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._people: list[str] = []
        self._reveal: set[int] | None = None
        self._listing, self._details = Reloader(self, session.quick), Reloader(self, session.quick)
        self._shown: FactDetails | None = None
        self.search = field(tr("Search facts"))
        self.search.setClearButtonEnabled(True)
        self.category = Choices(
            tr("Kind"), [(tr("Any kind"), None), *((name, key) for key, name in CATEGORY_NAMES.items())]
        )
        self.person = Choices(tr("Person"), [(tr("Anyone"), None), (tr("You"), "")])
        self.state = Choices(tr("State"), _STATES)
        self.order = Choices(tr("Order"), _ORDERS)
        filters = (self.category, self.person, self.state, self.order)
        self.list = LazyRowList(tr("Facts"), session.quick, self._read, _describe)
        self._detail = column(gap=6)
        self._pane = scrolling(self._detail, margin=14)
        self._pane.setObjectName("aside")
        self._pane.setMinimumWidth(262)
        self._pane.setMaximumWidth(380)
        both = row(self.list, self._pane)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self._body = QStackedWidget()
        self._body.addWidget(frame(both))
        self._body.addWidget(
            empty_state(
                "brain", tr("Nothing remembered yet"), tr("Tell Tuckaway about yourself in a chat, or add a fact here.")
            )
        )
        self._body.addWidget(
            empty_state("magnifying-glass", tr("No fact matches"), tr("Try other words, or clear the filters."))
        )
        self._count = label(role="small", wrap=False)
        add = button(tr("Add"), lambda: edit_fact(self, session), "primary", "plus")
        export = button(tr("Export as Markdown"), lambda: transfer.export_facts(self, session), "icon", "export")
        self.setLayout(column(row(self.search, export, add), row(*filters, gap=6), self._body, self._count))

        self.search.textChanged.connect(self.refresh)
        for choices in filters:
            choices.setSizeAdjustPolicy(Choices.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choices.activated.connect(self.refresh)
        self.list.selectionModel().selectionChanged.connect(self._show_selection)
        self.list.activated.connect(lambda index: self._edit(self.list.items[index.row()]))
        QShortcut(QKeySequence("Del"), self.list, self._forget, context=Qt.ShortcutContext.WidgetShortcut)
        session.watch(self, ("facts", "settings"), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def reveal(self, fact_id: int) -> None:
        self._reveal = {fact_id}
        self.category.setCurrentIndex(0)
        self.person.setCurrentIndex(0)
        self.state.setCurrentText(tr("Any state"))
        self.search.clear()
        self.refresh()

    def refresh(self) -> None:
        chosen = (choices.currentData() for choices in (self.category, self.person, self.state, self.order))
        wanted = FactFilter(self.search.text(), *chosen)
        self._listing.run(partial(self._session.app.find_facts, wanted), partial(self._show, self._reveal))

    def _read(self, ids: list[int]) -> dict[int, tuple[Fact, float]]:
        facts = self._session.app.get_facts(ids)
        strengths = self._session.app.measure_strengths(facts)
        return {fact.id: (fact, strengths[fact.id]) for fact in facts}

    def _show(self, reveal: set[int] | None, listing: FactListing) -> None:
        if listing.people != self._people and self.person.currentIndex() < 2:
            self._people = listing.people
            self.person.model().removeRows(2, self.person.count() - 2)
            for name in listing.people:
                self.person.addItem(name[:1].upper() + name[1:], name)
        when_empty = 2 if listing.any_found or self.search.text() else 1
        self._body.setCurrentIndex(0 if listing.ids else when_empty)
        self.list.show_items(listing.ids, reveal)
        if reveal is self._reveal:
            self._reveal = None
        self._count.setText(counted(len(listing.ids), "fact"))
        self._show_selection()

    def _show_selection(self) -> None:
        ids = self.list.selected()
        self._pane.setVisible(bool(ids))
        if len(ids) == 1:
            self._details.run(partial(self._session.app.describe_fact, ids[0]), self._show_details)
        else:
            self._shown = None
            refill(
                self._detail,
                label(tr("{count:,} facts selected", count=len(ids)), "heading"),
                row(button(tr("Forget them…"), self._forget, "danger"), None),
                None,
            )

    def _show_details(self, details: FactDetails | None) -> None:
        if details and details != self._shown and self.list.selected() == [details.fact.id]:
            self._shown = details
            refill(self._detail, *detail.parts(self, self._session, details))

    def _edit(self, fact_id: int) -> None:
        def edit(facts: list[Fact]) -> None:
            for fact in facts:
                edit_fact(self, self._session, fact)

        self._session.quick.run(self, partial(self._session.app.get_facts, [fact_id]), edit)

    def _forget(self) -> None:
        if ids := self.list.selected():
            forget_facts(self, self._session, ids)


def _describe(read: tuple[Fact, float]) -> Row:
    fact, state = read[0], detail.state_of(*read)
    caption = [CATEGORY_NAMES.get(fact.category), day_name(fact.said_at), state if state != tr("Current") else ""]
    return Row(fact.text, " · ".join(filter(None, caption)), dimmed=fact.ended)
