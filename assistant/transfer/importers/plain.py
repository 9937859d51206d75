"""Reads the plain chat format, which has one message per entry."""

from collections.abc import Mapping
from typing import Any

from assistant.transfer.importers.records import ImportedChat, ImportedMessage, Item, Skipped, role_of, timestamp

_NEEDED = (("chat", str | int), ("role", str), ("text", str))


def is_a_row(entry: Mapping[str, Any]) -> bool:
    return sum(name in entry for name, _ in _NEEDED) >= 2


def read(row: Mapping[str, Any]) -> list[Item]:
    for name, kinds in _NEEDED:
        if not isinstance(row.get(name), kinds):
            return [Skipped(f'rows with no "{name}"', detail=f'has no "{name}"; each needs "chat", "role" and "text"')]
    try:
        at = timestamp(row.get("at"))
    except (ValueError, OverflowError):
        detail = f'has the time "{str(row["at"])[:40]}"; write it like 2024-05-08T13:56:00'
        return [Skipped("rows whose time is not written like 2024-05-08T13:56:00", detail=detail)]
    role, name, ref = role_of(row["role"]), str(row["chat"]), row.get("id")
    if not role:
        return [Skipped("not said by the user or the assistant")]
    message = ImportedMessage(role, row["text"], at, None if ref in (None, "") else str(ref))
    return [ImportedChat(f"plain:{name}", name, [message], is_a_part=True)]
