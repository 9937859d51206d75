"""Forgetting, deleting and expiry."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from threading import Event as Flag
from typing import NamedTuple

from assistant.errors import ModelError
from assistant.language.days import Period
from assistant.memory.forgetting import plan
from assistant.memory.forgetting.eraser import Receipt
from assistant.memory.forgetting.plan import ErasureRequest
from assistant.memory.forgetting.preview import Preview
from assistant.memory.forgetting.weighing import RevealScorer
from assistant.memory.retention import Expiring
from assistant.operations.core import Core
from assistant.store import timeline
from assistant.store.erasures import Plan
from assistant.store.records import Fact
from models.cancelling import cancelled_by


class Selection(NamedTuple):
    chats: list[int]
    messages: list[int]
    facts: list[Fact]  # Those that were learned nowhere else.


def select_messages(core: Core, *, chats: Sequence[int] = (), messages: Sequence[int] = ()) -> Selection:
    facts = core.store.facts.taught_only_by([*messages, *core.store.log.ids_in(chats)])
    return Selection(list(chats), list(messages), facts)


def select_days(core: Core, first: date, last: date) -> Selection:
    chats, messages = timeline.between(core.store.log, Period(first, last))
    return select_messages(core, chats=chats, messages=messages)


def preview_erasure(core: Core, request: ErasureRequest, cancel: Flag | None = None) -> Preview:
    """Returns what a request would erase. It uses the models if it can, and otherwise sets `by_words_alone`."""
    cancel = cancel or Flag()
    if (request.facts or request.statements or request.with_their_facts) and not request.exact:
        # The chat model would be free only once its reply has ended, and the user may be forgetting to stop that.
        model = None if core.upkeep.background.is_paused else core.runtime.capable_model
        with suppress(ModelError), core.upkeep.background.paused(), cancelled_by(cancel):
            if (encoders := core.runtime.encoders()).is_complete:
                return plan.preview(core.store, request, RevealScorer(encoders, model, cancel))
        return replace(plan.preview(core.store, request, RevealScorer(cancel=cancel)), by_words_alone=True)
    return plan.preview(core.store, request, RevealScorer(cancel=cancel))


def search_again(core: Core, erased: Plan, cancel: Flag | None = None) -> Preview:
    """Returns what is left that may reveal what `erased` removes. The caller keeps that plan, as the store does not."""
    found = preview_erasure(
        core, ErasureRequest(statements=erased.statements, exact=erased.exact, spared=erased.needed), cancel
    )
    return found.without_what_goes_with(erased)


def begin_erasure(core: Core, erasure: Plan) -> int:
    """Hides the plan's items at once, and erases them once the time for `undo_erasure` has passed. Returns its id."""
    return core.eraser.begin(erasure)


def undo_erasure(core: Core, erasure_id: int) -> bool:
    return core.eraser.undo(erasure_id)


def take_receipt(core: Core) -> Receipt | None:
    """Returns the last erasure's receipt and clears it, so that it is shown only once."""
    receipt, core.eraser.last_receipt = core.eraser.last_receipt, None
    return receipt


def erase_now(core: Core, erasure: Plan) -> Receipt:
    """Erases at once, with no Undo. Returns when the disk is scrubbed."""
    core.eraser.begin(erasure)
    return finish_erasures(core) or Receipt()


def finish_erasures(core: Core) -> Receipt | None:
    receipt = core.eraser.finish()
    resume_erasures(core)
    return receipt


def resume_erasures(core: Core) -> None:
    """Completes whatever a crash interrupted, but leaves an open window's Undo alone."""
    core.eraser.finish(only_due=True)
    while core.store.erasures.scrub():
        core.runtime.drop_cache()


def preview_expiry(core: Core, changed_settings: Mapping[str, object] | None = None) -> Expiring:
    return core.retention.preview(changed_settings)


def apply_expiry(core: Core, expiring: Expiring) -> None:
    core.retention.apply(expiring)
