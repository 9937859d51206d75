"""Which passages of which documents each reply was given."""

from collections.abc import Iterable
from typing import NamedTuple

from assistant.language.text import Span
from assistant.store.database import IN, id_list
from assistant.store.log import Log
from assistant.store.records import Hit


class Citation(NamedTuple):
    reply_id: int
    page_id: int
    start: int
    stop: int
    sent: bool
    score: float
    is_rows: bool


def add_citation(log: Log, reply_id: int, hit: Hit, *, sent: bool) -> None:
    page_id = hit.id
    # The file may have changed while the reply was being written. A temporary chat has no such rows to check.
    if not log.is_temporary:
        page_id = log.db.value("SELECT id FROM pages WHERE id = ?", hit.id)
        if not log.db.value("SELECT 1 FROM documents WHERE id = ?", hit.document_id):
            return
    ((start, stop),) = hit.spans
    values = {
        "page_id": page_id,
        "start": start,
        "stop": stop,
        "sent": sent,
        "score": hit.score,
        "is_rows": hit.is_rows,
    }
    log.db.insert("citations", reply_id=reply_id, document_id=hit.document_id, **values)


def citations_of(log: Log, reply_ids: Iterable[int]) -> list[Citation]:
    listed = (
        f"SELECT reply_id, page_id, start, stop, sent, score, is_rows FROM citations WHERE page_id AND reply_id {IN}"
    )
    return [Citation(*row) for row in log.db.rows(f"{listed} ORDER BY rowid", id_list(reply_ids))]


def replies_citing(log: Log, document_ids: Iterable[int]) -> set[int]:
    return set(log.db.column(f"SELECT reply_id FROM citations WHERE document_id {IN}", id_list(document_ids)))


def passages_cited(log: Log, document_id: int) -> list[tuple[int, int, int, int]]:
    """The row id, page id, start and stop of each citation of a document."""
    return log.db.rows(
        "SELECT rowid, page_id, start, stop FROM citations WHERE page_id AND document_id = ?", document_id
    )


def move_citation(log: Log, row_id: int, page_id: int, span: Span) -> None:
    log.db.write("UPDATE citations SET page_id = ?, start = ?, stop = ? WHERE rowid = ?", page_id, *span, row_id)
