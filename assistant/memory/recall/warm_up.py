"""The background task that loads the models and runs a first search, so that no turn waits for that."""

from dataclasses import dataclass
from threading import Event

from assistant.language import query
from assistant.language.days import day_of
from assistant.memory.recall import selection
from assistant.runtime.manager import ModelManager
from assistant.runtime.running import Runtime
from assistant.store.store import Store
from models.protocols import Encoders


@dataclass
class WarmUp:
    store: Store
    runtime: Runtime
    models: ModelManager
    encoders: Encoders | None = None  # Set once they are warm.

    def is_done(self) -> bool:
        return self.encoders is not None

    def step(self, cancel: Event) -> bool:
        if not self.models.ready() or self.encoders is self.runtime.encoders():
            return False
        self.runtime.load_chat_meanwhile()
        self.models.prepare(lambda *_: None, cancel)
        encoders, question = self.runtime.encoders(), query.parse("What is new?", day_of(self.store.clock()))
        selection.select(self.store, encoders, question, set(), selection.FOR_A_SMALL_MODEL)
        self.encoders = encoders
        self.store.announce("status")
        return True
