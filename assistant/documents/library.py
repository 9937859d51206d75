"""Adds files and folders, and keeps the list of them in step with the disk."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event

from assistant.documents import disk
from assistant.documents.disk import Listing, Seen
from assistant.documents.readers import formats
from assistant.errors import InputError
from assistant.store.log import Log
from assistant.store.pages import Content
from assistant.store.records import Document, Folder


class Library:
    """The list of the user's files and folders. `own_data` are the app's own folders, which are never read."""

    def __init__(self, log: Log, own_data: Sequence[Path]) -> None:
        self._log, self._documents = log, log.documents
        self.own_data = [path.resolve() for path in own_data]

    def add(self, paths: Sequence[Path], cancel: Event) -> None:
        """Adds files and folders for all chats. If one path is wrong, nothing is added."""
        for path in [self.checked(path) for path in paths]:
            if path.is_dir():
                self._add_folder(path, cancel)
            else:
                self._add_file(path)

    def attach(self, log: Log, chat_id: int, path: Path) -> None:
        """Attaches a file to one chat, or queues it again if it is attached. `path` must come from `checked`."""
        with log.transaction():
            for known in log.documents.attached_to(chat_id):
                if known.path == str(path):
                    log.documents.update(known.id, state="unread", **disk.seen(path)._asdict())
                    return
            log.documents.add(str(path), chat_id=chat_id, **disk.seen(path)._asdict())

    def attach_text(self, log: Log, chat_id: int, name: str, contents: Sequence[Content], omissions: str) -> None:
        """Attaches text that has no file."""
        values = {"state": "read", "reason": omissions, "reader_version": formats.VERSION}
        with log.transaction():
            log.pages.replace(log.documents.add(name, chat_id=chat_id, **values), contents)

    def keep_for_all(self, document_id: int) -> None:
        with self._log.transaction():
            for document in self._documents.by_id([document_id]).values():
                if any(not other.chat_id for other in self._documents.at(document.path) if other.state != "gone"):
                    raise InputError(f"{document.name} is already kept for all chats.")
                self._documents.update(document.id, chat_id=None)

    def checked(self, path: Path) -> Path:
        path = path.expanduser().resolve()
        if not disk.has_a_storable_name(str(path)):
            raise InputError("That file's name is not valid text; rename it, and add it again.")
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"There is no file or folder at {path}; check the path.")
        if disk.is_within(path, self.own_data):
            raise InputError(f"{path} is Tuckaway's own data; choose your documents instead.")
        return path

    def sync(self, cancel: Event) -> None:
        """Queues what is new, has changed, or was read by older readers. No file that looks as it did is opened."""
        for folder in self._documents.folders():
            self._sync_folder(folder, disk.listing(Path(folder.path), self.own_data, cancel))
        for document in self._documents.single():
            with suppress(OSError):  # A singly added document is kept even if its file is missing.
                self._note(document, disk.seen(Path(document.path)))
        for document in self._documents.attachments_read_before(formats.VERSION):
            with suppress(OSError):  # A chat keeps the version that was attached.
                if disk.seen(Path(document.path)).stamp == document.stamp:
                    self._documents.update(document.id, state="unread")

    def _add_file(self, path: Path) -> None:
        with self._log.transaction():
            known = next((each for each in self._documents.at(str(path)) if not each.chat_id), None)
            if known:
                self._documents.update(known.id, state="unread", **disk.seen(path)._asdict())
                return
            folder = self._folder_around(path)
            if folder:
                self._documents.let_back_in(folder.id, str(path))
            self._documents.add(str(path), **disk.seen(path)._asdict())

    def _add_folder(self, path: Path, cancel: Event) -> None:
        folder = self._folder_around(path)
        root = Path(folder.path) if folder else path
        found = disk.listing(root, self.own_data, cancel)
        if str(root) in found.closed:
            raise InputError(f"Cannot look into {root}; check its permissions.")
        with self._log.transaction():
            if not folder:
                inner = [each for each in self._documents.folders() if self._would_list(path, Path(each.path))]
                self._documents.add_folder(str(path), disk.identity_of(path))
                folder = self._documents.folders()[-1]
                for each in inner:
                    self._documents.merge_folder(each.id, folder.id)
        self._sync_folder(folder, found)

    def _folder_around(self, path: Path) -> Folder | None:
        return next((each for each in self._documents.folders() if self._would_list(Path(each.path), path)), None)

    def _would_list(self, root: Path, path: Path) -> bool:
        return path.is_relative_to(root) and not disk.is_hidden_in(root, path)

    def _sync_folder(self, folder: Folder, found: Listing) -> None:
        identity = _identity_if_there(folder, found)
        if (identity or folder.identity, bool(identity)) != (folder.identity, folder.reachable):
            self._documents.update_folder(folder.id, identity=identity or folder.identity, reachable=bool(identity))
        if not identity:
            return
        moved = self._moved(folder, found)  # It reads files, which no transaction should wait for.
        with self._log.transaction():
            if folder.id not in (each.id for each in self._documents.folders()):
                return
            known = self._known_in(folder, found, moved)
            for path in sorted(
                found.files.keys() - known.keys() - self._documents.left_out_among(folder.id, found.files)
            ):
                self._documents.add(path, folder_id=folder.id, **found.files[path]._asdict())
            # A drive can be mounted inside the folder. If none of its files is there, it is unplugged.
            devices = {folder.identity.partition(":")[0]} | {
                known[path].device for path in known if path in found.files
            }
            for path, document in known.items():
                if path in found.files:
                    self._note(document, found.files[path])
                elif document.state != "gone" and document.device in devices and not disk.is_within(path, found.closed):
                    self._documents.let_go(document.id)

    def _known_in(self, folder: Folder, found: Listing, moved: dict[int, str]) -> dict[str, Document]:
        """Returns the folder's documents by path, after adopting its singly added files and applying renames."""
        for document in self._documents.single():
            if document.path in found.files:
                self._documents.update(document.id, folder_id=folder.id)
        for document_id, path in moved.items():
            self._documents.update(document_id, path=path)
        return {document.path: document for document in self._documents.in_folder(folder.id)}

    def _moved(self, folder: Folder, found: Listing) -> dict[int, str]:
        """The new path of each document that has only been renamed."""
        known = self._documents.in_folder(folder.id)
        missing = defaultdict(list)
        for document in known:
            if document.path not in found.files and document.state == "read":
                missing[document.stamp].append(document)
        moved: dict[int, str] = {}
        for path in found.files.keys() - {document.path for document in known}:
            if alike := [each for each in missing[found.files[path].stamp] if each.id not in moved]:
                with suppress(OSError, StopIteration):
                    checksum = disk.checksum_of(Path(path))
                    moved[next(each.id for each in alike if each.checksum == checksum)] = path
        return moved

    def _note(self, document: Document, now: Seen) -> None:
        is_outdated = document.reader_version < formats.VERSION and document.state != "unread"
        if now.stamp != document.stamp or is_outdated:
            self._documents.update(document.id, state="unread", **now._asdict())
        elif now.device != document.device:
            self._documents.update(document.id, device=now.device)


def _identity_if_there(folder: Folder, found: Listing) -> str:
    """Returns the folder's identity, or "" if it is unreachable, as when a drive leaves an empty mount point."""
    try:
        identity = disk.identity_of(Path(folder.path))
    except OSError:
        return ""
    return "" if folder.path in found.closed or (found.is_empty and identity != folder.identity) else identity
