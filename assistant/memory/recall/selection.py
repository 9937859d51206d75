"""Chooses the few memories that go into a reply's prompt. Each costs tokens, and so time."""

import math
from dataclasses import dataclass, replace

from assistant.classifiers import request_kinds, tagger
from assistant.classifiers.relevance import relevance
from assistant.language import english
from assistant.language.query import Query
from assistant.memory.recall import bearing, experience, links, needs, rivals
from assistant.memory.recall.quoting import in_context, quotable, without_repeats
from assistant.memory.recall.search import Search, Shaper
from assistant.store.records import Hit
from assistant.store.store import Store
from models.protocols import Encoders


@dataclass(frozen=True)
class RecallBudget:
    """The limits and thresholds on how much memory a model is given."""

    considered: int
    least_relevance: float
    behind_the_best: float  # in the reranker's logits
    most_hits: int
    tokens: int
    least_logit: float = -math.inf  # The reranker gives about -11 to what has nothing to do with the message.
    sure: float = math.inf  # A hit this relevant stays, however far behind: it may be the newer of two answers.
    needs: int = 3  # How many tastes and needs a request gets by its situation alone, beside every danger.
    passages: int = 2  # of documents
    least_bearing: float = 0.6
    nearest: int = 0  # A question about the user gets this many hits in any case.
    reply_lengths: tuple[int, ...] = ()  # How many characters of an earlier reply to quote: the first that fits.


# Any model makes things up from weak matches, but a larger one can make use of more strong ones.
FOR_A_SMALL_MODEL = RecallBudget(considered=6, least_relevance=0.45, behind_the_best=4.5, most_hits=3, tokens=450)
FOR_A_CAPABLE_MODEL = RecallBudget(
    considered=8,
    least_relevance=0.25,
    least_logit=-9,
    sure=0.75,
    behind_the_best=6,
    most_hits=8,
    tokens=700,
    passages=4,
    least_bearing=0.3,
    nearest=6,
    reply_lengths=(2600, 1300),
)
_DETOUR = 7.0
_SEARCH_SCORE, _BEARING_SCORE = 0.5, 8
_BEARING_BESIDE_SIMILARITY = 0.06
_ON_THE_MATTER = 0.15
_RULED_OUT = 0.05  # Below this, the tagger overrules the reranker.


