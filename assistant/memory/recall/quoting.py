"""Chooses the sentences of a recalled message that a reply may see."""

from dataclasses import replace

from assistant.language import english
from assistant.language.query import Query
from assistant.language.sentences import sentences
from assistant.language.text import BLANK, LONG_MESSAGE, Span, blanked, overlaps, readable
from assistant.language.words import content_words, names, numbers, terms
from assistant.store.records import Hit, Message, message_hit
from assistant.store.store import Store
from assistant.store.visibility import MEMORY, SCREEN

_LONGEST_CONTEXT = 200  # characters


def requoted(hit: Hit, message: Message, spans: tuple[Span, ...]) -> Hit:
    """The hit, quoting `spans` of its message instead, joined on one line."""
    text = " ".join(" ".join(message.text[start:stop].split()) for start, stop in spans)
    return replace(hit, spans=spans, text=readable(text))


def quotable(store: Store, query: Query, hit: Hit) -> Hit | None:
    """The part of a message that is safe to present as a memory."""
    message = store.log.message(hit.id, MEMORY)
    if not message or (
        message.role == "assistant" and (query.speaker != "assistant" or _repeats_an_outdated_fact(store, hit.id))
    ):
        return None  # A reply may be wrong, so it is quoted only to someone who asks what was said.
    if message.role == "summary" and store.summaries.sources_of([hit.id]):
        return None  # The search also finds its source messages, which say the same.
    if message.role != "user":
        return requoted(hit, message, hit.spans)
    # Neither an outdated fact nor one that still awaits the user's consent may come back through its message.
    taught = store.facts.spans_in([hit.id])
    withheld = [span for _, span, fact in taught if fact.status != "current"]
    text, (begin, end) = message.text, hit.spans[0]
    asks_for_words = query.speaker == "user"
    # Of a long message only the opening counts as the user's own, yet all of it must be findable.
    own = english.own_sentences(text) if len(text) < LONG_MESSAGE and not asks_for_words else None
    spans: list[Span] = []
    for start, stop in ((begin + start, begin + stop) for start, stop in sentences(text[begin:end])):
        if own is not None and not any(a <= start < b for a, b in own):
            continue
        sentence = text[start:stop]
        states = (
            asks_for_words
            or not english.is_question(sentence)
            or _lets_slip(sentence, query)
            or overlaps((start, stop), (each.span for each in taught))
        )
        if states and not overlaps((start, stop), withheld) and content_words(sentence):
            spans.append((start, stop))
    spans = _to_the_point(text, spans, query)
    return replace(requoted(hit, message, tuple(spans)), outdated=False) if spans else None


def widened(store: Store, hit: Hit, characters: int) -> Hit:
    """The hit, widened to the sentences around it: the answer is often further down a list than the match."""
    message = store.log.message(hit.id, MEMORY)
    if not message:
        return hit
    first = max(0, min(hit.spans[0][0] - characters // 3, len(message.text) - characters))
    inside = [(start, stop) for start, stop in sentences(message.text) if first <= start and stop <= first + characters]
    if not inside:
        return hit
    return requoted(hit, message, ((inside[0][0], inside[-1][1]),))


def _lets_slip(question: str, query: Query) -> bool:
    """True if a question reveals a detail that the query asks for, as in "Which shade suits my Anglepoise lamp?"."""
    details = terms(" ".join(names(question) + numbers(question))) - terms(query.text)
    on_topic = len(terms(question) & terms(query.text)) >= 2
    return bool(details and on_topic and english.mentions_self(question) and english.asks_for_a_detail(query.text))


def _to_the_point(text: str, spans: list[Span], query: Query) -> list[Span]:
    """The spans worth quoting: those sharing most words with the query, the one after the best, and related figures."""
    shared = [len(terms(text[slice(*span)]) & terms(query.text)) for span in spans]
    if not any(shared):
        return spans
    best = shared.index(max(shared))
    return [
        span
        for position, (span, count) in enumerate(zip(spans, shared, strict=True))
        if 2 * count >= max(shared) or position == best + 1 or (count and numbers(text[slice(*span)]))
    ]


def _repeats_an_outdated_fact(store: Store, reply_id: int) -> bool:
    """Whether a reply drew on, or answered, something that has since changed."""
    reply = store.log.message(reply_id, SCREEN)
    prompt = store.log.previous(reply, "user", SCREEN) if reply else None
    used = store.facts.used_by(reply_id)
    related = used + store.facts.taught_by([prompt.id] if prompt else [])
    return any(fact.ended and reply and terms(fact.text) & terms(reply.text) for fact in related)


def without_repeats(store: Store, hits: list[Hit]) -> list[Hit]:
    """The hits without duplicates. A message that taught a recalled fact keeps only the sentences that say more."""
    facts = {hit.id for hit in hits if hit.kind == "fact"}
    taught = store.facts.spans_in(hit.id for hit in hits if hit.kind != "fact")
    kept: list[Hit] = []
    for hit in hits:
        covered = [span for message_id, span, fact in taught if message_id == hit.id and fact.id in facts]
        message = store.log.message(hit.id, MEMORY) if covered and hit.kind != "fact" else None
        if message:
            rest = blanked(message.text, covered)
            spans = tuple((start, stop) for start, stop in hit.spans if _says_more(rest[start:stop]))
            hit = requoted(hit, message, spans)
        if hit.text and all(hit.text != other.text for other in kept):
            kept.append(hit)
    return kept


def in_context(store: Store, query: Query, facts: list[Hit]) -> list[Hit]:
    """Hits for the sentence that taught each fact, if it says more: "Gave me his old car" does not say who did."""
    found = []
    for fact in facts:
        source = store.facts.sources(fact.id)[-1:]
        for message_id, span, taught in store.facts.spans_in(each.message_id or 0 for each in source):
            message = store.log.message(message_id, MEMORY) if taught.id == fact.id and not taught.edited else None
            if not message:
                continue
            around = next(((a, b) for a, b in sentences(message.text) if a <= span[0] < b), span)
            hit = quotable(store, query, message_hit(message, (around,), fact.score))
            if hit and len(hit.text) <= _LONGEST_CONTEXT and len(terms(hit.text) - terms(fact.text)) >= 2:
                found.append(replace(hit, is_weak=True))
    return found


def _says_more(rest: str) -> bool:
    """Whether a sentence is worth quoting, with the part that became a fact blanked out."""
    return len(content_words(rest)) >= (6 if BLANK in rest else 3) or bool(names(rest) or numbers(rest))
