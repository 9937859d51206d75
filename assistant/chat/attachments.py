"""Makes a chat's attachments searchable before its reply is written."""

from collections.abc import Iterator
from contextlib import closing
from threading import Event as Flag

from assistant.chat.events import Caveat, Event, Working
from assistant.documents import indexer
from assistant.documents.reading import Reader
from assistant.store.log import Log
from assistant.store.rulings import Rulings
from models.protocols import Encoders

_WORTH_THE_WAIT = 30  # pages. A longer document is searched by keyword until the background has caught up.


def make_ready(log: Log, chat_id: int, rulings: Rulings, encoders: Encoders, cancel: Flag) -> Iterator[Event]:
    for document in log.documents.attached_to(chat_id):
        if document.state == "unread":
            yield Working(f"Opening {document.name}", 0, 0)
            with closing(Reader()) as reader:
                indexer.read(log, document, reader, rulings, cancel)
    for document in log.documents.attached_to(chat_id):
        if document.state == "failed":
            yield Caveat(f"{document.name} could not be read. {document.reason}")
        done = document.indexed_pages
        while 0 < document.pages - done <= _WORTH_THE_WAIT:
            yield Working(f"Reading {document.name}", done, document.pages)
            done += indexer.embed_next(log, encoders, cancel, document.id) or document.pages
