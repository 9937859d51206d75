"""The two steps that make a document searchable: reading it, for keywords, and then embedding it, for meaning.

The queue is the documents' own state in the store, so it resumes after a kill.
"""

from collections.abc import Iterator
from pathlib import Path
from threading import Event

from assistant.documents import disk, rereading
from assistant.documents.readers import formats
from assistant.documents.readers.formats import Unreadable
from assistant.documents.reading import Extraction, Reader
from assistant.documents.screening import screened
from assistant.errors import Cancelled
from assistant.language.text import Span
from assistant.store.log import Log
from assistant.store.records import Document, Page, page_hit
from assistant.store.rulings import Rulings
from models.protocols import Encoders, Vectors

_CANNOT_OPEN = "It cannot be opened"
_PAGES_A_STEP = 24
_PASSAGES_A_STEP = 24
_PASSAGES_A_CALL = 8  # About half a second of work, so a reply never waits longer for the encoder.


def read_step(log: Log, document: Document, reader: Reader, rulings: Rulings, cancel: Event) -> None:
    """Reads a document, or a few more pages of a scan, which stays unread until its last page.

    `rulings` are those of the real store, also for a temporary chat's log.
    """
    path, checksum, contents = Path(document.path), "", None
    outcome: dict[str, object] = {"state": "read", "progress": 0, "reader_version": formats.VERSION}
    try:
        checksum = _checked_checksum(path)
        if not document.checksum and log.documents.was_removed(document.folder_id, checksum):
            log.documents.delete([document.id])  # It was removed under another name.
            return
        if (checksum, formats.VERSION) != (document.checksum, document.reader_version):
            extraction = reader.read_on(path, checksum, cancel)
            if extraction.is_finished:
                contents = [screened(*section, rulings) for section in extraction.sections]
                outcome |= {"checksum": checksum, "reason": extraction.omissions}
            else:
                outcome = {"progress": extraction.pages.done / extraction.pages.total}
        elif document.reason.startswith(_CANNOT_OPEN):
            outcome["reason"] = ""
    except Unreadable as error:
        if not checksum or checksum != document.checksum:  # Otherwise an earlier reader's text of these bytes stays.
            outcome, contents = outcome | {"state": "failed", "reason": str(error), "checksum": ""}, []
    except OSError as error:  # Its text is kept. Clearing the stamp makes the next sync try again.
        reason = f"{_CANNOT_OPEN} ({error.strerror}); check that it is there, and its permissions."
        outcome = {"state": "failed", "reason": reason, "stamp": ""}
    with log.transaction():
        now = log.documents.by_id([document.id]).get(document.id)
        if not now or (now.state, now.stamp, now.path) != ("unread", document.stamp, document.path):
            return
        if contents and checksum == document.checksum:
            outcome |= {} if rereading.replace_text(log, document.id, contents) else {"reason": rereading.NOT_REREAD}
        elif contents is not None:
            log.pages.replace(document.id, contents)
        log.documents.update(document.id, **outcome)


def read_whole(log: Log, document_id: int, reader: Reader, rulings: Rulings, cancel: Event) -> Iterator[Document]:
    """Reads one document to its end. Yields it before each step, with its progress."""
    while (document := log.documents.by_id([document_id]).get(document_id)) and document.state == "unread":
        yield document
        read_step(log, document, reader, rulings, cancel)


def read_pasted(picture: bytes, reader: Reader, cancel: Event) -> Extraction:
    """Returns the text of a picture that has no file."""
    while not (extraction := reader.read_on(picture, "pasted", cancel)).is_finished:
        pass
    return extraction


def _checked_checksum(path: Path) -> str:
    """Returns the file's checksum. Raises Unreadable, without opening it, if its kind or size rules it out."""
    if not formats.is_readable(path):
        raise Unreadable(formats.UNKNOWN_KIND)
    if not 0 < path.stat().st_size <= formats.LARGEST_FILE:
        raise Unreadable(formats.TOO_LARGE if path.stat().st_size else formats.EMPTY)
    return disk.checksum_of(path)


def embed_next(log: Log, encoders: Encoders, cancel: Event, document_id: int | None = None) -> int:
    """Embeds the passages of the next few pages that lack embeddings. Returns the number of pages."""
    spans: dict[Page, list[Span]] = {}
    for page in log.pages.unembedded(_PAGES_A_STEP, document_id) if encoders.is_complete else []:
        if sum(map(len, spans.values())) < _PASSAGES_A_STEP:
            spans[page] = page.passages
    # Passages of similar length share a batch, so that little time is spent on padding.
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
