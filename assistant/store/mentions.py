"""Finds where something to be erased may have left traces in a log. Mostly returns ids and spans, not text."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from assistant.language.text import Span
from assistant.store.database import IN, id_list
from assistant.store.keywords import match_query
from assistant.store.log import Log
from assistant.store.records import Message
from assistant.store.visibility import SCREEN

Table = Literal["messages", "facts"]
_NEXT_QUESTION = "SELECT min(id) FROM messages WHERE chat_id = asked.chat_id AND id > asked.id AND role = 'user'"


def source_spans(log: Log, fact_ids: Iterable[int]) -> dict[int, list[Span]]:
    spans = defaultdict(list)
    listed = f"SELECT message_id, start, stop FROM fact_sources WHERE message_id AND fact_id {IN}"
    for message_id, start, stop in log.db.rows(listed, id_list(fact_ids)):
        spans[message_id].append((start, stop))
    return dict(spans)


def drawing_on(log: Log, fact_ids: Iterable[int], message_ids: Iterable[int]) -> set[int]:
    """The ids of the replies and tool steps whose prompts had any of these facts or messages."""
    given = f"SELECT reply_id FROM uses WHERE fact_id {IN} OR message_id {IN}"
    return set(log.db.column(given, id_list(fact_ids), id_list(message_ids)))


def answers_to(log: Log, message_ids: Iterable[int]) -> set[int]:
    """The tool steps and replies that followed these messages from the user."""
    answers = log.db.column(
        "SELECT answer.id FROM messages asked JOIN messages answer ON answer.chat_id = asked.chat_id"
        f" AND answer.id > asked.id AND answer.id < coalesce(({_NEXT_QUESTION}), 1 << 62)"
        f" WHERE asked.id {IN} AND asked.role = 'user' AND answer.role IN ('assistant', 'tool')",
        id_list(message_ids),
    )
    return set(answers)


def later_replies(log: Log, message: Message, limit: int) -> list[Message]:
    """The next replies in the message's chat, which may have had it in their context window."""
    later = "chat_id = ? AND id > ? AND role = 'assistant' ORDER BY id LIMIT ?"
    return log.select(later, message.chat_id, message.id, limit, audience=SCREEN)


def with_words_beginning(log: Log, table: Table, openings: Iterable[str]) -> set[int]:
    index = {"messages": "message_words", "facts": "fact_words"}[table]
    query = " OR ".join(f"{match_query([opening])}*" for opening in openings)
    return set(log.db.column(f"SELECT rowid FROM {index} WHERE {index} MATCH ?", query)) if query else set()


def containing(log: Log, table: Table, runs: Iterable[str]) -> set[int]:
    """Ids of the rows that contain any of `runs`. Scans, as FTS5 misses names in URLs and regrouped digits."""
    squeezed = "text"
    for separator in " ,.-":
        squeezed = f"replace({squeezed}, '{separator}', '')"
    found: set[int] = set()
    for run in runs:
        haystack = squeezed if run.isdecimal() else "text"
        found.update(log.db.column(f"SELECT id FROM {table} WHERE {haystack} LIKE '%' || ? || '%'", run))
    return found


def with_unindexed_text(log: Log) -> set[int]:
    return set(log.db.column("SELECT id FROM messages WHERE thinking != '' OR feedback != ''"))


def after(log: Log, message_id: int) -> set[int]:
    return set(log.db.column("SELECT id FROM messages WHERE id > ?", message_id))


def is_behind_its_title(log: Log, message: Message) -> bool:
    return bool(log.db.value("SELECT titled_to >= ? FROM chats WHERE id = ?", message.id, message.chat_id))
