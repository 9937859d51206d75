"""Runs reflection as a series of short steps, or previews it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event

from assistant.memory.indexing import embed_pending_facts
from assistant.memory.reflection import lessons, merging, rollups
from assistant.runtime.running import Runtime
from assistant.runtime.schedule import Schedule
from assistant.store.records import DAY, Change
from assistant.store.store import Store
from models.protocols import Encoders

_WHEN_IDLE_S = 90


@dataclass
class Reflection:
    summaries: int = 0
    merges: int = 0
    proposals: int = 0

    def __str__(self) -> str:
        return (
            f"Summaries: {self.summaries:,}. Repeated facts merged: {self.merges:,}. "
            f"Proposals for Review: {self.proposals:,}."
        )


class ReflectionTask:
    def __init__(self, store: Store, runtime: Runtime, schedule: Schedule) -> None:
        self._store, self._runtime, self._schedule, self._started_at = store, runtime, schedule, 0.0
        self._steps: Iterator[None] | None = None
        store.on_change(self._on_change)

    def step(self, cancel: Event) -> bool:
        if not self._schedule.is_idle_for(_WHEN_IDLE_S):
            return False
        now = time.monotonic()
        if not self._steps and (self._started_at <= self._schedule.active_at or now - self._started_at > DAY):
            self._steps, self._started_at = reflect(self._store, self._runtime.encoders(), Reflection()), now
        if self._steps and next(self._steps, "done") == "done":
            self._steps = None
        return self._steps is not None

    def _on_change(self, change: Change) -> None:
        if change == "erased":
            self._steps = None


def reflect(store: Store, encoders: Encoders | None, tally: Reflection, *, apply: bool = True) -> Iterator[None]:
    """Runs reflection in each space, yielding between steps. Without encoders, facts are not compared."""
    for space in store.each_space():
        yield from _reflect_in(space, encoders, tally, apply=apply)


def _reflect_in(store: Store, encoders: Encoders | None, tally: Reflection, *, apply: bool) -> Iterator[None]:
    for chat_id in rollups.chats_due(store):
        tally.summaries += 1
        if apply:
            rollups.summarise_chat(store, chat_id)
            yield
    for month in rollups.months_due(store):
        tally.summaries += 1
        if apply:
            rollups.summarise_month(store, month)
            yield
    if encoders and store.facts.are_several():
        while embed_pending_facts(store, encoders):
            yield
        for fact in merging.unchecked(store):
            twin = merging.twin_of(store, encoders, fact)
            tally.merges += bool(twin)
            if apply:
                merging.merge(store, fact, twin)
                yield
    for proposal in lessons.proposals(store):
        tally.proposals += 1
        if apply:
            lessons.propose(store, proposal)
            yield
