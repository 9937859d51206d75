"""The tools for lists, the log of events and the day. The tagger chooses them, and code words their results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from assistant.calendars import following
from assistant.diary import answers, lists, log, questions, today
from assistant.diary.answers import Answerer
from assistant.diary.lists import Item
from assistant.diary.wording import share_of
from assistant.errors import InputError
from assistant.language import english
from assistant.language.days import Period, day_of, long_date
from assistant.language.text import BLANK, blanked, escaped, readable
from assistant.language.words import content_words
from assistant.memory import topic_filter
from assistant.memory.learning import read
from assistant.store.events import LoggedEvent
from assistant.store.lists import ListChange
from assistant.store.records import Hit, Message, fact_hit, message_hit
from assistant.store.store import Store
from assistant.store.visibility import MEMORY, OWN_CHAT, SCREEN
from assistant.tools.tool import Arguments, Request, Result, Tool, Unsuitable, schema

_MOST_SOURCES, _MOST_COUNTED, _MOST_ITEMS = 100, 1000, 100
_A_FEW_WORDS = 5
_COMING_UP = timedelta(days=today.MOST_DAYS - 1)
_VERBS = {"open": "Added to", "done": "Ticked off", "dropped": "Taken off"}


def calls_for(request: Request) -> list[Tool]:
    """Returns the diary tools that a message needs, in order: those that save come before those that answer."""
    tags = request.tags
    if not tags.intents or tags.intents["forget"] >= read.LIKELY:
        return []
    asks = questions.asked_by(tags)
    changes_a_list = asks == "clear" or tags.spans_of("add", "done", "drop")
    has_an_event = any(claim.is_an_event for claim in tags.claims)
    may_tick = not has_an_event and not asks and tags.doubtful_spans_of("done", "drop")
    tells = [LIST_CHANGES] if changes_a_list or may_tick else [LOGGING] if has_an_event else []
    asking = {"": [], "clear": [], "list": [LISTS], "day": [TODAY]}.get(asks, [TOTALS])
    return [*tells, *asking] if request.memory_on else []


def says_nothing_more(request: Request) -> bool:
    """True if a message is little more than list items and figures, so that a model has nothing to add."""
    tags, text = request.tags, request.message.text
    events = [claim.span for claim in tags.claims if claim.is_an_event]
    has_figures = tags.spans_of("amount", "add", "done", "drop")
    rest = blanked(text, [*events, *(each.span for each in tags.slots)])
    is_asking = "?" in text or english.questions_in(rest.replace(BLANK, " ").strip() or ".")
    return bool(has_figures) and not is_asking and len(content_words(rest.replace(BLANK, " "))) <= _A_FEW_WORDS


def _save(request: Request, arguments: Arguments) -> Result:
    store, message = request.store, request.message
    names_a_list = bool(request.tags.spans_of("list"))
    if (message.chat_id or 0) < 0 and names_a_list:
        raise InputError("This chat is temporary, so it cannot change a list; ask in a normal chat.")
    if (message.chat_id or 0) < 0 or (store.settings["learning.mode"] == "off" and not names_a_list):
        raise Unsuitable
    request.learner.note_diary(message)
    told = store.events.told_in([message.id])
    events = log.events_with(store, (row.target_id or row.id for row in told))
    lines = [
        *_list_lines(store, message.id, told, names_a_list),
        *(_event_line(event, told, request) for event in events),
    ]
    if not lines:
        raise Unsuitable
    return Result("\n\n".join(lines), has_saved=True)


def _list_lines(store: Store, message_id: int, told: Sequence[LoggedEvent], names_a_list: bool) -> list[str]:
    everything, own = lists.items(store, SCREEN), store.lists.told_in([message_id])

    def was_changed(item: Item) -> bool:
        by_its_event = (
            item.done and item.changes[-1].action == "add" and any(share_of(item.text, row.what) > 0.5 for row in told)
        )
        return by_its_event or item.changes[-1].message_id == message_id

    changed = sorted(filter(was_changed, everything), key=lambda item: (item.state == "open", item.state, item.list))
    lines = [
        f"{_VERBS[state]} your {escaped(name)} list: {_joined(list(group))}."
        for (state, name), group in groupby(changed, lambda item: (item.state, item.list))
    ]
    matched = {change.id for item in changed for change in item.changes}
    strays = [escaped(change.item) for change in own if change.id not in matched and change.action in ("done", "drop")]
    return lines + [f"Not on a list: {', '.join(strays)}."] * bool(strays and (changed or names_a_list))


def _event_line(event: LoggedEvent, told: Sequence[LoggedEvent], request: Request) -> str:
    row = next(each for each in told if event.id in (each.id, each.target_id))
    verbs = {"corrects": "Corrected", "ends": "Struck out"}
    verb = verbs.get(row.change, "Already logged") if row.target_id else "Logged"
    is_today = event.day in (None, request.now.date().isoformat())
    return f"{verb}: {answers.described(event)}{'' if is_today else f', on {_long(event.day)}'}."


def _show_lists(request: Request, arguments: Arguments) -> Result:
    store, text = request.store, request.message.text
    everything = topic_filter.list_items(store, request.runtime.encoders())
    names = list(dict.fromkeys(item.list for item in everything))
    said = [lists.name_for(text[slice(*span)], names) for span in request.tags.spans_of("list")]
    # "What is left to pack for Goa?" may name its list in other words.
    asked = [name for name in names if name in said] or [
        name for name in names if name not in (lists.TO_DO, lists.SHOPPING) and share_of(name, text) >= 0.4
    ]
    if not everything and not any(said):
        raise Unsuitable
    if not asked and any(said):
        missing = f"You have no {escaped(next(filter(None, said)))} list."
        asked, opening = names, [missing]
    else:
        asked, opening = asked or names, []
    items = topic_filter.open_items(
        store, request.runtime.encoders(), (item for item in everything if item.list in asked)
    )
    parts = []
    for name in asked:
        own = [item for item in items if item.list == name]
        lines = [f"- {_item(item)}" for item in own[:_MOST_ITEMS]]
        more = [f"\nThe Lists page has {len(own) - _MOST_ITEMS:,} more."] * (len(own) > _MOST_ITEMS)
        parts += ["\n".join([f"On your {escaped(name)} list:", "", *lines, *more])] if own else []
    nothing = (
        f"Nothing is left on your {escaped(asked[0])} list." if len(asked) == 1 else "Nothing is left on your lists."
    )
    return Result("\n\n".join([*opening, *parts]) or nothing, used=_sources(store, [item.changes[0] for item in items]))


def _total(request: Request, arguments: Arguments) -> Result:
    store, encoders, message = request.store, request.runtime.encoders(), request.message
    first_weekday, before = questions.week_start(store), None
    if earlier := request.log.previous(message, "user", OWN_CHAT):
        tags = read.tags_of(request.log, earlier, encoders)
        before = (
            questions.query_of(earlier.text, tags, day_of(earlier.at), first_weekday)
            if questions.asked_by(tags)
            else None
        )
    query = questions.query_of(message.text, request.tags, request.now.date(), first_weekday, before)

    def screen(events: list[LoggedEvent]) -> list[LoggedEvent]:
        if not topic_filter.are_set(store):
            return events
        topic_filter.screen_messages(store, encoders, (event.message_id or 0 for event in events))
        visible = {row.id for row in store.events.with_amendments((event.id for event in events), MEMORY)}
        unsourced = [event for event in events if not event.message_id]
        allowed = {event.id for event in topic_filter.off_barred(store, encoders, unsourced, lambda event: event.what)}
        return [event for event in events if event.id in visible and (event.message_id or event.id in allowed)]

    if not (answer := Answerer(store, query, first_weekday, screen).answer()):
        raise Unsuitable
    used = [*map(fact_hit, answer.facts), *_sources(store, answer.events)]
    return Result(answer.text, used=used, counted=[event.id for event in answer.events[-_MOST_COUNTED:]])


def _show_the_day(request: Request, arguments: Arguments) -> Result:
    store, now = request.store, request.now.date()
    query = questions.query_of(request.message.text, request.tags, now, questions.week_start(store))
    is_about_today = not query.unread_period and "day" in request.message.text.lower()
    period = query.periods[0] if query.periods else Period(now, now if is_about_today else now + _COMING_UP)
    following.refresh(store, addresses_older_than=None)
    topic_filter.screen_facts(store, request.runtime.encoders())
    days = today.days_of(store, replace(period, first=max(period.first, now)) if period.last >= now else period, MEMORY)
    failed = [
        f"A calendar could not be read, so this is from its last good copy. {escaped(each.reason)}"
        for each in store.calendars.all()
        if each.reason
    ]
    used = [fact_hit(fact) for day in days for fact in (*day.birthdays, *day.plans)]
    used += _sources(store, [item.changes[0] for day in days for item in day.tasks])
    return Result("\n\n".join([today.as_markdown(days), *failed]), used=used)


def _sources(store: Store, rows: Sequence[LoggedEvent | ListChange]) -> list[Hit]:
    """Returns hits for the message spans behind the newest rows. An erasure follows these to the reply."""
    rows = [row for row in rows if row.message_id][-_MOST_SOURCES:]
    messages = store.log.by_id((row.message_id or 0 for row in rows), MEMORY)
    spans = {each: tuple((row.start, row.stop) for row in rows if row.message_id == each) for each in messages}
    return [message_hit(messages[each], spans[each]) for each in messages]


def _item(item: Item) -> str:
    return escaped(readable(item.text)) + (f" (due {_long(item.due)})" if item.due and not item.done else "")


def _joined(items: list[Item]) -> str:
    return ", ".join(map(_item, items))


def _long(day: str | None) -> str:
    return long_date(date.fromisoformat(day or ""))


def _tool(name: str, title: str, call: str, description: str, run: Callable[[Request, Arguments], Result]) -> Tool:
    return Tool(name, title, schema(call, description), run, uses_memory=True, is_offered=False)


LIST_CHANGES = _tool("lists", "Changed a list", "change_lists", "Add to a list, or tick items off.", _save)
LOGGING = _tool("log", "Added to the log", "log_events", "Log what was done or spent.", _save)
LISTS = _tool("lists", "Read the lists", "read_lists", "Show what is on the lists.", _show_lists)
TOTALS = _tool("log", "Read the log", "read_log", "Work out totals and dates from the log.", _total)
TODAY = _tool("today", "Read the day", "read_day", "Show what a day holds.", _show_the_day)
DIARY_TOOLS = (LIST_CHANGES, LOGGING, LISTS, TOTALS, TODAY)


def is_a_diary_step(message: Message) -> bool:
    return message.role == "tool" and message.text.partition("\n")[0] in (tool.title for tool in DIARY_TOOLS)
