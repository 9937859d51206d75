"""The two steps that make a document searchable: reading it, for keywords, and then embedding it, for meaning.

The queue is the documents' own state in the store, so it resumes after a kill.
"""

from pathlib import Path
from threading import Event

from assistant.documents import disk
from assistant.documents.readers import formats
from assistant.documents.readers.formats import Unreadable
from assistant.documents.reading import Reader
from assistant.documents.screening import screened
from assistant.errors import Cancelled
from assistant.language.sentences import passages
from assistant.language.text import Span
from assistant.store.log import Log
from assistant.store.records import Document, Page, page_hit
from assistant.store.rulings import Rulings
from models.protocols import Encoders, Vectors

_PASSAGE_CHARACTERS = 700
_PAGES_A_STEP = 24
_PASSAGES_A_STEP = 24
_PASSAGES_A_CALL = 8  # About half a second of work, so a reply never waits longer for the encoder.


def spans_of(page: Page) -> list[Span]:
    return passages(page.text, _PASSAGE_CHARACTERS)


def read(log: Log, document: Document, reader: Reader, rulings: Rulings, cancel: Event) -> None:
    """`rulings` are those of the real store, also for a temporary chat's log."""
    path, sections = Path(document.path), None
    outcome = {"state": "read", "reason": ""}
    try:
        if not formats.is_readable(path):
            raise Unreadable(formats.UNKNOWN_KIND)
        if not 0 < path.stat().st_size <= formats.LARGEST_FILE:
            raise Unreadable(formats.TOO_LARGE if path.stat().st_size else formats.EMPTY)
        outcome["checksum"] = disk.checksum_of(path)
        if not document.checksum and log.documents.was_removed(document.folder_id, outcome["checksum"]):
            log.documents.delete([document.id])  # It was removed under another name.
            return
        if outcome["checksum"] != document.checksum:
            sections = [screened(*section, rulings) for section in reader.read(path, cancel)]
    except Unreadable as error:
        outcome, sections = {"state": "failed", "reason": str(error), "checksum": ""}, []
    except OSError as error:  # Its text is kept, and with no stamp it is tried again at the next look.
        reason = f"It cannot be opened ({error.strerror}); check that it is there, and its permissions."
        outcome = {"state": "failed", "reason": reason, "stamp": ""}
    with log.transaction():
        now = log.documents.by_id([document.id]).get(document.id)
        if now and (now.state, now.stamp, now.path) == ("unread", document.stamp, document.path):
            if sections is not None:
                log.pages.replace(document.id, sections)
            log.documents.update(document.id, **outcome)


def embed_next(log: Log, encoders: Encoders, cancel: Event, document_id: int | None = None) -> int:
    """Returns how many pages it embedded."""
    spans: dict[Page, list[Span]] = {}
    for page in log.pages.unembedded(_PAGES_A_STEP, document_id) if encoders.is_complete else []:
        if sum(map(len, spans.values())) < _PASSAGES_A_STEP:
            spans[page] = spans_of(page)
    # Passages of like length go together, so that little is spent on padding.
    texts = sorted({page_hit(page, span).with_heading for page in spans for span in spans[page]}, key=len)
    vectors: dict[str, Vectors] = {}
    for start in range(0, len(texts), _PASSAGES_A_CALL):
        if cancel.is_set():
            raise Cancelled
        batch = texts[start : start + _PASSAGES_A_CALL]
        vectors.update(zip(batch, encoders.embed(batch, "passage"), strict=True))
    if spans:
        with log.transaction():
            for page in spans:
                own = [(span, vectors[page_hit(page, span).with_heading]) for span in spans[page]]
                log.pages.save_vectors(page.id, own)
    return len(spans)
