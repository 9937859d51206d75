"""What the background does, most urgent first. Each task lives beside the part that it serves."""

from functools import partial
from pathlib import Path

from assistant.chat.agent import Services
from assistant.chat.read_ahead import ReadAhead
from assistant.chat.titles import title_next_chat
from assistant.documents.tasks import DocumentTasks
from assistant.memory.forgetting.eraser import Eraser
from assistant.memory.forgetting.scrubbing import Scrubber
from assistant.memory.learning.tasks import LearningTasks
from assistant.memory.recall.warm_up import WarmUp
from assistant.memory.reflection.reflector import ReflectionTask
from assistant.memory.retention import RetentionTask
from assistant.runtime.manager import ModelManager
from assistant.runtime.outside_writes import OutsideWrites
from assistant.runtime.unloading import Unloader
from assistant.upkeep.background import Background, Task


class Upkeep:
    def __init__(
        self, services: Services, models: ModelManager, eraser: Eraser, documents: DocumentTasks, log_path: Path
    ) -> None:
        store, runtime, schedule = services.store, services.runtime, documents.schedule
        self.schedule, self.documents, self.retention = schedule, documents, RetentionTask(store, schedule)
        self.warm_up, self.unloader = WarmUp(store, runtime, models), Unloader(store.settings, runtime, schedule)
        self.read_ahead = ReadAhead(services, self.unloader)
        self._writes = OutsideWrites(store, runtime, schedule, documents.look_soon)
        learning, is_warm = LearningTasks(store, runtime, services.learner, schedule), self.warm_up.is_done

        def are_models_free() -> bool:
            return is_warm() and not schedule.is_typing()

        tasks = [
            Task("erase", lambda _: eraser.finish_due(schedule)),
            Task("scrub", Scrubber(store, runtime, self.read_ahead.invalidate).step),
            Task("watch", self._writes.step),
            Task("warm up", self.warm_up.step),
            Task("read ahead", self.read_ahead.step, when=is_warm, quiet=True),
            Task("remember", learning.remember, when=is_warm),
            Task("follow folders", documents.follow),
            Task("read documents", documents.read_next, when=lambda: not schedule.is_typing()),
            Task("index documents", lambda cancel: documents.embed_next(runtime.encoders(), cancel), are_models_free),
            Task("title", partial(title_next_chat, store, runtime), when=are_models_free, quiet=True),
            Task("refine", learning.refine, when=is_warm),
            Task("read old messages", learning.read_old_messages, when=is_warm),
            Task("tidy", self.retention.step),
            Task("reflect", ReflectionTask(store, runtime, schedule).step, when=is_warm),
            Task("unload", self.unloader.step),
        ]
        self.background = Background(tasks, schedule, lambda: store.announce("status"), log_path)
        store.on_change(lambda _: schedule.wake())  # Last, so that each task has heard of the change by then.

    def start(self) -> None:
        self._writes.start()
        self.background.start()

    @property
    def idle(self) -> bool:
        """True if the models are loaded, the draft is prefilled, and no background task is running."""
        return self.warm_up.is_done() and not self.read_ahead.is_stale and self.background.resting

    def close(self) -> None:
        self.background.stop()
        self.background.join()
        self.documents.close()
        self._writes.close()
