"""Chooses the few memories that a reply gets. Each costs prompt tokens, and so waiting."""

import re
from dataclasses import replace

from assistant.memory import experience
from assistant.memory.facts import CURRENT
from assistant.memory.learning.own_words import own_sentences
from assistant.memory.learning.statements import statements
from assistant.memory.learning.subjects import FIRST_PERSON
from assistant.memory.recall import hazards, links
from assistant.memory.recall.query import Query, only_memory_can_answer
from assistant.memory.recall.relevance import relevance
from assistant.memory.recall.search import Search, fact_hit
from assistant.memory.records import Fact, Hit
from assistant.memory.store import Store
from assistant.text.sentences import is_question, sentences
from assistant.text.words import Span, blanked, content_words, names, numbers, readable, terms
from models.protocols import Encoders

RELEVANT = 0.45
_CONSIDERED = 5
_MAX_RECALLED = 3
_BEHIND_THE_BEST = 4.0  # in the reranker's logits
_MAX_HAZARDS = 6


def standing(store: Store) -> list[Hit]:
    """Pinned facts and standing instructions, which every prompt has."""
    always = "id IN (SELECT id FROM facts WHERE pinned UNION SELECT id FROM facts WHERE category = 'instruction')"
    return [fact_hit(fact) for fact in store.facts.select(f"{always} AND {CURRENT} ORDER BY pinned DESC, id")]


def select(store: Store, encoders: Encoders, query: Query, in_window: set[int]) -> list[Hit]:
    """`in_window` holds the messages that the model can read anyway."""
    search = Search(store, encoders, query)

    def shape(hit: Hit) -> Hit | None:
        if hit.kind == "fact":
            return hit
        quoted = None if hit.id in in_window else quotable(store, query, hit)
        # A message that is all one fact would only take a second place with the same words.
        return None if quoted and any(quoted.text == fact.text for fact in store.facts.taught_by([hit.id])) else quoted

    hits = search.hits(_CONSIDERED, shape=shape)
    threshold = RELEVANT / 2 if query.speaker else RELEVANT  # The user has asked outright for a memory.
    odds = relevance(query, hits, encoders.embedder)
    chosen = [hit for hit, p in zip(hits, odds, strict=True) if p >= threshold or _asked_by_date(query, hit)]
    best = max((hit.relevance or 0 for hit in chosen), default=0)
    chosen = [hit for hit in chosen if (hit.relevance or 0) >= best - _BEHIND_THE_BEST or _asked_by_date(query, hit)]
    if FIRST_PERSON.search(query.text) and is_question(query.text):
        chosen = links.follow(store, encoders, search, hits, shape) + chosen
    chosen = _without_repeats(store, chosen)[:_MAX_RECALLED]
    chosen += experience.similar(store, search.vector, encoders.embedder, in_window)
    looks_back = only_memory_can_answer(query.text)  # Asking what one cooked is not asking what to cook.
    area = "other" if looks_back else hazards.area_of_request(query.text, search.vector, encoders)
    cautions = [fact_hit(fact) for fact in _cautions(store, area, query)]
    return list({hit.key: hit for hit in [*cautions, *chosen]}.values())


def quote(text: str, spans: tuple[Span, ...]) -> str:
    return readable(" ".join(" ".join(text[start:stop].split()) for start, stop in spans))


def quotable(store: Store, query: Query, hit: Hit) -> Hit | None:
    """The part of a message that is safe to present as a memory."""
    message = store.log.message(hit.id)
    if not message or (
        message.role == "assistant" and (query.speaker != "assistant" or _echoes_the_past(store, hit.id))
    ):
        return None  # A reply may be wrong, so it is quoted only to someone who asks what was said.
    if message.role == "summary" and store.db.value("SELECT 1 FROM summary_sources WHERE summary_id = ?", hit.id):
        return None  # It has led the search to its messages, which say the same.
    if message.role != "user":
        return hit
    # Neither an outdated fact nor one that still awaits the user's consent may come back through its message.
    withheld = [span for _, span, fact in store.facts.spans_in([hit.id]) if fact.status != "current"]
    text, (begin, end) = message.text, hit.spans[0]
    asks_for_words = query.speaker == "user"
    own = own_sentences(text) if len(text) < 3000 and not asks_for_words else None
    spans: list[Span] = []
    for start, stop in ((begin + start, begin + stop) for start, stop in sentences(text[begin:end])):
        if own is not None and not any(a <= start < b for a, b in own):
            continue
        states = asks_for_words or not is_question(text[start:stop]) or bool(statements(text[start:stop]))
        if states and not any(a < stop and start < b for a, b in withheld) and content_words(text[start:stop]):
            spans.append((start, stop))
    # Of the sentences that share no word with the question, only those with a name or a number earn their tokens.
    if on_topic := [span for span in spans if terms(text[slice(*span)]) & terms(query.text)]:
        spans = [span for span in spans if span in on_topic or names(text[slice(*span)]) or numbers(text[slice(*span)])]
    return replace(hit, spans=tuple(spans), text=quote(text, tuple(spans)), outdated=False) if spans else None


def _echoes_the_past(store: Store, reply_id: int) -> bool:
    """Whether a reply drew on, or answered, something that has since changed."""
    reply = store.log.message(reply_id)
    prompt = store.log.previous(reply, "user") if reply else None
    used = store.facts.select("id IN (SELECT fact_id FROM uses WHERE reply_id = ?)", reply_id)
    related = used + store.facts.taught_by([prompt.id] if prompt else [])
    return any(fact.ended and reply and terms(fact.text) & terms(reply.text) for fact in related)


def _asked_by_date(query: Query, hit: Hit) -> bool:
    """ "What did I say yesterday?" names no topic to match."""
    recalls = query.speaker or re.search(r"(?i)\bdid I\b", query.text)
    return bool(query.period and recalls and len(query.words) <= 1 and query.period.start <= hit.at < query.period.end)


def _without_repeats(store: Store, hits: list[Hit]) -> list[Hit]:
    """A fact and the message that taught it are one memory, unless the message says more."""
    facts = {hit.id for hit in hits if hit.kind == "fact"}
    taught = store.facts.spans_in(hit.id for hit in hits if hit.kind != "fact")
    kept: list[Hit] = []
    for hit in hits:
        covered = [span for message_id, span, fact in taught if message_id == hit.id and fact.id in facts]
        message = store.log.message(hit.id) if covered and hit.kind != "fact" else None
        if message:
            rest = blanked(message.text, covered)
            spans = tuple((start, stop) for start, stop in hit.spans if len(content_words(rest[start:stop])) >= 3)
            hit = replace(hit, spans=spans, text=quote(message.text, spans))
        if hit.text and all(hit.text != other.text for other in kept):
            kept.append(hit)
    return kept


def _cautions(store: Store, area: str, query: Query) -> list[Fact]:
    if area == "other":
        return []
    facts = [fact for fact in store.facts.select(f"category = 'safety' AND {CURRENT}") if hazards.bears_on(fact, area)]
    if area == "food":
        facts += store.facts.select(
            f"id IN (SELECT rowid FROM fact_words WHERE fact_words MATCH ?) AND {CURRENT}", hazards.DIET
        )
    mentioned = terms(query.text)
    facts = [fact for fact in facts if not fact.subject or mentioned & terms(" ".join(fact.text.split()[:4]))]
    return sorted(facts, key=lambda fact: (fact.category != "safety", -fact.said_at))[:_MAX_HAZARDS]
