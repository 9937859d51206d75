"""Learning and searching, now and not in the background. These call the models."""

from collections.abc import Callable
from threading import Event as Flag

from assistant.errors import InputError
from assistant.language import query
from assistant.language.days import day_of
from assistant.language.text import storable
from assistant.memory.editing import chosen_statement
from assistant.memory.indexing import embed_pending_facts, index_next_messages
from assistant.memory.learning.describing import tag_pending_facts
from assistant.memory.recall.search import SOURCES, Search
from assistant.memory.reflection import reflector
from assistant.memory.reflection.reflector import Reflection
from assistant.operations.core import Core
from assistant.runtime.running import encoders_if_present
from assistant.store.records import Fact, Hit
from assistant.store.visibility import OWN_CHAT, SCREEN
from models.backends.clients import NOT_DOWNLOADED
from models.errors import ModelError

Count = Callable[[int, int], None]  # Done, and in all.


def recall(core: Core, text: str, count: int = 10, only: str | None = None, *, rerank: bool = True) -> list[Hit]:
    parsed = query.parse(storable(text), day_of(core.store.clock()))
    if not parsed.text:
        return []
    return Search(core.store, core.runtime.encoders(), parsed).hits(
        count, [only] if only else [*SOURCES], rerank=rerank
    )


def index(core: Core, progress: Count = lambda done, total: None, limit: int | None = None) -> None:
    """Makes queued messages searchable by meaning, newest first."""
    encoders, done = core.runtime.encoders(), 0
    while embed_pending_facts(core.store.whole, encoders):
        pass
    total = core.store.jobs.waiting("index")
    while (limit is None or done < limit) and (count := index_next_messages(core.store, encoders, Flag())):
        done += count
        progress(done, min(total, limit or total))


def learn(core: Core, progress: Count = lambda done, total: None) -> tuple[int, list[Fact]]:
    """Runs all queued learning jobs. Returns how many messages it read, and the facts that they taught."""
    core.store.jobs.retry_failed()
    encoders, jobs = core.runtime.encoders(), core.store.jobs
    if not encoders.is_complete:
        raise ModelError(NOT_DOWNLOADED)
    while tag_pending_facts(core.store, encoders):
        pass
    taught: list[int] = []
    done = dict.fromkeys(("learn", "refine", "diary"), 0)
    for queue in done:
        total = jobs.waiting(queue)
        while (facts := core.learner.work_on_next(queue, Flag())) is not None:
            done[queue] += 1
            taught += facts
            progress(done[queue], total)
    return done["learn"], list(core.store.whole.facts.by_id(taught, SCREEN).values())


def learn_from(core: Core, message_id: int) -> list[Fact]:
    """Learns from one message now, ahead of any backlog."""
    if message := core.store.log.message(message_id, OWN_CHAT):
        core.learner.learn_from(message, Flag())
    return core.store.facts.taught_by([message_id])


def remember_from(core: Core, message_id: int, chosen: str, cancel: Flag) -> Fact:
    """Saves as a fact the words that the user chose from one of their messages. It calls the models."""
    message = core.store.log.message(message_id, SCREEN)
    if not message:
        raise InputError("That message has been deleted; add the fact on the Memory page instead.")
    with core.upkeep.background.paused():
        return core.learner.keep(message, cancel, chosen=chosen_statement(chosen, message.text))[0]


def reflect(core: Core, *, apply: bool) -> Reflection:
    tally, encoders = Reflection(), encoders_if_present(core.runtime)
    while encoders and tag_pending_facts(core.store, encoders):
        pass
    for _ in reflector.reflect(core.store, encoders, tally, apply=apply):
        pass
    return tally
