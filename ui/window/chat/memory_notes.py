"""What memory made of a message, shown under it: facts learned, questions to settle, or an offer to remember it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QPushButton, QSizePolicy, QWidget

from assistant.types import MAX_STATEMENT, Learned, Message, Question, sentences, shortened
from ui.window import dialogs
from ui.window.chat.fold import Fold
from ui.window.memory.editor import edit_fact
from ui.window.memory.review import question_card
from ui.window.reminders.editor import remind_of
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Elided, EnterBox, Part, button, label, row

_QUESTION_WIDTH = 520
_OFFERED_TO_TRIM = 20_000  # characters
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Several(Fold):
    """One expandable line for all the facts learned from a message."""

    def __init__(self, view: QWidget, session: Session, taught: list[Learned]) -> None:
        def undo() -> None:
            # A bare "Remember that." shows what the message before it taught.
            for message_id in {learned.message_id for learned in taught}:
                session.do(partial(session.app.undo_message, message_id))

        first = min(taught, key=lambda learned: (learned.fact.ended, learned.repeated, not learned.fact.is_vital))
        self._first, self._count = Elided("small" if first.fact.ended else "learned"), len(taught)
        self._first.setAlignment(_RIGHT)
        self._named = f"{_verb(first)}: {shortened(first.fact.text, 160)}"
        undo_all = button(tr("Undo all"), undo, "link")
        super().__init__(
            "", lambda: [_note(view, session, each) for each in taught], 40, self._first, 2, after=undo_all
        )
        for link in (self.toggle, undo_all):
            link.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._aside.setObjectName("")  # A line down the left would be far from these, which keep to the right.
        self._body.setSpacing(0)
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        super().set_open(is_open)
        title = (
            tr("{count} things remembered", count=self._count)
            if is_open
            else tr("and {count} more", count=self._count - 1)
        )
        self._first.setText("" if is_open else self._named)
        self.toggle.setText(f" {title}")
        self.toggle.setAccessibleName(title)


def learned_notes(view: QWidget, session: Session, taught: list[Learned]) -> list[Part]:
    """The notes for facts learned from a message. Several fold into one line, but a question is never folded."""
    taught = list({learned.fact.id: learned for learned in taught}.values())
    plain = [learned for learned in taught if not learned.question]
    notes: list[Part] = (
        [_Several(view, session, plain)] if len(plain) > 1 else [_note(view, session, each) for each in plain]
    )
    return [*notes, *(_question(session, learned.question) for learned in taught if learned.question)]


def _note(view: QWidget, session: Session, learned: Learned) -> QLayout:
    fact = learned.fact
    was = tr(" (was: {text})", text=shortened(learned.replaced.text, 50)) if learned.replaced else ""
    text = label(f"{_verb(learned)}: {shortened(fact.text, 160)}{was}", "small" if fact.ended else "learned")
    text.setAlignment(_RIGHT)
    undo = partial(session.app.undo_learning, fact.id, learned.message_id)
    layout = row(
        40,
        text,
        6,
        button(tr("Edit"), lambda: edit_fact(view, session, fact), "link"),
        button(tr("Undo"), lambda: session.do(undo), "link"),
        gap=0,
    )
    layout.setStretch(1, 1)
    if due := learned.offer:
        layout.addWidget(button(tr("Remind me…"), lambda: remind_of(view, session, fact, due), "link", "bell"))
    return layout


def remember_button(session: Session, message: Message) -> QPushButton:
    offer = button(tr("Remember this"), role="link", icon_name="bookmark-simple")

    def failed(reason: str) -> None:
        offer.setEnabled(True)
        session.tell(reason)

    def remember(text: str) -> None:
        offer.setEnabled(False)  # The models may take a while; the new fact then replaces this button.
        work = partial(session.app.remember_from, message.id, text, session.cancel_flag())
        session.slow.run(offer, work, failed=failed)

    def clicked() -> None:
        if len(message.text) <= MAX_STATEMENT and len(sentences(message.text)) == 1:
            remember(message.text)
        else:
            _ask_what_to_keep(offer, message.text[:_OFFERED_TO_TRIM], remember)

    offer.clicked.connect(clicked)
    return offer


def _ask_what_to_keep(parent: QWidget, text: str, remember: Callable[[str], None]) -> None:
    box, room = EnterBox(tr("What to remember")), label(role="small")
    box.setFixedHeight(150)
    box.setPlainText(text)

    def chosen() -> str:
        return " ".join((box.textCursor().selectedText() or box.toPlainText()).split())

    def check() -> None:
        length = len(chosen())
        dialog.confirm.setEnabled(0 < length <= MAX_STATEMENT)
        if length > MAX_STATEMENT:
            room.setText(
                tr(
                    "That is {length:,} characters, and a fact can have {max_statement}.",
                    length=length,
                    max_statement=MAX_STATEMENT,
                )
            )
        else:
            room.setText(tr("To remember: {value}", value=shortened(chosen(), 60)))

    dialog = dialogs.Dialog(
        parent,
        tr("What should Tuckaway remember?"),
        label(tr("Select the part to keep, or delete the rest."), "muted"),
        box,
        room,
        verb=tr("Remember"),
        action=lambda: remember(chosen()),
    )
    box.textChanged.connect(check)
    box.selectionChanged.connect(check)
    check()


def _question(session: Session, question: Question) -> QLayout:
    settle = partial(session.app.settle_question, question.fact.id)
    card = question_card(question, lambda decision: session.do(partial(settle, decision)))
    card.setMaximumWidth(_QUESTION_WIDTH)
    layout = row(40, None, card, gap=0)
    layout.setStretch(2, 1000)
    layout.setContentsMargins(0, 6, 0, 0)
    return layout


def _verb(learned: Learned) -> str:
    if learned.fact.ended:
        return tr("Outdated")
    return tr("Already knew") if learned.repeated else tr("Remembered")
