"""Blocked spans: text that the user still sees but no model does. The log blanks it for every other audience."""

import json
from collections.abc import Iterable

from assistant.language.text import Span, without
from assistant.store.database import Database
from assistant.store.log import Log
from assistant.store.records import Message
from assistant.store.visibility import SCREEN


class BlockedSpans:
    def __init__(self, db: Database) -> None:
        self._db = db

    def withhold(self, message: Message, spans: Iterable[Span]) -> None:
        withheld = sorted({*spans, *message.undone_spans})
        with self._db.transaction("blocked"):
            self._db.update("messages", message.id, withheld=json.dumps(withheld))

    def with_withheld_words(self, log: Log) -> list[Message]:
        return log.select("withheld != '[]'", audience=SCREEN)

    def release(self, message: Message, span: Span) -> None:
        """Unblocks a span, because the user has asked to remember those words after all."""
        withheld, barred = (without(json.loads(spans or "[]"), [span]) for spans in (message.withheld, message.barred))
        self._db.update("messages", message.id, withheld=json.dumps(withheld), barred=json.dumps(barred))

    def bar_in_message(self, message_id: int, spans: Iterable[Span]) -> None:
        barred = sorted(set(spans))
        with self._db.transaction("messages", "blocked") if barred else self._db.transaction():
            self._db.write("UPDATE messages SET barred = ? WHERE id = ?", json.dumps(barred), message_id)

    def bar_fact(self, fact_id: int, barred: bool) -> None:
        with self._db.transaction("facts") if barred else self._db.transaction():
            self._db.write("UPDATE facts SET barred = ? WHERE id = ?", barred, fact_id)

    def lift_bars(self) -> None:
        """Clears the topic filter's results, so that each row is checked again when it is next needed."""
        with self._db.transaction("facts", "messages"):
            self._db.write("UPDATE messages SET barred = NULL WHERE barred IS NOT NULL")
            self._db.write("UPDATE facts SET barred = NULL WHERE barred IS NOT NULL")
            self._db.write("UPDATE chats SET summary = NULL WHERE window_start")
