"""Questions for the user: facts to approve, and conflicts to settle."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from assistant.types import Decision, Question, readable, shortened
from ui.window.memory.cards import Cards
from ui.window.memory.reloading import Reloader
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Part, button, card, column, day_name, empty_state, label, row, scrolling

_SHOWN = 12
_KEYS: dict[str, Decision] = {"Y": "accept", "B": "both", "N": "reject"}


def question_card(question: Question, settle: Callable[[Decision], object], *evidence: Part) -> QWidget:
    """The card that asks about a fact, both in Review and under the message that raised the question."""
    fact, rival = question.fact, question.rival

    def choice(text: str, decision: Decision, role: str = "") -> QWidget:
        return button(text, partial(settle, decision), role)

    if not rival:
        choices = row(choice(tr("Remember"), "accept", "primary"), choice(tr("Discard"), "reject"), None)
        title = tr("{app} suggests this. Remember it?", app=fact.added_by) if fact.added_by else tr("Remember this?")
        return card(label(title, "strong"), label(fact.text), *evidence, choices)
    if rival.is_vital and fact.change == "ends":
        title, accept, reject = tr("Has this really ended?"), tr("Yes, it has ended"), tr("No, it still holds")
    else:
        title, accept, reject = tr("Has this changed?"), tr("Use the newer"), tr("Keep the earlier")
    if rival.is_vital:
        meanwhile = tr("To be safe, Tuckaway keeps the earlier one until you confirm.")
    else:
        meanwhile = tr("Tuckaway keeps the earlier one until you choose.")
    return card(
        column(label(title, "strong"), label(meanwhile, "muted"), gap=2),
        column(label(tr("Earlier · {day}", day=day_name(rival.said_at)), "small"), label(rival.text), gap=0),
        column(label(tr("Newer · {day}", day=day_name(fact.said_at)), "small"), label(fact.text), gap=0),
        row(
            choice(accept, "accept", "" if rival.is_vital else "primary"),  # Never nudge towards ending a vital fact.
            choice(tr("Both are true"), "both"),
            choice(reject, "reject"),
            None,
        ),
    )


class ReviewView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.questions: list[Question] = []
        self._count, self._reloader = 0, Reloader(self, session.quick)
        self._settling: set[int] = set()
        self._cards, self._hint = Cards(self._card), label(role="small")
        self._body = QStackedWidget()
        self._body.addWidget(
            empty_state(
                "check-circle", tr("Nothing to review"), tr("When Tuckaway is unsure about a fact, it asks you here.")
            )
        )
        self._body.addWidget(scrolling(column(self._cards), margin=0))
        self.setLayout(column(self._body, self._hint))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for key, decision in _KEYS.items():
            QShortcut(QKeySequence(key), self, partial(self._settle_first, decision))
        session.watch(self, ("facts",), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.setFocus()
        self.refresh()

    def refresh(self) -> None:
        app = self._session.app
        # More than are shown, so that the next ones are at hand when the user answers quickly.
        self._reloader.run(
            lambda: (app.list_questions(2 * _SHOWN), app.count_questions()), lambda loaded: self._show(*loaded)
        )

    def _show(self, loaded: list[Question], count: int) -> None:
        self.questions = questions = [each for each in loaded if each.fact.id not in self._settling]
        self._count = count = count - len(loaded) + len(questions)
        self._cards.show_items(questions[:_SHOWN])
        self._body.setCurrentIndex(bool(questions))
        self._hint.setText(
            tr(
                "{count:,} to review. For the first one, press Y to accept, B to keep both, or N to discard.",
                count=count,
            )
            if questions
            else ""
        )

    def _card(self, question: Question) -> QWidget:
        links = [
            button(
                f"“{shortened(readable(source.quote), 56)}”",
                partial(self._session.open_chat.emit, source.chat_id, source.message_id),
                "link",
                "arrow-up-right",
            )
            for source in question.evidence[:4]
            if not question.rival
        ]
        return question_card(question, partial(self._settle, question), *(row(link, None) for link in links))

    def _settle_first(self, decision: Decision) -> None:
        if self.questions:
            self._settle(self.questions[0], decision)

    def _settle(self, question: Question, decision: Decision) -> None:
        def settle() -> None:
            try:
                self._session.app.settle_question(question.fact.id, decision)
            finally:
                self._session.quick.post(self, partial(self._settling.discard, question.fact.id))

        self._settling.add(question.fact.id)
        self._show(self.questions, self._count)
        self._session.do(settle)
