"""Summaries made of the user's own sentences. They cost no model call, and cannot say what the sources do not."""

from collections import Counter
from typing import NamedTuple

from assistant.language import english
from assistant.language.text import Span, is_damaged, overlaps
from assistant.language.words import names, numbers, terms
from assistant.store.records import Message
from assistant.store.store import Store

_LONGEST_SENTENCE = 220
_MOST_MESSAGES = 400


class Sentence(NamedTuple):
    message: Message
    span: Span

    @property
    def text(self) -> str:
        return self.message.text[slice(*self.span)]


def key_sentences(store: Store, messages: list[Message], characters: int) -> list[Sentence]:
    """The sentences that cover most of what the user said, in the order they were said."""
    weights = _weighted_sentences(store, [message for message in messages if message.role == "user"])
    terms_of = {sentence: terms(sentence.text) for sentence in weights}
    counts = Counter(term for found in terms_of.values() for term in found)
    chosen: list[Sentence] = []
    covered: set[str] = set()

    def gain(sentence: Sentence) -> float:
        news = sum(min(counts[term], 3) ** 0.5 for term in terms_of[sentence] - covered)
        return weights[sentence] * news / (len(terms_of[sentence]) + 2)

    while fitting := [each for each in weights if len(each.text) < characters and len(terms_of[each] - covered) > 1]:
        best = max(fitting, key=gain)
        chosen.append(best)
        covered |= terms_of[best]
        characters -= len(best.text) + 1
    return sorted(chosen, key=lambda sentence: (sentence.message.at, sentence.message.id, sentence.span))


def as_text(chosen: list[Sentence]) -> str:
    return "\n".join(sentence.text for sentence in chosen)


def _weighted_sentences(store: Store, spoken: list[Message]) -> dict[Sentence, float]:
    opening = _MOST_MESSAGES // 8
    spoken = spoken[:opening] + spoken[opening:][-_MOST_MESSAGES:]
    taught = store.facts.spans_in(message.id for message in spoken)
    weights = {}
    for message in spoken:
        for span in english.own_sentences(message.text):
            text = message.text[slice(*span)]
            facts = [each.fact for each in taught if each.message_id == message.id and overlaps(span, [each.span])]
            if len(text) > _LONGEST_SENTENCE or is_damaged(text) or any(fact.status != "current" for fact in facts):
                continue
            tells = english.mentions_self(text) and not english.is_question(text)
            weights[Sentence(message, span)] = 1 + tells + bool(facts) + (0.5 if names(text) or numbers(text) else 0)
    return weights
