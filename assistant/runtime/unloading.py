"""The background task that unloads the models once nothing has used them for a while."""

import time
from dataclasses import dataclass
from threading import Event

from assistant.runtime.running import Runtime
from assistant.runtime.schedule import Schedule
from assistant.store.settings import Settings

_MINUTE = 60


@dataclass
class Unloader:
    settings: Settings
    runtime: Runtime
    schedule: Schedule
    unloaded_at: float = 0.0

    @property
    def is_unloaded(self) -> bool:
        return self.unloaded_at > self.schedule.active_at

    def step(self, cancel: Event) -> None:
        minutes, used_at = self.settings["model.unload_minutes"], max(self.schedule.active_at, self.schedule.worked_at)
        if minutes and used_at > self.unloaded_at and self.schedule.is_due(used_at + minutes * _MINUTE):
            self.runtime.unload()
            self.unloaded_at = time.monotonic()
