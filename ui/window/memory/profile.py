""" "About you": what matters most, by whom it is about. Each line opens its fact."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from assistant.types import Fact, Section
from ui.window.memory.cards import Cards
from ui.window.memory.editor import CATEGORY_NAMES
from ui.window.memory.reloading import Reloader
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Part, button, card, column, empty_state, label, row, scrolling

_MOST_LINES = 30  # Only the card of dangers can have so many.


class ProfileView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._cards = session, Cards(self._card)
        self._reloader, self._body = Reloader(self, session.slow), QStackedWidget()  # It reads every fact.
        self._body.addWidget(scrolling(column(self._cards), margin=0))
        text = tr("Tell Tuckaway about yourself in a chat, and the main points will gather here.")
        self._body.addWidget(empty_state("user", tr("Nothing about you yet"), text))
        self.setLayout(column(self._body))
        session.watch(self, ("facts",), self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self._reloader.run(self._session.app.read_profile, self._show)

    def _show(self, sections: list[Section]) -> None:
        self._cards.show_items(sections)
        self._body.setCurrentIndex(not sections)

    def _card(self, section: Section) -> QWidget:
        title = section.person or (
            tr("You") if section.category == "identity" else CATEGORY_NAMES.get(section.category)
        )
        lines: list[Part] = [self._line(fact) for fact in section.facts[:_MOST_LINES]]
        if more := section.more + len(section.facts) - len(lines):
            lines.append(label(tr("…and {value:,} more", value=more), "small"))
        return card(label(title or tr("Other"), "strong"), column(*lines, gap=0))

    def _line(self, fact: Fact) -> QLayout:
        show = button(tr("Open this fact"), partial(self._session.open_fact.emit, fact.id), "icon", "arrow-up-right")
        layout = row(label(fact.text), show)
        layout.setStretch(0, 1)
        return layout
