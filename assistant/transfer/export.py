"""Exports the store as versioned JSON (see docs/formats.md), and parts of it as Markdown or CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable
from datetime import UTC
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from assistant.language.days import day_of, moment_of, zoned
from assistant.language.text import readable
from assistant.security.files import replacing
from assistant.store.events import LoggedEvent
from assistant.store.places import TABLES
from assistant.store.store import Store
from assistant.store.visibility import SCREEN

FORMAT = "tuckaway-export"
VERSION = 1
TIMES = {"at", "added_at", "updated_at", "learned_at", "valid_from", "valid_until", "said_at", "touched_at"}
TIMES |= {"fixed_at", "rang_at", "edited_at"}
# Matches an escape or a code span (group 1, left unchanged), or else the start of an HTML tag.
_TAG = re.compile(r"(\\.|(?<!`)(`++).*?(?<!`)\2(?!`))|<(?!https?://)(?=[A-Za-z/!?])")


def export_json(store: Store, path: Path, *, with_secrets: bool = False) -> int:
    """Writes the whole store to `path` as JSON. Returns how many held-back secrets it left out."""
    with store.snapshot(), replacing(path) as stream:
        left_out = 0 if with_secrets else len({each.secret.value for each in store.held.everything()})
        head = {
            "format": FORMAT,
            "version": VERSION,
            "secrets_left_out": left_out,
            "salt": store.state("salt").hex(),
            "settings": store.whole.settings.all(),
        }
        stream.write(json.dumps(head, ensure_ascii=False, indent=1).removesuffix("\n}").encode())
        for table in TABLES:
            stream.write(f',\n "{table}": ['.encode())
            for position, row in enumerate(store.dump.rows(table) if with_secrets or table != "held_secrets" else ()):
                written = json.dumps({name: _readable(name, value) for name, value in row.items()}, ensure_ascii=False)
                stream.write(f"{',' if position else ''}\n  {written}".encode())
            stream.write(b"\n ]")
        stream.write(b"\n}\n")
    return left_out


def chat_markdown(store: Store, chat_id: int, path: Path) -> None:
    parts = [f"# {_literal(store.log.chat(chat_id).title)}"]
    for message in store.log.messages(chat_id, audience=SCREEN):
        if speaker := {"user": "You", "assistant": "Tuckaway"}.get(message.role):
            parts += [f"## {speaker} · {moment_of(message.at):%Y-%m-%d %H:%M}", _quoted(readable(message.text))]
    _write_markdown(path, parts)


def facts_markdown(store: Store, path: Path) -> None:
    parts = ["# What Tuckaway remembers"]
    for category, facts in groupby(
        sorted(store.facts.current(SCREEN), key=attrgetter("category")), attrgetter("category")
    ):
        items = (f"- {_literal(fact.text)} ({day_of(fact.said_at)})" for fact in facts)
        parts += [f"## {category.title()}", "\n".join(items)]
    _write_markdown(path, parts)


def log_csv(events: Iterable[LoggedEvent], path: Path) -> None:
    rows = io.StringIO()
    table = csv.writer(rows)
    table.writerow(["date", "what", "kind", "amount", "unit", "minutes"])
    for each in events:
        table.writerow(
            [each.day, _never_a_formula(each.what), each.kind, each.amount, _never_a_formula(each.unit), each.minutes]
        )
    with replacing(path) as stream:
        stream.write(rows.getvalue().encode("utf-8-sig"))  # Without the byte order mark, Excel misreads "£".


def _never_a_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _literal(text: str) -> str:
    """Returns `text` on one line, with its Markdown escaped."""
    return re.sub(r"[\\`*_~\[<>#]", r"\\\g<0>", " ".join(text.split()))


def _quoted(markdown: str) -> str:
    """Returns a block quote with HTML as text, so that no fence, heading or tag reaches beyond the message."""
    from markdown_it import MarkdownIt  # Late: it is slow to import.

    lines = [f"> {line}" if line else ">" for line in re.split(r"\r\n?|\n", markdown)]
    tokens = MarkdownIt("commonmark", {"html": False}).disable("inline").parse("\n".join(lines))
    code = {n for token in tokens if token.map and token.tag == "code" for n in range(*token.map)}
    return "\n".join(line if n in code else _TAG.sub(lambda m: m[1] or r"\<", line) for n, line in enumerate(lines))


def _write_markdown(path: Path, parts: list[str]) -> None:
    with replacing(path) as stream:
        stream.write(("\n\n".join(parts) + "\n").encode())


def _readable(name: str, value: Any) -> Any:
    if name in TIMES and value is not None:
        return zoned(value, UTC).isoformat()
    if name == "digest":  # JSON readers lose the last digits of a 64-bit number.
        return str(value)
    return value.hex() if isinstance(value, bytes) else value
