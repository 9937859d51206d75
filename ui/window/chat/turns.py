"""The turn that is running, and those that wait for it. The model writes one reply at a time, for all chats."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from threading import Event as Flag

from PySide6.QtCore import QObject, Signal

from assistant.types import InputError, ModelError, events
from ui.window.session import Session
from ui.window.translation import tr


@dataclass(eq=False)
class Conversation:
    """A chat as the window knows it. A new one has no id until its first message is saved."""

    chat_id: int | None = None
    temporary: bool = False
    thinks: bool | None = None  # Unknown until the chat has been loaded.
    ended: bool = False  # A temporary chat that the user has left.


@dataclass(eq=False)
class Turn:
    conversation: Conversation
    text: str = ""  # Empty for a retry.
    replacing: int | None = None  # The message that this one is an edit of.
    # The rest is filled in while it runs.
    cancel: Flag = field(default_factory=Flag)
    message_id: int | None = None
    reading: events.PrefillProgress | None = None
    working: events.Working | None = None
    question: events.ConfirmCall | None = None
    reply: str = ""
    thinking: str = ""
    failure_is_logged: bool = False


class Turns(QObject):
    changed = Signal()  # A turn was added, started, ended or taken back.
    progressed = Signal(object, object)  # The running turn, and the event that it has just taken in.
    returned = Signal(object)  # A turn that will not be sent. The receiver must keep its text.
    failed = Signal(object, str)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._app = session, session.app
        self.running: Turn | None = None
        self.waiting: list[Turn] = []
        session.changed.connect(self._look_for_deleted_chats)

    def conversation_for(self, chat_id: int) -> Conversation:
        for conversation in self._conversations():
            if conversation.chat_id == chat_id:
                return conversation
        return Conversation(chat_id, temporary=chat_id < 0)

    def running_in(self, conversation: Conversation) -> Turn | None:
        return self.running if self.running and self.running.conversation is conversation else None

    def waiting_in(self, conversation: Conversation) -> list[Turn]:
        return [turn for turn in self.waiting if turn.conversation is conversation]

    def any_in(self, conversation: Conversation) -> bool:
        return conversation in self._conversations()

    def add(self, turn: Turn) -> None:
        self.waiting.append(turn)
        self._advance()

    def take_back(self, turns: list[Turn]) -> None:
        # Last first, because each text goes in front of what is in the box already.
        for turn in reversed(turns):
            if turn in self.waiting:
                self.waiting.remove(turn)
                self.returned.emit(turn)
        self.changed.emit()

    def take_back_all(self) -> None:
        self.take_back(list(self.waiting))

    def stop(self, conversation: Conversation) -> None:
        """Cancels the chat's running turn, and returns its waiting messages, which expected a whole reply."""
        if turn := self.running_in(conversation):
            turn.cancel.set()
            self.take_back(self.waiting_in(conversation))

    def end_temporary(self, conversation: Conversation) -> None:
        conversation.ended = True
        self.waiting = [turn for turn in self.waiting if turn.conversation is not conversation]
        if turn := self.running_in(conversation):
            turn.cancel.set()  # `_finish` calls this again, once the turn has stopped using the chat.
        elif conversation.chat_id is not None:
            self._session.do(partial(self._app.end_temporary_chat, conversation.chat_id))
        self.changed.emit()

    def _conversations(self) -> list[Conversation]:
        return [turn.conversation for turn in (self.running, *self.waiting) if turn]

    def _advance(self) -> None:
        if self.waiting and not self.running:
            turn = self.running = self.waiting.pop(0)
            turn.cancel = self._session.cancel_flag()
            finish = partial(self._finish, turn)
            self._session.replies.run(self, partial(self._stream, turn), lambda _: finish(""), finish)
        self.changed.emit()

    def _stream(self, turn: Turn) -> None:
        """Runs a turn, and posts its events to the window. Runs off the GUI thread."""
        try:
            for event in self._events_of(turn):
                self._session.replies.post(self, partial(self._take_in, turn, event))
        except (InputError, ModelError):
            turn.failure_is_logged = True  # Once the message is saved, these show in the transcript.
            raise

    def _events_of(self, turn: Turn) -> Iterator[events.Event]:
        conversation, chat_id = turn.conversation, turn.conversation.chat_id
        if not turn.text and chat_id is not None:
            return self._app.retry(chat_id, turn.cancel)
        return self._app.ask(
            turn.text,
            chat_id,
            temporary=conversation.temporary,
            replacing=turn.replacing,
            think=conversation.thinks,
            cancel=turn.cancel,
        )

    def _take_in(self, turn: Turn, event: events.Event) -> None:
        turn.question = event if isinstance(event, events.ConfirmCall) else None
        if isinstance(event, events.Saved):
            turn.conversation.chat_id, turn.message_id = event.chat_id, event.message_id
        elif isinstance(event, events.PrefillProgress):
            turn.reading, turn.working = event, None
        elif isinstance(event, events.Working):
            turn.working = event
        elif isinstance(event, events.Caveat):
            self._session.tell(event.text)
        elif isinstance(event, events.Token):
            turn.reply += event.text
        elif isinstance(event, events.Checked):
            turn.reply = event.applied_to(turn.reply)
        elif isinstance(event, events.Thought):
            turn.thinking += event.text
        self.progressed.emit(turn, event)

    def _finish(self, turn: Turn, failure: str) -> None:
        turn.cancel.set()
        self.running = None
        if turn.conversation.ended:
            self.end_temporary(turn.conversation)
        elif failure:
            self.take_back(self.waiting_in(turn.conversation))
            if turn.message_id is None:  # It never reached the store.
                self.returned.emit(turn)
            self.failed.emit(turn, failure)
        self._advance()

    def _look_for_deleted_chats(self, change: str) -> None:
        if change != "chats":
            return
        for conversation in set(self._conversations()):
            if conversation.chat_id is not None:
                find = partial(self._app.read_chat, conversation.chat_id, 0)
                self._session.quick.run(self, find, partial(self._give_up_if_deleted, conversation))

    def _give_up_if_deleted(self, conversation: Conversation, found: object) -> None:
        if found:
            return
        homeless = self.waiting_in(conversation)
        for turn in homeless:
            turn.conversation, turn.replacing = Conversation(), None
        self.take_back(homeless)
        self.stop(conversation)
        if any(turn.text for turn in homeless):
            self._session.tell(tr("What was waiting to be sent in the deleted chat is now the draft of a new chat."))
