"""Keeps the topics and categories that the user has blocked from reaching the model.

A row is checked when it is first needed, so a newly blocked topic takes effect at once, however large the store.
"""

from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from assistant.attributes import attribute_named
from assistant.classifiers import tagger
from assistant.classifiers import topics as topic_model
from assistant.classifiers.tagger import Tags
from assistant.classifiers.tagger_heads import EVENT
from assistant.diary import lists
from assistant.event_kinds import ON_HEALTH
from assistant.language import english
from assistant.language.likeness import coverage, keys_of, matches
from assistant.language.sentences import sentences
from assistant.language.text import LONG_MESSAGE, Span, overlaps, without
from assistant.memory.repeats import body_of, reply_sentences_repeating, says_nothing_else
from assistant.store.records import Hit, Message
from assistant.store.store import Store
from assistant.store.uses import references_of
from assistant.store.visibility import MEMORY, SCREEN
from models.protocols import Encoders, Turn

Row = TypeVar("Row")
_ON_THE_TOPIC = 0.25  # It is low, as keeping an unwanted fact is worse than missing one.
_MAY_BE_OF_THE_KIND = 0.3
_FACTS_AT_ONCE = 32
_MOST_JUDGED = 24  # sentences of one message; the rest are checked by their words alone


def screen_facts(store: Store, encoders: Encoders) -> None:
    topics = store.settings["learning.never_topics"]
    while topics and (facts := store.facts.unscreened(_FACTS_AT_ONCE)):
        verdicts = _are_on_a_topic([fact.text for fact in facts], topics, encoders)
        with store.transaction():
            if store.settings["learning.never_topics"] != topics:
                return screen_facts(store, encoders)
            for fact, barred in zip(facts, verdicts, strict=True):
                store.blocked_spans.bar_fact(fact.id, barred)
    return None


def screen_messages(store: Store, encoders: Encoders, ids: Iterable[int]) -> bool:
    """Finds and stores the blocked spans of the messages not yet checked. True if any were found."""
    topic_filter = _bars(store)
    if not any(topic_filter):
        return False
    changed = False
    for message in sorted(store.log.by_id(ids, SCREEN).values(), key=lambda message: message.id):
        if message.barred is None:
            own_words = message.role in ("user", "summary")
            spans = _in_own_words(store, encoders, message) if own_words else _in_reply(store, encoders, message)
            with store.transaction():
                if _bars(store) == topic_filter:
                    store.blocked_spans.bar_in_message(message.id, spans)
            changed |= bool(spans)
    return changed


def off_barred_topics(store: Store, encoders: Encoders | None, passages: list[Hit]) -> list[Hit]:
    """The document passages that are on no blocked topic. With no encoders, they are checked by words alone."""
    topics = store.settings["learning.never_topics"]
    passages = [hit for hit in passages if not _names_a_topic(hit.text, topics)]
    if not encoders:
        return passages
    verdicts = _are_on_a_topic([hit.text for hit in passages], topics, encoders)
    return [hit for hit, is_barred in zip(passages, verdicts, strict=True) if not is_barred]


def off_barred(store: Store, encoders: Encoders, rows: list[Row], text_of: Callable[[Row], str]) -> list[Row]:
    """The rows whose short text is on no blocked topic."""
    texts = list(set(map(text_of, rows)))
    is_barred = dict(zip(texts, _are_on_a_topic(texts, store.settings["learning.never_topics"], encoders), strict=True))
    return [row for row in rows if not is_barred[text_of(row)]]


def list_items(store: Store, encoders: Encoders) -> list[lists.Item]:
    """The items on every list, once the messages behind them have been screened."""
    screen_messages(store, encoders, (each.message_id or 0 for each in store.lists.everything(MEMORY)))
    return lists.items(store, MEMORY)


def open_items(store: Store, encoders: Encoders, items: Iterable[lists.Item]) -> list[lists.Item]:
    """The list items that are not done, and are on no blocked topic."""
    return off_barred(store, encoders, [item for item in items if not item.done], lambda item: item.text)


