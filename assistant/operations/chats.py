"""Chats, their drafts, and the log as the user browses it."""

from assistant import secrets
from assistant.chat.chats import MessageRange
from assistant.errors import InputError
from assistant.language.text import BLANK
from assistant.memory import held_back
from assistant.memory.held_back import HeldValue
from assistant.operations.core import Core
from assistant.store import timeline
from assistant.store.records import Chat, Message
from assistant.store.timeline import Filter
from assistant.store.visibility import SCREEN


def list_chats(core: Core, search: str = "", limit: int = -1) -> list[Chat]:
    return core.store.log.chats(search, limit)


def get_chat(core: Core, chat_id: int) -> Chat:
    return core.chats.log(chat_id).chat(chat_id)


def read_chat(core: Core, chat_id: int, count: int, before: int | None = None) -> MessageRange | None:
    return core.chats.stretch(chat_id, count, before)


def rename_chat(core: Core, chat_id: int, title: str) -> None:
    core.store.log.rename(chat_id, secrets.masked(title))


def pin_chat(core: Core, chat_id: int, pinned: bool) -> None:
    core.store.log.update_chat(core.store.log.chat(chat_id).id, pinned=pinned)


def set_chat_memory(core: Core, chat_id: int, on: bool) -> None:
    core.store.log.set_memory(chat_id, on)


def set_chat_thinking(core: Core, chat_id: int, on: bool) -> None:
    core.chats.log(chat_id).update_chat(chat_id, thinks=on)


def end_temporary_chat(core: Core, chat_id: int) -> None:
    core.chats.end_temporary(chat_id)


def rate_reply(core: Core, reply_id: int, outcome: str | None, reason: str = "") -> None:
    core.store.log.set_outcome(reply_id, outcome, secrets.masked(reason))


def unmask_message(core: Core, message_id: int) -> None:
    """Restores what was masked in a message, as the user says it is no secret, and queues it for learning again."""
    store, original = core.store, core.chats.masked.original(message_id)
    with store.transaction():
        message, held = store.log.message(message_id, SCREEN), store.held.of("message", [message_id])
        if not message or not (held or (original and BLANK not in message.text)):
            raise InputError("Those words are no longer held; edit the message and send it again.")
        for held_id in {each.secret.value: each.id for each in held}.values():
            held_back.keep(store, held_id)
        if original and BLANK not in message.text:  # The original also has the secrets that were never stored.
            store.log.reword(store.log.by_id([message_id], SCREEN)[message_id], original)
        if store.log.chat(message.chat_id or 0).memory_on and message.role == "user":
            store.jobs.add("learn", message)
    core.chats.masked.release(message_id)


def list_held_back(core: Core) -> list[HeldValue]:
    return held_back.listed(core.store)


def keep_held_back(core: Core, held_id: int) -> None:
    held_back.keep(core.store, held_id)
    core.chats.masked.clear()  # Or it would be masked again the next time that it is typed.


def erase_held_back(core: Core, held_id: int) -> None:
    held_back.erase(core.store, held_id)


def browse_log(core: Core, wanted: Filter, limit: int) -> list[Message]:
    return timeline.latest(core.store.log, wanted, limit)


def read_draft(core: Core, chat_id: int | None) -> str:
    """Returns a chat's unsent draft. With no chat, returns the draft of the next new one."""
    if chat_id is None:
        return core.store.log.draft(None)
    chat = core.chats.find(chat_id)
    return chat.draft if chat else ""


def save_draft(core: Core, chat_id: int | None, text: str) -> None:
    log = core.chats.log(chat_id)
    asked = "".join(last.text for last in log.messages(chat_id or 0, limit=1, audience=SCREEN))
    log.save_draft(chat_id, secrets.masked_draft(text, core.chats.masked.secrets_in(chat_id), asked))


def return_to_draft(core: Core, chat_id: int | None, text: str) -> None:
    """Puts an unsent message back in its chat's draft, or in the next new chat's if that chat no longer exists."""
    with core.store.transaction():
        if chat_id is not None and not core.chats.find(chat_id):
            chat_id = None
        save_draft(core, chat_id, joined_drafts(text, read_draft(core, chat_id)))


def discard_sent_draft(core: Core, chat_id: int | None, sent: str) -> None:
    if read_draft(core, chat_id) == sent:
        save_draft(core, chat_id, "")


def joined_drafts(first: str, second: str) -> str:
    return "\n\n".join(text for text in (first, second) if text)
