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
    """It sees every fact, hidden or in another space: a fact's standing is the same for all who look."""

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
        """Those facts, and all that links lead to. Each has its stored status, which the clock has not changed."""
        rows = self._db.rows(
            f"SELECT {columns(Fact, 'facts')} FROM facts WHERE id IN ({_CONNECTED})", id_list(fact_ids)
        )
        return [Fact(*row) for row in rows]

    def set_standing(self, fact: Fact, standing: Standing) -> None:
        """A fact that ends keeps its own expiry in `before_end`, and gets it back if it holds again."""
        values: dict[str, object] = {"replaced_by": standing.replaced_by, "conflicts_with": standing.conflicts_with}
        if standing.ended_at is not None:
            values["valid_until"] = standing.ended_at
            if not fact.ended:
                values["before_end"] = json.dumps({"valid_until": fact.valid_until})
        elif fact.ended:
            before = json.loads(self._db.value("SELECT before_end FROM facts WHERE id = ?", fact.id) or "{}")
            values |= {"valid_until": before.get("valid_until"), "before_end": None}
        self._db.update("facts", fact.id, status=standing.status, **values)
