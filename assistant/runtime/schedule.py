"""What a background task knows of the scheduler: when the user was last active, and how to be run again."""

import math
import time
from threading import Event

_TYPING_PAUSE_S = 3.0


class Schedule:
    """Shared timing state, in `time.monotonic` seconds. Only a task's step may call the methods that set the alarm."""

    def __init__(self) -> None:
        self.woken, self.interrupt = Event(), Event()
        self.alarm = math.inf
        self.active_at = self.worked_at = time.monotonic()  # The last user activity and background work.
        self.typed_at = self.served_at = 0.0  # The last keystroke, and another process's last call on the models.

    def wake(self, *, interrupt: bool = False) -> None:
        if interrupt:
            self.interrupt.set()
        self.woken.set()

    def wake_in(self, seconds: float) -> None:
        self.alarm = min(self.alarm, time.monotonic() + seconds)

    def is_due(self, moment: float) -> bool:
        """True if the moment has come. Otherwise it sets the alarm, so that the tasks run again then."""
        if is_ahead := time.monotonic() < moment:
            self.alarm = min(self.alarm, moment)
        return not is_ahead

    def is_idle_for(self, seconds: float) -> bool:
        return self.is_due(self.active_at + seconds)

    def is_serving(self) -> bool:
        return not self.is_due(self.served_at + _TYPING_PAUSE_S)

    def is_typing(self) -> bool:
        return not self.is_due(self.typed_at + _TYPING_PAUSE_S) or self.is_serving()
