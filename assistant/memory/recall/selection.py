"""Chooses the few memories that a reply gets. Each costs prompt tokens, and so waiting."""

import math
from dataclasses import dataclass, replace

from assistant.classifiers import request_kinds, tagger
from assistant.classifiers.relevance import relevance
from assistant.language import english
from assistant.language.query import Query
from assistant.language.words import terms
from assistant.memory.recall import experience, links, needs, rivals
from assistant.memory.recall.quoting import in_context, quotable, without_repeats
from assistant.memory.recall.search import Search
from assistant.store.records import Fact, Hit
from assistant.store.store import Store
from assistant.store.visibility import MEMORY
from models.protocols import Encoders


@dataclass(frozen=True)
class Allowance:
    """How much a model is given."""

    considered: int
    least_relevance: float
    behind_the_best: float  # in the reranker's logits
    most_hits: int
    tokens: int
    least_logit: float = -math.inf  # The reranker gives about -11 to what has nothing to do with the message.
    sure: float = math.inf  # A hit this relevant stays, however far behind: it may be the newer of two answers.
    needs: int = 3  # How many tastes and needs a request gets by its situation alone, beside every danger.
    passages: int = 2  # of documents
    unchecked: int = 0  # How many of the best hits it gets where relevance cannot be checked: outside English.
    nearest: int = 0  # How many of the best hits a question about the user gets, however weak they look.
    reply_lengths: tuple[int, ...] = ()  # How many characters of an earlier reply to quote: the first that fits.


# Any model makes things up from weak matches, but a larger one can make use of more strong ones.
FOR_A_SMALL_MODEL = Allowance(considered=6, least_relevance=0.45, behind_the_best=4.5, most_hits=3, tokens=450)
FOR_A_CAPABLE_MODEL = Allowance(
    considered=8,
    least_relevance=0.25,
    least_logit=-9,
    sure=0.75,
    behind_the_best=6,
    most_hits=8,
    tokens=700,
    passages=4,
    unchecked=4,
    nearest=3,
    reply_lengths=(2600, 1300),
)
_DETOUR = 7.0
_SEARCH_SCORE = 0.5


def select(store: Store, encoders: Encoders, query: Query, in_window: set[int], allowance: Allowance) -> list[Hit]:
    """`in_window` holds the messages that the model can read anyway."""
    search = Search(store, encoders, query)

    def shape(hit: Hit) -> Hit | None:
        if hit.kind == "fact":
            return hit
        quoted = None if hit.id in in_window else quotable(store, query, hit)
        # A message that is all one fact would only take a second place with the same words.
        return None if quoted and any(quoted.text == fact.text for fact in store.facts.taught_by([hit.id])) else quoted

    hits = search.hits(allowance.considered, shape=shape)
    threshold = allowance.least_relevance
    if not query.english and allowance.unchecked:
        hits, threshold = hits[: allowance.unchecked], 0
    if query.speaker:  # The user has asked outright for a memory.
        threshold /= 2
    odds = relevance(query, hits)
    odds_of = {hit.key: chance for hit, chance in zip(hits, odds, strict=True)}
    chosen = [
        hit
        for hit in hits
        if (odds_of[hit.key] >= threshold and (hit.relevance or 0) >= allowance.least_logit)
        or _asked_by_date(query, hit)
    ]
    is_news = tagger.only_tells(query.text, encoders)
    if is_news:  # News needs no answer, so only a plainly related memory is worth the risk.
        chosen = [hit for hit in chosen if english.are_tied(query.text, hit.text) or (hit.relevance or 0) > 0]
    # The search's own score also rewards a hit for its neighbours, which the model will not see.
    chosen.sort(key=lambda hit: -(hit.relevance or 0) - _SEARCH_SCORE * hit.score)
    linked = links.follow(store, encoders, search, hits, shape)
    best = max((hit.relevance or 0 for hit in [*linked, *chosen]), default=0)
    floor = best - allowance.behind_the_best
    close = [
        hit
        for hit in chosen
        if (hit.relevance or 0) >= floor or odds_of[hit.key] >= allowance.sure or _asked_by_date(query, hit)
    ]
    # A pair that reads far worse than a single memory is a detour.
    chosen = linked + close if linked and (linked[0].relevance or 0) >= best - _DETOUR else close
    kind = request_kinds.kind_of(query.text, encoders)
    is_about_them = allowance.nearest and kind in request_kinds.FROM_MEMORY
    if is_about_them:
        # The reranker knows tidy prose, and takes a hurried note for noise. The reply's check stops a guess.
        weak = sorted((hit for hit in hits if hit not in chosen and hit.role == "user"), key=lambda hit: -hit.score)
        chosen += [replace(hit, is_weak=True) for hit in weak if not hit.outdated][
            : max(1, allowance.nearest - len(chosen))
        ]
    chosen = rivals.with_newest_marked(query, without_repeats(store, chosen)[: allowance.most_hits])
    if is_about_them:
        chosen = [hit for hit in chosen if not _only_asked(store, encoders, hit, query)]
        facts = [hit for hit in chosen if hit.kind == "fact"][: allowance.nearest]
        taken = {hit.key for hit in chosen} | {("message", each) for each in in_window}
        chosen += {hit.key: hit for hit in in_context(store, query, facts) if hit.key not in taken}.values()
    chosen += experience.similar(store, search.vector, encoders, in_window)
    # Asking what one cooked is not asking what to cook, and news asks for nothing.
    asks_for_ideas = not (is_about_them or english.asks_for_a_detail(query.text) or is_news or query.speaker)
    bearing = needs.bearing_on(search, allowance.needs) if asks_for_ideas else []
    if kind == "draft":  # Someone else will read it, so it gets the health only of those whom the request names.
        private = store.facts.by_id((hit.id for hit in bearing), MEMORY).values()
        unasked = {fact.id for fact in private if _is_private(fact) and not terms(fact.subject) & terms(query.text)}
        bearing = [hit for hit in bearing if hit.id not in unasked]
    return rivals.with_later_values(store, [*bearing, *chosen])


def _is_private(fact: Fact) -> bool:
    return fact.attribute in ("medicine", "condition", "danger", "money")


def _only_asked(store: Store, encoders: Encoders, hit: Hit, query: Query) -> bool:
    """True for an earlier question with no question mark. A model would answer that too."""
    if hit.kind != "message" or hit.role != "user" or query.speaker or store.facts.taught_by([hit.id]):
        return False
    return (
        request_kinds.kind_of(hit.text, encoders) in request_kinds.FROM_MEMORY
        and not tagger.read_one(hit.text, encoders).claims
    )


def _asked_by_date(query: Query, hit: Hit) -> bool:
    """ "What did I say yesterday?" names no topic to match."""
    recalls = query.speaker or english.asks_what_i_did(query.text)
    return bool(query.period and recalls and len(query.words) <= 1 and query.period.start <= hit.at < query.period.end)
