"""The ordered ids for the window's long lists. Their rows are read only when they come into view."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from assistant.categories import NEVER_FADING
from assistant.store.database import Database
from assistant.store.keywords import typed_search
from assistant.store.records import DAY, Clock
from assistant.store.visibility import CURRENT, SCREEN, STATUS, Scope

FactState = Literal["current", "pinned", "fading", "ended", "review", "any"]
FactOrder = Literal["newest", "oldest", "strongest", "weakest", "alphabetical"]

_MOST_PEOPLE = 200
_NEVER_FADES = f"pinned OR attribute = 'medicine' OR category IN ({', '.join(map(repr, NEVER_FADING))})"
_IN_USE = f"{CURRENT} AND barred IS NOT 1"


@dataclass(frozen=True)
class FactFilter:
    text: str = ""
    category: str | None = None
    person: str | None = None  # Empty for the user.
    state: FactState = "any"
    order: FactOrder = "newest"


class FactListing(NamedTuple):
    ids: list[int]
    # These two depend only on the search text, not on the other filters.
    any_found: bool
    people: list[str]


class DocumentListing(NamedTuple):
    ids: list[int]  # Failed documents come first, as they need the user's attention.
    # These cover all documents, whatever was searched for.
    statuses: dict[str, int]
    in_folder: dict[int | None, int]
    in_one_chat: set[int]


class Listings:
    def __init__(self, db: Database, clock: Clock, scope: Scope) -> None:
        self._db, self._clock, self._scope = db, clock, scope

    def facts(self, wanted: FactFilter, half_life_days: float, fading_below: float) -> FactListing:
        # The same formula as in memory/decay.py. A test checks that they agree.
        half_life = f"({half_life_days * DAY:f} * (1 + ln(1 + reinforced)))"
        strength = f"iif({_NEVER_FADES} OR NOT {half_life}, 1, pow(0.5, max(0, ?1 - touched_at) / {half_life}))"
        state = {
            "current": _IN_USE,
            "pinned": f"{_IN_USE} AND pinned",
            "fading": f"{_IN_USE} AND {strength} < {fading_below:f}",
            "ended": f"{STATUS} IN ('outdated', 'retracted')",
            "review": f"({STATUS} = 'review' OR ({_IN_USE} AND conflicts_with IS NOT NULL))",
            "any": "1",
        }[wanted.state]
        order = {
            "newest": "said_at DESC",
            "oldest": "said_at",
            "strongest": f"{strength} DESC",
            "weakest": strength,
            "alphabetical": "casefold(text)",
        }[wanted.order]
        search = wanted.text.strip() and typed_search(wanted.text)
        matching = "id IN (SELECT rowid FROM fact_words WHERE fact_words MATCH ?2)" if search else "?2 = ''"
        found, now = f"FROM facts WHERE {self._scope.fact_rows(SCREEN)} AND {matching}", self._clock()
        chosen = f"{state} AND category = coalesce(?3, category) AND subject = coalesce(?4, subject)"
        ids = self._ids(f"{found} AND {chosen}", order, now, search, wanted.category, wanted.person)
        commonest = f"SELECT subject {found} AND subject != '' GROUP BY subject ORDER BY count(*) DESC LIMIT ?3"
        people = sorted(self._db.column(commonest, now, search, _MOST_PEOPLE), key=str.casefold)
        return FactListing(ids, bool(ids or self._db.value(f"SELECT 1 {found} LIMIT 1", now, search)), people)

    def documents(self, search: str) -> DocumentListing:
        listed = f"FROM documents WHERE {self._scope.document_rows()} AND state != 'gone'"
        ready = "state = 'read' AND id NOT IN (SELECT document_id FROM pages WHERE NOT embedded)"
        status = f"iif(state = 'failed', 'failed', iif({ready}, 'ready', 'waiting'))"
        wanted = search.strip().casefold()
        return DocumentListing(
            self._ids(f"{listed} AND (?1 = '' OR instr(casefold(path), ?1))", "state != 'failed'", wanted),
            dict(self._db.rows(f"SELECT {status}, count(*) {listed} GROUP BY 1")),
            dict(self._db.rows(f"SELECT folder_id, count(*) {listed} GROUP BY 1")),
            set(self._db.column(f"SELECT id {listed} AND chat_id IS NOT NULL")),
        )

    def _ids(self, rows: str, order: str, *parameters: object) -> list[int]:
        return self._db.id_array(f"(SELECT id {rows} ORDER BY {order}, id DESC)", *parameters).tolist()
