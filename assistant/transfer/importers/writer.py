"""Stores imported chats. Each goes in whole or not at all, and nothing goes in twice."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from assistant import secrets
from assistant.language.text import counted, shortened, storable
from assistant.security.secret_formats import Secret
from assistant.store.log import MAX_MESSAGE, title_from
from assistant.store.records import DEFAULT_SPACE
from assistant.store.store import Store
from assistant.transfer.importers.records import ImportedChat, ImportedMessage
from models.protocols import Encoders

_MOST_DOUBTS_SETTLED = 300  # Encoder checks per import, about half a minute. After that, wording alone decides.


@dataclass
class Report:
    chat_ids: set[int] = field(default_factory=set)
    messages: int = 0
    facts: int = 0
    proposed: int = 0
    masked: int = 0
    unchecked: int = 0  # Messages with a doubtful secret that the encoders could not judge.
    skipped: Counter[str] = field(default_factory=Counter)
    cancelled: bool = False

    def lines(self) -> list[str]:
        counts = [
            counted(len(self.chat_ids), "chat"),
            counted(self.messages, "message"),
            counted(self.facts, "fact"),
            counted(self.proposed, "fact") and f"{counted(self.proposed, 'fact')} for Review",
        ]
        return [
            f"{'Stopped after importing' if self.cancelled else 'Imported'} "
            f"{', '.join(filter(None, counts)) or 'nothing new'}.",
            *(
                [f"Messages with a password or other secret left out or held back: {self.masked:,}."]
                if self.masked
                else []
            ),
            *([secrets.UNCHECKED] if self.unchecked else []),
            *(f"Skipped {count:,}: {storable(reason)}." for reason, count in self.skipped.most_common()),
        ]


class _Masked(NamedTuple):
    message: ImportedMessage
    written: str
    text: str
    secrets: list[Secret]


class MaskedChat(NamedTuple):
    chat: ImportedChat
    messages: list[_Masked]


class ChatWriter:
    def __init__(self, store: Store, report: Report, encoders: Callable[[], Encoders] | None = None) -> None:
        self._store, self._report = store, report
        self._encoders, self._doubts_settled = encoders, 0
        self._salt, space_id = store.state("salt"), store.scope.home
        if space_id != DEFAULT_SPACE:  # Each space may have its own copy of a file.
            self._salt += space_id.to_bytes(8)
        self._learns = store.settings["learning.mode"] != "off"
        self._seen_without_id: Counter[bytes] = Counter()

    def mask(self, chat: ImportedChat) -> MaskedChat:
        """Masks the secrets in a chat's messages. It may call the encoders, so call it outside any transaction."""
        masked, previous = [], ""
        known: list[Secret] = []
        for message in chat.messages:
            written = storable(message.text).strip()
            if len(written) > MAX_MESSAGE:
                text, found = written, known[:0]
            elif message.role == "user":
                may_ask = self._encoders and self._doubts_settled < _MOST_DOUBTS_SETTLED
                text, found, unchecked = secrets.mask(
                    written, known, previous, self._settle_a_doubt if may_ask else None
                )
                self._report.unchecked += unchecked
            else:
                text, found = secrets.mask_known(written, known)
            masked.append(_Masked(message, written, text, found))
            known, previous = (found + known)[:20], text
        return MaskedChat(chat, masked)

    def write(self, masked: MaskedChat) -> None:
        """Stores the messages of a masked chat that were not imported before. Call it inside a transaction."""
        chat, log = masked.chat, self._store.log
        origin = self._digest(chat.key)
        chat_id, memory_on = self._store.dump.chat_imported_as(origin) or (None, chat.remember)
        at = next((message.at for message in chat.messages if message.at), None) or self._store.clock()
        undated = not any(message.at for message in chat.messages)
        rows: list[dict[str, Any]] = []
        held = []
        for message, written, text, found in masked.messages:
            at = message.at or at
            if reason := self._reason_to_skip(chat, message, written, text):
                self._report.skipped[reason] += 1
                continue
            ref = storable(message.ref)[:200] if message.ref else None
            rows.append({"role": message.role, "text": text, "at": at, "ref": ref, "undated": undated})
            held.append(secrets.placed(written, text, found) if found else [])
            self._report.masked += bool(found)
        if not rows:
            return
        is_new = chat_id is None
        if chat_id is None:
            known = [secret for each in masked.messages for secret in each.secrets]
            title = shortened(secrets.mask(storable(chat.title), known)[0], 200) or title_from(rows[0]["text"])
            chat_id = log.new_chat(title=title, origin=origin, updated_at=rows[0]["at"], memory_on=chat.remember)
        ids = log.add_spoken(chat_id, rows, learn=self._learns and memory_on)
        for message_id, placed in zip(ids, held, strict=True):
            log.held.add("message", message_id, placed)
        by_user = [message_id for message_id, row in zip(ids, rows, strict=True) if row["role"] == "user"]
        if is_new and by_user:  # Treat the other app's title as a model's summary of the first message.
            log.update_chat(chat_id, titled_to=by_user[0], model_titled=True)
        self._report.chat_ids.add(chat_id)
        self._report.messages += len(rows)

    def _settle_a_doubt(self) -> Encoders:
        assert self._encoders
        self._doubts_settled += 1
        return self._encoders()

    def is_new(self, *identity: object) -> bool:
        """True if `identity` was not imported before. Records it as a short salted hash, never as text."""
        return self._store.dump.note_import(self._number(*identity))

    def _reason_to_skip(self, chat: ImportedChat, message: ImportedMessage, written: str, text: str) -> str | None:
        if not text:
            return "no text"
        if len(text) > MAX_MESSAGE:
            return f"over {MAX_MESSAGE:,} characters"
        if message.ref is not None:
            return None if self.is_new(chat.key, message.ref) else "already imported"
        # Never store a hash of a possible secret. Older stores hashed the masked text, so look for that too.
        hashed = secrets.without_any_suspect(written) if message.role == "user" else text
        earlier = [self._number(*self._identity(chat, message, each)) for each in {written, text} - {hashed}]
        is_new = self.is_new(*self._identity(chat, message, hashed))
        return None if is_new and not any(map(self._store.dump.was_imported, earlier)) else "already imported"

    def _identity(self, chat: ImportedChat, message: ImportedMessage, text: str) -> tuple[object, ...]:
        content = self._digest(chat.key, message.role, text)
        self._seen_without_id[content] += 1  # The same words can rightly come twice in one chat.
        return content.hex(), self._seen_without_id[content], message.at

    def _number(self, *identity: object) -> int:
        return int.from_bytes(self._digest(*identity), signed=True)

    def _digest(self, *parts: object) -> bytes:
        return hashlib.blake2b(ascii(parts).encode(), digest_size=8, key=self._salt).digest()
