"""The files that the user has added, and the folders that are followed."""

import hashlib
import os
from collections.abc import Iterable
from typing import Any

from assistant.store.database import IN, Database, id_list
from assistant.store.records import Clock, Document, Folder, columns
from assistant.store.spaces import home_of
from assistant.store.visibility import Scope

_COUNTS = (
    "(SELECT count(*) FROM pages WHERE document_id = documents.id)",
    "(SELECT count(*) FROM pages WHERE document_id = documents.id AND embedded = 1)",
)
_COLUMNS = columns(Document, "documents").replace("documents.pages, documents.indexed_pages", ", ".join(_COUNTS))


class Documents:
    def __init__(self, db: Database, clock: Clock, scope: Scope) -> None:
        self._db, self._clock, self._scope = db, clock, scope

    def everything(self) -> list[Document]:
        return self._select("state != 'gone' ORDER BY id")

    def by_id(self, ids: Iterable[int]) -> dict[int, Document]:
        return {document.id: document for document in self._select(f"id {IN}", id_list(ids))}

    def in_folder(self, folder_id: int) -> list[Document]:
        """The folder's documents, including those deleted from disk, whose rows are kept because replies cite them."""
        return self._select("folder_id = ?", folder_id)

    def single(self) -> list[Document]:
        """The files that were added individually, for all chats. Pasted pictures have no file, so are left out."""
        return [each for each in self._select("folder_id IS NULL AND chat_id IS NULL") if os.path.isabs(each.path)]

    def attachments_read_before(self, reader_version: int) -> list[Document]:
        return self._select("chat_id IS NOT NULL AND state != 'unread' AND reader_version < ?", reader_version)

    def attached_to(self, chat_id: int | None) -> list[Document]:
        return self._select("chat_id = ? ORDER BY id", chat_id)

    def at(self, path: str) -> list[Document]:
        return self._select("path = ?", path)

    def paths_for_all_chats(self) -> dict[int, str]:
        usable = f"{self._scope.document_rows()} AND state != 'gone' AND chat_id IS NULL"
        return dict(self._db.rows(f"SELECT id, path FROM documents WHERE {usable}"))

    def next_unread(self) -> Document | None:
        """The next document to read: new attachments first, as a chat is waiting, then new files, then rereads."""
        for which in ("chat_id IS NOT NULL AND checksum = ''", "checksum = ''", "1"):
            for document in self._select(f"state = 'unread' AND {which} ORDER BY id LIMIT 1"):
                return document
        return None

    def waiting(self) -> int:
        unfinished = (
            "SELECT id FROM documents WHERE state = 'unread' UNION SELECT document_id FROM pages WHERE NOT embedded"
        )
        return self._db.value(
            f"SELECT count(*) FROM documents WHERE id IN ({unfinished}) AND {self._scope.document_rows()}"
        )

    def add(self, path: str, **values: Any) -> int:
        with self._db.transaction("documents"):
            space_id = home_of(self._db, self._scope)
            return self._db.insert("documents", path=path, added_at=self._clock(), space_id=space_id, **values)

    def update(self, document_id: int, **values: Any) -> None:
        self._db.update("documents", document_id, **values)

    def let_go(self, document_id: int) -> None:
        """Deletes the pages of a document whose file is gone. Its row stays only if a reply cites it."""
        with self._db.transaction("documents"):
            self._db.write("DELETE FROM pages WHERE document_id = ?", document_id)
            self.update(document_id, state="gone", stamp="", checksum="", reason="")
            self._db.ask_for_scrub()
            cited = "SELECT document_id FROM citations WHERE document_id = ?1"
            self._db.write(f"DELETE FROM documents WHERE id = ?1 AND id NOT IN ({cited})", document_id)

    def delete(self, document_ids: Iterable[int], folder_ids: Iterable[int] = ()) -> None:
        """Deletes documents and folders. A file whose folder is still followed is excluded from it from now on."""
        with self._db.transaction("documents"):
            self._db.write(f"DELETE FROM folders WHERE id {IN}", id_list(folder_ids))
            deleted = f"DELETE FROM documents WHERE id {IN} RETURNING folder_id, path, checksum"
            for folder_id, *names in self._db.rows(deleted, id_list(document_ids)):
                for name in filter(None, names if folder_id else []):  # The checksum identifies it after a rename.
                    self._db.insert("left_out", folder_id=folder_id, checksum=self._checksum_of(name))

    def folders(self) -> list[Folder]:
        listed = f"SELECT {columns(Folder, 'folders')} FROM folders WHERE {self._scope.folder_rows()} ORDER BY id"
        return [Folder(*row) for row in self._db.rows(listed)]

    def add_folder(self, path: str, identity: str) -> int:
        with self._db.transaction("documents"):
            return self._db.insert("folders", path=path, identity=identity, space_id=home_of(self._db, self._scope))

    def update_folder(self, folder_id: int, *, identity: str, reachable: bool) -> None:
        with self._db.transaction("documents"):
            self._db.set_columns("folders", folder_id, identity=identity, reachable=reachable)

    def merge_folder(self, inner: int, outer: int) -> None:
        with self._db.transaction("documents"):
            for table in ("documents", "left_out"):
                self._db.write(f"UPDATE {table} SET folder_id = ? WHERE folder_id = ?", outer, inner)
            self._db.write("DELETE FROM folders WHERE id = ?", inner)

    def left_out_among(self, folder_id: int, paths: Iterable[str]) -> set[str]:
        """The paths that are excluded from the folder, including those whose removal can still be undone."""
        hidden = self._db.column("SELECT path FROM documents WHERE folder_id = ? AND hidden", folder_id)
        checksums = set(self._db.column("SELECT checksum FROM left_out WHERE folder_id = ?", folder_id))
        return {*hidden, *(path for path in paths if checksums and self._checksum_of(path) in checksums)}

    def was_removed(self, folder_id: int | None, checksum: str) -> bool:
        """Whether a file with these bytes was removed from that folder."""
        listed = "SELECT 1 FROM left_out WHERE folder_id = ? AND checksum = ?"
        return bool(self._db.value(listed, folder_id, self._checksum_of(checksum)))

    def let_back_in(self, folder_id: int, path: str) -> None:
        self._db.write("DELETE FROM left_out WHERE folder_id = ? AND checksum = ?", folder_id, self._checksum_of(path))

    def _checksum_of(self, path: str) -> str:
        return hashlib.blake2b(os.fsencode(path), key=self._db.state("salt"), digest_size=8).hexdigest()

    def _select(self, where: str, *parameters: Any) -> list[Document]:
        visible = f"SELECT {_COLUMNS} FROM documents WHERE {self._scope.document_rows()}"
        return [Document(*row) for row in self._db.rows(f"{visible} AND {where}", *parameters)]
