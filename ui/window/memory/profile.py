""" "About you": who the user is, what to take care of, their people, and then the rest."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QLayout, QStackedWidget, QWidget

from ui.window.memory.cards import Cards
from ui.window.memory.in_mind import show_card
from ui.window.memory.lines import LineButton, Lines
from ui.window.memory.people import person_menu
from ui.window.memory.reloading import Reloader
from ui.window.memory.summary import Introduction, Line, Person, Summary, Topic, summarise
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import (
    CENTRE,
    Elided,
    Part,
    button,
    column,
    empty_state,
    frame,
    icon_label,
    label,
    row,
    scrolling,
    tab_in_reading_order,
)

_FIRST_LINES, _FIRST_OF_A_PERSON, _FIRST_DANGERS = 6, 4, 30
_FIRST_PEOPLE, _MORE_PEOPLE = 8, 40


class ProfileView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._summary: Summary | None = None
        self._opened: set[str] = set()
        self._most_people = _FIRST_PEOPLE
        self._top, self._people, self._topics = Cards(self._top_card), Cards(self._pair), Cards(self._topic)
        self._people_title, self._topics_title = _title(tr("Your people and pets")), _title(tr("Your life"))
        self._more_people = button(tr("Show more people"), self._show_more_people, "flat", "caret-down")
        people = (self._people_title, self._people, self._more_people)
        self._reloader, self._body = Reloader(self, session.slow), QStackedWidget()  # It reads every fact.
        self._body.addWidget(QWidget())  # Blank until the first load shows whether there are any facts.
        content = column(self._top, *people, self._topics_title, self._topics, None, gap=10)
        self._page = scrolling(content, margin=0)
        for cards in (self._top, self._people, self._topics):
            cards.filled.connect(partial(tab_in_reading_order, content))
        text = tr("Tell Tuckaway about yourself and your people in a chat, and a summary will gather here.")
        self._empty = empty_state("user", tr("Nothing about you yet"), text)
        self._body.addWidget(self._page)
        self._body.addWidget(self._empty)
        self.setLayout(column(self._body))
        session.watch(self, ("facts",), self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self._reloader.run(lambda: summarise(self._session.app.list_people()), self._show)

    def _show(self, summary: Summary | None) -> None:
        self._summary = summary
        self._body.setCurrentWidget(self._page if summary else self._empty)
        top = [summary.introduction, summary.dangers] if summary else []
        people, topics = (summary.people, summary.topics) if summary else ([], [])
        shown = people[: self._most_people]
        self._top.show_items([each for each in top if each])
        self._people.show_items([shown[start : start + 2] for start in range(0, len(shown), 2)])
        self._topics.show_items(topics)
        for widget in (self._people_title, self._people):
            widget.setVisible(bool(people))
        self._more_people.setVisible(len(people) > len(shown))
        self._topics_title.setVisible(bool(topics))

    def _show_more_people(self) -> None:
        self._most_people += _MORE_PEOPLE
        self._show(self._summary)

    def _top_card(self, item: Introduction | list[Line]) -> QWidget:
        if isinstance(item, Introduction):
            return self._introduction(item)
        lines = Lines(self._session, "dangers", item, self._opened, first=_FIRST_DANGERS, every_caption=True)
        return _card(_heading(tr("Allergies, medicines and dangers"), "first-aid"), lines, name="care")

    def _introduction(self, introduction: Introduction) -> QWidget:
        name, headline = introduction.name, list[Part]()
        for line in introduction.headline:
            headline += [label("·", "muted", wrap=False), LineButton(self._session, line, _phrase(line.text))]
        title = (
            LineButton(self._session, name, _phrase(name.text, "title")) if name else _inset(label(tr("You"), "title"))
        )
        words = column(None, row(title, None), row(*headline[1:], None, gap=0), None, gap=0)
        card = button(tr("Always in mind"), lambda: show_card(self, self._session), "flat", "identification-card")
        top = row(_avatar(name.text if name else "", 56), words, column(card, None))
        top.setStretch(1, 1)
        lines = Lines(self._session, "introduction", introduction.lines, self._opened, first=_FIRST_LINES)
        layout = column(top, *([_inset(lines, 9)] if introduction.lines else []))
        layout.setContentsMargins(0, 4, 0, 8)
        return frame(layout)

    def _pair(self, people: list[Person]) -> QWidget:
        layout = row(*map(self._person, people), *[QWidget()] * (2 - len(people)), gap=10)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        return frame(layout)

    def _person(self, person: Person) -> QWidget:
        subject, name = person.subject, Elided("strong")
        name.setText(subject.label)
        words = column(None, _inset(name), gap=0)
        if person.relation:
            words.addLayout(
                row(LineButton(self._session, person.relation, _phrase(person.relation.text, "small")), None)
            )
        elif subject.name and subject.role:
            words.addLayout(_inset(label(subject.role[:1].upper() + subject.role[1:], "small")))
        words.addStretch(1)
        top = row(6, _avatar(subject.label, 36), words, column(person_menu(self._session, subject), None), gap=4)
        top.setStretch(2, 1)
        key = f"person {subject.id}"
        lines = Lines(self._session, key, person.lines, self._opened, first=_FIRST_OF_A_PERSON, narrow=True)
        return _card(frame(top), lines, None)

    def _topic(self, topic: Topic) -> QWidget:
        lines = Lines(self._session, topic.title, topic.lines, self._opened, first=_FIRST_LINES)
        return _card(_heading(topic.title, topic.icon), lines)


def _card(*parts: Part, name: str = "card") -> QWidget:
    layout = column(*parts, gap=6)
    layout.setContentsMargins(8, 12, 8, 10)  # Each line has a margin of its own, for its highlight.
    return frame(layout, name)


def _title(text: str) -> QLabel:
    title = label(text, "heading")
    title.setContentsMargins(0, 12, 0, 0)
    return title


def _heading(text: str, icon_name: str) -> QLayout:
    return row(6, icon_label(icon_name, 18), label(text, "strong", wrap=False), None)


def _inset(widget: QWidget, by: int = 6) -> QLayout:
    return row(by, widget, gap=0)


def _phrase(text: str, role: str = "muted") -> QLabel:
    """A one-line label that is cut short only if there is no room for it."""
    phrase = Elided(role, keeps_its_width=True)
    phrase.setText(text)
    return phrase


def _avatar(name: str, size: int) -> QLabel:
    avatar = label(name[:1].upper(), wrap=False) if name else icon_label("user", size // 2)
    avatar.setObjectName("avatar")
    avatar.setStyleSheet(f"border-radius: {size // 2}px; font-size: {size * 3 // 7}px;")
    avatar.setAlignment(CENTRE)
    avatar.setFixedSize(size, size)
    return avatar
