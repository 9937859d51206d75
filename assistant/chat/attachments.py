"""Makes a chat's attachments searchable before its reply is written."""

from collections.abc import Iterator
from contextlib import closing
from threading import Event as Flag

from assistant.chat.events import Caveat, Event, Working
from assistant.documents import indexer
from assistant.documents.readers.formats import WORDS_ONLY, is_a_picture
from assistant.documents.reading import Reader
from assistant.store import citations
from assistant.store.log import Log
from assistant.store.rulings import Rulings
from models.protocols import Encoders

_WORTH_THE_WAIT = 30  # pages. A longer document is searched by keyword until the background has caught up.


def make_ready(log: Log, chat_id: int, rulings: Rulings, encoders: Encoders, cancel: Flag) -> Iterator[Event]:
    for document in log.documents.attached_to(chat_id):
        with closing(Reader()) as reader:
            for unread in indexer.read_whole(log, document.id, reader, rulings, cancel):
                yield Working(f"Opening {document.name}", round(100 * unread.progress), 100 if unread.progress else 0)
    for document in log.documents.attached_to(chat_id):
        if document.state == "failed":
            yield Caveat(f"{document.name} could not be read. {document.reason}")
        elif not citations.replies_citing(log, [document.id]) and (document.reason or is_a_picture(document.path)):
            yield Caveat(f"{document.name}: {document.reason or WORDS_ONLY}")
        done = document.indexed_pages
        while 0 < document.pages - done <= _WORTH_THE_WAIT:
            yield Working(f"Reading {document.name}", done, document.pages)
            done += indexer.embed_next(log, encoders, cancel, document.id) or document.pages
