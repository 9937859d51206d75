"""The background task that prefills a draft's prompt while it is typed."""

import time
from dataclasses import replace
from threading import Event

from assistant.chat.agent import Services
from assistant.chat.planner import Draft
from assistant.memory.learning.tasks import BACKLOG
from assistant.runtime.unloading import Unloader
from assistant.store.records import Change
from models.protocols import PrefillProgress


class ReadAhead:
    def __init__(self, services: Services, unloader: Unloader) -> None:
        self._store, self._runtime, self._planner = services.store, services.runtime, services.planner
        self._unloader, self._schedule = unloader, unloader.schedule
        self._typed, self.is_stale, self.can_think = Draft(None, ""), True, False
        self._text_being_read = ""
        self.reading: PrefillProgress | None = None
        self._store.on_change(self._on_change)

    def typing(self, chat_id: int | None, draft: str, *, think: bool = False) -> None:
        """Notes a keystroke, and returns at once. The latest draft is prefilled each time that a word is finished."""
        last = self._typed
        same_prompt = (chat_id, think) == (last.chat_id, last.think)
        if self._unloader.is_unloaded:  # The models load again while the first words are typed.
            self._runtime.load_chat_meanwhile()
            same_prompt = False
        self._schedule.active_at = time.monotonic()
        self._schedule.typed_at = time.monotonic() if draft else 0
        if same_prompt and draft[-1:].isalnum() and draft[-1:].isascii() and draft[:-1].startswith(last.text):
            return
        self._typed, self.is_stale = Draft(chat_id, draft, think), True
        self._schedule.wake(interrupt=not same_prompt or not last.text)

    def is_reading(self, text: str) -> bool:
        return bool(text.strip()) and self._text_being_read.strip() == text.strip()

    def invalidate(self) -> None:
        self.is_stale = True

    def step(self, cancel: Event) -> bool:
        if not self.is_stale or self._learning_comes_first():
            return False
        if self._unloader.is_unloaded or self._schedule.is_serving():
            return False
        self.is_stale = False
        draft = self._typed
        self._text_being_read = draft.text
        try:
            self._show(None, self._runtime.chat().info().can_think)
            for reading in self._planner.read_ahead(draft, cancel):
                self._show(reading if reading.takes_a_while else None, self.can_think)
        finally:
            self._text_being_read = ""
            self._show(None, self.can_think)
            self.is_stale |= cancel.is_set()
        return True

    def _learning_comes_first(self) -> bool:
        """True while the last message waits to be learned from: that is quick, and it can change the prompt."""
        is_waiting = not self._typed.text and 0 < self._store.jobs.waiting("learn") <= BACKLOG
        return is_waiting and self._runtime.encoders().is_complete

    def _show(self, reading: PrefillProgress | None, can_think: bool) -> None:
        if (reading, can_think) != (self.reading, self.can_think):
            self.reading, self.can_think = reading, can_think
            self._store.announce("status")

    def _on_change(self, change: Change) -> None:
        if change == "erased":
            self._typed = replace(self._typed, text="")
        if change in ("facts", "settings", "erased"):
            self.invalidate()
