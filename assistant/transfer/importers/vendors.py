"""Reads one chat from a ChatGPT, Claude or Open WebUI export. The vendor is recognised by the chat's keys."""

import re
from collections.abc import Callable
from typing import Any

from assistant.transfer.importers import streaming
from assistant.transfer.importers.records import (
    ImportedChat,
    ImportedMessage,
    Item,
    Json,
    Memories,
    role_of,
    text_or_none,
    time_in,
    time_or_none,
)
from assistant.transfer.importers.turns import ATTACHED, NOT_CONVERSATION, NOT_SPOKEN, Turn, collected, left_out

_MARKER = re.compile("\ue200([^\ue201]{0,2000})\ue201|【[^【】†]{0,200}†[^【】]{0,500}】")
_ENTITY = re.compile(r'\[\s*"[^"]*"\s*,\s*("(?:[^"\\]|\\.)*")')  # ["kind", "name", …]
_PASTED = re.compile(r"(?:paste(?:-\d+)?\.txt)?")  # The file name that Claude gives to a long paste, if any.
_FRONT_MATTER = re.compile(r"\A---\r?\n.{0,2000}?\n---\r?\n", re.DOTALL)
_DETAILS = re.compile(
    r"<details\s[^>]{0,2000}?type=\"(?:reasoning|tool_calls|code_interpreter)\".*?(?:</details>|\Z)", re.DOTALL
)


def reader_for(entry: Json) -> Callable[[Json], list[Item]] | None:
    shapes = {
        "mapping": _chatgpt,
        "chat_messages": _claude,
        "conversations_memory": _claude_memories,
        "memory_files": _claude_memories,
        "history": _open_webui,
    }
    if isinstance(entry.get("chat"), dict):
        return _open_webui
    return next((read for key, read in shapes.items() if key in entry), None)


def _chatgpt(entry: Json) -> list[Item]:
    nodes = {node_id: node for node_id, node in entry["mapping"].items() if isinstance(node, dict)}

    def turn(node_id: str) -> Turn:
        message = nodes[node_id]["message"]
        role, content = role_of(message["author"]["role"]), message.get("content") or {}
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        spoken = content.get("content_type", "text") in ("text", "multimodal_text")
        if not role or hidden or not spoken or (message.get("recipient") or "all") != "all":
            return NOT_CONVERSATION
        parts = content.get("parts") or []
        texts = [part if isinstance(part, str) else _transcription(part) for part in parts]
        lost = [ATTACHED for part, text in zip(parts, texts, strict=True) if part and not text]
        text = _MARKER.sub(lambda marker: _shown(marker[1] or "cite", lost), "\n".join(filter(None, texts)))
        return ImportedMessage(role, text, time_or_none(message.get("create_time")), message.get("id") or node_id, lost)

    parents = {node_id: text_or_none(node.get("parent")) for node_id, node in nodes.items()}
    times = {node_id: time_in(node.get("message"), "create_time") for node_id, node in nodes.items()}
    with_message = {node_id for node_id, node in nodes.items() if node.get("message")}
    path = [node_id for node_id in _branch(parents, entry.get("current_node"), times) if node_id in with_message]
    key = entry.get("id") or entry.get("conversation_id") or path[:1]
    chat = ImportedChat(
        f"chatgpt:{key}", text_or_none(entry.get("title")) or "", remember=not entry.get("is_do_not_remember")
    )
    return collected(chat, turn, path, len(with_message) - len(path), entry.get("create_time"))


def _shown(marker: str, lost: list[str]) -> str:
    """Returns the words that ChatGPT shows for a marker. One that stands for a widget is added to `lost`."""
    match marker.split("\ue202"):
        case ["url", label, address, *_] if address.startswith("http"):
            return f"[{label}]({address})"
        case ["entity" | "url" | "link_title", label, *_]:
            name = _ENTITY.match(label)
            return (text_or_none(streaming.parsed(name[1])) or "") if name else label
        case [kind, *_] if not kind.endswith("cite"):
            lost.append(ATTACHED)
    return ""


def _transcription(part: object) -> str:
    return (
        (part.get("text") or "") if isinstance(part, dict) and part.get("content_type") == "audio_transcription" else ""
    )


