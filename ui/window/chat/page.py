"""The chat page: one chat's header, transcript and message box."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QImage, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from assistant.types import LONG_MESSAGE, SOUND_SUFFIXES, Message, MessageRange, events, passages, readable
from ui.window.chat import markdown
from ui.window.chat.composer import Composer
from ui.window.chat.draft import Draft
from ui.window.chat.header import Header
from ui.window.chat.messages import Handlers
from ui.window.chat.transcript import Transcript
from ui.window.chat.turns import Conversation, Turn, Turns
from ui.window.chat.welcome import welcome
from ui.window.documents.adding import as_png, pick_files
from ui.window.documents.attachments import Attachments
from ui.window.memory.forgetting import forget_facts
from ui.window.progress import run_with_progress
from ui.window.session import Session
from ui.window.theme import MARGIN, theme
from ui.window.translation import tr
from ui.window.voice.dictation import Dictation, type_into
from ui.window.voice.notes import take_voice_note
from ui.window.voice.talking import Talk
from ui.window.widgets import centred, column, frame, label

_PAGE = 20  # messages


class ChatPage(QWidget):
    opened = Signal(object)  # The id of the chat in view, or None.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._app = session, session.app
        self._conversation = Conversation()
        self._count = _PAGE
        self._before: int | None = None  # Set while an older range of messages is in view.
        self._sends_once_heard = False
        self.turns = Turns(session, self)
        self.header, self.composer = Header(session), Composer()
        self._draft = Draft(session, self.composer.input)
        self.dictation = Dictation(session, lambda: partial(self._take_words, self._conversation))
        self.talk = Talk(session, self.turns, self.dictation, self._send)
        self.composer.add_voice(self.dictation, self.talk.button)
        self._attachments = Attachments(session)
        self._hint = label(role="small", centred=True)
        self.transcript = Transcript(session, Handlers(self._edit, self._retry))
        self._welcome = welcome(self, session, self.composer.suggest)
        self._body = QStackedWidget()
        self._body.addWidget(self._welcome)
        self._body.addWidget(self.transcript)
        footer = centred(frame(column(self._attachments, self.composer, self._hint, gap=6)))
        footer.setContentsMargins(MARGIN, 0, MARGIN, 0)
        layout = column(self.header, self._body, footer, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._connect()
        self._switch_to(self._conversation)
        session.slow.run(self, markdown.warm_up)

    @property
    def busy(self) -> bool:
        return self.turns.running is not None

    def showEvent(self, event: QShowEvent) -> None:
        self.composer.setFocus()
        self.refresh()

    def open(self, chat_id: int | None, message_id: int | None = None) -> None:
        """Opens a chat, or a new one if there is no id. With `message_id`, shows the range ending just after it."""
        if chat_id is None:
            conversation = Conversation()
        elif chat_id == self._conversation.chat_id:
            conversation = self._conversation
        else:
            conversation = self.turns.conversation_for(chat_id)
        self.open_conversation(conversation, message_id)

    def open_conversation(self, conversation: Conversation, message_id: int | None = None) -> None:
        self._count, self._before = _PAGE, message_id + 2 if message_id else None
        self.composer.setFocus()
        if conversation is self._conversation:
            self.transcript.scroll_to_end()
            self.refresh()
        else:
            self._switch_to(conversation)

    def refresh(self) -> None:
        conversation = self._conversation
        chat_id, turn = conversation.chat_id, self.turns.running_in(conversation)

        def show(stretch: MessageRange | None) -> None:
            # If any of these has changed meanwhile, a newer refresh is on its way.
            in_view = conversation is self._conversation and chat_id == conversation.chat_id
            if in_view and turn is self.turns.running_in(conversation):
                self._show(stretch, turn)

        self._attachments.show_chat(chat_id)
        if chat_id is None:
            show(None)
        else:
            self._session.quick.run(self, partial(self._app.read_chat, chat_id, self._count, self._before), show)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.talk.is_on:
            self.talk.end()

    def attach(self, paths: list[Path]) -> None:
        recordings = [path for path in paths if path.suffix.lower() in SOUND_SUFFIXES]
        for path in recordings:
            take_voice_note(self, self._session, path, self._send_in_parts, partial(self._attach_text, path.name))
        paths = [path for path in paths if path not in recordings]
        if paths and (conversation := self._conversation_to_attach_to()):
            work = partial(self._app.attach_documents, paths, conversation.chat_id, temporary=conversation.temporary)
            self._session.quick.run(self, work, partial(self._show_attached, conversation))

    def attach_picture(self, picture: QImage) -> None:
        """Attaches the words of a picture that has no file."""
        if conversation := self._conversation_to_attach_to():
            chat_id, temporary = conversation.chat_id, conversation.temporary
            run_with_progress(
                self,
                self._session,
                tr("Reading the words in your picture"),
                lambda _, cancel: self._app.attach_picture(as_png(picture), chat_id, cancel, temporary=temporary),
                partial(self._show_attached, conversation),
                quiet_cancel=True,
            )

    def _attach_text(self, name: str, text: str) -> None:
        if conversation := self._conversation_to_attach_to():
            work = partial(self._app.attach_text, name, text, conversation.chat_id, temporary=conversation.temporary)
            self._session.quick.run(self, work, partial(self._show_attached, conversation))

    def _send_in_parts(self, text: str) -> None:
        """Sends a long text as several messages, since only the opening of a very long one is learned from."""
        for span in passages(text, LONG_MESSAGE - 1):
            self._add(Turn(self._conversation, text[slice(*span)]))

    def _take_words(self, conversation: Conversation, words: str) -> None:
        if conversation is self._conversation:
            type_into(self.composer.input, words)
        else:
            self._draft.put_back(Turn(conversation, words))

    def _conversation_to_attach_to(self) -> Conversation | None:
        if self._conversation.chat_id is None and self.turns.any_in(self._conversation):
            self._session.tell(tr("Attach it once this chat's first message has been sent."))
            return None
        return self._conversation

    def _show_attached(self, conversation: Conversation, chat_id: int) -> None:
        conversation.chat_id = chat_id
        if conversation is self._conversation:
            self._draft.follow_chat()
            self.opened.emit(chat_id)
            self._show_turns()
            self.composer.setFocus()

    def keep_unsent(self) -> None:
        """Saves all that was typed and not sent as its chat's draft. Call it before a lock or a quit."""
        self._switch_to(Conversation(temporary=True))  # With no chat in view, each text goes straight to the store.
        self.turns.take_back_all()

    def _connect(self) -> None:
        box = self.composer.input
        box.submitted.connect(self._send)
        self.dictation.ended.connect(lambda: self._send() if self._sends_once_heard else None)
        self.dictation.failed.connect(self._session.tell)
        self.dictation.changed.connect(self._show_hint)
        self._session.reader.changed.connect(self._show_hint)
        QShortcut(QKeySequence("Esc"), self, self._escape)
        box.files_pasted.connect(self.attach)
        box.picture_pasted.connect(self.attach_picture)
        box.escaped.connect(self._escape)
        box.paged.connect(self.transcript.turn_page)
        box.textChanged.connect(self._read_ahead)
        self.composer.stopped.connect(lambda: self.turns.stop(self._conversation))
        self.composer.wants_files.connect(lambda: pick_files(self, self.attach))
        self.header.temporary_chosen.connect(self._choose_temporary)
        self.composer.think.clicked.connect(self._choose_thinking)
        self._draft.editing_changed.connect(self._show_hint)
        self.turns.changed.connect(self._show_turns)
        self.turns.changed.connect(self._read_ahead)
        self.turns.progressed.connect(self._on_event)
        self.turns.returned.connect(self._draft.put_back)
        self.turns.failed.connect(self._report)
        self.transcript.wants_earlier.connect(self._show_earlier)
        self.transcript.wants_latest.connect(lambda: self.open_conversation(self._conversation))
        self.transcript.taken_back.connect(lambda turn: self.turns.take_back([turn]))
        # "status" follows each message that has been learned from, even if it taught nothing.
        self._session.watch(self, ("chats", "messages", "facts", "reminders", "diary", "status"), self.refresh)
        theme().changed.connect(self._restyle)

    def _switch_to(self, conversation: Conversation, carried: str = "") -> None:
        left, self._conversation, self._sends_once_heard = self._conversation, conversation, False
        self.talk.end()
        self._draft.open(conversation, carried)
        self.transcript.clear()
        if left.temporary:
            self.turns.end_temporary(left)
        self.opened.emit(conversation.chat_id)
        self._show_turns()

    def _started(self) -> bool:
        return self._conversation.chat_id is not None or self.turns.any_in(self._conversation)

    def _show_turns(self) -> None:
        conversation = self._conversation
        self.header.show_temporary(temporary=conversation.temporary, started=self._started())
        self.composer.set_replying(self.turns.running_in(conversation) is not None)
        self._body.setCurrentWidget(self.transcript if self._started() else self._welcome)
        self.transcript.show_waiting(self.turns.waiting_in(conversation))
        self._show_hint()
        self.refresh()

    def _show(self, stretch: MessageRange | None, turn: Turn | None) -> None:
        if self._conversation.chat_id is not None and not stretch:  # It has been deleted.
            self.open(None)
            return
        entries = stretch.entries if stretch else []
        if turn and turn.message_id:
            # The reply is saved just before its turn ends, and must not show twice meanwhile.
            asked = turn.message_id
            entries = [entry for entry in entries if entry.message.id <= asked or entry.message.role == "tool"]
        if stretch and self._conversation.thinks is None:
            self._conversation.thinks = bool(stretch.chat.thinks)
            self._read_ahead()
        self.composer.think.setChecked(bool(self._conversation.thinks))
        self.header.show_chat(stretch.chat if stretch else None)
        self.transcript.show_live(None if self._before else turn)
        self.transcript.show_entries(
            entries,
            has_earlier=bool(stretch and stretch.has_earlier),
            has_later=bool(self._before),
            idle=not self.turns.any_in(self._conversation),
        )

    def _show_hint(self) -> None:
        if self._draft.editing:
            hint = tr("Editing an earlier message. Sending replaces it and all that follows. Press Esc to cancel.")
        elif self.dictation.is_listening:
            hint = (
                tr("Speak, and pause to send · Esc stops")
                if self.talk.is_on
                else tr("Your words appear as you pause · Esc stops")
            )
        elif self._session.reader.is_speaking:
            hint = tr("Reading aloud · Esc stops")
        elif self._conversation.temporary:
            hint = tr("Temporary chat: nothing is saved or learned.")
        elif self.turns.running_in(self._conversation):
            hint = tr("Esc stops the reply · Enter sends your next message after it")
        elif self.busy:
            hint = tr("Replying in another chat. What you send here goes after it.")
        else:
            hint = tr("Enter sends · Shift+Enter starts a new line")
        self._hint.setText(hint)

    def _send(self) -> bool:
        """Sends the box's text, and returns whether it did. During dictation, it first waits for the last words."""
        self._sends_once_heard = self.dictation.is_busy and not self.talk.is_on
        if self.dictation.is_busy:
            self.dictation.stop()
        elif self.composer.input.toPlainText().strip():
            self._session.reader.stop()
            self._add(self._draft.take())
            return True
        return False

    def _retry(self) -> None:
        if not self.turns.any_in(self._conversation):
            self._add(Turn(self._conversation))

    def _add(self, turn: Turn) -> None:
        self._before = None
        self.transcript.scroll_to_end()
        self.turns.add(turn)

    def _edit(self, message: Message) -> None:
        self._draft.begin_edit(message.id, readable(message.text))

    def _escape(self) -> None:
        has_voice = self.talk.is_on or self.dictation.is_listening or self._session.reader.is_speaking
        self.talk.end()
        if has_voice:
            return
        if self._draft.editing:
            self._draft.end_edit()
        else:
            self.turns.stop(self._conversation)

    def _on_event(self, turn: Turn, event: events.Event) -> None:
        if isinstance(event, events.ConfirmForget):
            forget_facts(self, self._session, event.fact_ids, event.wording)
        if isinstance(event, events.ConfirmCall) and not (turn.conversation is self._conversation and self.isVisible()):
            show = partial(self._session.open_chat.emit, turn.conversation.chat_id, None)
            self._session.offer.emit(tr("A chat is waiting for you to allow a tool."), tr("Show"), show)
        if turn.conversation is not self._conversation:
            return
        if isinstance(event, events.Saved):
            self._draft.follow_chat()
            self._count += 2
            self.opened.emit(event.chat_id)
            self.refresh()
        elif isinstance(event, events.Step):
            self.refresh()
        elif isinstance(event, events.Finished) and event.tokens_per_second and event.context_share:
            speed = tr(
                "{rate:.0f} tokens a second · context {share:.0%} full",
                rate=event.tokens_per_second,
                share=event.context_share,
            )
            self.header.models.setToolTip(speed)
        elif self.transcript.live:
            self.transcript.live.catch_up()

    def _report(self, turn: Turn, failure: str) -> None:
        in_transcript = turn.message_id and turn.failure_is_logged
        if not (in_transcript and turn.conversation is self._conversation and self.isVisible()):
            self._session.tell(failure)

    def _read_ahead(self) -> None:
        if not self._draft.editing:
            conversation, text = self._conversation, self.composer.input.toPlainText()
            self._app.read_ahead(conversation.chat_id, text, think=bool(conversation.thinks))

    def _choose_thinking(self, on: bool) -> None:
        self._conversation.thinks = on
        if (chat_id := self._conversation.chat_id) is not None:
            self._session.do(partial(self._app.set_chat_thinking, chat_id, on))
        self._read_ahead()
        self.composer.setFocus()

    def _choose_temporary(self, temporary: bool) -> None:
        """Starts a temporary or a normal chat. If nothing has been sent yet, what was typed comes along."""
        carried = "" if self._started() else self._draft.take().text
        self._switch_to(Conversation(temporary=temporary, thinks=self._conversation.thinks), carried)
        self.composer.setFocus()

    def _show_earlier(self) -> None:
        self._count += _PAGE
        self.refresh()

    def _restyle(self) -> None:
        self.transcript.discard_views()
        self._show_turns()
