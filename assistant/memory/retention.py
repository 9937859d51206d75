"""Lets old chats expire, and holds facts to the user's cap and decay settings."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from assistant.language.text import counted
from assistant.memory import decay, summaries
from assistant.runtime.schedule import Schedule
from assistant.store.erased import DROPPED
from assistant.store.records import DAY, Change, Chat, Fact
from assistant.store.store import Store
from assistant.store.visibility import MEMORY, SCREEN

ERASING_SETTINGS = (
    "retention.chat_days",
    "retention.event_days",
    "retention.max_facts",
    "decay.erase_faded",
    "decay.half_life_days",
)
# A longer gap since the last check is either a long absence or a wrong clock. Only the user can tell which.
_TRUSTED_GAP = 31 * DAY
_SUMMARY_CHARACTERS = 400
_CHECK_EVERY_S = 1800


@dataclass(frozen=True)
class Expiring:
    chats: list[Chat]
    facts: list[Fact]
    events: list[int] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.chats or self.facts or self.events)

    def __str__(self) -> str:
        counts = {"chat": len(self.chats), "fact": len(self.facts), "logged event": len(self.events)}
        return " and ".join(filter(None, (counted(count, noun) for noun, count in counts.items()))) or "nothing"


class Retention:
    def __init__(self, store: Store) -> None:
        self._store = store.whole

    def preview(self, changes: Mapping[str, Any] | None = None) -> Expiring:
        """What would be erased now, with `changes` applied to the settings."""
        settings, now = self._store.settings.all() | dict(changes or {}), self._store.clock()
        days = settings["retention.chat_days"]
        chats = [chat for chat in self._store.log.chats() if chat.updated_at < now - days * DAY] if days else []
        cap, erases_faded = settings["retention.max_facts"], settings["decay.erase_faded"]
        current = self._store.facts.current(SCREEN) if cap or erases_faded else []
        strength = {fact.id: decay.strength(fact, now, settings["decay.half_life_days"]) for fact in current}
        mortal = [fact for fact in current if not decay.never_fades(fact)]
        faded = {fact.id for fact in mortal if erases_faded and strength[fact.id] < decay.FADED}
        mortal.sort(key=lambda fact: (fact.id not in faded, strength[fact.id] * fact.importance, fact.touched_at))
        event_days = settings["retention.event_days"]
        events = self._store.events.told_before(now - event_days * DAY) if event_days else []
        return Expiring(chats, mortal[: max(len(faded), len(current) - cap if cap else 0)], events)

    def apply(self, expiring: Expiring) -> None:
        """Erases `expiring`. The user must have seen it, or have agreed to the settings that it follows from."""
        store = self._store
        changes: tuple[Change, ...] = ("chats", "messages", "facts", "diary", "erased") if expiring else ()
        with store.transaction(*changes):
            updated_at = {chat.id: chat.updated_at for chat in store.log.chats()} if expiring.chats else {}
            for chat in expiring.chats:
                if updated_at.get(chat.id) != chat.updated_at:
                    continue  # It was continued after the preview.
                if store.settings["retention.keep_summaries"]:
                    self._leave_summary(chat)
                store.events.outlive(store.log.ids_in([chat.id]))
                store.lists.outlive(store.log.ids_in([chat.id]))
                store.log.delete(chats=[chat.id])
            store.events.delete(expiring.events)
            to_erase = [version.id for fact in expiring.facts for version in [fact, *store.facts.history(fact.id)]]
            store.erased.note(DROPPED, to_erase)
            store.facts.delete(to_erase)
            if to_erase or expiring.events:
                store.erasures.ask_for_scrub()
            self._store.set_state("retention_checked", store.clock())

    def _leave_summary(self, chat: Chat) -> None:
        """Saves a summary of an expiring chat. It becomes its facts' source, so that they can still be fully erased."""
        store = self._store.in_space(chat.space_id)
        chosen = summaries.key_sentences(store, store.log.messages(chat.id, audience=MEMORY), _SUMMARY_CHARACTERS)
        if not chosen:
            return
        summary_id, offset = store.log.add(None, "summary", summaries.as_text(chosen), at=chat.updated_at), 0
        for sentence in chosen:
            begin, end = sentence.span
            for taught in store.facts.spans_in([sentence.message.id]):
                start, stop = max(taught.span[0], begin), min(taught.span[1], end)
                if start < stop:
                    store.facts.move_source(taught, summary_id, (offset + start - begin, offset + stop - begin))
            offset += len(sentence.text) + 1

    def hold(self) -> None:
        """Stops automatic erasing until the user has seen what would be erased."""
        self._store.set_state("retention_checked", None)

    def run_unasked(self) -> Expiring | None:
        """Applies what is due, or returns it if the user must be asked first."""
        expiring, checked = self.preview(), self._store.state("retention_checked")
        if expiring and (checked is None or self._store.clock() - checked > _TRUSTED_GAP):
            return expiring
        if not expiring.chats or not self._store.jobs.waiting("learn"):  # Learn from a chat before erasing it.
            self.apply(expiring)
        return None


class RetentionTask:
    def __init__(self, store: Store, schedule: Schedule) -> None:
        self._store, self._schedule, self._next_check = store, schedule, 0.0
        self.held: Expiring | None = None
        store.on_change(self._on_change)

    def step(self, cancel: Event) -> None:
        if self._schedule.is_due(self._next_check):
            self.held = Retention(self._store).run_unasked()
            self._next_check = time.monotonic() + _CHECK_EVERY_S
            self._store.announce("status")

    def _on_change(self, change: Change) -> None:
        if change in ("settings", "erased"):
            self._next_check = 0
