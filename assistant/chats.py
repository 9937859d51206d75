"""Stored chats and temporary ones, behind one set of ids."""

from dataclasses import dataclass, field
from itertools import count

from assistant.errors import InputError
from assistant.memory import uses
from assistant.memory.database import Database
from assistant.memory.log import Log
from assistant.memory.records import Fact, Hit, Message
from assistant.memory.store import Store

# Far above any stored message's id, so that one is never taken for the other.
_FIRST_TEMPORARY_MESSAGE = 1 << 40


@dataclass(frozen=True)
class Learned:
    fact: Fact
    replaced: Fact | None
    repeated: bool


@dataclass(frozen=True)
class Entry:
    """A message as the transcript shows it."""

    message: Message
    used: list[Hit] = field(default_factory=list)
    learned: list[Learned] = field(default_factory=list)


class Chats:
    """A temporary chat has a negative id, and a database of its own that never leaves memory."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._temporary: dict[int, Log] = {}
        self._temporary_ids = count(-1, -1)

    def new(self, *, temporary: bool = False) -> int:
        if not temporary:
            return self._store.log.new_chat()
        log = Log(Database(None), self._store.clock)
        log.db.write("INSERT INTO sqlite_sequence VALUES ('messages', ?)", _FIRST_TEMPORARY_MESSAGE)
        chat_id = log.new_chat(id=next(self._temporary_ids))
        self._temporary[chat_id] = log
        return chat_id

    def log(self, chat_id: int | None) -> Log:
        if chat_id is None or chat_id >= 0:
            return self._store.log
        if chat_id not in self._temporary:
            raise InputError("That temporary chat has ended; start a new one.")
        return self._temporary[chat_id]

    def temporary_logs(self) -> list[Log]:
        return list(self._temporary.values())

    def end_temporary(self, chat_id: int) -> None:
        self._temporary.pop(chat_id).db.close()

    def transcript(self, chat_id: int, *, since: int = 0, before: int | None = None, limit: int = -1) -> list[Entry]:
        log, facts = self.log(chat_id), self._store.facts
        messages = log.messages(chat_id, since=since, before=before, limit=limit)
        used = uses.of_replies(self._store, log, (message.id for message in messages))
        entries = {message.id: Entry(message, [use.hit for use in used.get(message.id, [])]) for message in messages}
        for message_id, _, fact in facts.spans_in(entries):
            replaced = next(iter(facts.history(fact.id)), None)
            repeated = facts.sources(fact.id)[0].message_id != message_id
            if not (fact.ended and fact.replaced_by and facts.latest_version(fact).edited):
                entries[message_id].learned.append(Learned(fact, None if repeated else replaced, repeated))
        return list(entries.values())

    def facts_only_from(self, chat_id: int) -> list[Fact]:
        return self._store.facts.taught_only_by(
            self._store.db.column("SELECT id FROM messages WHERE chat_id = ?", chat_id)
        )

    def rewind(self, chat_id: int, message_id: int) -> None:
        """Removes a message and all after it, with the facts that only they taught."""
        log = self.log(chat_id)
        with log.db.transaction("chats", "messages"):
            later = log.db.column("SELECT id FROM messages WHERE chat_id = ? AND id >= ?", chat_id, message_id)
            for message in reversed(later):
                for fact in self._store.facts.taught_by([message]):
                    if not fact.edited and not fact.pinned:
                        self._store.facts.undo_learning(fact.id, message)
            log.db.write("DELETE FROM messages WHERE chat_id = ? AND id >= ?", chat_id, message_id)
            log.db.write(
                "UPDATE chats SET window_start = 0, summary = NULL WHERE id = ? AND window_start > ?",
                chat_id,
                message_id,
            )
            if not log.messages(chat_id, limit=1):
                log.db.update("chats", chat_id, title="")