def select(
    store: Store, encoders: Encoders, query: Query, in_window: set[int], budget: RecallBudget, kind: str = "other"
) -> list[Hit]:
    """The hits to put in the prompt. `in_window` are messages that the model sees anyway; `kind` is the request's."""
    search, is_about_them = Search(store, encoders, query), kind in request_kinds.FROM_MEMORY

    def shape(hit: Hit) -> Hit | None:
        if hit.kind == "fact":
            return hit
        quoted = None if hit.id in in_window else quotable(store, query, hit)
        # Drop a message whose text is just a fact that it taught: it would be a duplicate.
        return None if quoted and any(quoted.text == fact.text for fact in store.facts.taught_by([hit.id])) else quoted

    searched = search.hits(budget.considered + budget.nearest * is_about_them, shape=shape)
    further = bearing.more_facts(search, searched) if is_about_them or kind == "draft" else []
    hits = bearing.judged(store, encoders, query, [*searched, *further])
    chosen = _by_the_reranker(search, hits[: len(searched)], budget, shape, is_news=kind == "news")
    # Unless the question is about the user, `bearing` alone lets in too much, so `related` is needed too.
    likely = (hit for hit in hits if (hit.bearing or 0) >= budget.least_bearing)
    chosen += [hit for hit in likely if hit not in chosen and (is_about_them or hit.related >= _ON_THE_MATTER)]
    if is_about_them:
        chosen = _for_a_question(store, encoders, query, chosen, hits, budget)
    if kind == "draft" and not query.speaker:  # A model would imitate an old or pasted message.
        chosen = [hit for hit in chosen if hit.kind == "fact"]
    chosen = rivals.with_newest_marked(query, without_repeats(store, chosen)[: budget.most_hits])
    if is_about_them:
        facts = [hit for hit in chosen if hit.kind == "fact"][: budget.nearest // 2]
        taken = {hit.key for hit in chosen} | {("message", each) for each in in_window}
        chosen += {hit.key: hit for hit in in_context(store, query, facts) if hit.key not in taken}.values()
    chosen += experience.similar(store, search.vector, encoders, in_window)
    # Needs are only for suggestions: not for questions on the past, for news, or for drafts that others will read.
    asks_for_ideas = kind in ("other", "action") and not (english.asks_for_a_detail(query.text) or query.speaker)
    needed = needs.bearing_on(search, budget.needs) if asks_for_ideas else []
    return rivals.with_later_values(store, [*needed, *chosen])


def _by_the_reranker(
    search: Search, hits: list[Hit], budget: RecallBudget, shape: Shaper, *, is_news: bool
) -> list[Hit]:
    """The hits that the reranker finds relevant and the tagger does not rule out, after any pair linked by a name."""
    query = search.query
    threshold = budget.least_relevance / (2 if query.speaker else 1)  # They have asked outright for a memory.
    probabilities = dict(zip((hit.key for hit in hits), relevance(query, hits), strict=True))
    chosen = [
        hit
        for hit in hits
        if _asked_by_date(query, hit)
        or (
            probabilities[hit.key] >= threshold and (hit.relevance or 0) >= budget.least_logit and _may_bear(query, hit)
        )
    ]
    if is_news:  # News needs no answer, so only a plainly related memory is worth the risk.
        chosen = [hit for hit in chosen if english.are_tied(query.text, hit.text) or (hit.relevance or 0) > 0]
    # The search's own score also rewards a hit for its neighbours, which the model will not see.
    chosen.sort(key=lambda hit: -(hit.relevance or 0) - _SEARCH_SCORE * hit.score - _BEARING_SCORE * (hit.bearing or 0))
    linked = links.follow(search.store, search.encoders, search, hits, shape)
    best = max((hit.relevance or 0 for hit in [*linked, *chosen]), default=0)
    floor = best - budget.behind_the_best
    close = [
        hit
        for hit in chosen
        if (hit.relevance or 0) >= floor or probabilities[hit.key] >= budget.sure or _asked_by_date(query, hit)
    ]
    # Drop the linked pair if it scores far below the best single memory.
    return linked + close if linked and (linked[0].relevance or 0) >= best - _DETOUR else close


def _may_bear(query: Query, hit: Hit) -> bool:
    return hit.bearing is None or bool(query.speaker) or hit.bearing + hit.related >= _RULED_OUT


def _for_a_question(
    store: Store, encoders: Encoders, query: Query, chosen: list[Hit], hits: list[Hit], budget: RecallBudget
) -> list[Hit]:
    """The chosen hits plus the nearest few, as a question seldom has the words told. The reply check stops guesses."""
    theirs = [hit for hit in hits if hit.bearing is not None and (hit in chosen or not hit.outdated)]
    theirs.sort(key=lambda hit: -hit.similarity - _BEARING_BESIDE_SIMILARITY * (hit.bearing or 0))
    strong = {hit.key for hit in chosen}
    nearest = [replace(hit, is_weak=hit.key not in strong) for hit in without_repeats(store, theirs)[: budget.nearest]]
    # Words that the user asked for, and hits that a name or a date led to, stand first.
    chosen = [*(hit for hit in chosen if hit.bearing is None), *nearest, *chosen]
    chosen = [hit for position, hit in enumerate(chosen) if all(hit.key != each.key for each in chosen[:position])]
    return [hit for hit in chosen if not _only_asked(store, encoders, hit, query)]


def _only_asked(store: Store, encoders: Encoders, hit: Hit, query: Query) -> bool:
    """True for an earlier question, which a model would answer too, and for a draft that is only among the nearest."""
    if hit.kind != "message" or hit.role != "user" or query.speaker or store.facts.taught_by([hit.id]):
        return False
    if not (hit.is_weak or english.is_question(hit.text)) or tagger.read_one(hit.text, encoders).claims:
        return False
    kind = request_kinds.kind_of(hit.text, encoders)
    return (english.is_question(hit.text) and kind in request_kinds.FROM_MEMORY) or (hit.is_weak and kind == "draft")


def _asked_by_date(query: Query, hit: Hit) -> bool:
    """True if the query asks only by date, as in "What did I say yesterday?", and the hit is in that period."""
    recalls = query.speaker or english.asks_what_i_did(query.text)
    return bool(query.period and recalls and len(query.words) <= 1 and query.period.start <= hit.at < query.period.end)
