"""Pending erasures, which can still be undone, and the scrub that follows them."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from threading import Event

from assistant.language.text import Span
from assistant.store import kv_cache
from assistant.store.database import IN, Database, id_list
from assistant.store.places import IN_A_MESSAGE, Place

_STEPS = (
    # Deleting from FTS5 only adds a tombstone, which itself contains the word.
    "INSERT INTO message_words (message_words) VALUES ('rebuild')",
    "INSERT INTO fact_words (fact_words) VALUES ('rebuild')",
    "VACUUM",
)
_REBUILD_PAGES = "INSERT INTO page_words (page_words) VALUES ('rebuild')"  # The largest, and seldom needed.
_REBUILT = "scrub_rebuilt"  # The value of `scrub_pending` for which only the write-ahead log is left to empty.
_READER_PAUSE_S = 0.2


@dataclass(frozen=True)
class Cut:
    """A span of text to blank."""

    place: Place
    span: Span
    words: str  # A draft or a title can change meanwhile, so in those the words are searched for again.


@dataclass(frozen=True)
class Remainder:
    """The text that remains of a fact once part of it is erased."""

    fact_id: int
    text: str


@dataclass
class Plan:
    """What one erasure will delete or blank. Holds plain values, so it can be stored while Undo is offered."""

    facts: list[int] = field(default_factory=list)
    messages: list[int] = field(default_factory=list)
    chats: list[int] = field(default_factory=list)
    documents: list[int] = field(default_factory=list)
    folders: list[int] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    remainders: list[Remainder] = field(default_factory=list)
    spaces: list[int] = field(default_factory=list)
    # Searched for at the end in what the preview could not show: temporary chats and later messages.
    statements: list[str] = field(default_factory=list)
    exact: list[str] = field(default_factory=list)
    needed: list[str] = field(default_factory=list)  # Details that stay, for the user or for a kept fact.
    seen_to: int = 0  # The newest message when the plan was made.
    facts_seen_to: int = 0
    with_their_facts: bool = False  # Also erase facts that only the deleted messages teach, even if learned later.

    @classmethod
    def read(cls, stored: str) -> "Plan":
        values = {name: value for name, value in json.loads(stored).items() if name in asdict(cls())}
        cuts, remainders = values.pop("cuts", []), values.pop("remainders", [])
        return cls(
            cuts=[Cut(Place(*cut["place"]), tuple(cut["span"]), cut["words"]) for cut in cuts],
            remainders=[Remainder(**remainder) for remainder in remainders],
            **values,
        )


class Erasures:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, plan: Plan, due: float) -> int:
        self._hide(plan)
        return self._db.insert("erasures", due=due, plan=json.dumps(asdict(plan)))

    def begun(self) -> int:
        """How many erasures any process has begun on this store."""
        return self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'erasures'") or 0

    def due_times(self) -> dict[int, float]:
        return dict(self._db.rows("SELECT id, due FROM erasures"))

    @contextmanager
    def taken(self, erasure_id: int) -> Iterator[Plan | None]:
        """Dequeues an erasure and yields its plan. Unhides all rows meanwhile, as other plans may hide its traces."""
        stored = self._db.write("DELETE FROM erasures WHERE id = ? RETURNING plan", erasure_id)
        if stored:
            for table in ("messages", "chats", "facts", "documents", "folders"):
                self._db.write(f"UPDATE {table} SET hidden = 0 WHERE hidden")
            self.ask_for_scrub()  # Even after Undo: the deleted plan quotes text that may be erased later.
        yield Plan.read(stored) if stored else None
        for waiting in self._db.column("SELECT plan FROM erasures"):
            self._hide(Plan.read(waiting))

    def ask_for_scrub(self) -> None:
        self._db.ask_for_scrub()

    def scrub(self, cancel: Event | None = None) -> bool:
        """Rewrites the file, so that nothing deleted is left in an index page, a free page or the write-ahead log.

        Every delete raises a counter in its own transaction, so an interrupted scrub is simply run again.
        """
        db = self._db
        pending = db.state("scrub_pending")
        if not pending:
            return False
        if db.state(_REBUILT) != pending:
            kv_cache.destroy(db)
            if pages_deleted := db.state("pages_deleted"):
                db.run_alone(_REBUILD_PAGES, cancel)
                db.write("UPDATE state SET value = 0 WHERE key = 'pages_deleted' AND value = ?", pages_deleted)
            for step in _STEPS:
                db.run_alone(step, cancel)
                time.sleep(0.005)  # Lets a waiting message be saved between the steps.
            db.set_state(_REBUILT, pending)
        if not db.empty_log():  # An export is still reading the old pages.
            time.sleep(_READER_PAUSE_S)
            return True
        with db.transaction("scrubbed"):
            db.write("UPDATE state SET value = 0 WHERE key = 'scrub_pending' AND value = ?", pending)
            db.set_state(_REBUILT, 0)
        db.empty_log()
        db.drop_page_caches()
        return True

    def _hide(self, plan: Plan) -> None:
        rows = {"facts": plan.facts, "chats": plan.chats, "documents": plan.documents, "folders": plan.folders}
        for table, ids in rows.items():
            self._db.write(f"UPDATE {table} SET hidden = 1 WHERE id {IN}", id_list(ids))
        blanked = [cut.place.row for cut in plan.cuts if cut.place.column in IN_A_MESSAGE]
        for level, ids in ((1, blanked), (2, plan.messages)):
            self._db.write(f"UPDATE messages SET hidden = max(hidden, ?) WHERE id {IN}", level, id_list(ids))
