"""What is in the message box: the draft of the chat in view, or an edit of one of its messages."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from assistant.types import joined_drafts
from ui.window.chat.composer import MessageBox
from ui.window.chat.turns import Conversation, Turn
from ui.window.session import Session

_SAVE_AFTER_MS = 700


@dataclass
class _Edit:
    message_id: int
    draft: str  # What the box held before, and gets back afterwards.
    was_queued: bool = False


class Draft(QObject):
    """Keeps the message box and the stored draft in step. It uses only the quick queue, so writes stay in order.

    Chats that have no id yet share one draft. A temporary chat's is never stored.
    """

    editing_changed = Signal()

    def __init__(self, session: Session, box: MessageBox) -> None:
        super().__init__(box)
        self._session, self._app, self._box = session, session.app, box
        self._conversation = Conversation()
        self._stored_under: int | None = None
        self._edit: _Edit | None = None
        self._unsaved = False
        self._loading: object | None = None  # Identifies the load in progress, so that a stale one is ignored.
        self._timer = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._timer.timeout.connect(self._save)
        box.textChanged.connect(self._touch)

    @property
    def editing(self) -> bool:
        return self._edit is not None

    def open(self, conversation: Conversation, carried: str = "") -> None:
        """Switches to a chat's draft. `carried` is text that comes along from the last chat."""
        self._leave()
        self._conversation, self._stored_under, self._edit = conversation, conversation.chat_id, None
        self._box.show_text(carried)
        self._unsaved = bool(carried)
        self.editing_changed.emit()
        if not conversation.temporary:
            self._load()

    def take(self) -> Turn:
        """Returns the box's text as a turn, and clears the box and stored draft now, as the turn may wait long."""
        turn = Turn(self._conversation, self._box.toPlainText(), self._edit.message_id if self._edit else None)
        if self._edit:
            self.end_edit()
        else:
            self._box.show_text("")
        if self._loading:  # The stored draft has not been shown yet. It stays, unless it is this very text.
            self._session.do(partial(self._app.discard_sent_draft, self._stored_under, turn.text))
            self._load()
        self._save()
        return turn

    def put_back(self, turn: Turn) -> None:
        if not turn.text:
            return
        if not self._shares_box(turn.conversation):
            if not turn.conversation.temporary:
                self._session.do(partial(self._app.return_to_draft, turn.conversation.chat_id, turn.text))
        elif turn.replacing and not self._edit:
            self.begin_edit(turn.replacing, turn.text, was_queued=True)
        else:
            self._put_in_front(turn.text)

    def begin_edit(self, message_id: int, text: str, *, was_queued: bool = False) -> None:
        self._edit = _Edit(message_id, self._text(), was_queued)
        self._box.show_text(text)
        self._box.setFocus()
        self.editing_changed.emit()

    def end_edit(self) -> None:
        draft, self._edit = self._text(), None
        self._box.show_text(draft)
        self.editing_changed.emit()

    def follow_chat(self) -> None:
        """Moves the draft from the shared new-chat slot to the chat in view, once that chat has an id."""
        if self._stored_under == self._conversation.chat_id or self._conversation.temporary:
            return
        if not self._loading:
            self._session.do(partial(self._app.save_draft, None, ""))
        self._stored_under, self._loading, self._unsaved = self._conversation.chat_id, None, True
        self._save()

    def _leave(self) -> None:
        if self._edit and self._edit.was_queued:  # The user pressed Enter on it once, so it is worth keeping.
            self._put_in_front(self._box.toPlainText())
        if self._loading and self._unsaved:  # The stored draft was never shown, so it must not be overwritten.
            self._session.do(partial(self._app.return_to_draft, self._stored_under, self._text()))
        else:
            self._save()
        self._loading, self._unsaved = None, False

    def _shares_box(self, other: Conversation) -> bool:
        if other.temporary or self._conversation.temporary:
            return other is self._conversation
        return other.chat_id == self._conversation.chat_id

    def _text(self) -> str:
        return self._edit.draft if self._edit else self._box.toPlainText()

    def _put_in_front(self, text: str) -> None:
        if self._edit:
            self._edit.draft = joined_drafts(text, self._edit.draft)
        else:
            self._box.show_text(joined_drafts(text, self._box.toPlainText()))
        self._touch()

    def _load(self) -> None:
        read = self._loading = object()
        self._session.quick.run(self, partial(self._app.read_draft, self._stored_under), partial(self._loaded, read))

    def _loaded(self, read: object, stored: str) -> None:
        if read is not self._loading:
            return
        self._loading, typed_meanwhile = None, self._unsaved
        if stored:
            self._put_in_front(stored)
        self._unsaved = typed_meanwhile
        self._save()

    def _touch(self) -> None:
        self._unsaved = True
        self._timer.start()

    def _save(self) -> None:
        if self._unsaved and not self._loading and not self._conversation.temporary:
            self._unsaved = False
            self._session.do(partial(self._app.save_draft, self._stored_under, self._text()))
