"""The log as it stands: one row for each event, with its retellings and corrections applied."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from assistant.diary.wording import share_of
from assistant.event_kinds import GROUPS, KINDS, NOT_SPENT, OTHER
from assistant.language.amounts import CURRENCIES, dimension_of
from assistant.language.days import Period
from assistant.store.events import EventNote, Fits, LoggedEvent
from assistant.store.records import DAY, Message
from assistant.store.store import Store
from assistant.store.visibility import MEMORY, SCREEN, Audience

_CORRECTED_WITHIN_S, _RETOLD_WITHIN_S, _JUST_NOW_S = 31 * DAY, 7 * DAY, 900
# The same sum for one of these on another day is more likely another event than a retelling.
_ROUTINE = frozenset(
    (*GROUPS["exercise"], *NOT_SPENT, "coffee", "breakfast", "lunch", "dinner", "snack", "alcohol", "fuel", "fare")
    + ("sleep", "water", "smoking", "reading", "practice", "work", "chore", "social", "symptom", "dose", "measurement")
)
_PLAINLY_IT = 2  # The points that a correction needs.


def events_in(store: Store, period: Period | None, audience: Audience, fits: Fits | None = None) -> list[LoggedEvent]:
    """In the order of their days. Those that are struck out are among them. `fits` only spares reading most others."""
    events = applied(store.events.on_days(period, audience, fits))
    if period:
        first, last = period.first.isoformat(), period.last.isoformat()
        events = [event for event in events if event.day and first <= event.day <= last]
    return sorted(events, key=lambda event: event.day or "")


def events_with(store: Store, ids: Iterable[int]) -> list[LoggedEvent]:
    return sorted(applied(store.events.with_amendments(ids, SCREEN)), key=lambda event: event.day or "")


def sources_of(store: Store, events: Sequence[LoggedEvent]) -> dict[int, list[LoggedEvent]]:
    """For each event, the rows that told of it."""
    rows = defaultdict(list)
    for row in store.events.with_amendments((event.id for event in events), SCREEN):
        rows[row.target_id or row.id].append(row)
    return rows


def applied(rows: Sequence[LoggedEvent]) -> list[LoggedEvent]:
    """The events among rows that are in the order of their telling, as the later rows leave them."""
    events: dict[int, LoggedEvent] = {}
    for row in rows:
        if row.target_id is None and _can_stand_alone(row):
            events[row.id] = row
        elif row.target_id in events:
            events[row.target_id] = _amended(events[row.target_id], row)
    return list(events.values())


def note(store: Store, message: Message, notes: Sequence[EventNote]) -> None:
    """Saves a message's events. An import comes in any order, so later rows may now amend one of these."""
    for each in notes:
        store.events.add(message, _named_after_its_like(store, each, message.at))
    if not notes:
        return
    rows = store.events.told_between(message.at - _CORRECTED_WITHIN_S, message.at + _CORRECTED_WITHIN_S, SCREEN)
    events: dict[int, LoggedEvent] = {}
    for row in rows:
        is_settled = row.at < message.at or (row.target_id and row.change in ("states", "again")) or row.edited_at
        target_id = row.target_id if is_settled else _target_of(row, list(events.values()))
        if target_id != row.target_id:
            store.events.update(row.id, target_id=target_id)
            for amendment in (each for each in rows if each.target_id == row.id and target_id):
                store.events.update(amendment.id, target_id=target_id)
        if target_id in events:
            events[target_id] = _amended(events[target_id], row)
        elif target_id is None and _can_stand_alone(row):
            events[row.id] = row


def _has_a_name(row: LoggedEvent | EventNote) -> bool:
    """False where the user gave only a figure, and the tagger's guess at its kind stands in for the words."""
    return row.what != KINDS[row.kind].lower()


def _can_stand_alone(row: LoggedEvent) -> bool:
    """ "Petrol was 58" reads like a correction. With nothing to correct, it tells of an event."""
    return row.change in ("states", "again") or (
        row.change == "corrects" and row.amount is not None and _has_a_name(row)
    )


def _named_after_its_like(store: Store, note: EventNote, at: float) -> EventNote:
    """After a run, "did 3 miles on Tuesday too" is a run."""
    if _has_a_name(note) or not note.unit or note.unit in CURRENCIES:
        return note
    earlier = applied(store.events.told_between(at - _CORRECTED_WITHIN_S, at, MEMORY))
    alike = [each for each in earlier if dimension_of(each.unit) == dimension_of(note.unit)]
    return replace(note, kind=alike[-1].kind, what=KINDS[alike[-1].kind].lower()) if alike else note


def _amended(event: LoggedEvent, row: LoggedEvent) -> LoggedEvent:
    if row.at <= (event.edited_at or -math.inf):
        return event
    if row.change == "ends":
        return event._replace(struck=True)
    if row.amount is not None and (row.change == "corrects" or event.amount is None):
        return event._replace(amount=row.amount, unit=row.unit or event.unit)
    # Beside a figure, a day only says which event is meant.
    return event._replace(day=row.day) if row.change == "corrects" and row.says_day else event


def _target_of(row: LoggedEvent, earlier: list[LoggedEvent]) -> int | None:
    others = [event for event in earlier if event.at < row.at and not event.struck]
    if row.change == "again":
        return None
    if row.change == "states":
        return next((event.id for event in reversed(others) if _is_retold(event, row)), None)
    if _has_a_name(row):  # It is not about something of another name and kind, however lately that was told.
        others = [
            each for each in others if each.kind == row.kind or _share(each, row) or each.amount == row.wrong_amount
        ]
    best = max(others, key=lambda event: (_points(event, row), event.at), default=None)
    return best.id if best and _points(best, row) >= _PLAINLY_IT else None


def _is_retold(event: LoggedEvent, row: LoggedEvent) -> bool:
    if row.at - event.at > _RETOLD_WITHIN_S or (event.day != row.day and (row.says_day or row.kind in _ROUTINE)):
        return False
    if event.amount is not None and row.amount is not None:
        if event.amount != row.amount or (event.unit and row.unit and event.unit != row.unit):
            return False
        return _share(event, row) > 0.3 or (event.day == row.day and event.kind == row.kind)
    return event.day == row.day and _share(event, row) >= 0.6


def _points(event: LoggedEvent, row: LoggedEvent) -> float:
    """How surely a correction, or a taking back, is of that event."""
    names_the_day = row.says_day and (row.amount is not None or row.change == "ends")
    return (
        4 * (row.wrong_amount is not None and row.wrong_amount == event.amount)
        + 3 * _share(event, row)
        + 3 * (row.at - event.at < _JUST_NOW_S)
        + 2 * (row.kind == event.kind != OTHER)
        + (2 if event.day == row.day else -2) * names_the_day
        + 2 * (row.change == "ends" and row.amount is not None and row.amount == event.amount)
    )


def _share(event: LoggedEvent, row: LoggedEvent) -> float:
    return max(share_of(event.what, row.what), share_of(row.what, event.what))
