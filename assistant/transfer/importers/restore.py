"""Restores Tuckaway's own JSON export into an empty store."""

import json
import re
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from threading import Event
from typing import IO, Any, Final
from zoneinfo import ZoneInfo

from assistant.errors import Cancelled, InputError
from assistant.language.days import timestamp_of
from assistant.language.text import storable
from assistant.reminders import recurrence
from assistant.settings import SETTINGS
from assistant.store.places import TABLES
from assistant.store.store import Store
from assistant.transfer import export
from assistant.transfer.importers import files, sources, streaming
from assistant.transfer.importers.turns import UNEXPECTED_SHAPE
from assistant.transfer.importers.writer import Report

_CONTENT: Final = ("messages", "facts", "documents", "folders", "reminders", "events", "list_changes", "calendars")
_ABOUT_THIS_COMPUTER = "model.chat"


def is_export(path: Path) -> bool:
    return path.is_file() and bool(re.match(rf'\s*{{\s*"format"\s*:\s*"{export.FORMAT}"', _opening(path)))


def _opening(path: Path) -> str:
    with path.open("rb") as stream:
        text = files.as_text(stream)
        return stream.read(4096).decode(text.encoding, "replace")


def restore(store: Store, path: Path, cancel: Event) -> Report:
    with (
        path.open("rb") as stream,
        sources.naming_faults(path.name),
        store.transaction("chats", "messages", "facts", "documents", "reminders", "spaces", "settings", "diary"),
    ):
        version = re.search(r'"version"\s*:\s*(\d{1,9})', _opening(path))
        if not version or int(version[1]) > export.VERSION:
            raise InputError(f"{path.name} was written by a newer Tuckaway; update the app to restore it.")
        if any(store.dump.count(table) for table in _CONTENT) or store.dump.count("spaces") > 1:
            raise InputError(
                "An export restores only into an empty store; use a new TUCKAWAY_HOME, or erase everything first."
            )
        try:
            store.dump.load(_rows(store, stream, cancel))
        except (streaming.Malformed, UnicodeError):
            raise
        except UNEXPECTED_SHAPE as error:
            raise InputError(f"{path.name} is damaged, so nothing was restored; export it again.") from error
        return Report(
            {chat.id for chat in store.whole.log.chats()}, store.dump.count("messages"), store.dump.count("facts")
        )


def _rows(store: Store, stream: IO[bytes], cancel: Event) -> Iterator[tuple[str, dict[str, Any]]]:
    for table, row in streaming.entries(files.as_text(stream), set(TABLES)):
        if cancel.is_set():
            raise Cancelled("The restore was cancelled, and nothing was changed.")
        if table:
            yield table, {name: _stored(name, value) for name, value in row.items()}
        else:
            _restore_settings(store, row)


def _restore_settings(store: Store, head: dict[str, Any]) -> None:
    store.set_state("salt", bytes.fromhex(head["salt"]))
    for key, value in head["settings"].items():
        # An export lists the defaults too, and setting the temperature would count as the user's choice.
        if key in SETTINGS and key != _ABOUT_THIS_COMPUTER and value != store.settings[key]:
            store.settings.set(key, value)


def _stored(name: str, value: Any) -> Any:
    if value is None:
        return None
    if name in export.TIMES:
        return timestamp_of(datetime.fromisoformat(value))
    if name in (
        "text",
        "title",
        "thinking",
        "draft",
        "feedback",
        "heading",
        "value",
        "what",
        "item",
        "name",
        "instructions",
    ):
        return storable(value)  # It was masked when it was first stored, or the user chose to keep it.
    if name == "wall":
        return datetime.fromisoformat(value).replace(tzinfo=None).isoformat()
    if name == "command":
        return json.dumps([str(word) for word in json.loads(value)] or [""])
    if name == "repeat":
        return recurrence.checked_rule(value)
    if name == "skips":
        return recurrence.checked_skips(value)
    if name == "zone":
        return ZoneInfo(value).key
    if name in ("day", "due"):
        return date.fromisoformat(value).isoformat()
    if name == "origin":
        return bytes.fromhex(value)
    return int(value) if name == "digest" else value
