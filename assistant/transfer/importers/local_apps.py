"""Chats from the folders of LM Studio and Jan."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from assistant.errors import InputError
from assistant.transfer.importers.records import (
    ImportedChat,
    ImportedMessage,
    Item,
    Json,
    role_of,
    text_or_none,
    time_in,
    time_or_none,
)
from assistant.transfer.importers.turns import ABANDONED, NOT_CONVERSATION, NOT_SPOKEN, Turn, collected, left_out

MAX_CHARACTERS = 200_000_000  # Per Jan file, which must fit in memory to find its active branch.

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


def is_lm_studios(entry: Json) -> bool:
    messages = entry.get("messages")
    has_versions = isinstance(messages, list) and any(
        isinstance(each, dict) and "versions" in each for each in messages
    )
    return has_versions or (messages == [] and "createdAt" in entry)


def lm_studio(entry: Json, file_name: str) -> list[Item]:
    """Reads an LM Studio chat. Messages have versions but no ids, and only replies have a time, in their step ids."""

    def turn(position: int) -> Turn:
        message = entry["messages"][position]
        selected = int(message.get("currentlySelected") or 0)
        version = message["versions"][selected]
        if not (role := role_of(version["role"])):
            return NOT_CONVERSATION
        steps = [step for step in version.get("steps") or [] if step.get("type") == "contentBlock"]
        spoken = [step for step in steps if (step.get("style") or {}).get("type") != "thinking"]
        contents = [block.get("content") or [] for block in [version, *spoken]]
        blocks = ["".join(part["text"] for part in parts if part.get("type") == "text") for parts in contents]
        lost = [ABANDONED] * (len(message["versions"]) - 1) + [NOT_SPOKEN] * (len(steps) - len(spoken))
        lost += left_out(part.get("type") for parts in contents for part in parts)
        at = time_or_none(str(steps[0].get("stepIdentifier")).partition("-")[0]) if steps else None
        return _message(role, blocks, at, f"{position}.{selected}", lost)

    chat = ImportedChat(f"lmstudio:{entry.get('createdAt') or file_name}", text_or_none(entry.get("name")) or "")
    items = collected(chat, turn, range(len(entry["messages"])), 0, entry.get("createdAt"))
    for position in range(len(chat.messages) - 1):  # Give an undated question the time of its reply.
        asked, reply = chat.messages[position : position + 2]
        chat.messages[position] = replace(asked, at=asked.at or reply.at)
    return items


def is_jans(entry: Json) -> bool:
    return "thread_id" in entry and "role" in entry and "content" in entry


class JanThreads:
    """Gathers the lines of Jan's messages.jsonl. `about` is the thread.json beside it."""

    def __init__(self, name: str, about: Json) -> None:
        self._name, self._about, self._size = name, about, 0
        self._threads: dict[str, list[Json]] = defaultdict(list)

    def add(self, entry: Json) -> list[Item]:
        self._size += len(str(entry))
        if self._size > MAX_CHARACTERS:
            raise InputError(f"{self._name} is over {MAX_CHARACTERS // 10**6} MB; split it and import the parts.")
        self._threads[str(entry["thread_id"])].append(entry)
        return []

    def chats(self) -> Iterator[Item]:
        for thread_id, messages in self._threads.items():
            path = _active_path(messages, _metadata(self._about).get("activeRootId"))
            chat = ImportedChat(f"jan:{thread_id}", text_or_none(self._about.get("title")) or "")
            yield from collected(chat, _jan_turn, path, len(messages) - len(path), None)


def _active_path(messages: list[Json], active: object) -> list[Json]:
    """Returns the branch that Jan shows: at each fork the active child, or else the newest."""
    children: dict[str | None, list[Json]] = defaultdict(list)
    relinked: dict[str | None, str] = {}
    asked = None
    for message in sorted(messages, key=lambda each: time_in(each, "created_at")):
        parent = text_or_none(_metadata(message).get("parentId", ""))  # Null marks a root.
        if message["role"] == "user":
            parent, asked = relinked.pop(parent, parent), str(message.get("id"))
        elif asked and not parent:  # Some versions saved a reply with no parent, and linked the next turn past it.
            parent, relinked[asked] = asked, str(message.get("id"))
        children[parent].append(message)
    path, parent = [], None
    while siblings := children.pop(parent, None):
        path.append(next((each for each in siblings if each.get("id") == active), siblings[-1]))
        parent, active = str(path[-1].get("id")), _metadata(path[-1]).get("activeChildId")
    return path or messages  # A thread that never forked has no root.


def _metadata(entry: Json) -> Json:
    return entry["metadata"] if isinstance(entry.get("metadata"), dict) else {}


def _jan_turn(message: Json) -> Turn:
    if not (role := role_of(message["role"])):
        return NOT_CONVERSATION
    parts = message["content"] or []
    blocks = [part["text"]["value"] for part in parts if part.get("type") == "text"]
    at = time_or_none(message.get("created_at") or message.get("created"))
    return _message(role, blocks, at, message.get("id"), left_out(part.get("type") for part in parts))


def _message(role: str, blocks: list[str], at: float | None, ref: str | None, lost: list[str]) -> ImportedMessage:
    text = "\n\n".join(filter(None, blocks))
    text, thoughts = _THINKING.subn("", text) if role == "assistant" else (text, 0)
    return ImportedMessage(role, text, at, ref, lost + [NOT_SPOKEN] * thoughts)
