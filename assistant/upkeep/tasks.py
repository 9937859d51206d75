"""What the background does, most urgent first."""

import time
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event
from typing import Any

from assistant.chat.agent import Services
from assistant.chat.planner import Draft
from assistant.chat.titles import title_next_chat
from assistant.language import query
from assistant.language.days import day_of
from assistant.memory.forgetting.eraser import Eraser
from assistant.memory.indexing import embed_pending_facts, index_next_messages
from assistant.memory.learning.describing import tag_pending_facts
from assistant.memory.recall import selection
from assistant.memory.reflection.reflector import Reflection, reflect
from assistant.memory.retention import Expiring, Retention
from assistant.runtime.manager import ModelManager
from assistant.store.records import DAY, Change
from assistant.upkeep.background import Background, Task
from assistant.upkeep.documents import DocumentWork
from assistant.upkeep.outside import WriteListener
from models.machine import on_battery
from models.protocols import Encoders, Reading

_MINUTE = 60
_TYPING_PAUSE_S = 3.0
_TIDY_EVERY_S = 1800
_SCRUB_YIELDS = 2  # After that it finishes, so that steady chatting cannot put it off for ever.
_LOOK_WITHOUT_A_WATCH_S = 2
_LOOK_AT_THE_BATTERY_S = 600
_BACKLOG = 8
_REFINE_WHEN_IDLE_S = 10
_REFLECT_WHEN_IDLE_S = 90


@dataclass(frozen=True)
class Status:
    loading: bool
    waiting: int
    documents: int  # Those that are not fully indexed yet.
    failure: str
    held: Expiring | None  # Due to be erased, once the user agrees.
    reading: Reading | None  # A long prompt that the model is reading ahead.
    can_think: bool  # Known once the chat model has been loaded.
    missing_bytes: int  # Of a memory model that is still to be downloaded, though chat works.


