"""The episodic log as the user browses it."""

from dataclasses import dataclass

from assistant.memory.log import Log
from assistant.memory.records import Message
from assistant.text.words import typed_search


@dataclass(frozen=True)
class Filter:
    text: str = ""
    role: str = ""
    sentiment: str = ""
    outcome: str = ""


def page(log: Log, wanted: Filter, limit: int, older_than: Message | None = None) -> list[Message]:
    """Newest first."""
    conditions: dict[str, object] = {
        "id IN (SELECT rowid FROM message_words WHERE message_words MATCH ?)": wanted.text.strip() and typed_search(wanted.text),
        "role = ?": wanted.role,
        "sentiment = ?": wanted.sentiment,
        "outcome = ?": wanted.outcome,
    }
    active = {condition: value for condition, value in conditions.items() if value}
    position = (older_than.at, older_than.id) if older_than else (float("inf"), 0)
    where = " AND ".join([*active, "(at, id) < (?, ?)"])
    return log.select(f"{where} ORDER BY at DESC, id DESC LIMIT ?", *active.values(), *position, limit)


def between(log: Log, start: float, end: float) -> tuple[list[int], list[int]]:
    """The chats that lie wholly in a period, and its other messages."""
    chats = log.db.column("SELECT chat_id FROM messages WHERE chat_id GROUP BY chat_id HAVING min(at) >= ? AND max(at) < ?", start, end)
    whole = set(chats)
    rows = log.db.rows("SELECT id, chat_id FROM messages WHERE at >= ? AND at < ?", start, end)
    return chats, [message_id for message_id, chat_id in rows if chat_id not in whole]
