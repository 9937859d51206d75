"""The current event log: one row for each event, with its retellings and corrections applied."""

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
# For these kinds, the same amount on another day is more likely a new event than a retelling.
_ROUTINE = frozenset(
    (*GROUPS["exercise"], *NOT_SPENT, "coffee", "breakfast", "lunch", "dinner", "snack", "alcohol", "fuel", "fare")
    + ("sleep", "water", "smoking", "reading", "practice", "work", "chore", "social", "symptom", "dose", "measurement")
)
_PLAINLY_IT = 2  # The least `_points` at which a correction is applied to an event.


def events_in(store: Store, period: Period | None, audience: Audience, fits: Fits | None = None) -> list[LoggedEvent]:
    """The period's events by day, including struck-out ones. `fits` is only a prefilter: others may still come back."""
    events = applied(store.events.on_days(period, audience, fits))
    if period:
        first, last = period.first.isoformat(), period.last.isoformat()
        events = [event for event in events if event.day and first <= event.day <= last]
    return sorted(events, key=lambda event: event.day or "")


def events_with(store: Store, ids: Iterable[int]) -> list[LoggedEvent]:
    return sorted(applied(store.events.with_amendments(ids, SCREEN)), key=lambda event: event.day or "")


def sources_of(store: Store, events: Sequence[LoggedEvent]) -> dict[int, list[LoggedEvent]]:
    """Maps each event's id to its own row and the rows that amend it."""
    rows = defaultdict(list)
    for row in store.events.with_amendments((event.id for event in events), SCREEN):
        rows[row.target_id or row.id].append(row)
    return rows


def applied(rows: Sequence[LoggedEvent]) -> list[LoggedEvent]:
    """Applies retellings and corrections to their events, and returns those. `rows` must be in the order told."""
    events: dict[int, LoggedEvent] = {}
    for row in rows:
        if row.target_id is None and _can_stand_alone(row):
            events[row.id] = row
        elif row.target_id in events:
            events[row.target_id] = _amended(events[row.target_id], row)
    return list(events.values())


def note(store: Store, message: Message, notes: Sequence[EventNote]) -> None:
    """Saves a message's events, and relinks later amendments, since an import can arrive in any order."""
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
    """False if the user gave only a number, so that `what` is just the name of the kind that the tagger guessed."""
    return row.what != KINDS[row.kind].lower()


def _can_stand_alone(row: LoggedEvent) -> bool:
    """True if the row can be an event by itself, as "Petrol was 58" is when there is nothing to correct."""
    return row.change in ("states", "again") or (
        row.change == "corrects" and row.amount is not None and _has_a_name(row)
    )


def _named_after_its_like(store: Store, note: EventNote, at: float) -> EventNote:
    """Gives an unnamed event the kind of the last one with a similar unit: after a run, "did 3 miles" is a run."""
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
    # In a correction that has an amount, the day only identifies the event, so it is not changed.
    return event._replace(day=row.day) if row.change == "corrects" and row.says_day else event


def _target_of(row: LoggedEvent, earlier: list[LoggedEvent]) -> int | None:
    others = [event for event in earlier if event.at < row.at and not event.struck]
    if row.change == "again":
        return None
    if row.change == "states":
        return next((event.id for event in reversed(others) if _is_retold(event, row)), None)
    if _has_a_name(row):  # A named correction skips events of another name and kind, however recent.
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
    """Scores how likely it is that a correction or a retraction refers to that event."""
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
