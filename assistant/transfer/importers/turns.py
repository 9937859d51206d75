"""Gathers one chat's messages, so that a bad one costs only itself."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from assistant.transfer.importers.records import ImportedChat, ImportedMessage, Item, Skipped, time_or_none

Turn = ImportedMessage | str  # A message, or the reason for skipping it.

NOT_CONVERSATION = "hidden, system or tool messages"
UNEXPECTED_SHAPE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
_ABANDONED, _UNREADABLE = "on an abandoned branch", "messages that could not be read"


def collected(
    chat: ImportedChat, read: Callable[[Any], Turn], sources: Iterable[Any], abandoned: int, created: object
) -> list[Item]:
    skipped = Counter({_ABANDONED: abandoned})
    for source in sources:
        try:
            turn = read(source)
        except UNEXPECTED_SHAPE:
            turn = _UNREADABLE
        if isinstance(turn, str) or not isinstance(turn.text, str):
            skipped[turn if isinstance(turn, str) else _UNREADABLE] += 1
        else:
            chat.messages.append(turn if isinstance(turn.ref, str | None) else replace(turn, ref=str(turn.ref)))
    if chat.messages and not chat.messages[0].at:
        chat.messages[0] = replace(chat.messages[0], at=time_or_none(created))
    return [chat, *(Skipped(reason, count) for reason, count in skipped.items() if count)]
