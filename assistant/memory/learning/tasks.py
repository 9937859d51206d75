"""The background tasks that work through learning's queues."""

from dataclasses import dataclass
from threading import Event

from assistant.memory.indexing import embed_pending_facts, index_next_messages
from assistant.memory.learning.describing import tag_pending_facts
from assistant.memory.learning.pipeline import Learner
from assistant.runtime.running import Runtime
from assistant.runtime.schedule import Schedule
from assistant.store.store import Store
from models.machine import on_battery

BACKLOG = 8
_WHEN_IDLE_S = 10
_LOOK_AT_THE_BATTERY_S = 600


@dataclass
class LearningTasks:
    store: Store
    runtime: Runtime
    learner: Learner
    schedule: Schedule

    def remember(self, cancel: Event) -> bool:
        if self.schedule.is_typing() and self.store.jobs.waiting("index") + self.store.jobs.waiting("learn") > BACKLOG:
            return False
        encoders = self.runtime.encoders()
        if embed_pending_facts(self.store.whole, encoders) or tag_pending_facts(self.store, encoders):
            return True
        indexed = index_next_messages(self.store, encoders, cancel)
        if learned := self.learner.work_on_next("learn", cancel) is not None:
            self.store.announce("status")
        return bool(indexed or learned)

    def refine(self, cancel: Event) -> bool:
        if not (waiting := self.store.jobs.waiting("refine")) or not self.schedule.is_idle_for(_WHEN_IDLE_S):
            return False
        if waiting > BACKLOG and on_battery():
            self.schedule.wake_in(_LOOK_AT_THE_BATTERY_S)
            return False
        refined = self.learner.work_on_next("refine", cancel) is not None
        self.store.announce("status")
        return refined

    def read_old_messages(self, cancel: Event) -> bool:
        is_due = self.store.jobs.waiting("diary") > 0 and self.schedule.is_idle_for(_WHEN_IDLE_S)
        return is_due and self.learner.work_on_next("diary", cancel) is not None
