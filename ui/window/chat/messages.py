"""One message in the transcript."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QWidget

from assistant.types import MASK, Entry, Hit, Message, cited, readable, shortened
from ui.window import dialogs
from ui.window.chat.fold import Fold
from ui.window.chat.hover import HoverArea
from ui.window.chat.memory_notes import learned_notes, remember_button
from ui.window.chat.text_views import MarkdownView, TextView
from ui.window.diary.events import counted_rows, diary_notes
from ui.window.documents.viewer import open_passage, open_rows
from ui.window.memory.forgetting import hide_secret
from ui.window.reminders.notes import reminder_note
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Part, button, column, day_name, frame, icon_label, label, row

_SHOWN_OF_USER = 2500
_SHOWN_OF_REPLY = 16_000
_TAKEN_BACK = tr("Taken back: nothing is remembered from this message.")
_KINDS = {"fact": tr("Remembered fact"), "summary": tr("Summary of a chat"), "experience": tr("Past experience")}


@dataclass(frozen=True)
class Handlers:
    edit: Callable[[Message], None]
    retry: Callable[[], None]


@dataclass(frozen=True)
class Placed:
    """An entry, with what follows from its place in the chat."""

    entry: Entry
    may_retry: bool
    is_latest_own: bool  # The newest of the user's messages.


def message_view(session: Session, placed: Placed, handlers: Handlers) -> QWidget:
    view, message = HoverArea(), placed.entry.message
    if message.role == "user":
        view.setLayout(_user(view, session, placed, handlers))
    elif message.role == "assistant":
        retry = [button(tr("Try again"), handlers.retry, "icon", "arrow-clockwise")] if placed.may_retry else []
        view.setLayout(_reply(view, session, placed.entry, retry))
    elif message.role == "tool":
        title, _, result = readable(message.text).partition("\n")
        failed = tr(" (failed)") if message.outcome == "failed" else ""
        view.setLayout(column(Fold(shortened(title, 60) + failed, lambda: [label(result, "small")])))
    else:
        layout = row(label(message.text, "error"), margin=12)
        layout.setStretch(0, 1)
        if placed.may_retry:
            layout.addWidget(button(tr("Try again"), handlers.retry))
        view.setLayout(column(frame(layout, "card")))
    return view


def bubble(text: str, *, waiting: bool = False) -> QFrame:
    body = TextView(tr("Your waiting message") if waiting else tr("Your message"))
    body.show_plain(_cut(text, _SHOWN_OF_USER))
    inside = column(body)
    inside.setContentsMargins(14, 9, 14, 9)
    return frame(inside, "waiting" if waiting else "bubble")


def warning_note(text: str) -> QWidget:
    inside = row(icon_label("warning", 18), label(text), margin=10)
    inside.setStretch(1, 1)
    return frame(inside, "care")


def _user(view: HoverArea, session: Session, placed: Placed, handlers: Handlers) -> QLayout:
    entry, message = placed.entry, placed.entry.message
    text = readable(message.text)
    tools = [_copy(text), button(tr("Edit and resend"), lambda: handlers.edit(message), "icon", "pencil-simple")]
    if (message.chat_id or 0) > 0:
        tools.append(button(tr("Erase a secret…"), lambda: hide_secret(view, session), "icon", "key"))
    view.reveal_on_hover(*tools)
    if placed.may_retry and not entry.answered:
        tools.append(button(tr("Answer this"), handlers.retry, "icon", "arrow-clockwise"))
    notes = learned_notes(view, session, entry.learned)
    notes += [reminder_note(view, session, change) for change in entry.reminder_changes]
    notes += diary_notes(view, session, entry)
    last_line: list[Part] = []
    if MASK.search(text):
        held = tr("Held back, in case it is a secret.")
        gone = tr("Secrets are used for one reply and never saved.")
        last_line.append(label(held if "held back]" in text else gone, "small", wrap=False))
    if entry.can_be_unmasked:
        unmask = partial(session.app.unmask_message, message.id)
        last_line.append(button(tr("Not a secret: keep it"), lambda: session.do(unmask), "link"))
    if message.blocked_spans and not entry.taken_back:
        last_line.append(label(tr("Not remembered, and kept from the model."), "small", wrap=False))
    if entry.taken_back:
        last_line.append(label(_TAKEN_BACK, "small", wrap=False))
    if entry.can_be_remembered:
        offer = remember_button(session, message)
        last_line.append(offer)
        if not placed.is_latest_own:
            view.reveal_on_hover(offer)
    if last_line:
        notes.append(row(None, *last_line))
    return column(row(40, None, *[column(None, tool) for tool in tools], 4, bubble(text), gap=0), *notes, gap=2)


def _reply(view: QWidget, session: Session, entry: Entry, retry: list[QPushButton]) -> QLayout:
    message, text = entry.message, readable(entry.message.text)
    parts: list[Part] = (
        [Fold(tr("Thinking"), lambda: [label(readable(message.thinking)[:_SHOWN_OF_REPLY], "small")])]
        if message.thinking
        else []
    )
    parts.append(MarkdownView(_cut(text, _SHOWN_OF_REPLY)))
    parts += map(warning_note, entry.warnings)
    if rows := [hit for hit in entry.used if hit.is_rows]:
        show = partial(open_rows, view, rows)
        parts.append(
            row(
                button(tr("Show the rows of {file}", file=shortened(rows[0].citation, 40)), show, "chip", "table"), None
            )
        )
    elif sources := cited(text, entry.used):
        parts.append(row(*(_citation(view, session, hit) for hit in sources[:3]), None, gap=4))
        parts.append(row(*(_citation(view, session, hit) for hit in sources[3:6]), None, gap=4))
    if entry.taken_back:
        parts.append(label(_TAKEN_BACK, "small"))
    if message.state == "partial":
        parts.append(label(tr("This reply was cut short."), "small"))
    read_aloud = partial(_read_aloud, session, "\n\n".join([text, *entry.warnings]))
    tools: list[Part] = [_copy(text), button(tr("Read aloud"), read_aloud, "icon", "speaker-high"), *retry]
    if (message.chat_id or 0) > 0:
        tools += [_thumb(view, session, message, good=True), _thumb(view, session, message, good=False)]
    if entry.events:
        parts.append(counted_rows(view, session, entry.events, *tools))
    elif used := [hit for hit in entry.used if not hit.file]:
        title = tr("Used 1 memory") if len(used) == 1 else tr("Used {count} memories", count=len(used))
        parts.append(Fold(title, lambda: [_source(session, hit) for hit in used[:50]], *tools))
    else:
        parts.append(row(*tools, None, gap=0))
    return column(*parts, gap=2)


def _read_aloud(session: Session, text: str) -> None:
    was_speaking = session.reader.is_speaking
    session.reader.stop()
    if not was_speaking:
        session.reader.say(text)


def _thumb(view: QWidget, session: Session, message: Message, *, good: bool) -> QPushButton:
    outcome = "worked" if good else "failed"

    def rate(value: str | None, reason: str = "") -> None:
        session.do(lambda: session.app.rate_reply(message.id, value, reason))

    def clicked() -> None:
        rate(None if message.outcome == outcome else outcome)
        if not good and message.outcome != outcome:
            dialogs.ask_line(
                view,
                tr("What was wrong with it?"),
                tr("Optional, for example “too long”"),
                tr("Save"),
                lambda reason: rate(outcome, reason),
            )

    thumb = button(
        tr("Good reply") if good else tr("Bad reply"), clicked, "icon", "thumbs-up" if good else "thumbs-down"
    )
    thumb.setCheckable(True)
    thumb.setChecked(message.outcome == outcome)
    return thumb


def _citation(view: QWidget, session: Session, hit: Hit) -> QPushButton:
    text = hit.citation if len(hit.citation) <= 32 else f"{hit.citation[:17]}…{hit.citation[-14:]}"
    link = button(text, lambda: open_passage(view, session, hit), "chip", "file-text")
    link.setAccessibleName(hit.citation)
    return link


def _source(session: Session, hit: Hit) -> QLayout:
    origin = _KINDS.get(hit.kind) or (tr("You said") if hit.role == "user" else tr("Tuckaway said"))
    caption = f"{origin} · {day_name(hit.at)}"
    if hit.outdated:
        caption += tr(" · outdated")
    if hit.kind == "fact":
        link = button(caption, lambda: session.open_fact.emit(hit.id), "link", "arrow-up-right")
    else:
        link = button(caption, lambda: session.open_chat.emit(hit.chat_id, hit.id), "link", "arrow-up-right")
        link.setEnabled(hit.chat_id is not None)
    return column(label(hit.text), row(link, None), gap=0)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"


def _copy(text: str) -> QPushButton:
    return button(tr("Copy"), lambda: QGuiApplication.clipboard().setText(text), "icon", "copy")
