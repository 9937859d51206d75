"""Follows a name from one memory to another: "my sister's husband is Tom", then "Tom works at the mill"."""

from dataclasses import replace

from assistant.classifiers.fitted import softmax
from assistant.language import english
from assistant.language.query import Query
from assistant.language.words import commonness, content_words, names, terms, words
from assistant.memory import topic_filter
from assistant.memory.recall.search import Search, Shaper
from assistant.store.records import Hit, fact_hit, message_hit
from assistant.store.store import Store
from assistant.store.vectors import Closest
from models.protocols import Encoders

_LINKED = 20
_INTRODUCTIONS = 8
_PAIRS, _CHECKED = 4, 2
_ANSWERED = 3.0  # in the reranker's logits
# How much it counts that the first memory fits the description, the second the question, and both read together.
_FITS_DESCRIPTION, _FITS_QUESTION, _READ_TOGETHER = 1.8, 1.2, 0.7
_HINTS_AT, _RULES_OUT = 0.04, 0.1  # The entailment model is slow to say "yes", and quick to say "no".


def follow(store: Store, encoders: Encoders, search: Search, hits: list[Hit], shape: Shaper) -> list[Hit]:
    """The memory that says who or what the question is about, and the one that answers it; or nothing."""
    query, described = search.query, english.description(search.query.text)
    if not described or not query.english or any(_answers_alone(hit, described) for hit in hits):
        return []
    who = Search(store, encoders, Query(described, content_words(described)))
    introductions = who.hits(_INTRODUCTIONS, rerank=False, shape=shape)
    pairs = [(first, second) for first in introductions for second in _linked(store, search, first, shape)]
    pairs += [(first, second) for second in hits[:3] for first in _linked(store, who, second, shape)]

    def closeness(pair: tuple[Hit, Hit]) -> float:
        first, second = pair
        shares_a_word = bool(terms(described) & terms(first.text))
        fit = who.standard(first.similarity) + shares_a_word
        return _FITS_DESCRIPTION * fit + _FITS_QUESTION * search.standard(second.similarity)

    possible = {
        (first.key, second.key): (first, second)
        for first, second in pairs
        if (english.has_the_owner(first.text, described) or terms(described) <= terms(first.text))
        and not english.is_about_someone_else(described, first.text)
    }
    best = sorted(possible.values(), key=closeness, reverse=True)[:_PAIRS]
    if not best:
        return []
    logits = encoders.rerank(query.text, [f"{first.text} {second.text}" for first, second in best]).tolist()
    ranked = sorted(zip(best, logits, strict=True), key=lambda item: -closeness(item[0]) - _READ_TOGETHER * item[1])
    for pair, logit in ranked[:_CHECKED]:
        if _introduces(encoders, *pair, described):
            return [replace(hit, relevance=logit) for hit in pair]
    return []


def _answers_alone(hit: Hit, described: str) -> bool:
    return (hit.relevance or 0) > _ANSWERED and terms(described) <= terms(hit.text) and not names(hit.text)


def _introduces(encoders: Encoders, first: Hit, second: Hit, described: str) -> bool:
    """True if `first` shows that the shared name is the one described. Even the best pair may be about someone else."""
    if english.names_the_kind(first.text, described):
        return True
    name = next((name for name in _bridges(first.text) if name in second.text), "")
    logits = encoders.entail([(first.text, f"{name} is {described}.")])[0, :3]
    contradiction, entailment, _ = softmax(logits)
    return bool(entailment >= _HINTS_AT and contradiction < _RULES_OUT)


def _bridges(text: str) -> list[str]:
    """The names in a text, and their rare parts: a "Skoda Yeti" is later "the Yeti"."""
    whole = names(text)
    return whole + [part for name in whole if " " in name for part in name.split() if commonness(part) < 3.5]


def _linked(store: Store, search: Search, hit: Hit, shape: Shaper) -> list[Hit]:
    """The closest other memory that has one of this hit's names."""
    asked = terms(search.query.text)
    # A name that the question has is no link: the search has already looked it up.
    bridges = [name for name in _bridges(hit.text) if not terms(name) <= asked]
    if not bridges:
        return []
    phrases = [" ".join(words(bridge)) for bridge in bridges]
    facts = store.facts.with_any_phrase(phrases, _LINKED)
    vectors = store.fact_index.vectors(fact.id for fact in facts)
    options = [
        replace(fact_hit(fact, hit.score), similarity=float(vectors[fact.id] @ search.vector))
        for fact in facts
        if fact.id in vectors
    ]
    # What is said of a boat or a school is often no fact about the user, and so is only in the log.
    messages = store.lookups.untaught_with_any_phrase(phrases, _LINKED)
    if topic_filter.screen_messages(store, search.encoders, (message.id for message in messages)):
        messages = store.lookups.untaught_with_any_phrase(phrases, _LINKED)
    closest = search.passages.best_passages([message.id for message in messages], search.vector)
    for message in messages:
        whole = message_hit(message, ((0, len(message.text)),), hit.score)
        if shaped := shape(replace(whole, similarity=closest.get(message.id, Closest()).similarity)):
            options.append(shaped)
    options = [
        option
        for option in options
        if option.text not in hit.text
        and hit.text not in option.text
        and any(bridge in option.text for bridge in bridges)
    ]
    unanswered = asked - terms(hit.text)
    options.sort(key=lambda option: (len(terms(option.text) & unanswered), option.similarity))
    return options[-1:]
