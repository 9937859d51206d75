"""Adding, listing and opening documents. They are removed by an erasure."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from threading import Event as Flag
from typing import NamedTuple

from assistant.documents import disk, indexer, screening
from assistant.documents.readers.formats import Picture, Unreadable, is_a_picture
from assistant.documents.reading import Reader
from assistant.errors import InputError
from assistant.language.days import moment_of
from assistant.language.sentences import passages
from assistant.language.text import storable
from assistant.memory.forgetting.plan import ErasureRequest
from assistant.operations.core import Core
from assistant.store.listings import DocumentListing
from assistant.store.records import Document, Folder, Hit, Page
from models.protocols import Progress

_A_PAGE = 3000  # characters


class DocumentList(NamedTuple):
    folders: list[Folder]
    documents: list[Document]


def list_documents(core: Core) -> DocumentList:
    return DocumentList(core.store.documents.folders(), core.store.documents.everything())


def find_documents(core: Core, search: str) -> tuple[list[Folder], DocumentListing]:
    """Every folder, and the documents with that text in their paths."""
    return core.store.documents.folders(), core.store.listings.documents(search)


def get_documents(core: Core, ids: Sequence[int]) -> list[Document]:
    return list(core.store.documents.by_id(ids).values())


def list_attachments(core: Core, chat_id: int) -> list[Document]:
    return core.chats.log(chat_id).documents.attached_to(chat_id) if core.chats.find(chat_id) else []


def add_documents(core: Core, paths: Sequence[Path], cancel: Flag) -> None:
    """Adds files, and folders to follow. They are read in the background, or by `index_documents`."""
    core.eraser.finish()  # One of them may have just been removed.
    core.library.add(paths, cancel)
    core.upkeep.documents.look_soon()


def attach_documents(core: Core, paths: Sequence[Path], chat_id: int | None, *, temporary: bool = False) -> int:
    """Attaches files to one chat, which is created if `chat_id` is None. Returns the chat's id."""
    paths = [core.library.checked(path) for path in paths]
    if folders := [path for path in paths if path.is_dir()]:
        raise InputError(f"{folders[0].name} is a folder; add it on the Documents page, or attach files from it.")
    chat_id = core.chats.new(temporary=temporary) if chat_id is None else chat_id
    for path in paths:
        core.library.attach(core.chats.log(chat_id), chat_id, path)
    return chat_id


def attach_picture(core: Core, picture: bytes, chat_id: int | None, cancel: Flag, *, temporary: bool = False) -> int:
    """Attaches the words of a pasted picture, which itself is never stored. Returns the chat's id."""
    with closing(Reader()) as reader:
        extraction = indexer.read_pasted(picture, reader, cancel)
    name = f"Pasted {moment_of(core.store.clock()):%Y-%m-%d %H.%M.%S}.png"
    text = "\n".join(section.text for section in extraction.sections)
    return attach_text(core, name, text, chat_id, temporary=temporary, omissions=extraction.omissions)


def attach_text(core: Core, name: str, text: str, chat_id: int | None, *, temporary: bool, omissions: str = "") -> int:
    """Attaches text that has no file, such as a voice note's. Returns the chat's id."""
    pieces = [text[slice(*span)] for span in passages(text, _A_PAGE)]
    contents = [screening.screened(None, "", storable(piece), core.store.rulings) for piece in pieces]
    chat_id = core.chats.new(temporary=temporary) if chat_id is None else chat_id
    core.library.attach_text(core.chats.log(chat_id), chat_id, storable(name), contents, omissions)
    return chat_id


def keep_document(core: Core, document_id: int) -> None:
    """Makes an attachment available to all chats."""
    core.library.keep_for_all(document_id)
    core.upkeep.documents.look_soon()


def drop_temporary_attachment(core: Core, chat_id: int, document_id: int) -> None:
    core.chats.log(chat_id).documents.delete([document_id])


def sync_documents(core: Core, cancel: Flag) -> None:
    core.library.sync(cancel)


def index_documents(core: Core, progress: Progress, cancel: Flag) -> None:
    """Reads and embeds the waiting documents now. All are read first, so that keyword search finds them early."""
    log = core.store.log
    with closing(Reader()) as reader:
        while document := log.documents.next_unread():
            progress(f"Reading {document.name}", round(100 * document.progress), 100 if document.progress else 0)
            indexer.read_step(log, document, reader, core.store.rulings, cancel)
    while screening.screen_next(log, core.store.rulings):
        pass
    if not log.documents.waiting():
        return
    encoders = core.runtime.encoders()
    for document in (each for each in log.documents.everything() if each.status == "waiting"):
        done = document.indexed_pages
        while count := indexer.embed_next(log, encoders, cancel, document.id):
            done += count
            progress(f"Indexing {document.name}", done, document.pages)


def select_documents(core: Core, path: Path) -> ErasureRequest:
    """Returns a request to erase whatever was added at or under that path, which need not exist any more."""
    documents, resolved = core.store.documents, path.expanduser().resolve()
    folders = [folder.id for folder in documents.folders() if disk.is_within(folder.path, [resolved])]
    files = [document.id for document in documents.everything() if disk.is_within(document.path, [resolved])]
    files += [document.id for document in documents.at(str(resolved)) if document.id not in files]
    if not folders and not files:
        raise InputError(f"{resolved} has not been added; run `tuckaway documents` to list what has.")
    return ErasureRequest(documents=files, folders=folders)


def open_passage(core: Core, hit: Hit) -> Page:
    for log in [core.store.log, *core.chats.temporary_logs()]:
        if page := log.pages.by_id([hit.id]).get(hit.id):
            return page
    raise InputError("That passage is no longer in the document, which has changed or been removed.")


def draw_page(core: Core, hit: Hit, width: int, cancel: Flag) -> Picture | None:
    """The page of a PDF, or the photo, with the passage marked. None if the file is no longer as it was read."""
    path = Path(hit.file or "")
    if not (is_a_picture(path) or path.suffix.lower() == ".pdf"):
        return None
    logs = [core.store.log, *core.chats.temporary_logs()]
    stamps = [each.stamp for log in logs for each in log.documents.by_id([hit.document_id or 0]).values()]
    with suppress(OSError, Unreadable), closing(Reader()) as reader:
        if disk.seen(path).stamp in stamps:
            return reader.picture(path, hit.page, hit.text, width, cancel)
    return None
