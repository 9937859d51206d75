"""One message in the transcript."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from assistant.chats import Entry, Learned
from assistant.memory.records import Hit, Message
from assistant.text.secrets import MASK
from assistant.text.words import readable, shortened
from ui.window import dialogs
from ui.window.chat.text_views import MarkdownView, TextView
from ui.window.memory.editor import edit_fact
from ui.window.session import Session
from ui.window.theme import set_icon
from ui.window.widgets import Part, button, column, day_name, frame, label, refill, row

_SHOWN_OF_USER = 2500
_SHOWN_OF_REPLY = 16_000
_KINDS = {"fact": "Remembered fact", "summary": "Summary of a chat", "experience": "Past experience"}


@dataclass(frozen=True)
class Handlers:
    edit: Callable[[Message], None]
    retry: Callable[[], None]


class Fold(QWidget):
    """A line that opens to show more. The content is made when it is first opened."""

    def __init__(self, title: str, content: Callable[[], list[Part]], *beside: Part) -> None:
        super().__init__()
        self._content = content
        self._body = column()
        self._body.setContentsMargins(12, 2, 0, 2)
        self._aside = frame(self._body, "aside")
        self.toggle = button(title, lambda: self.set_open(not self.is_open), "link", "caret-right")
        self.setLayout(column(row(self.toggle, None, *beside, gap=0), self._aside, gap=4))
        self._aside.hide()

    @property
    def is_open(self) -> bool:
        return not self._aside.isHidden()

    def refresh(self) -> None:
        if self.is_open:
            refill(self._body, *self._content())

    def set_open(self, is_open: bool) -> None:
        self._aside.setVisible(is_open)
        set_icon(self.toggle, "caret-down" if is_open else "caret-right")
        self.refresh()


def message_view(session: Session, entry: Entry, handlers: Handlers, *, is_last: bool) -> QWidget:
    view, message = QWidget(), entry.message
    retry = [button("Try again", handlers.retry, "icon", "arrow-clockwise")] if is_last else []
    if message.role == "user":
        view.setLayout(_user(view, session, entry, handlers, is_last))
    elif message.role == "assistant":
        view.setLayout(_reply(view, session, entry, retry))
    elif message.role == "tool":
        title, _, result = readable(message.text).partition("\n")
        failed = " (failed)" if message.outcome == "failed" else ""
        view.setLayout(column(Fold(shortened(title, 60) + failed, lambda: [label(result, "small")])))
    else:
        text = label(message.text, "error")
        layout = row(text, *[button("Try again", handlers.retry)] if is_last else [])
        layout.setStretch(0, 1)
        view.setLayout(layout)
    return view


def _user(view: QWidget, session: Session, entry: Entry, handlers: Handlers, is_last: bool) -> QLayout:
    message, body = entry.message, TextView("Your message")
    text = readable(message.text)
    body.show_plain(text[:_SHOWN_OF_USER] + "…" * (len(text) > _SHOWN_OF_USER))
    inside = column(body)
    inside.setContentsMargins(14, 9, 14, 9)
    tools = [_copy(text), button("Edit and resend", lambda: handlers.edit(message), "icon", "pencil-simple")]
    if is_last:
        tools.append(button("Answer this", handlers.retry, "icon", "arrow-clockwise"))
    notes: list[Part] = [_learned(view, session, message, learned) for learned in entry.learned]
    if MASK.search(text):
        notes.append(row(None, label("Secrets are used for one reply and never saved.", "small", wrap=False)))
    return column(
        row(40, None, *[column(None, tool) for tool in tools], 4, frame(inside, "bubble"), gap=0), *notes, gap=2
    )


def _learned(view: QWidget, session: Session, message: Message, learned: Learned) -> QLayout:
    fact, app = learned.fact, session.app
    verb = (
        "To review"
        if fact.status == "review"
        else "Outdated"
        if fact.ended
        else "Already knew"
        if learned.repeated
        else "Remembered"
    )
    was = f" (was: {shortened(learned.replaced.text, 50)})" if learned.replaced else ""
    text = label(f"{verb}: {shortened(fact.text, 160)}{was}", "small" if fact.ended else "learned")
    text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    undo = button("Undo", lambda: session.do(lambda: app.facts.undo_learning(fact.id, message.id)), "link")
    layout = row(40, text, 6, button("Edit", lambda: edit_fact(view, session, fact), "link"), undo, gap=0)
    layout.setStretch(1, 1)
    return layout


def _reply(view: QWidget, session: Session, entry: Entry, retry: list[QPushButton]) -> QLayout:
    message, text = entry.message, readable(entry.message.text)
    parts: list[Part] = (
        [Fold("Thinking", lambda: [label(readable(message.thinking)[:_SHOWN_OF_REPLY], "small")])]
        if message.thinking
        else []
    )
    parts.append(MarkdownView(text[:_SHOWN_OF_REPLY] + "…" * (len(text) > _SHOWN_OF_REPLY)))
    if message.state == "partial":
        parts.append(label("This reply was cut short.", "small"))
    tools: list[Part] = [_copy(text), *retry]
    if (message.chat_id or 0) > 0:
        tools += [_thumb(view, session, message, good=True), _thumb(view, session, message, good=False)]
    if entry.used:
        title = f"Used {len(entry.used)} memor{'y' if len(entry.used) == 1 else 'ies'}"
        parts.append(Fold(title, lambda: [_source(session, hit) for hit in entry.used[:50]], *tools))
    else:
        parts.append(row(None, *tools, gap=0))
    return column(*parts, gap=2)


def _thumb(view: QWidget, session: Session, message: Message, *, good: bool) -> QPushButton:
    outcome = "worked" if good else "failed"

    def rate(value: str | None, reason: str = "") -> None:
        session.do(lambda: session.app.log.set_outcome(message.id, value, reason))

    def clicked() -> None:
        rate(None if message.outcome == outcome else outcome)
        if not good and message.outcome != outcome:
            dialogs.ask_line(
                view,
                "What was wrong with it?",
                "Optional, for example “too long”",
                "Save",
                lambda reason: rate(outcome, reason),
            )

    thumb = button("Good reply" if good else "Bad reply", clicked, "icon", "thumbs-up" if good else "thumbs-down")
    thumb.setCheckable(True)
    thumb.setChecked(message.outcome == outcome)
    return thumb


def _source(session: Session, hit: Hit) -> QLayout:
    origin = _KINDS.get(hit.kind) or ("You said" if hit.role == "user" else "Tuckaway said")
    caption = f"{origin} · {day_name(hit.at)}{' · outdated' * hit.outdated}"
    if hit.kind == "fact":
        link = button(caption, lambda: session.open_fact.emit(hit.id), "link", "arrow-up-right")
    else:
        link = button(caption, lambda: session.open_chat.emit(hit.chat_id, hit.id), "link", "arrow-up-right")
        link.setEnabled(hit.chat_id is not None)
    return column(label(hit.text), row(link, None), gap=0)


def _copy(text: str) -> QPushButton:
    return button("Copy", lambda: QGuiApplication.clipboard().setText(text), "icon", "copy")
