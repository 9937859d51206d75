"""Gathers what a reply is checked against."""

from collections.abc import Sequence
from functools import cache

from assistant.chat import prompt, warning
from assistant.chat.checking import Evidence
from assistant.chat.planner import ReplyPlan
from assistant.language import english, query
from assistant.language.likeness import coverage, keys_of, matches
from assistant.memory.recall import bearing
from assistant.store.records import Hit
from assistant.tools.diary import LOGGING
from assistant.tools.steps import ToolStep
from assistant.tools.tool import Request

_SURELY_ANSWERS = 0.9
_SHARES_ITS_WORDS = 0.8  # The word that it lacks may be the very detail that is asked for.
_HAS_NO_BEARING = 0.03
_LONGEST_QUOTE = 200  # characters


def gather(request: Request, plan: ReplyPlan, steps: Sequence[ToolStep]) -> Evidence:
    text, store, hits = request.message.text, request.store, [*(use.hit for use in plan.uses), *plan.earlier_notes]

    def as_sources(given: list[Hit]) -> list[str]:
        return [*map(prompt.CAPABLE.source, given), *plan.said]

    @cache
    def sources_that_bear() -> list[str]:
        """What was recalled for the question counts. The card and earlier turns' notes are judged now."""
        unasked = [*(use.hit for use in plan.uses if use.from_card), *plan.earlier_notes]
        asked = query.parse(text, request.now.date(), plan.earlier)
        judged = bearing.judged(store, request.runtime.encoders(), asked, unasked)
        idle = {hit.key for hit in judged if hit.bearing is not None and hit.bearing + hit.related < _HAS_NO_BEARING}
        return as_sources([hit for hit in hits if hit.key not in idle])

    names = [
        fact.value for fact in store.facts.with_attribute(None, "name", 3) if any(fact.text == h.text for h in hits)
    ]
    return Evidence(
        text,
        plan.kind,
        as_sources(hits),
        sources_that_bear,
        _sure_answer(text, hits) if plan.kind == "detail" else "",
        warning.risks(store, f"{plan.earlier} {text}") if request.memory_on else (),
        names[0].title() if names else "",
        # Logging a dinner is no ground to claim that a table is booked.
        has_acted=any(step.has_acted and (plan.kind != "action" or step.call != LOGGING.call()) for step in steps),
        has_passages=bool(plan.consulted.passages),
    )


def _sure_answer(question: str, hits: list[Hit]) -> str:
    """The newest of the memories that surely answer a question of one part, by the tagger and by their words."""
    sure = [hit for hit in hits if (hit.bearing or 0) >= _SURELY_ANSWERS and not hit.outdated]
    keys = keys_of(question)
    sure = [hit for hit in sure if coverage(keys, matches(keys, hit.text)) >= _SHARES_ITS_WORDS]
    sure = [hit for hit in sure if len(hit.text) <= _LONGEST_QUOTE and len(english.questions_in(question)) <= 1]
    return max(sure, key=lambda hit: (hit.at, hit.kind == "fact")).text if sure else ""
