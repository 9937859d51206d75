"""The files that belong to the chat in view, shown above the message box."""

import html
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from assistant.types import Document, ErasureRequest, shortened
from ui.window.documents.adding import progress_of
from ui.window.memory.forgetting import forget
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Elided, Part, button, column, frame, icon_label, label, refill, row

_SHOWN = 4


class Attachments(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._chat_id: int | None = None
        self._shown: list[Document] = []
        self._rows = column(gap=4)
        self.setLayout(self._rows)
        session.watch(self, ("documents",), self.refresh)

    def show_chat(self, chat_id: int | None) -> None:
        if chat_id != self._chat_id:
            self._chat_id = chat_id
            self._show(chat_id, [])
        self.refresh()

    def refresh(self) -> None:
        if (chat_id := self._chat_id) is not None:
            listing = partial(self._session.app.list_attachments, chat_id)
            self._session.quick.run(self, listing, partial(self._show, chat_id))

    def _show(self, chat_id: int | None, documents: list[Document]) -> None:
        if chat_id == self._chat_id and documents != self._shown:
            self._shown, more = documents, len(documents) - _SHOWN
            others = [label(tr("…and {count:,} more", count=more), "small")] if more > 0 else []
            refill(self._rows, *map(self._row, documents[-_SHOWN:]), *others)

    def _row(self, document: Document) -> QFrame:
        session, state = self._session, Elided("error" if document.status == "failed" else "small")
        state.setText(progress_of(document))
        state.setToolTip(html.escape(state.text()))
        is_temporary = (document.chat_id or 0) < 0
        parts: list[Part] = [icon_label("file-text"), label(shortened(document.name, 40), wrap=False), state]
        if not is_temporary and document.status != "failed":
            keep = partial(session.app.keep_document, document.id)
            parts.append(button(tr("Keep for all chats"), lambda: session.do(keep), "link"))
        remove = partial(self._drop if is_temporary else self._erase, document)
        layout = row(*parts, button(tr("Remove {name}", name=document.name), remove, "icon", "x"))
        layout.setStretch(2, 1)
        layout.setContentsMargins(10, 3, 4, 3)
        return frame(layout, "code")

    def _erase(self, document: Document) -> None:
        forget(self, self._session, ErasureRequest(documents=[document.id]))

    def _drop(self, document: Document) -> None:
        self._session.do(partial(self._session.app.drop_temporary_attachment, document.chat_id or 0, document.id))
