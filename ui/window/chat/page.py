"""The chat page: one chat's header, transcript and message box."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from threading import Event

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from assistant import events
from assistant.chats import Entry
from assistant.errors import InputError, ModelError
from assistant.memory.records import Chat, Message
from assistant.text.words import readable
from ui.window import transfer
from ui.window.chat import actions, markdown
from ui.window.chat.composer import Composer
from ui.window.chat.messages import Handlers
from ui.window.chat.model_menu import ModelMenu
from ui.window.chat.transcript import Transcript
from ui.window.memory import erase
from ui.window.session import Session
from ui.window.theme import MARGIN, theme
from ui.window.widgets import Elided, button, centred, column, empty_state, frame, label, row

_PAGE = 20
_DRAFT_MS = 700
_EDITING = "Editing an earlier message. Sending replaces it and all that follows. Press Esc to cancel."


@dataclass
class _Turn:
    text: str
    cancel: Event
    saved: bool = False
    logged_failure: bool = False
    in_view: bool = True


class ChatPage(QWidget):
    opened = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._app = session, session.app
        self.chat_id: int | None = None
        self._chat: Chat | None = None
        self._turn: _Turn | None = None
        self._editing: int | None = None
        self._count = _PAGE
        self._before: int | None = None
        self._title, self._hint = Elided("strong"), label(role="small", centred=True)
        self.temporary = button("Temporary", role="flat", icon_name="eye-slash")
        self.temporary.setCheckable(True)
        self.temporary.setToolTip("A temporary chat is never saved or learned from")
        self._more = button("Chat options", role="icon", icon_name="dots-three")
        self._more.setMenu(QMenu(self._more))
        self.transcript = Transcript(session, Handlers(self._edit, self._retry))
        self.composer = Composer()
        self._body = QStackedWidget()
        self._body.addWidget(self._welcome())
        self._body.addWidget(self.transcript)
        header = row(self._title, ModelMenu(session), self.temporary, self._more, gap=4)
        header.setStretch(0, 1)
        header.setContentsMargins(MARGIN, 10, 12, 4)
        footer = centred(frame(column(self.composer, self._hint, gap=4)))
        footer.setContentsMargins(MARGIN, 0, MARGIN, 0)
        layout = column(header, self._body, footer, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._draft_timer = QTimer(self, singleShot=True, interval=_DRAFT_MS)
        self._connect()
        self.open(None, force=True)
        session.slow.run(self, markdown.warm_up)

    @property
    def busy(self) -> bool:
        return self._turn is not None

    def showEvent(self, event: QShowEvent) -> None:
        self.composer.setFocus()
        self.refresh()

    def open(self, chat_id: int | None, message_id: int | None = None, *, force: bool = False) -> None:
        self._count, self._before = _PAGE, message_id and message_id + 2
        self.composer.setFocus()
        if chat_id == self.chat_id and not force and not (chat_id is None and self._turn):
            self.transcript.scroll_to_end()
            self.refresh()
            return
        if self._draft_timer.isActive():
            self.save_draft()
        if self._turn:
            self._turn.in_view = False  # The reply goes on, and is there on return.
        if (leaving := self.chat_id) is not None and leaving < 0:
            self._stop()
            self._session.replies.run(self, lambda: self._app.chats.end_temporary(leaving))
        self.chat_id, self._chat, self._editing = chat_id, None, None
        self.temporary.setChecked(False)
        self.transcript.clear()
        self._show_draft("")
        self._show_hint()
        self.opened.emit(chat_id)
        self._session.quick.run(
            self,
            lambda: self._app.log.draft(chat_id),
            lambda draft: self._show_draft(draft) if draft and self.chat_id == chat_id and not self._text() else None,
        )
        self.refresh()

    def refresh(self) -> None:
        chat_id, count, before, turn = self.chat_id, self._count, self._before, self._turn

        def load() -> tuple[Chat | None, list[Entry]]:
            try:
                if chat_id is not None:
                    chat = self._app.chats.log(chat_id).chat(chat_id)
                    return chat, self._app.chats.transcript(chat_id, before=before, limit=count + 1)
            except InputError:  # It has been deleted.
                pass
            return None, []

        self._session.quick.run(
            self, load, lambda loaded: self._show(*loaded) if self.chat_id == chat_id and self._turn is turn else None
        )

    def save_draft(self) -> None:
        self._draft_timer.stop()
        if not self.temporary.isChecked() and not self._editing:
            self._session.do(partial(self._app.log.save_draft, self.chat_id, self._text()))

    def _connect(self) -> None:
        box = self.composer.input
        box.submitted.connect(self._send)
        box.escaped.connect(self._escape)
        box.textChanged.connect(self._typed)
        self.composer.stopped.connect(self._stop)
        self.temporary.toggled.connect(self._temporary_toggled)
        self._draft_timer.timeout.connect(self.save_draft)
        self._more.menu().aboutToShow.connect(self._fill_menu)
        self.transcript.wants_earlier.connect(self._show_earlier)
        self.transcript.wants_latest.connect(lambda: self.open(self.chat_id))
        self._session.watch(self, ("chats", "messages", "facts"), self.refresh)
        theme().changed.connect(self._restyle)

    def _welcome(self) -> QWidget:
        ideas = [
            button(text, partial(self._show_draft, text.replace("…", " ")))
            for text in ("My name is…", "Remember that…", "What do you know about me?")
        ]
        bring = button(
            "Import your ChatGPT or Claude history…",
            lambda: transfer.pick_import(self, self._session),
            "flat",
            "download-simple",
        )
        return empty_state(
            "chat-teardrop-text",
            "What's on your mind?",
            "Tell me about yourself and I'll remember it.\nNothing leaves this computer.",
            *ideas,
            bring,
        )

    def _show(self, chat: Chat | None, entries: list[Entry]) -> None:
        if self.chat_id is not None and not chat:
            self.open(None)
            return
        self._chat = chat
        live = bool(self._turn and self._turn.in_view)
        self._title.setText(
            (chat.title if chat else "New chat") + (" (memory off)" if chat and not chat.memory_on else "")
        )
        self._more.setVisible(bool(chat and not chat.temporary))
        self.temporary.setVisible(not chat or chat.temporary)
        self._body.setCurrentIndex(bool(chat or live))
        if live and entries and entries[-1].message.role == "assistant":
            return  # The turn is about to end, and shows its reply then.
        if not live:
            self.transcript.end_live()
        self.transcript.show_entries(
            entries[-self._count :],
            has_earlier=len(entries) > self._count,
            has_later=bool(self._before),
            idle=not self._turn,
        )

    def _send(self) -> None:
        text = self._text()
        if text.strip() and not self._turn:
            ask = partial(
                self._app.ask, text, self.chat_id, temporary=self.temporary.isChecked(), replacing=self._editing
            )
            self._start(text, lambda cancel: ask(cancel=cancel))
            self._editing = None
            self._show_draft("")
            self._show_hint()

    def _retry(self) -> None:
        if self.chat_id is not None and not self._turn:
            self._start("", partial(self._app.retry, self.chat_id))

    def _start(self, text: str, run: Callable[[Event], Iterator[events.Event]]) -> None:
        turn = self._turn = _Turn(text, self._session.cancel_flag())
        self._before = None
        self._body.setCurrentIndex(1)
        self.transcript.begin_live()
        self.composer.set_busy(True)

        def stream() -> None:
            try:
                for event in run(turn.cancel):
                    self._session.replies.post(self, partial(self._on_event, turn, event))
            except (InputError, ModelError):
                turn.logged_failure = True  # Once the message is saved, these show in the transcript.
                raise

        self._session.replies.run(self, stream, lambda _: self._end(turn, ""), partial(self._end, turn))

    def _on_event(self, turn: _Turn, event: events.Event) -> None:
        live = self.transcript.live if turn.in_view else None
        if isinstance(event, events.Saved):
            turn.saved = True
            if live:
                self.chat_id = event.chat_id
                self._count += 2
                self.opened.emit(event.chat_id)
                self.refresh()
        elif isinstance(event, events.Token) and live:
            live.append(text=event.text)
        elif isinstance(event, events.Thought) and live:
            live.append(thinking=event.text)
        elif isinstance(event, events.Step):
            self.refresh()
        elif isinstance(event, events.ConfirmForget):
            erase.forget_facts(self, self._session, event.fact_ids)
        elif isinstance(event, events.Finished) and live and event.tokens_per_second and event.context_share:
            self._show_hint(f"{event.tokens_per_second:.0f} tokens a second · context {event.context_share:.0%} full")

    def _end(self, turn: _Turn, failure: str) -> None:
        turn.cancel.set()
        self._turn = None
        self.composer.set_busy(False)
        if failure and not turn.saved:  # It never reached the store, so it goes back in the box.
            self._show_draft("\n".join(filter(None, [turn.text, self._text()])))
        if failure and not (turn.saved and turn.logged_failure and turn.in_view):
            self._session.tell(failure)
        self._app.upkeep.typing(self.chat_id, self._text())
        self.refresh()

    def _stop(self) -> None:
        if self._turn:
            self._turn.cancel.set()

    def _escape(self) -> None:
        self._stop()
        if self._editing:
            self._editing = None
            self._show_draft("")
            self._show_hint()

    def _edit(self, message: Message) -> None:
        self.save_draft()
        self._editing = message.id
        self._show_draft(readable(message.text))
        self._show_hint()

    def _typed(self) -> None:
        self._draft_timer.start()
        if not self._editing:
            self._app.upkeep.typing(self.chat_id, self._text())

    def _temporary_toggled(self, on: bool) -> None:
        if on:
            self._session.do(partial(self._app.log.save_draft, None, ""))
        elif self.chat_id is not None and self.chat_id < 0:
            self.open(None)
        self._show_hint()

    def _show_earlier(self) -> None:
        self._count += _PAGE
        self.refresh()

    def _restyle(self) -> None:
        self.transcript.show_entries([], has_earlier=False, has_later=False, idle=True)
        self.refresh()

    def _fill_menu(self) -> None:
        self._more.menu().clear()
        if self._chat:
            actions.fill_menu(self._more.menu(), self, self._session, self._chat)

    def _text(self) -> str:
        return self.composer.input.toPlainText()

    def _show_draft(self, text: str) -> None:
        self.composer.input.show_text(text)
        self.composer.setFocus()
        self._draft_timer.stop()

    def _show_hint(self, speed: str = "") -> None:
        temporary = "Temporary chat: nothing is saved or learned." * self.temporary.isChecked()
        self._hint.setText(
            _EDITING if self._editing else temporary or speed or "Enter sends · Shift+Enter starts a new line"
        )
