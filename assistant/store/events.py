"""The event log: what was done or spent, as it was told. assistant/diary/log.py applies the corrections."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from assistant.errors import InputError
from assistant.language.days import Period
from assistant.language.text import Span
from assistant.store.database import IN, Database, id_list
from assistant.store.records import Message
from assistant.store.spaces import home_of
from assistant.store.visibility import SCREEN, Audience, Scope

Fits = Callable[[str, str], bool]  # Takes an event's `kind` and `what`.


@dataclass(frozen=True)
class EventNote:
    """One event as a span of a message tells it, before it is stored."""

    span: Span
    day: str | None  # ISO 8601
    what: str
    amount: float | None = None
    unit: str = ""
    kind: str = "other"
    says_day: bool = False
    minutes: float | None = None
    change: str = "states"  # states, again, corrects or ends
    wrong_amount: float | None = None


class LoggedEvent(NamedTuple):
    id: int
    message_id: int | None
    start: int
    stop: int
    at: float
    day: str | None
    says_day: bool
    kind: str
    what: str
    amount: float | None
    unit: str
    minutes: float | None
    change: str
    wrong_amount: float | None
    target_id: int | None  # The event that it retells or corrects.
    struck: bool
    edited_at: float | None


class Events:
    def __init__(self, db: Database, scope: Scope) -> None:
        self._db, self._scope = db, scope

    def add(self, message: Message, note: EventNote) -> int:
        values = {field.name: getattr(note, field.name) for field in fields(note) if field.name != "span"}
        source = {"message_id": message.id, "start": note.span[0], "stop": note.span[1], "at": message.at}
        with self._db.transaction("diary"):
            return self._db.insert("events", space_id=home_of(self._db, self._scope), **source, **values)

    def on_days(self, period: Period | None, audience: Audience, fits: Fits | None = None) -> list[LoggedEvent]:
        """The period's rows that pass `fits`, plus all amendments and their targets, as one may change the day."""
        wanted, parameters = "1", list[str]()
        if period:
            wanted, parameters = "day BETWEEN ? AND ?", [period.first.isoformat(), period.last.isoformat()]
        if fits:  # There are far fewer names than events.
            names = self._db.rows(f"SELECT DISTINCT kind, what FROM events WHERE {wanted}", *parameters)
            wanted += f" AND kind || ' ' || what {IN}"
            parameters.append(id_list(f"{kind} {what}" for kind, what in names if fits(kind, what)))
        amended = "target_id IS NOT NULL OR id IN (SELECT target_id FROM events WHERE target_id IS NOT NULL)"
        return self._select(f"({wanted} OR {amended})", *parameters, audience=audience)

    def told_between(self, start: float, end: float, audience: Audience) -> list[LoggedEvent]:
        return self._select("at BETWEEN ? AND ?", start, end, audience=audience)

    def with_amendments(self, ids: Iterable[int], audience: Audience) -> list[LoggedEvent]:
        listed = id_list(ids)
        return self._select(f"(id {IN} OR target_id {IN})", listed, listed, audience=audience)

    def told_in(self, message_ids: Iterable[int]) -> list[LoggedEvent]:
        return self._select(f"message_id {IN}", id_list(message_ids), audience=SCREEN)

    def get(self, event_id: int) -> LoggedEvent:
        for event in self._select("id = ?", event_id, audience=SCREEN):
            return event
        raise InputError(f"There is no event {event_id}; run `tuckaway log` to list them.")

    def usual_unit(self, among: Iterable[str]) -> str:
        """The unit in `among` that the latest events use most, or ""."""
        latest = f"SELECT unit FROM events WHERE {self._scope.in_space('space_id')} ORDER BY id DESC LIMIT 500"
        counted = f"SELECT unit FROM ({latest}) WHERE unit {IN} GROUP BY unit ORDER BY count(*) DESC LIMIT 1"
        return self._db.value(counted, id_list(among)) or ""

    def told_before(self, timestamp: float) -> list[int]:
        """The ids of the events dated before `timestamp`. An undated one goes by when it was told."""
        before = "coalesce(day < date(?1, 'unixepoch', 'localtime'), at < ?1)"
        return self._db.column(f"SELECT id FROM events WHERE target_id IS NULL AND {before}", timestamp)

    def update(self, event_id: int, **values: Any) -> None:
        with self._db.transaction("diary"):
            self._db.set_columns("events", event_id, **values)

    def delete(self, ids: Iterable[int]) -> None:
        with self._db.transaction("diary"):
            self._db.write(f"DELETE FROM events WHERE id {IN}", id_list(ids))

    def outlive(self, message_ids: Iterable[int]) -> None:
        """Detaches events from messages that are about to expire, so that the events are kept."""
        kept = f"message_id {IN} AND {self._scope.told_rows('events', Audience.MEMORY)}"
        self._db.write(f"UPDATE events SET message_id = NULL WHERE {kept}", id_list(message_ids))

    def note_counted(self, reply_id: int, ids: Iterable[int]) -> None:
        self._db.write(f"INSERT INTO counted_events SELECT ?, id FROM events WHERE id {IN}", reply_id, id_list(ids))

    def counted_by(self, reply_ids: Iterable[int]) -> list[tuple[int, int]]:
        """Pairs of a reply's id and the id of an event that it counted."""
        return self._db.rows(f"SELECT reply_id, event_id FROM counted_events WHERE reply_id {IN}", id_list(reply_ids))

    def _select(self, where: str, *parameters: Any, audience: Audience) -> list[LoggedEvent]:
        """The visible rows that match `where`, in the order in which they were told."""
        visible = (
            f"SELECT {', '.join(LoggedEvent._fields)} FROM events WHERE {self._scope.told_rows('events', audience)}"
        )
        return list(map(LoggedEvent._make, self._db.rows(f"{visible} AND {where} ORDER BY at, id", *parameters)))
