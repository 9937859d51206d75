"""Work that happens between turns, in small steps, the most urgent first.

With nothing to do, the thread sleeps until it is woken or until the first time that a task is waiting for.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from assistant.errors import Cancelled, explain
from assistant.upkeep import failure_log

Step = Callable[[threading.Event], object]  # Returns something true if it did any work.

_RETRY_QUIETLY_S = 1.0
_RETRY_S = 20.0


@dataclass
class Task:
    name: str
    step: Step
    quiet: bool = False  # Its failure is only logged, as the next turn reports the same fault.
    resting_until: float = 0.0
    failure: str = ""


class Background:
    def __init__(self, tasks: list[Task], on_status: Callable[[], None], log_path: Path) -> None:
        self.tasks = tasks
        self._on_status, self._log_path = on_status, log_path
        self._wake = threading.Event()
        self._interrupt = threading.Event()
        self._lock = threading.Lock()
        self.resting = False
        self._turns = 0
        self._alarm = math.inf
        self.worked_at = time.monotonic()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="background", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self.wake(interrupt=True)

    def join(self) -> None:
        if self._thread.is_alive():
            self._thread.join()

    def wake(self, *, interrupt: bool = False) -> None:
        if interrupt:
            self._interrupt.set()
        self._wake.set()

    def is_due(self, moment: float) -> bool:
        """For a task's step. If that moment of `time.monotonic` is still to come, the tasks are tried again then."""
        if time.monotonic() < moment:
            self.wake_at(moment)
            return False
        return True

    def wake_at(self, moment: float) -> None:
        """For a task's step."""
        self._alarm = min(self._alarm, moment)

    def retry_now(self) -> None:
        for task in self.tasks:
            task.resting_until = 0
        self.wake()

    @property
    def is_paused(self) -> bool:
        return self._turns > 0

    @contextmanager
    def paused(self, *, interrupt: bool = True) -> Iterator[None]:
        with self._lock:
            self._turns += 1
            if interrupt:
                self._interrupt.set()
        try:
            yield
        finally:
            with self._lock:
                self._turns -= 1
            self.worked_at = time.monotonic()
            self.wake()

    def _run(self) -> None:
        while not self._stopping:
            self._wake.clear()
            self._alarm = math.inf
            with self._lock:
                free = not self._turns
                if free:
                    self._interrupt.clear()
            if not free or not any(self._attempt(task) for task in self.tasks):
                self.resting = True
                self._wake.wait(None if self._alarm == math.inf else self._alarm - time.monotonic())
                self.resting = False

    def _attempt(self, task: Task) -> bool:
        if self._interrupt.is_set() or self._stopping or self._turns:
            return True
        if not self.is_due(task.resting_until):
            return False
        failure, worked = "", False
        try:
            worked = bool(task.step(self._interrupt))
        except Cancelled:
            return True
        except Exception as error:  # noqa: BLE001 - shown in the window; the other tasks go on
            failure = explain(error)
            if failure != task.failure:
                failure_log.record(self._log_path, task.name, error)
            task.resting_until = time.monotonic() + (_RETRY_QUIETLY_S if task.quiet else _RETRY_S)
            self.wake_at(task.resting_until)
        if failure != task.failure:
            task.failure = failure
            self._on_status()
        if worked:
            self.worked_at = time.monotonic()
        return worked
