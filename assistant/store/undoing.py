"""What Undo needs to know of a fact, and how it takes back a repeat."""

import json

from assistant.store.database import Database
from assistant.store.facts import Facts
from assistant.store.records import Fact


class Undoing:
    def __init__(self, db: Database, facts: Facts) -> None:
        self._db, self._facts = db, facts

    def rests_on(self, fact: Fact, message_id: int) -> bool:
        """Whether the fact would not exist without that message."""
        sources = {source.message_id for source in self._facts.sources(fact.id)}
        return sources == {message_id} and not fact.by_hand

    def take_back_repeat(self, fact: Fact, message_id: int) -> None:
        sources = "FROM fact_sources WHERE fact_id = ? AND message_id = ?"
        with self._db.transaction("facts"):
            repeats = self._db.column(f"SELECT before_repeat {sources} ORDER BY rowid", fact.id, message_id)
            if not repeats:
                return
            self._db.write(f"DELETE {sources}", fact.id, message_id)
            said = [source.at for source in self._facts.sources(fact.id)]
            before = json.loads(repeats[0]) if repeats[0] else {}
            if before or said:  # Other messages may have said it again since.
                self._facts.update(
                    fact.id,
                    said_at=max([*said, before.get("said_at", fact.said_at if fact.edited else 0)]),
                    valid_from=before.get("valid_from", fact.valid_from),
                    touched_at=max([*said, before.get("touched_at", fact.touched_at)]),
                    reinforced=max(0, fact.reinforced - len(repeats)),
                )

    def earlier_wordings(self, fact: Fact) -> list[Fact]:
        """The fact's versions from before the user edited it: those in its history that share a source with it."""

        def origins(each: Fact) -> set[tuple[float, int]]:
            return {(source.at, source.span[0]) for source in self._facts.sources(each.id)}

        own = origins(fact)
        return [earlier for earlier in self._facts.history(fact.id) if fact.edited and own & origins(earlier)]
