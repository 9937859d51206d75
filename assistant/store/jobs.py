"""The durable queue of messages that are still to be indexed, learned from, or looked at again by the chat model."""

import json
from collections.abc import Sequence

from assistant.language.text import Span
from assistant.store.database import Database
from assistant.store.log import Log
from assistant.store.records import Message
from assistant.store.visibility import OWN_CHAT


class Jobs:
    def __init__(self, db: Database, log: Log) -> None:
        self._db = db
        self._log = log

    def next(self, kind: str, count: int) -> list[Message]:
        """Up to `count` queued messages, newest first: after an import, recent history matters most."""
        ids = self._db.column(
            "SELECT message_id FROM jobs JOIN messages ON id = message_id WHERE kind = ? AND failure IS NULL"
            f" AND {self._log.scope.message_rows(OWN_CHAT)} ORDER BY jobs.at DESC, message_id DESC LIMIT ?",
            kind,
            count,
        )
        messages = self._log.by_id(ids, OWN_CHAT)
        return [messages[message_id] for message_id in ids if message_id in messages]

    def first_in_chat(self, kind: str, message: Message) -> Message:
        """The earliest queued message in the same chat. Order matters, as who is typing depends on earlier messages."""
        first = self._db.value(
            "SELECT id FROM messages JOIN jobs ON id = message_id WHERE chat_id = ? AND id < ? AND kind = ?"
            f" AND failure IS NULL AND {self._log.scope.message_rows(OWN_CHAT)} ORDER BY id LIMIT 1",
            *(message.chat_id, message.id, kind),
        )
        return self._log.message(first or 0, OWN_CHAT) or message

    def finish(self, kind: str, message: Message) -> bool:
        """Dequeues a job, or returns False if its result is stale. Call it first in the transaction that saves that."""
        if not self._log.is_unchanged(message):
            return False
        return bool(self._db.write("DELETE FROM jobs WHERE kind = ? AND message_id = ? RETURNING 1", kind, message.id))

    def add(self, kind: str, message: Message, skipped: Sequence[Span] = ()) -> None:
        added = "INSERT OR IGNORE INTO jobs (kind, message_id, at, skipped) VALUES (?, ?, ?, ?)"
        self._db.write(added, kind, message.id, message.at, json.dumps(skipped))

    def skip(self, message_id: int, spans: list[Span]) -> None:
        """Excludes these spans of the message from further learning. Facts already learned from them stay."""
        skipped = json.dumps(self.skipped(message_id) + self.skipped(message_id, "refine") + spans)
        self._db.write("UPDATE jobs SET skipped = ? WHERE kind != 'index' AND message_id = ?", skipped, message_id)

    def skipped(self, message_id: int, kind: str = "learn") -> list[Span]:
        stored = self._db.value("SELECT skipped FROM jobs WHERE kind = ? AND message_id = ?", kind, message_id)
        return [(start, stop) for start, stop in json.loads(stored or "[]")]

    def fail(self, kind: str, message_id: int, reason: str) -> None:
        with self._db.transaction("jobs"):
            self._db.write("UPDATE jobs SET failure = ? WHERE kind = ? AND message_id = ?", reason, kind, message_id)

    def retry_failed(self) -> None:
        if self.failures():
            with self._db.transaction("jobs"):
                self._db.write("UPDATE jobs SET failure = NULL WHERE failure IS NOT NULL")

    def failures(self) -> list[str]:
        return self._db.column("SELECT failure FROM jobs WHERE failure IS NOT NULL")

    def waiting(self, kind: str) -> int:
        return self._db.value("SELECT count(*) FROM jobs WHERE kind = ? AND failure IS NULL", kind)

    def is_queued(self, kind: str, message_id: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM jobs WHERE kind = ? AND message_id = ?", kind, message_id))

    def waiting_characters(self, kind: str) -> int:
        return self._db.value(
            "SELECT total(octet_length(text)) FROM jobs JOIN messages ON id = message_id WHERE kind = ?", kind
        )
