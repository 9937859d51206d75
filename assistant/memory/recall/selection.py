"""Chooses the few memories that a reply gets. Each costs prompt tokens, and so waiting."""

import re
from dataclasses import replace

from assistant.memory import experience
from assistant.memory.facts import CURRENT, MATCHING
from assistant.memory.learning.judge import are_tied
from assistant.memory.learning.own_words import LONG_MESSAGE, own_sentences
from assistant.memory.learning.statements import statements
from assistant.memory.learning.subjects import FIRST_PERSON
from assistant.memory.recall import hazards, links
from assistant.memory.recall.query import Query, asks_for_a_detail
from assistant.memory.recall.relevance import relevance
from assistant.memory.recall.search import Search, fact_hit
from assistant.memory.records import Fact, Hit
from assistant.memory.store import Store
from assistant.text.sentences import is_question, sentences
from assistant.text.words import BLANK, Span, blanked, content_words, match_query, names, numbers, readable, terms
from models.protocols import Encoders

RELEVANT = 0.45
_CONSIDERED = 6
_MAX_RECALLED = 3
_BEHIND_THE_BEST = 4.5  # in the reranker's logits
_DETOUR = 7.0
_MAX_HAZARDS = 6
_SEARCH_SCORE = 0.5
_WANTS = re.compile(r"(?i)\b(?:need|want|would like|['’]d like|looking|wondering|trying|help|fancy|ideas?)\b")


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
    if _only_tells(query.text):  # News needs no answer, so only a plainly related memory is worth the risk.
        chosen = [hit for hit in chosen if are_tied(query.text, hit.text) or (hit.relevance or 0) > 0]
    # The search's own score also rewards a hit for its neighbours, which the model will not see.
    chosen.sort(key=lambda hit: -(hit.relevance or 0) - _SEARCH_SCORE * hit.score)
    linked = links.follow(store, encoders, search, hits, shape)
    best = max((hit.relevance or 0 for hit in [*linked, *chosen]), default=0)
    close = [hit for hit in chosen if (hit.relevance or 0) >= best - _BEHIND_THE_BEST or _asked_by_date(query, hit)]
    # A pair that reads far worse than a single memory is a detour.
    chosen = linked + close if linked and (linked[0].relevance or 0) >= best - _DETOUR else close
    chosen = _without_repeats(store, _without_rivalled(store, chosen))[:_MAX_RECALLED]
    chosen += experience.similar(store, search.vector, encoders.embedder, in_window)
    looks_back = asks_for_a_detail(query.text)  # Asking what one cooked is not asking what to cook.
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
    # Of a long message only the opening counts as the user's own, yet all of it must be findable.
    own = own_sentences(text) if len(text) < LONG_MESSAGE and not asks_for_words else None
    spans: list[Span] = []
    for start, stop in ((begin + start, begin + stop) for start, stop in sentences(text[begin:end])):
        if own is not None and not any(a <= start < b for a, b in own):
            continue
        sentence = text[start:stop]
        states = (
            asks_for_words or not is_question(sentence) or _lets_slip(sentence, query) or bool(statements(sentence))
        )
        if states and not any(a < stop and start < b for a, b in withheld) and content_words(sentence):
            spans.append((start, stop))
    spans = _to_the_point(text, spans, query)
    return replace(hit, spans=tuple(spans), text=quote(text, tuple(spans)), outdated=False) if spans else None


def _lets_slip(question: str, query: Query) -> bool:
    """ "Which shade suits the Anglepoise lamp on my desk?" tells what lamp the user has."""
    details = terms(" ".join(names(question) + numbers(question))) - terms(query.text)
    on_topic = len(terms(question) & terms(query.text)) >= 2
    return bool(details and on_topic and FIRST_PERSON.search(question) and asks_for_a_detail(query.text))


def _to_the_point(text: str, spans: list[Span], query: Query) -> list[Span]:
    """The sentences that earn their tokens: those nearest the question, and a detail that follows the best."""
    shared = [len(terms(text[slice(*span)]) & terms(query.text)) for span in spans]
    if not any(shared):
        return spans
    best = shared.index(max(shared))
    return [
        span
        for position, (span, count) in enumerate(zip(spans, shared, strict=True))
        if 2 * count >= max(shared) or position == best + 1 or (count and numbers(text[slice(*span)]))
    ]


def _echoes_the_past(store: Store, reply_id: int) -> bool:
    """Whether a reply drew on, or answered, something that has since changed."""
    reply = store.log.message(reply_id)
    prompt = store.log.previous(reply, "user") if reply else None
    used = store.facts.select("id IN (SELECT fact_id FROM uses WHERE reply_id = ?)", reply_id)
    related = used + store.facts.taught_by([prompt.id] if prompt else [])
    return any(fact.ended and reply and terms(fact.text) & terms(reply.text) for fact in related)


def _only_tells(text: str) -> bool:
    told = sum(len(statement.text) for statement in statements(text) if FIRST_PERSON.match(statement.text))
    return told >= 0.8 * len(text) and not _WANTS.search(text)


def _asked_by_date(query: Query, hit: Hit) -> bool:
    """ "What did I say yesterday?" names no topic to match."""
    recalls = query.speaker or re.search(r"(?i)\bdid I\b", query.text)
    return bool(query.period and recalls and len(query.words) <= 1 and query.period.start <= hit.at < query.period.end)


def _without_rivalled(store: Store, hits: list[Hit]) -> list[Hit]:
    """While Review asks which of two facts holds, a reply that recalls both gets only the later."""
    facts = [
        *store.facts.by_id(hit.id for hit in hits if hit.kind == "fact").values(),
        *store.facts.taught_by(hit.id for hit in hits if hit.kind != "fact"),
    ]
    rivalled = {fact.conflicts_with for fact in facts if fact.status == "current"}
    quoting = {
        message_id
        for hit in hits
        if hit.kind != "fact"
        for message_id, (start, stop), fact in store.facts.spans_in([hit.id])
        if fact.id in rivalled and any(a < stop and start < b for a, b in hit.spans)
    }
    return [hit for hit in hits if hit.id not in (rivalled if hit.kind == "fact" else quoting)]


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
            spans = tuple((start, stop) for start, stop in hit.spans if _says_more(rest[start:stop]))
            hit = replace(hit, spans=spans, text=quote(message.text, spans))
        if hit.text and all(hit.text != other.text for other in kept):
            kept.append(hit)
    return kept


def _says_more(rest: str) -> bool:
    """Whether a sentence is worth quoting, with the part that became a fact blanked out."""
    return len(content_words(rest)) >= (6 if BLANK in rest else 3) or bool(names(rest) or numbers(rest))


def _cautions(store: Store, area: str, query: Query) -> list[Fact]:
    if area == "other":
        return []
    facts = [fact for fact in store.facts.select(f"category = 'safety' AND {CURRENT}") if hazards.bears_on(fact, area)]
    if area == "food":
        matching = f"{MATCHING} AND {CURRENT}"
        facts += filter(hazards.is_a_diet, store.facts.select(matching, match_query(hazards.DIETS)))
    mentioned = terms(query.text)
    facts = [fact for fact in facts if not fact.subject or mentioned & terms(" ".join(fact.text.split()[:4]))]
    return sorted(facts, key=lambda fact: (fact.category != "safety", -fact.said_at))[:_MAX_HAZARDS]
