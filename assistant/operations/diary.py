"""Lists, the log of events, the day's overview and calendars, outside a chat."""

from dataclasses import dataclass
from datetime import date
from math import isfinite
from pathlib import Path

from assistant import secrets
from assistant.calendars import following, occurrences
from assistant.diary import charts, lists, log, today
from assistant.diary.charts import Series
from assistant.diary.lists import Item
from assistant.diary.today import Day
from assistant.errors import InputError, LooksSecret
from assistant.event_kinds import KINDS, TRAVELLED
from assistant.language import amounts
from assistant.language.days import Period, day_of
from assistant.language.text import storable
from assistant.memory.forgetting import refusing
from assistant.operations.core import Core
from assistant.store.calendars import Calendar
from assistant.store.events import LoggedEvent
from assistant.store.records import Message
from assistant.store.visibility import SCREEN
from assistant.transfer import export

_LONGEST_TEXT, _LONGEST_NAME = 400, 60


@dataclass(frozen=True)
class NamedList:
    name: str
    items: list[Item]


def read_lists(core: Core, name: str | None = None, *, with_done: bool = False) -> list[NamedList]:
    """Every list that has something to show, or the one of that name."""
    items = [item for item in lists.items(core.store, SCREEN) if item.state != "dropped"]
    names = list(dict.fromkeys(item.list for item in items))
    found = [
        NamedList(each, [item for item in items if item.list == each and (with_done or not item.done)])
        for each in names
    ]
    if name is None:
        return [each for each in found if each.items]
    wanted = lists.name_for(name, names) or name.strip().lower()
    return [each for each in found if each.name == wanted]


def add_to_list(core: Core, name: str, texts: list[str], due: date | None = None) -> None:
    name, texts = (
        _checked(name, _LONGEST_NAME, "list's name"),
        [_checked(text, _LONGEST_TEXT, "item") for text in texts],
    )
    with core.store.transaction():
        for text in texts:
            lists.add_by_hand(core.store, name, text, due.isoformat() if due else None)


def mark_items(core: Core, item_ids: list[int], action: str) -> list[int]:
    """Applies `action` (done, reopen or drop) to list items. Returns the ids to pass to `undo_marks`."""
    with core.store.transaction():
        items = lists.items(core.store, SCREEN)
        chosen = [lists.item_with(items, each) for each in item_ids]
        marks = []
        for item in chosen:
            if action == "drop" and item.done:  # Only an open item can be dropped.
                marks.append(lists.mark(core.store, item, "reopen"))
                item = lists.item_with(lists.items(core.store, SCREEN), item.id)
            marks.append(lists.mark(core.store, item, action))
        return marks


def undo_marks(core: Core, marks: list[int]) -> None:
    core.store.lists.delete(marks)


def edit_item(core: Core, item_id: int, text: str, due: date | None) -> None:
    text = _checked(text, _LONGEST_TEXT, "item")
    with core.store.transaction():
        item = lists.item_with(lists.items(core.store, SCREEN), item_id)
        if item.done:  # Tick it again, as the earlier tick may have matched it by the old words.
            lists.mark(core.store, item, "done")
        for change in (each for each in item.changes if each.action == "add"):
            core.store.lists.update(change.id, item=text, due=due.isoformat() if due else None, edited=True)


def undo_diary_notes(core: Core, message_id: int) -> None:
    refusing.undo_diary(core.store, message_id)


def list_events(core: Core, first: date | None = None, last: date | None = None) -> list[LoggedEvent]:
    """Returns the events logged between those days, oldest first, including those that are struck out."""
    return log.events_in(core.store, Period(first or date.min, last or date.max) if first or last else None, SCREEN)


def list_event_sources(core: Core, events: list[LoggedEvent]) -> dict[int, list[Message]]:
    rows = log.sources_of(core.store, events)
    messages = core.store.log.by_id((row.message_id or 0 for told in rows.values() for row in told), SCREEN)
    return {
        each.id: [messages[row.message_id] for row in rows[each.id] if row.message_id in messages] for each in events
    }


def quote_event(core: Core, event: LoggedEvent) -> str:
    """Returns the words of the message that logged the event, by which Forget finds it."""
    message = core.store.log.message(event.message_id or 0, SCREEN)
    return message.text[event.start : event.stop] if message else event.what


def strike_event(core: Core, event_id: int, struck: bool = True) -> None:
    """Strikes out an event, so that it counts in no total, or restores it."""
    _mend(core, event_id, struck=struck)


def edit_event(core: Core, event_id: int, what: str, amount: str, day: date, kind: str) -> None:
    """Changes a logged event. `amount` is as it would be typed, such as "£12.50" or "5 km"."""
    read = amounts.amount_in(amount[:_LONGEST_NAME], is_a_distance=kind in TRAVELLED) if amount.strip() else None
    if (amount.strip() and not (read and isfinite(read.number))) or kind not in KINDS:
        raise InputError("Give the amount as a figure with its unit, such as £12.50 or 5 km, or leave it empty.")
    values = {"amount": read.number if read else None, "unit": read.unit if read else ""}
    _mend(core, event_id, what=_checked(what, _LONGEST_TEXT, "event"), day=day.isoformat(), kind=kind, **values)


def chart_events(core: Core, unit: str) -> list[Series]:
    return charts.series_by(core.store, unit)


def export_log(core: Core, path: Path) -> None:
    core.eraser.finish()
    export.log_csv([event for event in list_events(core) if not event.struck], path)


def read_day(core: Core, day: date | None = None) -> Day:
    """Returns the overview of a day, by default today. It reads the calendars' stored copies, not the network."""
    day = day or day_of(core.store.clock())
    return today.days_of(core.store, Period(day, day), SCREEN)[0]


def list_calendars(core: Core) -> list[Calendar]:
    return core.store.calendars.all()


def refresh_calendars(core: Core, addresses_older_than: float = 0) -> None:
    """Updates the stored copies of the calendars. It uses the network if the user follows an address."""
    following.refresh(core.store, addresses_older_than=addresses_older_than)


def add_calendar(core: Core, path_or_address: str) -> None:
    following.add(core.store, path_or_address)


def find_calendar(core: Core, path_or_address: str) -> Calendar:
    return following.named(core.store, path_or_address)


def remove_calendar(core: Core, calendar: Calendar) -> None:
    """Erases a calendar's stored copy and its address. The calendar itself is not touched."""
    core.store.calendars.delete(calendar)
    occurrences.forget_parsed()


def _mend(core: Core, event_id: int, **values: object) -> None:
    """Writes `values` to an event, merged with its corrections so far, which then no longer apply."""
    with core.store.transaction():
        row = core.store.events.get(event_id)
        for event in log.events_with(core.store, [row.target_id or row.id]):
            latest = max(each.at for each in log.sources_of(core.store, [event])[event.id])
            present = {name: getattr(event, name) for name in ("day", "amount", "unit", "struck")}
            core.store.events.update(event.id, **present | values, edited_at=max(core.store.clock(), latest))


def _checked(text: str, limit: int, name: str) -> str:
    if not text.strip() or len(text) > limit:
        raise InputError(f"Give the {name} in 1 to {limit} characters.")
    text = " ".join(storable(text).split())
    if found := secrets.mask(text)[1]:
        raise LooksSecret(f"That looks like a {found[0].kind}, which Tuckaway never stores; leave it out.")
    return text
