"""Lists the possible secrets that are held back, and keeps or erases each as the user decides."""

from dataclasses import dataclass, replace

from assistant.errors import InputError
from assistant.language.text import readable, shortened
from assistant.store.held import Held
from assistant.store.records import page_hit
from assistant.store.rulings import BLANKED, NO_SECRET
from assistant.store.store import Store
from assistant.store.visibility import SCREEN

_AROUND = 60  # characters on each side


@dataclass(frozen=True)
class HeldValue:
    id: int
    kind: str
    value: str
    where: str  # message, reminder, or a document's name and page
    context: str


def listed(store: Store) -> list[HeldValue]:
    """The held-back values, newest first. A value that occurs in several places is listed once."""
    values: dict[str, HeldValue] = {}
    for held in sorted(store.held.everything(), key=lambda each: each.id):
        if (found := _text_of(store, held)) and held.secret.value not in values:
            context = readable(found[0][max(0, held.start - _AROUND) : held.stop + _AROUND])
            values[held.secret.value] = HeldValue(
                held.id, held.secret.kind, held.secret.value, found[1], shortened(context, 200)
            )
    return list(values.values())[::-1]


def keep(store: Store, held_id: int) -> None:
    """Puts the value back wherever it is held in this space. Its messages are learned from again."""
    with store.transaction("messages", "reminders", "documents"):
        for held in sorted(_like(store, held_id, store), key=lambda each: -each.start):
            store.held.release(held)
            _write(store, held, held.secret.value)
            if held.holder == "page":
                store.rulings.add(NO_SECRET, held.secret.value)
            message = store.log.message(held.row_id, SCREEN) if held.holder == "message" else None
            if message and message.role == "user" and store.log.chat(message.chat_id or 0).memory_on:
                store.jobs.add("learn", message)


def erase(store: Store, held_id: int) -> None:
    """Erases the value wherever it is held, in any space."""
    erase_rows(store.whole, _like(store, held_id, store.whole))


def erase_rows(store: Store, rows: list[Held]) -> None:
    with store.transaction("messages", "reminders", "documents", "erased"):
        store.erased.note("secret", (held.id for held in rows))
        store.held.delete(held.id for held in rows)
        for held in rows:
            _write(store, held, replace(held.secret, is_held=False).marker)
            if held.holder == "page":
                store.rulings.add(BLANKED, held.secret.value)
        store.erasures.ask_for_scrub()


def _like(store: Store, held_id: int, within: Store) -> list[Held]:
    everything = store.held.everything()
    for chosen in (each for each in everything if each.id == held_id and _text_of(store, each)):
        return [each for each in everything if each.secret.value == chosen.secret.value and _text_of(within, each)]
    raise InputError(f"Nothing is held back as number {held_id}; run `tuckaway secrets` to list what is.")


def _text_of(store: Store, held: Held) -> tuple[str, str] | None:
    """The text that holds the value's marker, and a name for that place. None if this store cannot see it."""
    if held.holder == "message":
        return next(((each.text, "message") for each in store.log.by_id([held.row_id], SCREEN).values()), None)
    if held.holder == "reminder":
        return next(((each.text, "reminder") for each in store.reminders.everything() if each.id == held.row_id), None)
    pages = store.pages.by_id([held.row_id]).values()
    return next(((each.text, page_hit(each, (0, 0)).citation) for each in pages), None)


def _write(store: Store, held: Held, words: str) -> None:
    """Replaces the held value's marker with `words`."""
    if not (found := _text_of(store, held)):
        return
    text = found[0][: held.start] + words + found[0][held.stop :]
    if held.holder == "reminder":
        store.reminders.update(held.row_id, text=text)
    elif held.holder == "page":
        store.pages.rewrite(held.row_id, text=text)
    else:
        store.log.reword(store.log.by_id([held.row_id], SCREEN)[held.row_id], text)
