"""The current cancel flag, which lets Stop reach every model call, even one that takes no flag of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_flag: ContextVar[Event | None] = ContextVar("cancel", default=None)


@contextmanager
def cancelled_by(flag: Event) -> Iterator[None]:
    token = _flag.set(flag)
    try:
        yield
    finally:
        _flag.reset(token)


def current_flag() -> Event:
    return _flag.get() or Event()
