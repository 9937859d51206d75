"""Sending a message."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from threading import Event as Flag

from assistant.chat.events import Event
from assistant.chat.planner import Draft
from assistant.chat.turn import Turn
from assistant.errors import Cancelled, TuckawayError
from assistant.language.text import storable
from assistant.operations.core import Core
from assistant.operations.remembering import recall
from assistant.store.records import Hit
from models.cancelling import cancelled_by
from models.protocols import Progress


def ask(
    core: Core,
    text: str,
    chat_id: int | None = None,
    *,
    temporary: bool = False,
    replacing: int | None = None,
    think: bool | None = None,
    keep_secrets: bool = False,
    cancel: Flag | None = None,
) -> Iterator[Event]:
    def send(turn: Turn) -> Generator[Event, None, None]:
        return turn.send(
            chat_id, text, temporary=temporary, replacing=replacing, think=think, keep_secrets=keep_secrets
        )

    return _take(core, send, cancel, text)


def retry(core: Core, chat_id: int, cancel: Flag | None = None) -> Iterator[Event]:
    return _take(core, lambda turn: turn.retry(chat_id), cancel)


def read_ahead(core: Core, chat_id: int | None, draft: str, *, think: bool = False) -> None:
    """Queues a background prefill of the draft's prompt, and returns at once. Call it at each keystroke."""
    core.upkeep.read_ahead.typing(chat_id, draft, think=think)


def recall_for_reply(core: Core, text: str, *, with_card: bool = False) -> list[Hit]:
    """Returns the hits that a new chat's first reply would get. `with_card` adds the card's, which every reply gets."""
    uses = core.services.planner.plan(Draft(None, storable(text).strip())).uses
    return [use.hit for use in uses if with_card or not use.from_card]


def warm_up(core: Core, progress: Progress = lambda *_: None) -> None:
    """Loads the models side by side. A fault is left for the turn to report, after the message is saved."""
    core.runtime.load_chat_meanwhile()
    with suppress(TuckawayError, OSError):
        core.models.prepare(progress, Flag())
        recall(core, "Ready?", 1)
        core.runtime.chat().info()


def _take(
    core: Core, act: Callable[[Turn], Generator[Event, None, None]], cancel: Flag | None, text: str = ""
) -> Iterator[Event]:
    cancel = cancel or Flag()
    core.upkeep.schedule.active_at = time.monotonic()
    # A prefill of this very message is not interrupted: the turn would only start it again.
    with core.upkeep.background.paused(interrupt=not core.upkeep.read_ahead.is_reading(text)):
        # Sending ends the chance to undo: what the user chose to forget must not reach the model.
        if core.eraser.finish():
            with suppress(Cancelled), cancelled_by(cancel):
                core.runtime.drop_cache()
        with closing(act(Turn(core.services, core.chats, cancel))) as events:
            while True:
                with cancelled_by(cancel):  # Only while the turn runs: between its events, the thread is the caller's.
                    event = next(events, None)
                if event is None:
                    return
                yield event
