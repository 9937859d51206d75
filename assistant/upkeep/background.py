"""The scheduler: it runs tasks between turns, in small steps, the most urgent first.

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
from assistant.runtime.schedule import Schedule
from assistant.upkeep import failure_log

Step = Callable[[threading.Event], object]  # Returns something true if it did any work.

_RETRY_QUIETLY_S = 1.0
_RETRY_S = 20.0


@dataclass
class Task:
    name: str
    step: Step
    when: Callable[[], bool] = lambda: True
    quiet: bool = False  # Its failure is only logged, as the next turn reports the same fault.
    resting_until: float = 0.0
    failure: str = ""


class Background:
    def __init__(self, tasks: list[Task], schedule: Schedule, on_status: Callable[[], None], log_path: Path) -> None:
        self.tasks, self._schedule = tasks, schedule
        self._on_status, self._log_path = on_status, log_path
        self._lock = threading.Lock()
        self.resting = False
        self._turns = 0
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="background", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._schedule.wake(interrupt=True)

    def join(self) -> None:
        if self._thread.is_alive():
            self._thread.join()

    def retry_now(self) -> None:
        for task in self.tasks:
            task.resting_until = 0
        self._schedule.wake()

    @property
    def is_paused(self) -> bool:
        return self._turns > 0

    @contextmanager
    def paused(self, *, interrupt: bool = True) -> Iterator[None]:
        with self._lock:
            self._turns += 1
            if interrupt:
                self._schedule.interrupt.set()
        try:
            yield
        finally:
            with self._lock:
                self._turns -= 1
            self._schedule.worked_at = time.monotonic()
            self._schedule.wake()

    def _run(self) -> None:
        schedule = self._schedule
        while not self._stopping:
            schedule.woken.clear()
            schedule.alarm = math.inf
            with self._lock:
                free = not self._turns
                if free:
                    schedule.interrupt.clear()
            if not free or not any(self._attempt(task) for task in self.tasks):
                self.resting = True
                schedule.woken.wait(None if schedule.alarm == math.inf else schedule.alarm - time.monotonic())
                self.resting = False

    def _attempt(self, task: Task) -> bool:
        if self._schedule.interrupt.is_set() or self._stopping or self._turns:
            return True
        if not self._schedule.is_due(task.resting_until):
            return False
        failure, worked = "", False
        try:
            worked = task.when() and bool(task.step(self._schedule.interrupt))
        except Cancelled:
            return True
        except Exception as error:  # noqa: BLE001 - shown in the window; the other tasks go on
            failure = explain(error)
            if failure != task.failure:
                failure_log.record(self._log_path, task.name, error)
            rest = _RETRY_QUIETLY_S if task.quiet else _RETRY_S
            task.resting_until = time.monotonic() + rest
            self._schedule.wake_in(rest)
        if failure != task.failure:
            task.failure = failure
            self._on_status()
        if worked:
            self._schedule.worked_at = time.monotonic()
        return worked
