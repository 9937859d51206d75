"""Summaries of finished chats and of old months, each with the messages that it was made from."""

from collections.abc import Iterable
from datetime import date

from assistant.language.days import start_of
from assistant.store.database import IN, id_list
from assistant.store.log import Log
from assistant.store.records import Message
from assistant.store.visibility import MEMORY


class Summaries:
    def __init__(self, log: Log) -> None:
        self._log, self._db = log, log.db

    def add(self, chat_id: int | None, text: str, at: float, sources: Iterable[int]) -> None:
        summary_id = self._log.add(chat_id, "summary", text, at=at)
        for message_id in sources:
            self._db.insert("summary_sources", summary_id=summary_id, message_id=message_id)

    def sources_of(self, summary_ids: Iterable[int]) -> list[tuple[int, int]]:
        """Pairs of a summary and a message that it was made from."""
        listed = f"SELECT summary_id, message_id FROM summary_sources WHERE summary_id {IN}"
        return self._db.rows(listed, id_list(summary_ids))

    def chats_due(self, quiet_since: float, fewest_messages: int) -> list[int]:
        return self._db.column(
            "SELECT chats.id FROM chats JOIN messages ON chat_id = chats.id WHERE role = 'user' AND updated_at < ?"
            f" AND {self._log.scope.message_rows(MEMORY)}"
            " GROUP BY chats.id HAVING count(*) >= ? AND max(messages.id) > summarised_to",
            quiet_since,
            fewest_messages,
        )

    def clear_chat(self, chat_id: int, summarised_to: int) -> None:
        self._db.write("DELETE FROM messages WHERE chat_id = ? AND role = 'summary'", chat_id)
        self._db.write("UPDATE chats SET summarised_to = ? WHERE id = ?", summarised_to, chat_id)

    def months_due(self, before: date) -> list[date]:
        """The months that have two or more chat summaries, and no monthly summary newer than all of them."""
        months = self._db.column(
            "SELECT date(at, 'unixepoch', 'localtime', 'start of month') AS month FROM messages"
            " WHERE id IN (SELECT summary_id FROM summary_sources) AND at < ?"
            f" AND {self._log.scope.messages_in_space()} GROUP BY month"
            " HAVING count(chat_id) >= 2 AND max(iif(chat_id, id, 0)) > max(iif(chat_id, 0, id))",
            start_of(before),
        )
        return [date.fromisoformat(month) for month in months]

    def clear_month(self, start: float, end: float) -> list[Message]:
        """Deletes the month's own summary, and returns the source messages of its chat summaries."""
        in_month = "SELECT id FROM messages WHERE at >= ? AND at < ? AND role = 'summary'"
        in_month += f" AND {self._log.scope.messages_in_space()}"
        own = f"id IN ({in_month} AND chat_id IS NULL) AND id IN (SELECT summary_id FROM summary_sources)"
        self._db.write(f"DELETE FROM messages WHERE {own}", start, end)
        sources = f"id IN (SELECT message_id FROM summary_sources WHERE summary_id IN ({in_month})) ORDER BY at"
        return self._log.select(sources, start, end, audience=MEMORY)
