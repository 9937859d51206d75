"""Spaces, which keep one part of a life from another."""

from typing import NamedTuple

from assistant import secrets
from assistant.errors import InputError
from assistant.language.text import counted
from assistant.memory.forgetting import plan
from assistant.operations.core import Core
from assistant.store.erasures import Plan
from assistant.store.records import DEFAULT_SPACE, Space


class SpaceList(NamedTuple):
    spaces: list[Space]
    current: Space | None  # None if another program has deleted it.


class SpaceDeletionPreview(NamedTuple):
    plan: Plan
    contents: str  # Such as "2 chats, 5 facts".
    kept: list[str]  # Its facts that are in every space.


def list_spaces(core: Core) -> SpaceList:
    spaces = core.store.spaces.all()
    return SpaceList(spaces, next((space for space in spaces if space.id == core.store.scope.home), None))


def find_space(core: Core, name: str) -> Space:
    return core.store.spaces.named(name)


def enter_space(core: Core, space_id: int) -> None:
    """Switches space. Call it while no other call runs. Listeners are dropped, and upkeep must be started again."""
    core.upkeep.close()
    core.services.peers.close()
    for log in core.chats.temporary_logs():
        log.close()
    core.wire_for_space(space_id if any(space.id == space_id for space in core.store.spaces.all()) else DEFAULT_SPACE)


def add_space(core: Core, name: str) -> Space:
    return core.store.spaces.add(secrets.masked(name))


def rename_space(core: Core, space_id: int, name: str) -> None:
    core.store.spaces.rename(space_id, secrets.masked(name))


def preview_space_deletion(core: Core, space_id: int) -> SpaceDeletionPreview:
    """Returns what deleting a space would erase and keep. Pass its plan to `erase_now` to delete the space."""
    if space_id == DEFAULT_SPACE:
        raise InputError("The default space cannot be deleted; delete its chats and facts instead.")
    core.eraser.finish()
    erasure, space = plan.for_a_space(core.store, space_id), core.store.in_space(space_id)
    held = {"chat": erasure.chats, "fact": erasure.facts, "document": erasure.documents}
    counts = [counted(len(ids), noun) for noun, ids in held.items()]
    counts.append(counted(len(space.reminders.everything()), "reminder"))
    kept = [fact.text for fact in space.facts.everything() if fact.everywhere and fact.space_id == space_id]
    return SpaceDeletionPreview(erasure, ", ".join(filter(None, counts)) or "nothing", kept)


def move_chat(core: Core, chat_id: int, space_id: int) -> None:
    core.eraser.finish()
    with core.store.transaction():
        chat = core.store.log.chat(chat_id)
        if chat.space_id != space_id:
            core.store.spaces.move_chat(chat.id, chat.space_id, space_id)