class Upkeep:
    def __init__(
        self,
        services: Services,
        models: ModelManager,
        eraser: Eraser,
        retention: Retention,
        documents: DocumentWork,
        log_path: Path,
    ) -> None:
        self._store = store = services.store
        self._runtime, self._planner, self._learner = services.runtime, services.planner, services.learner
        self._models, self._eraser, self._retention = models, eraser, retention
        self.documents = documents
        self._typed = Draft(None, "")
        self._typed_at = self._lent_at = 0.0
        self._unread = True
        self._being_read: Draft | None = None
        self._unloaded_at = 0.0
        self._reading: Reading | None = None
        self._can_think = False
        self._warm: Encoders | None = None
        self._scrub_attempts = 0
        self._cache_holds_erased_text = False
        self._next_tidy = 0.0
        self._reflection: Iterator[None] | None = None
        self._active_at, self._reflected_at = time.monotonic(), 0.0
        self._held: Expiring | None = None
        self._version = store.outside_version()
        self.background = Background(
            [
                Task("erase", self._erase),
                Task("scrub", self._scrub),
                Task("watch", self._watch_other_processes),
                Task("warm up", self._warm_up),
                Task("read ahead", self._read_ahead, quiet=True),
                Task("remember", self._remember),
                Task("follow folders", self._follow_folders),
                Task("read documents", self._read_documents),
                Task("index documents", self._index_documents),
                Task("title", self._title, quiet=True),
                Task("refine", self._refine),
                Task("read old messages", self._read_old_messages),
                Task("tidy", self._tidy),
                Task("reflect", self._reflect),
                Task("unload", self._unload),
            ],
            lambda: store.announce("status"),
            log_path,
        )
        store.on_change(self._on_change)
        documents.on_sooner = self.background.wake
        self._writes = WriteListener(store.bell, self.background.wake)

    def start(self) -> None:
        self._writes.start()
        self.background.start()

    @property
    def idle(self) -> bool:
        """The models are loaded, and have read as far ahead as they can."""
        return bool(self._warm) and not self._unread and self.background.resting

    def status(self) -> Status:
        failures = [task.failure for task in self.background.tasks if task.failure and not task.quiet]
        failures += [f"Learning failed. {reason}" for reason in self._store.jobs.failures()]
        return Status(
            self._warm is None and self._models.ready(),
            self._store.jobs.waiting("learn"),
            self._store.documents.waiting(),
            failures[0] if failures else "",
            self._held,
            self._reading,
            self._can_think,
            self._models.missing_encoder_bytes() if self._models.ready() else 0,
        )

    def close(self) -> None:
        self.background.stop()
        self.background.join()
        self.documents.close()
        self._writes.close()

    def retry(self) -> None:
        self._store.jobs.retry_failed()
        self.background.retry_now()

    def typing(self, chat_id: int | None, draft: str, *, think: bool = False) -> None:
        """Returns at once. The latest draft is read ahead each time that a word is finished."""
        last = self._typed
        same_prompt = (chat_id, think) == (last.chat_id, last.think)
        if self._unloaded_at > self._active_at:  # The models load again while the first words are typed.
            self._unread = True
            self._runtime.load_chat_meanwhile()
            same_prompt = False
        self._active_at = time.monotonic()
        self._typed_at = time.monotonic() if draft else 0
        if same_prompt and draft[-1:].isalnum() and draft[-1:].isascii() and draft[:-1].startswith(last.text):
            return
        self._typed, self._unread = Draft(chat_id, draft, think), True
        self.background.wake(interrupt=not same_prompt or not last.text)

    def paused_for(self, text: str) -> AbstractContextManager[None]:
        """For a turn. If this very message is being read ahead, that goes on: the turn would only start it again."""
        self._active_at, ahead = time.monotonic(), self._being_read
        return self.background.paused(interrupt=not (text and ahead and ahead.text.strip() == text.strip()))

    def serve(self, label: str, method: str, arguments: tuple[Any, ...]) -> Generator[Any, None, None]:
        """A command's call on the models. It is in the middle of a turn, so the background keeps out of its way."""
        with self.background.paused():
            try:
                yield from self._runtime.serve(label, method, arguments)
            finally:
                self._active_at = self._lent_at = time.monotonic()

    def _on_change(self, change: Change) -> None:
        if change in ("facts", "settings", "erased"):
            self._unread = True
        if change in ("settings", "erased"):
            self._next_tidy = 0
        if change == "erased":
            self._cache_holds_erased_text = True
            self._typed, self._reflection = replace(self._typed, text=""), None
        self.background.wake()

    def _erase(self, cancel: Event) -> object:
        receipt = self._eraser.finish(only_due=True)
        for due in self._store.erasures.due_times().values():
            self.background.wake_at(time.monotonic() + max(0.01, due - self._store.clock()))
        return receipt

    def _scrub(self, cancel: Event) -> bool:
        if not self._store.state("scrub_pending"):
            return False
        if self._cache_holds_erased_text:
            self._runtime.drop_cache()
            self._cache_holds_erased_text, self._unread = False, True
        self._scrub_attempts += 1
        self._store.erasures.scrub(cancel if self._scrub_attempts <= _SCRUB_YIELDS else None)
        self._scrub_attempts = 0
        return True

    def _watch_other_processes(self, cancel: Event) -> bool:
        if not self._writes.is_listening:
            self.background.wake_at(time.monotonic() + _LOOK_WITHOUT_A_WATCH_S)
        if (version := self._store.outside_version()) != self._version:
            if version[1] != self._version[1]:
                self._runtime.drop_cache()
            self._version = version
            self._store.announce(
                "chats",
                "messages",
                "facts",
                "documents",
                "reminders",
                "spaces",
                "connections",
                "settings",
                "diary",
                "calendars",
            )
            self.documents.look_soon()
        return False

    def _warm_up(self, cancel: Event) -> bool:
        if not self._models.ready() or self._warm is self._runtime.encoders():
            return False
        self._runtime.load_chat_meanwhile()
        self._models.prepare(lambda *_: None, cancel)
        encoders = self._runtime.encoders()
        warm_up_query = query.parse("What is new?", day_of(self._store.clock()))
        selection.select(self._store, encoders, warm_up_query, set(), selection.FOR_A_SMALL_MODEL)
        self._warm = encoders
        self._store.announce("status")
        return True

    def _read_ahead(self, cancel: Event) -> bool:
        jobs = self._store.jobs
        if not self._unread or not self._warm:
            return False
        # Learning from the last message comes first: it is quick, and it can change the prompt.
        if not self._typed.text and 0 < jobs.waiting("learn") <= _BACKLOG and self._warm.is_complete:
            return False
        if self._unloaded_at > self._active_at or not self.background.is_due(self._lent_at + _TYPING_PAUSE_S):
            return False
        self._unread = False
        draft = self._being_read = self._typed
        try:
            self._note_whether_it_can_think()
            for reading in self._planner.read_ahead(draft, cancel):
                self._show_reading(reading if reading.takes_a_while else None)
        finally:
            self._being_read = None
            self._show_reading(None)
            self._unread |= cancel.is_set()
        return True

    def _note_whether_it_can_think(self) -> None:
        if (can_think := self._runtime.chat().info().can_think) != self._can_think:
            self._can_think = can_think
            self._store.announce("status")

    def _show_reading(self, reading: Reading | None) -> None:
        if reading != self._reading:
            self._reading = reading
            self._store.announce("status")

    def _title(self, cancel: Event) -> bool:
        if not self._warm or self._is_typing():
            return False
        return title_next_chat(self._store, self._runtime, cancel)

    def _remember(self, cancel: Event) -> bool:
        jobs = self._store.jobs
        if not self._warm or (self._is_typing() and jobs.waiting("index") + jobs.waiting("learn") > _BACKLOG):
            return False
        encoders = self._runtime.encoders()
        if embed_pending_facts(self._store.whole, encoders) or tag_pending_facts(self._store, encoders):
            return True
        indexed = index_next_messages(self._store, encoders, cancel)
        learned = self._learner.work_on_next("learn", cancel) is not None
        if learned:
            self._store.announce("status")
        return bool(indexed or learned)

    def _follow_folders(self, cancel: Event) -> None:
        while self.background.is_due(self.documents.next_look):
            self.documents.follow(cancel)

    def _read_documents(self, cancel: Event) -> bool:
        return not self._is_typing() and self.documents.read_next(cancel)

    def _index_documents(self, cancel: Event) -> bool:
        return (
            bool(self._warm) and not self._is_typing() and self.documents.embed_next(self._runtime.encoders(), cancel)
        )

    def _is_typing(self) -> bool:
        return not self.background.is_due(max(self._typed_at, self._lent_at) + _TYPING_PAUSE_S)

    def _refine(self, cancel: Event) -> bool:
        if not self._warm or not self._store.jobs.waiting("refine"):
            return False
        if not self.background.is_due(self._active_at + _REFINE_WHEN_IDLE_S):
            return False
        if self._store.jobs.waiting("refine") > _BACKLOG and on_battery():
            self.background.wake_at(time.monotonic() + _LOOK_AT_THE_BATTERY_S)
            return False
        refined = self._learner.work_on_next("refine", cancel) is not None
        self._store.announce("status")
        return refined

    def _read_old_messages(self, cancel: Event) -> bool:
        if not self._warm or not self._store.jobs.waiting("diary"):
            return False
        is_idle = self.background.is_due(self._active_at + _REFINE_WHEN_IDLE_S)
        return is_idle and self._learner.work_on_next("diary", cancel) is not None

    def _tidy(self, cancel: Event) -> bool:
        if not self.background.is_due(self._next_tidy):
            return False
        self._held = self._retention.run_unasked()
        self._next_tidy = time.monotonic() + _TIDY_EVERY_S
        self._store.announce("status")
        return False

    def _reflect(self, cancel: Event) -> bool:
        now = time.monotonic()
        if not self._warm or not self.background.is_due(self._active_at + _REFLECT_WHEN_IDLE_S):
            return False
        if not self._reflection and (self._reflected_at <= self._active_at or now - self._reflected_at > DAY):
            self._reflection, self._reflected_at = reflect(self._store, self._runtime.encoders(), Reflection()), now
        if self._reflection and next(self._reflection, "done") == "done":
            self._reflection = None
        return self._reflection is not None

    def _unload(self, cancel: Event) -> None:
        minutes = self._store.settings["model.unload_minutes"]
        used_at = max(self._active_at, self.background.worked_at)
        if minutes and used_at > self._unloaded_at and self.background.is_due(used_at + minutes * _MINUTE):
            self._runtime.unload()
            self._unloaded_at = time.monotonic()
