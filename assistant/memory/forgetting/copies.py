"""Follows the recorded sources from what is erased to the replies that were made from it. It needs no model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from assistant.language import english
from assistant.language.likeness import keys_of, matches
from assistant.language.sentences import sentences, trimmed
from assistant.language.text import BLANK, Span, blanked, overlaps, without
from assistant.language.words import content_words
from assistant.memory.forgetting.exchanges import facts_that_stay
from assistant.memory.forgetting.traces import Trace, telling_keys
from assistant.memory.repeats import body_of, reply_sentences_repeating, says_nothing_else
from assistant.store import mentions
from assistant.store.log import Log
from assistant.store.places import REMINDER, TEXT, THINKING, Place
from assistant.store.records import Message
from assistant.store.store import Store
from assistant.store.uses import references_of
from assistant.store.visibility import SCREEN

_IN_A_WINDOW = 40  # replies
_RARE = 0.55


def sources(
    store: Store, fact_id: int, statement: str, going: Iterable[int], needed: list[str], kept: str = ""
) -> list[Trace]:
    """Traces of the words that taught a fact. `going` are facts erased with it; `kept` is the part that stays."""
    traces = []
    for message_id, spans in mentions.source_spans(store.log, [fact_id]).items():
        if not (message := store.log.message(message_id, SCREEN)):
            continue
        others = facts_that_stay(store, message_id, (fact_id, *going))
        if message.role == "summary" and not (others or kept):  # Its sentence is all that is left of the exchange.
            spans = [span for span in sentences(message.text) if overlaps(span, spans)] or spans
        staying = " ".join([kept, *(each.fact.text for each in others)])
        excused = {match.key for match in matches(keys_of(statement), staying)}
        found = matches(keys_of(statement), message.text)
        spared = [each.span for each in others] + (spans if kept else [])
        spared += [match.span for match in found if others and match.key.text in needed]
        cut = [trimmed(message.text, *span, " ,") for span in without(spans, spared)]
        # Where a kept fact shares the source span, blank only the words specific to this fact.
        own = sorted(match.span for match in found if match.key not in excused and overlaps(match.span, spans))
        gaps = [(stop, start) for (_, stop), (start, _) in pairwise(own)]
        cut += own + [gap for gap in gaps if not content_words(message.text[slice(*gap)])]
        shown = min(start for start, _ in spans), max(stop for _, stop in spans)
        traces.append(Trace(Place(TEXT, message_id), message.text, shown, tuple(cut), message=message))
        traces += _questions_behind(store.log, message, statement, spans)
    return traces


def requests_to_forget(log: Log, fact_ids: list[int], found: list[Trace], statements: list[str]) -> Iterator[Trace]:
    """Traces in the user's earlier requests to forget these facts, since such a request repeats the fact."""
    messages = [trace.message.id for trace in found if trace.message and trace.sure]
    for step in log.by_id(mentions.drawing_on(log, fact_ids, messages), SCREEN).values():
        request = log.question_of(step)
        if step.role != "tool" or not request:
            continue
        for span in sentences(request.text):
            sentence = request.text[slice(*span)]
            names_it = any(matches(telling_keys(statement), sentence) for statement in statements)
            if names_it or (english.has_cue("forget", sentence) and english.topic_of(sentence)):
                yield Trace(Place(TEXT, request.id), request.text, span, (span,), message=request)


def reminders_for(store: Store, fact_ids: list[int]) -> Iterator[Trace]:
    """Traces covering the whole text of each reminder made for these facts: its time reveals as much as its words."""
    for reminder in store.reminders.everything():
        if reminder.fact_id in fact_ids:
            whole = (0, len(reminder.text))
            yield Trace(Place(REMINDER, reminder.id), reminder.text, whole, (whole,))


def later_in_the_chat(log: Log, deleted: Iterable[int]) -> Iterator[Trace]:
    """Traces in later replies that repeat a deleted user message. They saw much else, so only rare words count."""
    for message in log.by_id(deleted, SCREEN).values():
        for reply in mentions.later_replies(log, message, _IN_A_WINDOW) if message.role == "user" else []:
            asked = log.question_of(reply)
            ignoring_words_of = asked.text if asked and asked.id != message.id else ""
            yield from _traces(
                reply, reply_sentences_repeating(reply, message.text, ignoring_words_of, least_rarity=_RARE)
            )


