"""Recently masked secrets, kept in RAM only, so that they are masked again if repeated and the user can unmask them."""

from collections import deque
from typing import NamedTuple

from assistant.security.secret_formats import Secret

_HELD = 20  # messages


class _Held(NamedTuple):
    chat_id: int
    message_id: int
    text: str
    secrets: list[Secret]


class Masked:
    def __init__(self) -> None:
        self._held: deque[_Held] = deque(maxlen=_HELD)

    def add(self, chat_id: int, message_id: int, text: str, secrets: list[Secret]) -> None:
        self._held.append(_Held(chat_id, message_id, text, secrets))

    def secrets_in(self, chat_id: int | None) -> list[Secret]:
        return [secret for held in list(self._held) if held.chat_id == chat_id for secret in held.secrets]

    def original(self, message_id: int) -> str | None:
        return next((held.text for held in list(self._held) if held.message_id == message_id), None)

    def release(self, message_id: int) -> None:
        self._held = deque((held for held in list(self._held) if held.message_id != message_id), maxlen=_HELD)

    def clear(self) -> None:
        self._held.clear()
