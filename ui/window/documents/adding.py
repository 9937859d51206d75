"""Choosing files and folders, and describing each document's progress."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QWidget

from assistant.types import READERS, WORDS_ONLY, Document, is_a_picture
from ui.window.dialogs import pick_paths
from ui.window.session import Session
from ui.window.translation import tr


def pick_files(parent: QWidget, action: Callable[[list[Path]], object]) -> None:
    kinds = tr(
        "Documents and photos ({patterns});;All files (*)", patterns=" ".join(f"*{suffix}" for suffix in READERS)
    )
    pick_paths(parent, tr("Choose documents"), action, kinds)


def pick_folder(parent: QWidget, action: Callable[[list[Path]], object]) -> None:
    pick_paths(parent, tr("Choose a folder to follow"), action)


def add(session: Session, paths: list[Path]) -> None:
    session.slow.run(session, partial(session.app.add_documents, paths, session.cancel_flag()))


def as_png(picture: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(picture)
    return bytes(buffer.data().data())


def progress_of(document: Document) -> str:
    if document.status == "failed":
        return document.reason
    if document.status == "ready":
        return " · ".join(filter(None, [tr("Ready"), document.reason or WORDS_ONLY * is_a_picture(document.path)]))
    if document.state == "unread":
        return tr("Reading… {share:.0%}", share=document.progress) if document.progress else tr("Waiting to be read")
    return tr("Searchable by keyword · {share:.0%} indexed", share=document.indexed_pages / document.pages)
