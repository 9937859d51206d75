"""What each reply drew on. Only references are kept, so an edit or an erasure shows everywhere at once."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from assistant.language.text import Span
from assistant.store.database import IN, id_list
from assistant.store.log import Log
from assistant.store.records import Hit, Message
from assistant.store.visibility import SCREEN


class Reference(NamedTuple):
    reply_id: int
    kind: str
    target_id: int  # Of a fact or a message, as `kind` says.
    spans: tuple[Span, ...]
    sent: bool
    score: float
    newest: bool
    from_card: bool
    at_risk: bool


def add_reference(
    log: Log, reply_id: int, hit: Hit, *, sent: bool, from_card: bool = False, at_risk: bool = False
) -> None:
    table, column = ("facts", "fact_id") if hit.kind == "fact" else ("messages", "message_id")
    # It may have been erased while the reply was being written. A temporary chat has no such rows to check.
    if log.is_temporary or log.db.value(f"SELECT 1 FROM {table} WHERE id = ?", hit.id):
        values = {column: hit.id, "spans": json.dumps(hit.spans), "sent": sent, "score": hit.score}
        marks = {"newest": hit.newest, "from_card": from_card, "at_risk": at_risk}
        log.db.insert("uses", reply_id=reply_id, kind=hit.kind, **values, **marks)


def references_of(log: Log, reply_ids: Iterable[int]) -> list[Reference]:
    listed = "SELECT reply_id, kind, coalesce(fact_id, message_id), spans, sent, score, newest, from_card, at_risk"
    rows = log.db.rows(f"{listed} FROM uses WHERE reply_id {IN} ORDER BY rowid", id_list(reply_ids))
    return [
        Reference(reply_id, kind, target_id, tuple(map(tuple, json.loads(spans))), sent, score, *map(bool, marks))
        for reply_id, kind, target_id, spans, sent, score, *marks in rows
    ]


def replies_using(log: Log, fact_id: int, limit: int) -> list[Message]:
    using = "role = 'assistant' AND id IN (SELECT reply_id FROM uses WHERE fact_id = ? AND NOT from_card)"
    return log.select(f"{using} ORDER BY id DESC LIMIT ?", fact_id, limit, audience=SCREEN)
