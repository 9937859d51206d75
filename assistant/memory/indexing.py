"""Computes embeddings for messages and facts, and annotates messages with their names and sentiment."""

import re
from functools import cache
from threading import Event
from typing import Any

from assistant.errors import Cancelled
from assistant.language.sentences import passages
from assistant.language.text import readable
from assistant.language.words import commonness, names, terms
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from models.protocols import Encoders, Vectors

_MESSAGES = 16
_CHARACTERS_A_CALL = 2000  # About half a second of work, so a reply never waits longer for the encoder.
_MAX_PASSAGES = 200  # The rest of a huge paste is found by keyword alone.
_STRONG_MOOD = 0.4
_IN_GREETINGS = terms("Sir Madam Happy New Year Best Kind Regards Sincerely Faithfully Thanks")


def embed_pending_facts(store: Store, encoders: Encoders) -> bool:
    pending = store.facts.unembedded(_MESSAGES) if encoders.is_complete else []
    if not pending:
        return False
    vectors = encoders.embed([fact.text for fact in pending], "passage")
    with store.transaction("facts"):
        fresh = store.facts.by_id((fact.id for fact in pending), SCREEN)
        for fact, vector in zip(pending, vectors, strict=True):
            if fact.id in fresh and fresh[fact.id].text == fact.text:
                store.fact_index.add(fact.id, vector)
    return True


def index_next_messages(store: Store, encoders: Encoders, cancel: Event) -> int:
    store = store.whole
    messages, size = [], 0
    for message in store.jobs.next("index", _MESSAGES) if encoders.is_complete else []:
        if size > _CHARACTERS_A_CALL:
            break
        messages.append(message)
        size += len(message.text)
    if not messages:
        return 0
    spans = {message.id: passages(message.text[: _MAX_PASSAGES * 420]) for message in messages}
    texts = [readable(message.text[start:stop]) for message in messages for start, stop in spans[message.id]]
    vectors = iter(_embed_in_turns(texts, encoders, cancel))
    with store.transaction():
        for message in messages:
            own = [(span, next(vectors)) for span in spans[message.id]]
            if store.jobs.finish("index", message):
                for (start, stop), vector in own:
                    store.passage_index.add(message.id, start, stop, vector)
                opening = message.text[:2000]
                mood = _sentiment(opening) if message.role == "user" else None
                store.log.annotate(message.id, "\n".join(_entities(opening)[:12]), mood)
    return len(messages)


def _embed_in_turns(texts: list[str], encoders: Encoders, cancel: Event) -> list[Vectors]:
    vectors: list[Vectors] = []
    batch: list[str] = []
    for position, text in enumerate(texts, 1):
        batch.append(text)
        if position == len(texts) or sum(map(len, batch)) > _CHARACTERS_A_CALL:
            if cancel.is_set():
                raise Cancelled
            vectors.extend(encoders.embed(batch, "passage"))
            batch = []
    return vectors


def _entities(text: str) -> list[str]:
    """The names in the text, except the capitalised words of a letter's greeting or sign-off."""
    found = (re.sub(r"^(?:Dear|Hello|Hi) ?", "", name) for name in names(text))
    return [name for name in found if name and not terms(name) <= _IN_GREETINGS]


def _sentiment(text: str) -> str:
    score = _analyser().polarity_scores(text)["compound"]
    if abs(score) < _STRONG_MOOD:
        return "neutral"
    return "positive" if score > 0 else "negative"


@cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()
    # VADER's lexicon has old chat slang, in which a Kia is "killed in action".
    slang = [word for word in analyser.lexicon if word.isalpha() and len(word) <= 3 and commonness(word) < 3.6]
    for word in slang:
        del analyser.lexicon[word]
    return analyser
