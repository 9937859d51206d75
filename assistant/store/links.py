"""Links between facts, and the standing that is derived from them."""

import json
from collections.abc import Iterable

from assistant.store.database import IN, Database, id_list
from assistant.store.records import Fact, Link, Standing, columns

_CONNECTED = (
    "WITH RECURSIVE connected(id) AS (SELECT value FROM json_each(?)"
    " UNION SELECT later_id FROM fact_links JOIN connected ON earlier_id = connected.id WHERE later_id IS NOT NULL"
    " UNION SELECT earlier_id FROM fact_links JOIN connected ON later_id = connected.id) SELECT id FROM connected"
)


class Links:
    """The links between facts. Ignores scope and hiding, as a fact's standing is the same for every audience."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, link: Link) -> None:
        self._db.write("INSERT OR REPLACE INTO fact_links VALUES (?, ?, ?, ?, ?, ?)", *link)

    def touching(self, fact_ids: Iterable[int]) -> list[Link]:
        ids = id_list(fact_ids)
        return [
            Link(*row)
            for row in self._db.rows(f"SELECT * FROM fact_links WHERE earlier_id {IN} OR later_id {IN}", ids, ids)
        ]

    def remove_to(self, later_ids: Iterable[int]) -> None:
        self._db.write(f"DELETE FROM fact_links WHERE later_id {IN}", id_list(later_ids))

    def connected_facts(self, fact_ids: Iterable[int]) -> list[Fact]:
        """These facts and all that are transitively linked to them, each with its stored status, ignoring expiry."""
        rows = self._db.rows(
            f"SELECT {columns(Fact, 'facts')} FROM facts WHERE id IN ({_CONNECTED})", id_list(fact_ids)
        )
        return [Fact(*row) for row in rows]

    def set_standing(self, fact: Fact, standing: Standing) -> None:
        """Saves a fact's standing. An ended fact keeps its expiry in `before_end`, in case it is current again."""
        values: dict[str, object] = {"replaced_by": standing.replaced_by, "conflicts_with": standing.conflicts_with}
        if standing.ended_at is not None:
            values["valid_until"] = standing.ended_at
            if not fact.ended:
                values["before_end"] = json.dumps({"valid_until": fact.valid_until})
        elif fact.ended:
            before = json.loads(self._db.value("SELECT before_end FROM facts WHERE id = ?", fact.id) or "{}")
            values |= {"valid_until": before.get("valid_until"), "before_end": None}
        self._db.update("facts", fact.id, status=standing.status, **values)
