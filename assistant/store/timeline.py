"""The episodic log as the user browses it."""

from dataclasses import dataclass

from assistant.language.days import Period
from assistant.store.keywords import typed_search
from assistant.store.log import Log
from assistant.store.records import Message
from assistant.store.visibility import SCREEN


@dataclass(frozen=True)
class Filter:
    text: str = ""
    role: str = ""
    sentiment: str = ""
    outcome: str = ""


def latest(log: Log, wanted: Filter, limit: int) -> list[Message]:
    search = wanted.text.strip() and typed_search(wanted.text)
    conditions: dict[str, object] = {
        "id IN (SELECT rowid FROM message_words WHERE message_words MATCH ?)": search,
        "role = ?": wanted.role,
        "sentiment = ?": wanted.sentiment,
        "outcome = ?": wanted.outcome,
    }
    active = {condition: value for condition, value in conditions.items() if value}
    return log.select(
        f"{' AND '.join(active) or 1} ORDER BY at DESC, id DESC LIMIT ?", *active.values(), limit, audience=SCREEN
    )


def between(log: Log, period: Period) -> tuple[list[int], list[int]]:
    """The ids of the chats that lie wholly in a period, and of all the messages in it."""
    start, end = period.start, period.end
    own = f"FROM messages WHERE {log.scope.messages_in_space()}"
    whole = f"SELECT chat_id {own} AND chat_id GROUP BY chat_id HAVING min(at) >= ? AND max(at) < ?"
    return log.db.column(whole, start, end), log.db.column(f"SELECT id {own} AND at >= ? AND at < ?", start, end)
