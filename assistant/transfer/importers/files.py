"""Finds the chats in one JSON, JSON Lines or HTML file. The app is recognised by content, not by file name."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

from assistant.errors import InputError
from assistant.transfer.importers import gemini, local_apps, plain, streaming, vendors
from assistant.transfer.importers.records import ImportedChat, Item, Json, Skipped
from assistant.transfer.importers.turns import UNEXPECTED_SHAPE

UNKNOWN = (
    "is not a ChatGPT, Claude, Gemini, Open WebUI, LM Studio, Jan or Tuckaway export; "
    "choose the ZIP, folder or JSON file that holds the chats."
)
_HEAD = 65_536
_BATCH = 500  # messages
_NO_JSON = {
    "```": "a Markdown fence",
    "~~~": "a Markdown fence",
    "#": "a comment",
    "//": "a comment",
    "/*": "a comment",
}


def as_text(stream: IO[bytes]) -> io.TextIOWrapper:
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding)


def read(stream: IO[bytes], name: str, thread: Json) -> Iterator[Item]:
    """Yields what the file holds. `thread` is Jan's thread.json, if one is beside it."""
    text = as_text(stream)
    head = stream.read(_HEAD).decode(text.encoding, "replace").lstrip().replace("\r", "\n")
    stream.seek(0)
    first_line = head.partition("\n")[0]
    if not head:
        raise InputError(f"{name} is empty; export it again.")
    if head.startswith("<") and "gemini" in (name + head).lower() and "mdl-" in head:
        yield from gemini.read_page(text, name)
    elif isinstance(streaming.parsed(first_line), dict) or (name.lower().endswith(".jsonl") and _is_lines(head)):
        yield from _joined(_items(_lines(text, name), name, thread))
    elif head.startswith(("[", "{")):
        entries = (entry for _, entry in streaming.entries(text, {"conversations"}))
        yield from _joined(_items(((f"Entry {n}", entry) for n, entry in enumerate(entries, 1)), name, thread))
    else:
        _refuse_if_no_json(first_line, "The first line", name)
        raise InputError(f"{name} {UNKNOWN}")


def _is_lines(head: str) -> bool:
    return not head.startswith(("[", "{\n"))


def _lines(text: io.TextIOWrapper, name: str) -> Iterator[tuple[str, Any]]:
    broken = 0  # The number of the last line, if it was not valid.
    for number, line in enumerate(iter(lambda: text.readline(streaming.MAX_ENTRY), ""), 1):
        if len(line) == streaming.MAX_ENTRY:
            raise InputError(f"Line {number} of {name} is over {streaming.MAX_ENTRY:,} characters; split or remove it.")
        if not (line := line.strip().strip("\ufeff")):  # Concatenated files keep their byte order marks.
            continue
        _refuse_if_no_json(line, f"Line {number}", name)
        entry = streaming.parsed(line.removesuffix(","))
        broken = number if isinstance(entry, Skipped) else 0
        inner = entry.get("conversations") if isinstance(entry, dict) else entry
        yield from ((f"Line {number}", each) for each in (inner if isinstance(inner, list) else [entry]))
    if broken:
        raise InputError(f"Line {broken} of {name} is not valid JSON, so it may be cut short; fix or export it again.")


def _refuse_if_no_json(line: str, place: str, name: str) -> None:
    for opening, kind in _NO_JSON.items():
        if line.startswith(opening):
            raise InputError(f"{place} of {name} is {kind}, which JSON does not allow; delete it and import again.")


def _items(entries: Iterator[tuple[str, Any]], name: str, thread: Json) -> Iterator[Item]:
    log, jan = gemini.Log(), local_apps.JanThreads(name, thread)
    for place, entry in entries:
        try:
            found = _read_entry(entry, name, jan, log)
        except UNEXPECTED_SHAPE:
            found = [Skipped("chats that could not be read")]
        for item in found:
            if isinstance(item, Skipped) and item.detail:
                item = replace(item, detail=f"{place} of {name} {item.detail}.")
            yield item
    yield from log.chats()
    yield from jan.chats()


def _read_entry(entry: Any, name: str, jan: local_apps.JanThreads, log: gemini.Log) -> list[Item]:
    if isinstance(entry, Skipped):
        return [entry]
    if not isinstance(entry, dict):
        return [Skipped("entries that are not chats")] if entry else []
    if "data_files" in entry:
        raise InputError(
            f"{name} only lists Claude's export; download the conversations ZIP that it names, and import that."
        )
    if read_vendors := vendors.reader_for(entry):
        return read_vendors(entry)
    if local_apps.is_lm_studios(entry):
        return local_apps.lm_studio(entry, name)
    if local_apps.is_jans(entry):
        return jan.add(entry)
    if gemini.is_activity(entry):
        return log.add(entry)
    row = {key.strip().lower(): value for key, value in entry.items()}
    if plain.is_a_row(row):
        return plain.read(row)
    return [Skipped("entries that are not chats")] if entry else []


def _joined(items: Iterator[Item]) -> Iterator[Item]:
    """Merges consecutive rows of the same chat into batches."""
    batch: ImportedChat | None = None
    for item in items:
        if not isinstance(item, ImportedChat) or not item.is_a_part:
            yield item
        elif batch and batch.key == item.key and len(batch.messages) < _BATCH:
            batch.messages += item.messages
        else:
            yield from filter(None, [batch])
            batch = item
    yield from filter(None, [batch])
