"""Chats from the folders of LM Studio and Jan."""

import re
from dataclasses import replace

from assistant.transfer.importers.records import (
    ImportedChat,
    ImportedMessage,
    Item,
    Json,
    role_of,
    text_or_none,
    time_or_none,
)
from assistant.transfer.importers.turns import NOT_CONVERSATION, Turn, collected

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


def is_lm_studios(entry: Json) -> bool:
    messages = entry.get("messages")
    has_versions = isinstance(messages, list) and any(
        isinstance(each, dict) and "versions" in each for each in messages
    )
    return has_versions or (messages == [] and "createdAt" in entry)


def lm_studio(entry: Json, file_name: str) -> list[Item]:
    """A message keeps each of its versions, and has no id. Only a reply has a time, in the ids of its steps."""

    def turn(position: int) -> Turn:
        message = entry["messages"][position]
        selected = int(message.get("currentlySelected") or 0)
        version = message["versions"][selected]
        if not (role := role_of(version["role"])):
            return NOT_CONVERSATION
        steps = [step for step in version.get("steps") or [] if step.get("type") == "contentBlock"]
        spoken = [step for step in steps if (step.get("style") or {}).get("type") != "thinking"]
        blocks = [
            "".join(part["text"] for part in block.get("content") or [] if part.get("type") == "text")
            for block in [version, *spoken]
        ]
        at = time_or_none(str(steps[0].get("stepIdentifier")).partition("-")[0]) if steps else None
        return _message(role, blocks, at, f"{position}.{selected}")

    chat = ImportedChat(f"lmstudio:{entry.get('createdAt') or file_name}", text_or_none(entry.get("name")) or "")
    items = collected(chat, turn, range(len(entry["messages"])), 0, entry.get("createdAt"))
    for position in range(len(chat.messages) - 1):  # A question was asked just before its reply.
        asked, reply = chat.messages[position : position + 2]
        chat.messages[position] = replace(asked, at=asked.at or reply.at)
    return items


def is_jans(entry: Json) -> bool:
    return "thread_id" in entry and "role" in entry and "content" in entry


def jan(entry: Json, title: str) -> list[Item]:
    """One line of a thread's messages.jsonl. `title` is from the thread.json beside it."""

    def turn(message: Json) -> Turn:
        if not (role := role_of(message["role"])):
            return NOT_CONVERSATION
        blocks = [part["text"]["value"] for part in message["content"] or [] if part.get("type") == "text"]
        at = time_or_none(message.get("created_at") or message.get("created"))
        return _message(role, blocks, at, message.get("id"))

    return collected(ImportedChat(f"jan:{entry['thread_id']}", title, is_a_part=True), turn, [entry], 0, None)


def _message(role: str, blocks: list[str], at: float | None, ref: str | None) -> ImportedMessage:
    text = "\n\n".join(filter(None, blocks))
    return ImportedMessage(role, _THINKING.sub("", text) if role == "assistant" else text, at, ref)
