"""Undo and Discard for facts. Their words stay in the chat as blocked spans, which no model reads again."""

from collections import defaultdict

from assistant.language.text import Span
from assistant.memory import standing
from assistant.memory.forgetting import copies
from assistant.memory.forgetting.traces import Tracer
from assistant.memory.forgetting.weighing import RevealScorer
from assistant.store.erased import DROPPED
from assistant.store.places import TEXT
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import SCREEN


def undo(store: Store, fact_id: int, message_id: int) -> None:
    """Takes back what one message taught. A fact that was known without it stays."""
    with store.transaction():
        for fact in store.facts.by_id([fact_id], SCREEN).values():
            spans = [each.span for each in store.facts.spans_in([message_id]) if each.fact.id == fact_id]
            if store.undoing.rests_on(fact, message_id):
                discard(store, fact)
            else:
                store.undoing.take_back_repeat(fact, message_id)
            store.jobs.skip(message_id, spans)  # The refine job may still be queued.


def undo_message(store: Store, message_id: int) -> None:
    """Takes back every fact, event and list change that one message added, and learns no more from it."""
    with store.transaction("messages"):
        for fact in store.facts.taught_by([message_id]):
            undo(store, fact.id, message_id)
        undo_diary(store, message_id)
        for message in store.log.by_id([message_id], SCREEN).values():
            store.jobs.skip(message_id, [(0, len(message.text))])


def undo_diary(store: Store, message_id: int) -> None:
    """Takes back the events and list changes of one message, and keeps learning from noting them again."""
    with store.transaction("messages"):
        store.jobs.skip(message_id, [(row.start, row.stop) for row in store.diary_rows_of([message_id])])
        store.events.delete(row.id for row in store.events.told_in([message_id]))
        store.lists.delete(row.id for row in store.lists.told_in([message_id]))


def discard(store: Store, fact: Fact) -> None:
    with store.transaction("messages"):
        if not fact.derived:  # A derived fact has no words of the user's to block.
            _withhold(store, fact)
        store.erased.note(DROPPED, [fact.id])
        standing.unlearn(store, fact)


def _withhold(store: Store, fact: Fact) -> None:
    going = {each.id: each.text for each in [fact, *store.undoing.earlier_wordings(fact)]}
    tracer = Tracer(store, list(going.values()), RevealScorer())
    # "I moved to Porto" may be undone while "I work in Porto" stays.
    tracer.needed += [word for other in tracer.in_facts(known=going) for word in other.text.split()]
    traces = [trace for fact_id, text in going.items() for trace in copies.sources(store, fact_id, text, going, [])]
    traces += [trace for trace in tracer.in_log(store.log) if trace.sure]
    spans: dict[int, list[Span]] = defaultdict(list)
    for trace in traces + copies.in_replies(store, store.log, going, traces):
        if trace.place.column == TEXT:
            spans[trace.place.row] += trace.spans
    for message in store.log.by_id(spans, SCREEN).values():
        store.blocked_spans.withhold(message, spans[message.id])
