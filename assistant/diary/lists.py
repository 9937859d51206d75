"""Derives the lists by replaying their changes in time order, so the order of learning does not matter."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from assistant.diary.wording import share_of
from assistant.errors import InputError
from assistant.event_kinds import SHOPPED_FOR
from assistant.language.words import content_words
from assistant.store.events import LoggedEvent
from assistant.store.lists import ListChange, ListNote
from assistant.store.records import Message
from assistant.store.store import Store
from assistant.store.visibility import SCREEN, Audience

SHOPPING, TO_DO = "shopping", "to-do"
_USUAL_NAMES = {
    SHOPPING: re.compile(
        r"(?:food |weekly |big )?(?:shop(?:ping|s)?|grocer(?:y|ies)|supermarket|store)|einkauf\w*|courses"
        r"|(?:la )?compras?|spesa|boodschappen\w*|zakup\w*|покуп\w*|购物(?:清单)?|買い物(?:リスト)?|장보기"
    ),
    TO_DO: re.compile(r"(?:things )?to[ -]?dos?|tasks?|aufgaben\w*|tâches|tareas|tarefas|待办\w*|やること\w*|할 ?일"),
}
_AROUND_A_NAME = re.compile(r"^(?:(?:my|the|our|an?|new) )+|(?:^| |-)list(?:e|a)?$|^list(?:e|a)? (?:de |for |of )?")
_THE_SAME, _THE_ONE, _DOES_IT = 0.8, 0.5, 0.7  # Word overlap needed for a duplicate, a tick and an event.
_JUST_NOW_S = 900


@dataclass(frozen=True)
class Item:
    id: int
    list: str
    text: str
    is_task: bool
    due: str | None  # ISO 8601
    at: float  # When it was last added.
    state: str = "open"  # open, done or dropped
    changes: tuple[ListChange, ...] = ()  # Every change that affected it, in order.

    @property
    def done(self) -> bool:
        return self.state != "open"


def items(store: Store, audience: Audience) -> list[Item]:
    """The items of every list, in the order in which they were added."""
    found = replay(store.lists.everything(audience))
    since = min((item.at for item in found if not item.done), default=math.inf)
    return _done_by_events(found, store.events.told_between(since, math.inf, audience))


def replay(changes: Sequence[ListChange]) -> list[Item]:
    found: dict[int, Item] = {}
    still_open: dict[int, Item] = {}

    def keep(item: Item, change: ListChange, **values: object) -> None:
        found[item.id] = item = replace(item, changes=(*item.changes, change), **values)  # type: ignore[arg-type]
        still_open.pop(item.id, None) if item.done else still_open.update({item.id: item})

    for change in changes:
        if change.action == "add":
            twins = (
                each
                for each in still_open.values()
                if each.list == change.list and _is_the_same(each.text, change.item)
            )
            item = next(twins, Item(change.id, change.list, change.item, bool(change.is_task), None, change.at))
            keep(
                item,
                change,
                at=change.at,
                due=change.due or item.due,
                text=max(item.text, change.item, key=_has_a_figure),
            )
        elif change.action == "reopen" and change.target_id in found:
            keep(found[change.target_id], change, state="open", at=change.at)
        else:
            for item in _targets(change, list(still_open.values()), changes):
                keep(item, change, state="dropped" if change.action == "drop" else "done")
    return list(found.values())


def name_for(said: str, names: Iterable[str]) -> str:
    """The name of the list that `said` means: an existing one, shopping or to-do, or a new one; "" for none."""
    said = _AROUND_A_NAME.sub("", " ".join(said.lower().split())).strip(" :")
    usual = next((name for name, words in _USUAL_NAMES.items() if words.fullmatch(said)), None)
    if usual or not content_words(said):
        return usual or ""
    shares = {name: sorted([share_of(said, name), share_of(name, said)], reverse=True) for name in names}
    return max((name for name in shares if shares[name][0] > 0.99), key=shares.__getitem__, default=said)


def note(store: Store, message: Message, notes: Sequence[ListNote]) -> None:
    """Saves a message's list changes, each under its list. A doubtful tick is saved only if an open item matches."""
    earlier = [change for change in store.lists.everything(SCREEN) if change.at <= message.at] if notes else []
    names = dict.fromkeys(change.list for change in reversed(earlier) if change.list)
    still_open = [item for item in replay(earlier) if not item.done] if any(each.is_doubtful for each in notes) else []
    for each in notes:
        if each.is_doubtful and all(_likeness(each.item, item.text) < _THE_SAME for item in still_open):
            continue
        name = name_for(each.list, names)
        if not name and each.action in ("add", "clear"):
            name = _list_in_hand(earlier, each, message.at)
        store.lists.add(replace(each, list=name), message.at, message.id)