def in_replies(
    store: Store, log: Log, facts: dict[int, str], cut: Iterable[Trace], deleted: Iterable[int] = ()
) -> list[Trace]:
    """Traces in the replies that answered or drew on what is erased, then in those that drew on them, and so on."""
    lost: dict[int, list[Span]] = defaultdict(list)
    for trace in cut:
        if trace.place.column == TEXT:
            lost[trace.place.row] += trace.spans
    gone = set(deleted)
    found: dict[tuple[Place, Span], Trace] = {}
    pending, pending_facts = {*lost, *gone}, list(facts)
    while pending or pending_facts:
        replies = {*mentions.answers_to(log, pending), *mentions.drawing_on(log, pending_facts, pending)} - gone
        pending, pending_facts = set(), []
        for reply in log.by_id(replies, SCREEN).values():
            for trace in _copies_in(store, log, reply, facts, lost, gone):
                if (trace.place, trace.shown) not in found:
                    found[trace.place, trace.shown] = trace
                    lost[reply.id] += trace.spans if trace.place.column == TEXT else ()
                    pending.add(reply.id)
    return list(found.values())


def _copies_in(
    store: Store, log: Log, reply: Message, facts: dict[int, str], lost: dict[int, list[Span]], gone: set[int]
) -> list[Trace]:
    def lost_of(message: Message) -> list[Span]:
        return [(0, len(message.text))] if message.id in gone else lost.get(message.id, [])

    question = log.question_of(reply)
    cut = lost_of(question) if question else []
    given = [question.text[start:stop] for start, stop in cut] if question else []
    ignoring_words_of = [blanked(question.text, cut)] if question else []
    references = references_of(log, [reply.id])
    quoted = store.log.by_id((each.target_id for each in references if each.kind != "fact"), SCREEN)
    for each in references:
        if each.kind != "fact" and (source := quoted.get(each.target_id)):
            spans = [span for span in each.spans or [(0, len(source.text))] if overlaps(span, lost_of(source))]
            given += [source.text[start:stop] for start, stop in without(spans, without(spans, lost_of(source)))]
        elif each.kind == "fact" and each.target_id in facts:
            given.append(facts[each.target_id])
        elif each.kind == "fact":
            ignoring_words_of += [fact.text for fact in store.facts.by_id([each.target_id], SCREEN).values()]
    if not given:
        return []
    if question and cut and question.id not in gone and says_nothing_else(question, cut):
        spans = [body_of(reply)]
    else:
        given += facts.values() if cut and len(facts) < 10 else []  # A bare "Yes" has no word to match.
        spans = [
            span for source in given for span in reply_sentences_repeating(reply, source, " ".join(ignoring_words_of))
        ]
    whole = (0, len(reply.thinking))  # The model's thinking may repeat anything that it was given.
    thinking = [Trace(Place(THINKING, reply.id), reply.thinking, whole, (whole,), message=reply)]
    return _traces(reply, spans) + (thinking if reply.thinking.strip(BLANK) else [])


def _questions_behind(log: Log, answer: Message, statement: str, spans: list[Span]) -> list[Trace]:
    """Traces in the assistant's question, if it states the fact: "Are you pregnant?", answered by "Yes"."""
    question, said = (
        log.previous(answer, "assistant", SCREEN),
        " ".join(answer.text[start:stop] for start, stop in spans),
    )
    if not question:
        return []
    asking = [span for span in sentences(question.text)[-1:] if english.is_question(question.text[slice(*span)])]
    return _traces(question, [span for span in reply_sentences_repeating(question, statement, said) if span in asking])


def _traces(message: Message, spans: list[Span]) -> list[Trace]:
    return [
        Trace(Place(TEXT, message.id), message.text, span, (span,), message=message)
        for span in sorted(set(spans))
        if message.text[slice(*span)].strip(BLANK)
    ]
