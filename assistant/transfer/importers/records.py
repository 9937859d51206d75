"""What every reader yields, whatever the file's format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from assistant.language.days import timestamp_of

Json = dict[str, Any]

_EARLIEST, _LATEST = 86_400, 7_258_118_400  # 1970 to 2200


@dataclass(frozen=True)
class ImportedMessage:
    role: str
    text: str
    at: float | None
    ref: str | None
    left_out: Sequence[str] = ()  # A reason for each part of it that is not in `text`.


@dataclass
class ImportedChat:
    key: str  # Identifies the chat across exports.
    title: str
    messages: list[ImportedMessage] = field(default_factory=list)
    remember: bool = True
    is_a_part: bool = False  # More of its messages may follow.


@dataclass(frozen=True)
class Skipped:
    reason: str
    count: int = 1
    detail: str = ""  # Where and why it was skipped. Shown if nothing else can be imported.


@dataclass(frozen=True)
class Memories:
    text: str


Item = ImportedChat | Skipped | Memories


def timestamp(value: object) -> float | None:
    """Returns a timestamp from ISO 8601, or from seconds or milliseconds since 1970. None if `value` is empty."""
    if value is None or value == "" or value == 0:
        return None
    if isinstance(value, str) and re.fullmatch(r"\s*\d{9,13}(?:\.\d+)?\s*", value):
        value = float(value)
    if isinstance(value, str):
        seconds = timestamp_of(datetime.fromisoformat(value.strip()))
    elif isinstance(value, int | float):
        seconds = value / 1000 if value > 1e11 else value
    else:
        raise ValueError("not a time")
    if not _EARLIEST <= seconds <= _LATEST:
        raise ValueError("out of range")
    return seconds


def time_or_none(value: object) -> float | None:
    """Like `timestamp`, but returns None for a bad time, so that the message is still imported."""
    try:
        return timestamp(value)
    except (ValueError, OverflowError):
        return None


def role_of(name: str) -> str | None:
    """Returns "user" or "assistant" for an export's name for a speaker, or None for any other speaker."""
    return {"user": "user", "human": "user", "assistant": "assistant"}.get(name.strip().lower())


def time_in(message: object, key: str) -> float:
    """Returns a time to sort by, which is 0 if there is none."""
    return (time_or_none(message.get(key)) or 0) if isinstance(message, dict) else 0


def text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) else None
