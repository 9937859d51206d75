"""Gathers one chat's messages, skipping and counting those that cannot be read."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from assistant.transfer.importers.records import ImportedChat, ImportedMessage, Item, Skipped, time_or_none

Turn = ImportedMessage | str  # A message, or the reason for skipping it.

NOT_CONVERSATION = "hidden, system or tool messages"
UNEXPECTED_SHAPE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
ATTACHED, NOT_SPOKEN = "attachments, pictures and widgets in messages", "thinking and tool steps in messages"
ABANDONED, _UNREADABLE = "on an abandoned branch", "messages that could not be read"


def left_out(kinds: Iterable[object]) -> list[str]:
    """Returns a reason for each of a message's parts, given by their types, that is not text."""
    return [
        ATTACHED if re.search("image|file|audio|video", str(kind)) else NOT_SPOKEN for kind in kinds if kind != "text"
    ]


def collected(
    chat: ImportedChat, read: Callable[[Any], Turn], sources: Iterable[Any], abandoned: int, created: object
) -> list[Item]:
    skipped = Counter({ABANDONED: abandoned})
    for source in sources:
        try:
            turn = read(source)
        except UNEXPECTED_SHAPE:
            turn = _UNREADABLE
        if isinstance(turn, str) or not isinstance(turn.text, str):
            skipped[turn if isinstance(turn, str) else _UNREADABLE] += 1
        else:
            skipped.update(turn.left_out)
            chat.messages.append(turn if isinstance(turn.ref, str | None) else replace(turn, ref=str(turn.ref)))
    if chat.messages and not chat.messages[0].at:
        chat.messages[0] = replace(chat.messages[0], at=time_or_none(created))
    return [chat, *(Skipped(reason, count) for reason, count in skipped.items() if count)]
