"""The Documents page: every folder and file, with how far it has been read."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from assistant.types import Document, DocumentListing, ErasureRequest, Folder, counted
from ui.window.documents import adding
from ui.window.memory.forgetting import forget
from ui.window.memory.lazy_rows import LazyRowList
from ui.window.memory.reloading import Reloader
from ui.window.memory.rows import Row
from ui.window.session import Session
from ui.window.theme import MARGIN
from ui.window.translation import tr
from ui.window.widgets import button, column, empty_state, field, label, row

_ICONS = {"ready": "file-text", "waiting": "hourglass", "failed": "warning"}


class DocumentsPage(QWidget):
    """Lists folders and documents. A folder's key in the list is the negative of its id."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._reloader = session, Reloader(self, session.quick)
        self._listing = DocumentListing([], {}, {}, set())
        self._folders: dict[int, Folder] = {}
        add = partial(adding.add, session)
        self._search = field(tr("Find a file by name"))
        self._search.setClearButtonEnabled(True)
        self.list = LazyRowList(tr("Documents"), session.quick, self._read, self._describe)
        self._body = QStackedWidget()
        self._body.addWidget(self.list)
        text = tr("Add a lease, a manual or a folder of notes, and ask about them in any chat.")
        self._body.addWidget(empty_state("files", tr("No documents yet"), text))
        self._summary = label(role="small")
        self._keep = button(tr("Keep for all chats"), self._keep_selected)
        self._remove = button(tr("Remove…"), self._remove_selected, "danger")
        top = row(
            label(tr("Documents"), "title", wrap=False),
            None,
            button(tr("Follow a folder…"), lambda: adding.pick_folder(self, add), icon_name="folder-simple"),
            button(tr("Add files…"), lambda: adding.pick_files(self, add), "primary", "plus"),
        )
        bottom = row(self._summary, self._keep, self._remove)
        bottom.setStretch(0, 1)
        layout = column(top, self._search, self._body, bottom, gap=12)
        layout.setContentsMargins(MARGIN, 14, MARGIN, 8)
        self.setLayout(layout)

        self._search.textChanged.connect(self.refresh)
        self.list.selectionModel().selectionChanged.connect(self._show_selection)
        QShortcut(QKeySequence("Del"), self.list, self._remove_selected, context=Qt.ShortcutContext.WidgetShortcut)
        session.watch(self, ("documents", "chats"), self.refresh)
        self._show([], self._listing)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        find = partial(self._session.app.find_documents, self._search.text())
        self._reloader.run(find, lambda found: self._show(*found))

    def _read(self, keys: list[int]) -> dict[int, Folder | Document]:
        return {**self._folders, **{each.id: each for each in self._session.app.get_documents(keys)}}

    def _show(self, folders: list[Folder], listing: DocumentListing) -> None:
        self._folders, self._listing = {-folder.id: folder for folder in folders}, listing
        wanted = self._search.text().strip().casefold()
        self.list.show_items([-folder.id for folder in folders if wanted in folder.path.casefold()] + listing.ids)
        has_any = bool(folders or listing.statuses)
        self._body.setCurrentIndex(0 if has_any else 1)
        self._search.setVisible(has_any)
        self._show_selection()

    def _show_selection(self) -> None:
        selected, statuses = self.list.selected(), self._listing.statuses
        self._remove.setVisible(bool(selected))
        self._keep.setVisible(not self._listing.in_one_chat.isdisjoint(selected))
        if len(selected) == 1:
            self._session.quick.run(self, partial(self._read, selected), self._show_place)
            return
        parts = [
            counted(sum(statuses.values()), "file"),
            "waiting" in statuses and tr("{count:,} being read", count=statuses["waiting"]),
            "failed" in statuses and tr("{count:,} could not be read", count=statuses["failed"]),
        ]
        self._summary.setText(" · ".join(str(part) for part in parts if part))

    def _show_place(self, found: dict[int, Folder | Document]) -> None:
        selected = self.list.selected()
        if len(selected) == 1 and (what := found.get(selected[0])):
            self._summary.setText("\n".join(filter(None, [what.path, getattr(what, "reason", "")])))

    def _keep_selected(self) -> None:
        for document_id in self._listing.in_one_chat.intersection(self.list.selected()):
            self._session.do(partial(self._session.app.keep_document, document_id))

    def _remove_selected(self) -> None:
        if keys := self.list.selected():
            request = ErasureRequest(
                documents=[key for key in keys if key > 0], folders=[-key for key in keys if key < 0]
            )
            forget(self, self._session, request)

    def _describe(self, what: Folder | Document) -> Row:
        if isinstance(what, Document):
            where = tr("Only in its chat") if what.chat_id else Path(what.path).parent.name
            return Row(what.name, " · ".join(filter(None, [adding.progress_of(what), where])), _ICONS[what.status])
        if what.reachable:
            files = counted(self._listing.in_folder.get(what.id, 0), "file")
            caption = tr("Followed · {files}", files=files or tr("no documents yet"))
        else:
            caption = tr("Cannot be reached. Its documents are kept until it is back")
        return Row(Path(what.path).name or what.path, caption, "folder-simple", dimmed=not what.reachable)
