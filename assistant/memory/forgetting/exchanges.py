"""Widens an erasure to the user's whole message and its replies, if that message taught nothing else."""

from collections.abc import Collection, Iterable

from assistant.attributes import RELATION
from assistant.language.sentences import trimmed
from assistant.language.text import BLANK, Span, overlaps, without
from assistant.memory.forgetting.traces import Trace
from assistant.memory.repeats import body_of
from assistant.store import mentions
from assistant.store.places import TEXT, THINKING, Place
from assistant.store.records import Message, Taught
from assistant.store.store import Store
from assistant.store.visibility import SCREEN


def around(store: Store, traces: Iterable[Trace], going: Collection[int]) -> list[Trace]:
    """Traces covering the user's messages that hold `traces`, and their replies. `going` are the erased facts."""
    cut: dict[int, list[Span]] = {}
    for trace in traces:
        if trace.message and trace.message.role == "user" and trace.place.column == TEXT:
            cut.setdefault(trace.message.id, []).extend(trace.spans)
    asked = [each for each in cut if not _taught_more(store, each, cut[each], going)]
    messages = store.log.by_id([*asked, *mentions.answers_to(store.log, asked)], SCREEN)
    return [
        trace
        for _, message in sorted(messages.items())
        for trace in _whole(message, facts_that_stay(store, message.id, going))
    ]


def facts_that_stay(store: Store, message_id: int, going: Collection[int]) -> list[Taught]:
    return [each for each in store.facts.spans_in([message_id]) if each.fact.id not in going and not each.fact.derived]


def _taught_more(store: Store, message_id: int, cut: list[Span], going: Collection[int]) -> bool:
    """True if the message also gave a kept fact, diary note or reminder change. A relation fact does not count."""
    facts = [each for each in facts_that_stay(store, message_id, going) if each.fact.attribute != RELATION]
    notes = [row for row in store.diary_rows_of([message_id]) if not overlaps((row.start, row.stop), cut)]
    reminders = [change for change in store.reminders.changes_of([message_id]) if change.reminder.fact_id not in going]
    return bool(facts or notes or reminders)


def _whole(message: Message, staying: list[Taught]) -> list[Trace]:
    """Traces covering a message's body and thinking, except the spans of the facts that stay."""
    spans = {TEXT: (message.text, body_of(message)), THINKING: (message.thinking, (0, len(message.thinking)))}
    cuts = {column: without([span], [each.span for each in staying]) for column, (_, span) in spans.items()}
    return [
        Trace(
            Place(column, message.id), text, span, tuple(trimmed(text, *cut) for cut in cuts[column]), message=message
        )
        for column, (text, span) in spans.items()
        if any(text[slice(*cut)].strip(BLANK + " ") for cut in cuts[column])
    ]
