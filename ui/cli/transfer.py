"""The commands that move data in and out."""

from argparse import Namespace
from functools import partial
from threading import Event

from assistant.app import Assistant
from assistant.export import export_json
from assistant.importers.run import import_file
from ui.cli import output

_INDEXED_AT_ONCE = 2_000_000  # characters: a few minutes of work


def import_(app: Assistant, options: Namespace) -> None:
    progress = output.Progress()
    report = import_file(app, options.file, progress, Event())
    if app.models.missing_encoder_bytes() or app.store.jobs.waiting_characters("index") > _INDEXED_AT_ONCE:
        output.notice("Searchable by keyword now. Search by meaning follows with `tuckaway learn`, or in the window.")
    elif report.messages:
        app.index(partial(progress, "Indexing"))
    value = {
        "chats": len(report.chat_ids),
        "messages": report.messages,
        "skipped": report.skipped.total(),
        "reasons": report.skipped,
    }
    output.result(options.json, value, *report.lines())


def export(app: Assistant, options: Namespace) -> None:
    export_json(app, options.file)
    output.notice("The export is not encrypted, and forgetting cannot reach it.")
    output.result(options.json, {"file": str(options.file)}, f"Wrote {options.file}")
