"""Proposes lessons and patterns from repeated evidence. Each waits in Review, and does nothing until accepted."""

import re
from collections import defaultdict
from dataclasses import dataclass

from assistant.language import english
from assistant.language.days import WEEKDAYS, day_of
from assistant.language.text import Span, is_damaged
from assistant.language.words import CALENDAR_WORDS, commonness, content_words, stem
from assistant.store.records import DAY, Message
from assistant.store.store import Store

_ENOUGH = 3
_LOOKS_BACK_DAYS = 120
_MOST_MESSAGES = 3000
_ON_ONE_WEEKDAY = 0.8
_TOPIC_WORD = 5.0
_MOST_PATTERNS = 3
_LONGEST_REMARK = 120
_LESSON = "Learn from what I said about your replies: “{}”"

Evidence = list[tuple[Message, Span]]


@dataclass(frozen=True)
class Proposal:
    text: str
    category: str
    evidence: Evidence


def proposals(store: Store) -> list[Proposal]:
    messages = store.lookups.unspent_remarks(store.clock() - _LOOKS_BACK_DAYS * DAY, _MOST_MESSAGES)
    settings, known = store.settings, {fact.text for fact in store.facts.derived()}
    unwanted = {stem(word) for topic in settings["learning.never_topics"] for word in content_words(topic)}
    found = [*_lessons(messages), *_patterns(messages, unwanted)] if settings["learning.mode"] != "off" else []
    return [
        each for each in found if each.text not in known and each.category not in settings["learning.never_categories"]
    ]


def propose(store: Store, proposal: Proposal) -> None:
    with store.transaction():
        if not all(store.log.is_unchanged(message) for message, _ in proposal.evidence):
            return
        latest = max(message.at for message, _ in proposal.evidence)
        fact_id = store.facts.insert(proposal.text, proposal.category, latest, status="review", derived=True)
        for message, span in proposal.evidence:
            store.facts.add_evidence(fact_id, message, span)


def _lessons(messages: list[Message]) -> list[Proposal]:
    """Proposes lessons in the user's own words, from one thumbs-down with a reason or three remarks of one kind."""
    reasons: dict[str, Evidence] = defaultdict(list)
    remarks: dict[str, Evidence] = defaultdict(list)
    for message in messages:
        if message.role == "assistant" and message.outcome == "failed" and _is_a_remark(message.feedback):
            reasons[message.feedback].append((message, (0, 0)))
        elif message.role == "user" and _is_a_remark(message.text):
            for kind in english.lessons_in(message.text):
                remarks[kind].append((message, (0, len(message.text))))
    repeated = {found[0][0].text: found for found in remarks.values() if len(found) >= _ENOUGH}
    return [Proposal(_LESSON.format(words), "instruction", found) for words, found in (reasons | repeated).items()]


def _is_a_remark(text: str) -> bool:
    return len(text) < _LONGEST_REMARK and bool(english.own_sentences(text)) and not is_damaged(text)


def _patterns(messages: list[Message], unwanted: set[str]) -> list[Proposal]:
    mentions: dict[str, Evidence] = defaultdict(list)
    for message in (message for message in messages if message.role == "user" and len(message.text) < 400):
        for start, stop in english.own_sentences(message.text):
            for word in re.compile(r"[^\W\d_]{4,}").finditer(message.text, start, stop):
                if (
                    content_words(word[0])
                    and word[0].lower() not in CALENDAR_WORDS
                    and commonness(word[0]) < _TOPIC_WORD
                ):
                    mentions[stem(word[0].lower())].append((message, word.span()))
    found = []
    explained: set[int] = set()
    for term, evidence in sorted(mentions.items(), key=lambda item: -len(item[1])):
        days = {day_of(message.at) for message, _ in evidence}
        weekday = max(range(7), key=lambda number: sum(day.weekday() == number for day in days))
        on_the_day = [(message, span) for message, span in evidence if day_of(message.at).weekday() == weekday]
        weeks, ids = len({day_of(message.at) for message, _ in on_the_day}), {message.id for message, _ in on_the_day}
        if weeks >= _ENOUGH and weeks >= _ON_ONE_WEEKDAY * len(days) and term not in unwanted and not ids & explained:
            message, (start, stop) = on_the_day[0]
            found.append(
                Proposal(
                    f"I often ask about “{message.text[start:stop]}” on {WEEKDAYS[weekday].title()}s.",
                    "preference",
                    on_the_day,
                )
            )
            explained |= ids
    return found[:_MOST_PATTERNS]
