"""The commands for lists, the log, the day and calendars."""

from argparse import Namespace

from assistant.app import Assistant
from assistant.types import Item, LoggedEvent, NamedList, TuckawayError, lines_of, long_date, written_amount
from ui.cli import output, reminders


def show_lists(app: Assistant, options: Namespace) -> None:
    """Shows or changes lists. Verbs such as `add` are parsed here, as a list's name can be any word."""
    first, *rest = options.words or [None]
    if first == "add" and len(rest) > 1:
        app.add_to_list(rest[0], rest[1:], options.due)
        found = app.read_lists(rest[0], with_done=options.all)
    elif first in ("done", "reopen", "remove") and rest and all(each.isdecimal() and len(each) < 16 for each in rest):
        ids = list(map(int, rest))
        names = {each.name for each in app.read_lists(with_done=True) if any(item.id in ids for item in each.items)}
        app.mark_items(ids, "drop" if first == "remove" else first)
        found = [each for name in sorted(names) for each in app.read_lists(name, with_done=options.all)]
    elif rest or first in ("add", "done", "reopen", "remove"):
        raise TuckawayError("Give one list's name, `add NAME TEXT…`, or `done`, `reopen` or `remove` with ids.")
    else:
        found = app.read_lists(first, with_done=options.all)
    value = [{"name": each.name, "items": list(map(_item_json, each.items))} for each in found]
    output.result(options.json, value, *([line for each in found for line in _list_lines(each)] or ["No lists."]))


def show_log(app: Assistant, options: Namespace) -> None:
    if options.first and options.last and options.first > options.last:
        raise TuckawayError("The first date is after the last; swap --from and --to.")
    events = [event for event in app.list_events(options.first, options.last) if not event.struck]
    sources = app.list_event_sources(events)
    value = [
        {
            "id": event.id,
            "at": event.day,
            "what": event.what,
            "kind": event.kind,
            "amount": event.amount,
            "unit": event.unit or None,
            "sources": [{"message": message.id, "ref": message.ref} for message in sources[event.id]],
        }
        for event in events
    ]
    output.result(options.json, value, *(list(map(_event_line, events)) or ["Nothing is logged."]))


def strike(app: Assistant, options: Namespace) -> None:
    app.strike_event(options.id, not options.undo)
    output.result(
        options.json, {"id": options.id, "struck": not options.undo}, "Put back." if options.undo else "Struck out."
    )


def export_log(app: Assistant, options: Namespace) -> None:
    app.export_log(options.file)
    output.notice("The file is not encrypted, and forgetting cannot reach it.")
    output.result(options.json, {"file": str(options.file)}, f"Wrote {options.file}")


def show_day(app: Assistant, options: Namespace) -> None:
    app.refresh_calendars()
    for calendar in (each for each in app.list_calendars() if each.reason):
        output.notice(f"{calendar.source}: showing its last good copy. {calendar.reason}")
    day = app.read_day(options.date)
    value = {
        "date": day.date.isoformat(),
        "events": [
            {"title": each.title, "start": output.iso(each.start), "end": output.iso(each.end), "all_day": each.all_day}
            for each in day.events
        ],
        "reminders": [reminders.as_json(each) | {"due": output.iso(times[0])} for each, times in day.reminders],
        "tasks": [_item_json(item) | {"list": item.list} for item in day.tasks],
        "birthdays": output.facts_json(app, day.birthdays),
        "plans": output.facts_json(app, day.plans),
    }
    lines = [f"  {when}: {text}" for _, when, text in lines_of(day)] or ["  Nothing is planned."]
    output.result(options.json, value, f"{day.date:%A} {long_date(day.date)}", *lines)


def list_calendars(app: Assistant, options: Namespace) -> None:
    app.refresh_calendars()
    _show_calendars(app, options)


def add_calendar(app: Assistant, options: Namespace) -> None:
    app.add_calendar(options.source)
    _show_calendars(app, options)


def remove_calendar(app: Assistant, options: Namespace) -> None:
    calendar = app.find_calendar(options.source)
    if not options.yes:
        raise TuckawayError(f"This would erase Tuckaway's copy of {calendar.source}; add --yes to go ahead.")
    app.remove_calendar(calendar)
    app.finish_erasures()
    _show_calendars(app, options)


def _show_calendars(app: Assistant, options: Namespace) -> None:
    calendars = app.list_calendars()
    value = [{"source": each.source, "status": each.status, "reason": each.reason or None} for each in calendars]
    lines = [f"{each.status:<7} {each.source}  {each.reason}".rstrip() for each in calendars]
    output.result(options.json, value, *(lines or ["No calendars."]))


def _item_json(item: Item) -> dict[str, object]:
    return {"id": item.id, "text": item.text, "done": item.done, "due": item.due}


def _list_lines(named: NamedList) -> list[str]:
    items = [
        f"{item.id:>4}  [{'x' if item.done else ' '}] {item.text}{f' (due {item.due})' if item.due else ''}"
        for item in named.items
    ]
    return [named.name, *(items or ["      Nothing is left."])]


def _event_line(event: LoggedEvent) -> str:
    return f"{event.id:>4}  {event.day or 'no date':<10}  {event.what}  {written_amount(event)}".rstrip()
