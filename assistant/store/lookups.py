"""The queries behind recall and reflection. The text that they return has passed the rule in visibility.py."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.language.days import Period
from assistant.language.sentences import PASSAGE_CHARACTERS
from assistant.store.database import IN, id_list
from assistant.store.keywords import bm25, match_query
from assistant.store.log import Log
from assistant.store.records import Message
from assistant.store.spaces import is_crowded
from assistant.store.visibility import MEMORY, OWN_CHAT

_SPOKEN = "role IN ('user', 'assistant') AND state != 'replaced'"
_MOST_LEADS = 200


class Outline(NamedTuple):
    """A message without its text."""

    chat_id: int | None
    role: str
    at: float
    length: int
    asks: bool


class Lookups:
    def __init__(self, log: Log) -> None:
        self._log, self._db = log, log.db
        self._visible = log.scope.message_rows(MEMORY)

    def keyword_scores(self, words: list[str], count: int) -> dict[int, float]:
        return bm25(self._db, "message_words", words, count, self._own_ids())

    def ids_to_search(self) -> NDArray[np.int64] | None:
        """The ids of this space's messages, or None if the search needs no limit."""
        if not (own := self._own_ids()):
            return None
        return self._db.id_array(f"({own})")

    def _own_ids(self) -> str:
        """SQL that selects the ids of this space's messages, or "" if no other space needs to be excluded."""
        scope = self._log.scope
        if not is_crowded(self._db, scope):
            return ""
        return (
            f"SELECT id FROM messages WHERE chat_id IN (SELECT id FROM chats WHERE {scope.in_space('space_id')})"
            f" UNION ALL SELECT id FROM messages WHERE chat_id IS NULL AND {scope.in_space('space_id')}"
        )

    def sources_of(self, fact_ids: Iterable[int]) -> list[tuple[int, int]]:
        """Pairs of a message and a fact that it taught."""
        listed = f"SELECT message_id, fact_id FROM fact_sources WHERE message_id AND fact_id {IN} LIMIT ?"
        return self._db.rows(listed, id_list(fact_ids), _MOST_LEADS)

    def latest_in(self, period: Period) -> list[int]:
        listed = f"SELECT id FROM messages WHERE at >= ? AND at < ? AND {self._visible} ORDER BY at DESC LIMIT ?"
        return self._db.column(listed, period.start, period.end, _MOST_LEADS)

    def neighbours(self, ids: list[int]) -> dict[int, tuple[int | None, ...]]:
        """For each message: the turn before, the turn after, and the two beyond those."""
        picks = [
            f"(SELECT id FROM messages WHERE chat_id = m.chat_id AND id {side} m.id AND {_SPOKEN}"
            f" ORDER BY id {order} LIMIT 1 OFFSET {offset})"
            for offset in (0, 1)
            for side, order in (("<", "DESC"), (">", "ASC"))
        ]
        rows = self._db.rows(f"SELECT id, {', '.join(picks)} FROM messages m WHERE id {IN}", id_list(ids))
        return {row[0]: row[1:] for row in rows}

    def outlines(self, ids: Iterable[int]) -> dict[int, Outline]:
        rows = self._db.rows(
            "SELECT id, chat_id, role, at, octet_length(text), instr(substr(text, -200), '?') > 0 FROM messages"
            f" WHERE id {IN} AND {self._visible} AND ({_SPOKEN} OR role = 'summary')",
            id_list(ids),
        )
        return {row[0]: Outline(*row[1:]) for row in rows}

    def untaught_with_any_phrase(self, phrases: Iterable[str], limit: int) -> list[Message]:
        """Short messages from the user that taught no fact."""
        where = (
            "id IN (SELECT rowid FROM message_words WHERE message_words MATCH ? ORDER BY rowid DESC LIMIT ?)"
            " AND role = 'user' AND length(text) <= ?"
            " AND NOT EXISTS (SELECT 1 FROM fact_sources WHERE message_id = messages.id)"
        )
        return self._log.select(where, match_query(phrases), limit, PASSAGE_CHARACTERS, audience=MEMORY)

    def said_in(self, period: Period, other_than_chat: int) -> list[Message]:
        """The user's messages in the period from other chats, grouped by chat, the newest chat first."""
        where = "at >= ? AND at < ? AND role = 'user' AND chat_id != ? ORDER BY chat_id DESC, id LIMIT 2000"
        return self._log.select(where, period.start, period.end, other_than_chat, audience=MEMORY)

    def rated_replies(self, limit: int) -> dict[int, int]:
        """Maps the id of each recent reply that has an outcome to the id of the message that it answered."""
        asked = "SELECT max(id) FROM messages m WHERE m.chat_id = messages.chat_id AND m.id < messages.id"
        rows = self._db.rows(
            f"SELECT id, ({asked} AND role = 'user') FROM messages INDEXED BY messages_with_outcome"
            f" WHERE outcome IS NOT NULL AND role = 'assistant' AND {self._visible} ORDER BY id DESC LIMIT ?",
            limit,
        )
        return dict(rows)

    def tool_steps(self, chat_id: int | None, first: int, last: int) -> list[Message]:
        where = "chat_id = ? AND role = 'tool' AND id BETWEEN ? AND ?"
        return self._log.select(where, chat_id, first, last, audience=OWN_CHAT)

    def unspent_remarks(self, since: float, limit: int) -> list[Message]:
        """Recent user messages, and replies with feedback, that have not yet been evidence for a proposed fact."""
        where = "at > ? AND (role = 'user' OR feedback != '') AND id NOT IN spent_evidence ORDER BY at DESC LIMIT ?"
        return self._log.select(where, since, limit, audience=MEMORY)