def _claude(entry: Json) -> list[Item]:
    listed = entry["chat_messages"] or []
    path = listed
    by_id = {str(message.get("uuid")): message for message in listed if isinstance(message, dict)}
    if any(message.get("parent_message_uuid") for message in by_id.values()):
        parents = {uuid: text_or_none(message.get("parent_message_uuid")) for uuid, message in by_id.items()}
        times = {uuid: time_in(message, "created_at") for uuid, message in by_id.items()}
        path = [by_id[uuid] for uuid in _branch(parents, entry.get("current_leaf_message_uuid"), times)]

    chat = ImportedChat(f"claude:{entry.get('uuid') or list(by_id)[:1]}", text_or_none(entry.get("name")) or "")
    return collected(chat, _claude_turn, path, len(listed) - len(path), entry.get("created_at"))


def _claude_turn(message: Json) -> Turn:
    if not (role := role_of(message["sender"])):
        return NOT_CONVERSATION
    texts, lost = [], [ATTACHED] * len(message.get("files") or [])
    for block in message.get("content") or [{"type": "text", "text": message.get("text")}]:
        if block.get("type") == "text":
            texts.append(block.get("text"))
        elif block.get("type") != "tool_use" or block.get("name") not in ("artifacts", "create_file"):
            lost += left_out([block.get("type")])
        elif artifact := _artifact(block.get("input") or {}):
            texts.append(artifact)
        else:
            lost.append("edits to Claude's artifacts")
    for attachment in message.get("attachments") or []:
        if _PASTED.fullmatch(attachment.get("file_name") or "") and attachment.get("extracted_content"):
            texts.append(attachment["extracted_content"])
        else:
            lost.append(ATTACHED)
    text = "\n\n".join(filter(None, texts))
    return ImportedMessage(role, text, time_or_none(message.get("created_at")), message.get("uuid"), lost)


def _artifact(call: Json) -> str:
    """Returns the whole text that a call wrote, fenced unless it is Markdown. An edit has none."""
    text = call.get("content") or call.get("file_text") or ""
    if not text or call.get("type") == "text/markdown" or str(call.get("path")).endswith(".md"):
        return text
    fence = "`" + max(re.findall("``+", text), key=len, default="``")
    return f"{fence}{call.get('language') or ''}\n{text}\n{fence}"


def _claude_memories(entry: Json) -> list[Item]:
    files = entry.get("memory_files")
    texts = [entry.get("conversations_memory")]
    texts += [file.get("content") for file in files if isinstance(file, dict)] if isinstance(files, list) else []
    return [Memories(_FRONT_MATTER.sub("", text)) for text in texts if isinstance(text, str)] or [Memories("")]


def _open_webui(entry: Json) -> list[Item]:
    inner = entry["chat"] if isinstance(entry.get("chat"), dict) else entry
    messages = {key: each for key, each in inner["history"]["messages"].items() if isinstance(each, dict)}

    def turn(message_id: str) -> Turn:
        message = messages[message_id]
        if not (role := role_of(message["role"])):
            return NOT_CONVERSATION
        answers = [item.get("content") or [] for item in message.get("output") or [] if item.get("type") == "message"]
        output = "\n\n".join(
            answer if isinstance(answer, str) else "".join(part.get("text") or "" for part in answer)
            for answer in answers
        )
        text = message.get("content") or ""
        lost = [ATTACHED] * len(message.get("files") or [])
        if role == "assistant":
            text, steps = _DETAILS.subn("", text)
            text = text.strip() or output
            lost += [NOT_SPOKEN] * (steps or len(message.get("output") or []) - len(answers))
        return ImportedMessage(role, text, time_or_none(message.get("timestamp")), message_id, lost)

    parents = {message_id: text_or_none(message.get("parentId")) for message_id, message in messages.items()}
    times = {message_id: time_in(message, "timestamp") for message_id, message in messages.items()}
    path = _branch(parents, inner["history"].get("currentId"), times)
    chat = ImportedChat(
        f"openwebui:{entry.get('id') or inner.get('id') or path[:1]}",
        text_or_none(entry.get("title") or inner.get("title")) or "",
    )
    return collected(chat, turn, path, len(messages) - len(path), entry.get("created_at") or inner.get("timestamp"))


def _branch(parents: dict[str, Any], chosen: object, times: dict[str, float]) -> list[str]:
    """Returns the message ids from the root to `chosen` or, if that is missing, to the newest leaf."""
    current = text_or_none(chosen)
    if current not in parents:
        inner = set(parents.values())
        current = max(reversed([node for node in parents if node not in inner]), key=times.__getitem__, default=None)
    path: dict[str, None] = {}
    while current is not None and current in parents and current not in path:
        path[current] = None
        current = parents[current]
    return list(path)[::-1]
