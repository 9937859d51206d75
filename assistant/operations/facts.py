"""Looking through facts, and changing them by hand."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from threading import Event as Flag

from assistant.errors import ModelError
from assistant.memory import card, concepts, decay, imported, profile, standing
from assistant.memory.concepts import Graph
from assistant.memory.editing import Decision, Question
from assistant.memory.forgetting import refusing
from assistant.memory.imported import Group
from assistant.memory.learning.describing import tag_pending_facts
from assistant.memory.profile import Section
from assistant.operations.core import Core
from assistant.store.listings import FactFilter, FactListing
from assistant.store.records import Fact, Message, Source
from assistant.store.uses import replies_using
from assistant.store.visibility import SCREEN
from models.protocols import Progress


@dataclass(frozen=True)
class FactDetails:
    fact: Fact
    strength: float
    sources: list[Source]
    history: list[Fact]
    successor: Fact | None
    replies: list[Message]


def list_facts(core: Core, search: str = "", *, only_current: bool = False) -> list[Fact]:
    return core.store.facts.current(SCREEN) if only_current else core.store.facts.everything(search)


def find_facts(core: Core, wanted: FactFilter) -> FactListing:
    return core.store.listings.facts(wanted, core.store.settings["decay.half_life_days"], decay.FADING)


def get_facts(core: Core, ids: Iterable[int]) -> list[Fact]:
    return list(core.store.facts.by_id(ids, SCREEN).values())


def list_sources(core: Core, fact_id: int) -> list[Source]:
    return core.store.facts.sources(fact_id)


def measure_strengths(core: Core, facts: list[Fact]) -> dict[int, float]:
    return decay.strengths(core.store, facts)


def describe_fact(core: Core, fact_id: int) -> FactDetails | None:
    facts = core.store.facts
    for fact in get_facts(core, [fact_id]):
        latest, strength = facts.latest_version(fact), round(measure_strengths(core, [fact])[fact_id], 2)
        successor, replies = latest if latest != fact else None, replies_using(core.store.log, fact_id, 5)
        return FactDetails(fact, strength, facts.sources(fact_id), facts.history(fact_id), successor, replies)
    return None


def read_profile(core: Core) -> list[Section]:
    return profile.sections(core.store)


def map_concepts(core: Core) -> Graph:
    return concepts.graph(core.store)


def add_fact(core: Core, text: str, category: str | None = None, *, keep_secrets: bool = False) -> Fact:
    return _tagged(core, core.editor.add(text, category, keep_secrets=keep_secrets))


def edit_fact(core: Core, fact_id: int, text: str, category: str | None = None, *, keep_secrets: bool = False) -> Fact:
    return _tagged(core, core.editor.edit(fact_id, text, category, keep_secrets=keep_secrets))


def pin_fact(core: Core, fact_id: int, pinned: bool) -> Fact:
    with core.store.transaction():
        standing.update(core.store, [core.store.facts.pin(fact_id, pinned).id])
    return core.store.facts.get(fact_id)


def read_card(core: Core) -> list[Fact]:
    """The facts on the card, and then those that the user keeps off it."""
    return card.facts_on(core.store) + [fact for fact in card.candidates(core.store) if fact.off_card]


def set_on_card(core: Core, fact_id: int, is_wanted: bool) -> None:
    with core.store.transaction("facts"):
        core.store.facts.update(core.store.facts.get(fact_id).id, off_card=not is_wanted)


def share_fact(core: Core, fact_id: int, everywhere: bool) -> Fact:
    """Shares a fact with every space, or with False returns it to the space that learned it."""
    with core.store.transaction():
        core.store.facts.update(core.store.facts.get(fact_id).id, everywhere=everywhere)
        standing.update(core.store, [fact_id])
    return core.store.whole.facts.get(fact_id)


def list_questions(core: Core, limit: int | None = None) -> list[Question]:
    """Returns the questions about facts that wait in Review, newest first."""
    return core.editor.questions(core.store.facts.ids_awaiting_review()[:limit])


def count_questions(core: Core) -> int:
    return len(core.store.facts.ids_awaiting_review())


def settle_question(core: Core, fact_id: int, decision: Decision) -> None:
    core.editor.settle(fact_id, decision)


def group_imported_facts(core: Core) -> list[Group]:
    """Returns, in groups, the facts from imports that the user has not reviewed yet."""
    return imported.groups(core.store)


def settle_imported_facts(core: Core, shown: list[Fact], unwanted: set[int], progress: Progress, cancel: Flag) -> None:
    imported.settle(core.store, shown, unwanted, progress, cancel)


def undo_learning(core: Core, fact_id: int, message_id: int) -> None:
    refusing.undo(core.store, fact_id, message_id)


def undo_message(core: Core, message_id: int) -> None:
    """Takes back everything that one message taught."""
    refusing.undo_message(core.store, message_id)


def _tagged(core: Core, fact: Fact) -> Fact:
    """Returns the fact after tagging its subject and attribute. Without the encoders, it is tagged later."""
    with suppress(ModelError):
        tag_pending_facts(core.store, core.runtime.encoders())
    return core.store.facts.get(fact.id)