def add_by_hand(store: Store, name: str, text: str, due: str | None) -> None:
    names = [change.list for change in store.lists.everything(SCREEN) if change.list]
    name = name_for(name, names) or name.strip().lower()
    store.lists.add(ListNote((0, 0), "add", name, text, name == TO_DO, due), store.clock())


def mark(store: Store, item: Item, action: str) -> int:
    """Ticks off, drops or reopens the item. Returns the id of the list change, which Undo deletes."""
    at = max(store.clock(), item.changes[-1].at + 0.001)  # An imported message can be dated ahead.
    return store.lists.add(ListNote((0, 0), action, "", ""), at, target_id=item.id)


def item_with(found: Iterable[Item], item_id: int) -> Item:
    for item in found:
        if item.id == item_id:
            return item
    raise InputError(f"There is no item {item_id}; run `tuckaway lists --all` to list them.")


def keep_ticks(store: Store, message_ids: set[int]) -> None:
    """Re-records, without text, the ticks made by messages about to be erased, so that the items do not reopen."""
    for space in store.each_space() if store.lists.told_in(message_ids) else []:
        for item in replay(space.lists.everything(SCREEN)):
            last = item.changes[-1]
            if item.done and last.message_id in message_ids:
                action = "drop" if item.state == "dropped" else "done"
                space.lists.add(ListNote((0, 0), action, "", ""), last.at + 0.001, target_id=item.id)


def _list_in_hand(earlier: Sequence[ListChange], change: ListNote, at: float) -> str:
    """The list for a change that names none: the one just added to if it suits, or else to-do or shopping."""
    last = next((each for each in reversed(earlier) if each.action == "add"), None)
    if last and (change.action == "clear" or (at - last.at < _JUST_NOW_S and bool(last.is_task) == change.is_task)):
        return last.list
    return TO_DO if change.is_task else SHOPPING


def _targets(change: ListChange, still_open: list[Item], changes: Sequence[ListChange]) -> list[Item]:
    if change.target_id:
        return [item for item in still_open if item.id == change.target_id]
    if change.action == "clear":  # "Got everything except the eggs" adds the eggs again.
        spared = [each.item for each in changes if each.action == "add" and each.at == change.at]
        on_it = (item for item in still_open if item.list == change.list)
        return [item for item in on_it if not any(_likeness(text, item.text) >= _THE_ONE for text in spared)]
    # A tick does not apply to an item added later in the same message, as in "got milk, need oat milk".
    earlier = [item for item in still_open if item.at < change.at or item.changes[-1].start < change.start]
    likeness = {item: _likeness(change.item, item.text) for item in earlier}
    fitting = [item for item in earlier if likeness[item] >= _THE_ONE]
    best = max(fitting, key=lambda item: (item.list == change.list, likeness[item], item.at), default=None)
    if not best:
        return []
    # "Milk eggs", with no comma, is two items.
    rest = " ".join(word for word in content_words(change.item) if not share_of(word, best.text))
    return [best, *(item for item in fitting if item != best and rest and share_of(item.text, rest) > 0.99)]


def _done_by_events(found: list[Item], events: Sequence[LoggedEvent]) -> list[Item]:
    """Marks an item done if a later event matches it: "mowed the lawn" for a task, or a purchase for shopping."""
    told = [event for event in events if event.change in ("states", "again") and not event.struck]
    did = {event.what: event.at for event in told}
    bought = {event.what: event.at for event in told if event.kind in SHOPPED_FOR}

    def is_done(item: Item) -> bool:
        latest = did if item.is_task else bought
        return any(at > item.at and share_of(item.text, what) >= _DOES_IT for what, at in latest.items())

    return [replace(item, state="done") if not item.done and is_done(item) else item for item in found]


def _likeness(said: str, item: str) -> float:
    """Similarity from 0 to 1: high if either text's words are in the other, and highest if that holds both ways."""
    shares = share_of(said, item), share_of(item, said)
    return 0.8 * max(shares) + 0.2 * min(shares)


def _is_the_same(first: str, second: str) -> bool:
    return min(share_of(first, second), share_of(second, first)) >= _THE_SAME


def _has_a_figure(text: str) -> bool:
    return any(map(str.isdigit, text))