def are_set(store: Store) -> bool:
    return any(_bars(store))


def _bars(store: Store) -> tuple[list[str], list[str]]:
    return store.settings["learning.never_topics"], store.settings["learning.never_categories"]


def of_kinds(tags: Tags, kinds: Collection[str]) -> list[Span]:
    """The spans of the claims and people that may be in one of the categories `kinds`. Health includes safety."""
    kinds = {*kinds, "safety"} if "health" in kinds else set(kinds)
    spans = [person.span for person in tags.people if person.span and "people" in kinds]
    for claim in tags.claims:
        shares = claim.attributes | {claim.attribute: 1.0}
        if claim.attribute == EVENT:
            shares = {"condition" if claim.event_kind in ON_HEALTH else "history": 1.0}
        if (
            sum(share for name, share in shares.items() if attribute_named(name).category in kinds)
            >= _MAY_BE_OF_THE_KIND
        ):
            spans.append(claim.span)
    return spans


def _in_own_words(store: Store, encoders: Encoders, message: Message) -> list[Span]:
    topics, kinds = _bars(store)
    reply, earlier = (store.log.previous(message, role, SCREEN) for role in ("assistant", "user"))
    (tags,) = tagger.read([Turn(message.text, earlier.text if earlier else "", reply.text if reply else "")], encoders)
    stated = [claim.span for claim in tags.claims]
    # A question can give as much away as a statement.
    said = stated + [span for span in sentences(message.text) if not overlaps(span, stated)]
    texts = [message.text[slice(*span)][:LONG_MESSAGE] for span in said[:_MOST_JUDGED]]
    barred = [span for span, verdict in zip(said, _are_on_a_topic(texts, topics, encoders), strict=False) if verdict]
    return barred + _naming_a_topic(message, topics, stated) + of_kinds(tags, kinds)


def _in_reply(store: Store, encoders: Encoders, reply: Message) -> list[Span]:
    spans = _naming_a_topic(reply, _bars(store)[0], [])
    references = references_of(store.log, [reply.id])
    sources = [each.target_id for each in references if each.kind != "fact"]
    question = store.log.question_of(reply)
    sources += [question.id] if question else []
    screen_facts(store, encoders)
    screen_messages(store, encoders, sources)
    for source in store.log.by_id(sources, SCREEN).values():
        if (
            question
            and source.id == question.id
            and source.blocked_spans
            and says_nothing_else(source, source.blocked_spans)
        ):
            return [body_of(reply)]
        spans += reply_sentences_repeating(
            reply, " ".join(source.text[start:stop] for start, stop in source.blocked_spans)
        )
    return spans + [
        span
        for fact in store.facts.used_by(reply.id)
        if fact.barred
        for span in reply_sentences_repeating(reply, fact.text)
    ]


def _naming_a_topic(message: Message, topics: list[str], stated: list[Span]) -> list[Span]:
    spans = without(sentences(message.text), stated) if topics else []
    return [span for span in spans if _names_a_topic(message.text[slice(*span)], topics)]


def _names_a_topic(text: str, topics: list[str]) -> bool:
    return any(coverage(keys_of(topic), matches(keys_of(topic), text)) > 0.99 for topic in topics)


def _are_on_a_topic(texts: list[str], topics: list[str], encoders: Encoders) -> list[bool]:
    if not texts or not topics:
        return [False] * len(texts)
    judged = topic_model.probabilities([(topic, text) for text in texts for topic in topics], encoders)
    by_meaning = [max(judged[at : at + len(topics)]) >= _ON_THE_TOPIC for at in range(0, len(judged), len(topics))]
    if kinds := [kind for topic in topics for kind in english.categories_named(topic)]:  # "Health" is a category too.
        by_kind = [bool(of_kinds(tags, kinds)) for tags in tagger.read([Turn(text) for text in texts], encoders)]
        by_meaning = [any(verdicts) for verdicts in zip(by_meaning, by_kind, strict=True)]
    return [bool(verdict) or _names_a_topic(text, topics) for text, verdict in zip(texts, by_meaning, strict=True)]
