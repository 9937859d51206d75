"""One open store: the database, and the parts that read and write it."""

import time
from collections.abc import Collection
from pathlib import Path

from assistant.store import kv_cache
from assistant.store.blocked_spans import BlockedSpans
from assistant.store.calendars import Calendars
from assistant.store.connections import Apps, Servers
from assistant.store.database import Database
from assistant.store.dump import Dump
from assistant.store.erased import Erased
from assistant.store.erasures import Erasures
from assistant.store.events import Events, LoggedEvent
from assistant.store.fact_index import FactIndex
from assistant.store.facts import Facts
from assistant.store.jobs import Jobs
from assistant.store.links import Links
from assistant.store.listings import Listings
from assistant.store.lists import ListChange, ListChanges
from assistant.store.log import Log
from assistant.store.lookups import Lookups
from assistant.store.records import Clock
from assistant.store.reminders import Reminders
from assistant.store.rulings import Rulings
from assistant.store.settings import Settings
from assistant.store.spaces import Spaces
from assistant.store.subjects import Subjects
from assistant.store.summaries import Summaries
from assistant.store.undoing import Undoing
from assistant.store.vectors import PassageIndex
from assistant.store.visibility import EVERYTHING, Scope
from models.protocols import KvCacheWriteKey


class Store:
    def __init__(self, db: Database, clock: Clock, scope: Scope = EVERYTHING) -> None:
        self.db, self.clock, self.scope = db, clock, scope
        self.settings = Settings(db, scope.home)
        self.spaces, self.reminders = Spaces(db), Reminders(db, clock, scope)
        self.apps, self.servers = Apps(db, clock), Servers(db)
        self.log = Log(db, clock, scope)
        self.facts = Facts(db, clock, scope)
        self.documents, self.pages = self.log.documents, self.log.pages
        self.jobs = Jobs(db, self.log)
        self.listings = Listings(db, clock, scope)
        self.lookups = Lookups(self.log)
        self.summaries = Summaries(self.log)
        self.erasures, self.erased = Erasures(db), Erased(db)
        self.held, self.rulings = self.log.held, Rulings(db)
        self.subjects, self.links = Subjects(db, scope), Links(db)
        self.events, self.lists = Events(db, scope), ListChanges(db, scope)
        self.calendars = Calendars(db, clock, scope)
        self.undoing = Undoing(db, self.facts)
        self.blocked_spans = BlockedSpans(db)
        self.dump = Dump(db)
        self.fact_index = FactIndex(db, scope)
        self.passage_index = PassageIndex.of(db, "message")
        self.transaction, self.snapshot = db.transaction, db.snapshot
        self.announce, self.on_change = db.announce, db.listeners.append
        self.state, self.set_state, self.copy_to = db.state, db.set_state, db.copy_to
        self.outside_version, self.bell, self.close = db.outside_version, db.bell, db.close

    @classmethod
    def at(cls, path: Path, key: bytes) -> "Store":
        """Opens a store file directly, without the vault's locks. No other process may be using it."""
        return cls(Database(path, key), time.time)

    def within(self, scope: Scope) -> "Store":
        """The same store, in which nothing outside the scope can be read."""
        return Store(self.db, self.clock, scope)

    def in_space(self, space_id: int) -> "Store":
        return self.within(Scope(space=space_id))

    def each_space(self) -> list["Store"]:
        """A store scoped to each space, the current space first."""
        ids = sorted((space.id for space in self.spaces.all()), key=lambda each: each != self.scope.home)
        return [self.in_space(space_id) for space_id in ids]

    @property
    def whole(self) -> "Store":
        """The store across all spaces: for erasing, indexing, export and ringing, and never for a prompt."""
        return self.within(EVERYTHING)

    def diary_rows_of(self, message_ids: Collection[int]) -> list[LoggedEvent | ListChange]:
        """The events and the changes to lists that those messages told of."""
        return [*self.events.told_in(message_ids), *self.lists.told_in(message_ids)]

    def kv_cache_write_key(self) -> KvCacheWriteKey | None:
        return kv_cache.write_key(self.db, self.settings["model.saved_reading_mb"])

    def remove_keyless_kv_cache(self) -> None:
        kv_cache.remove_if_keyless(self.db)

    def drop_listeners(self) -> None:
        self.db.listeners.clear()
