"""The commands for documents."""

from argparse import Namespace
from pathlib import Path
from threading import Event

from assistant.app import Assistant
from assistant.types import Document, InputError
from ui.cli import erasing, output


def list_documents(app: Assistant, options: Namespace) -> None:
    folders, documents = app.list_documents()
    for folder in (folder for folder in folders if not folder.reachable):
        output.notice(f"{folder.path} cannot be reached. Its documents are kept until it is back.")
    lines = [f"{each.status:<8}{each.path}" + (f"  ({each.reason})" if each.reason else "") for each in documents]
    output.result(options.json, list(map(_as_json, documents)), *lines or ["No documents yet."])


def add(app: Assistant, options: Namespace) -> None:
    app.add_documents(options.path, Event())
    _finish(app, options)
    given = [path.expanduser().resolve() for path in options.path]
    added = [each for each in app.list_documents().documents if any(map(Path(each.path).is_relative_to, given))]
    if added and all(each.status == "failed" for each in added):
        raise InputError(f"Nothing could be added. {added[0].name}: {added[0].reason}")


def sync(app: Assistant, options: Namespace) -> None:
    app.sync_documents(Event())
    _finish(app, options)


def remove(app: Assistant, options: Namespace) -> None:
    erasing.erase(app, options, app.select_documents(options.path))


def _finish(app: Assistant, options: Namespace) -> None:
    app.index_documents(output.Progress(), Event())
    app.resume_erasures()  # Erases the text of deleted files from the disk now.
    list_documents(app, options)


def _as_json(document: Document) -> dict[str, object]:
    return {
        "file": document.path,
        "status": document.status,
        "reason": document.reason or None,
        "chat": document.chat_id,
    }
