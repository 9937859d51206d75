"""A limit on a call to a child process."""

import time
from collections.abc import Callable
from threading import Event


class Deadline(Event):
    """A cancel flag that also sets itself, after `seconds` or once `is_too_large` holds. A worker polls it."""

    def __init__(self, cancel: Event, seconds: float, is_too_large: Callable[[], bool] = lambda: False) -> None:
        super().__init__()
        self._cancel, self._end, self._is_too_large = cancel, time.monotonic() + seconds, is_too_large
        self.was_too_large = False

    def has_passed(self) -> bool:
        return time.monotonic() > self._end

    def is_set(self) -> bool:
        self.was_too_large |= self._is_too_large()
        return self.was_too_large or self.has_passed() or self._cancel.is_set()
