"""Turns a question into a typed query on the event log, using the tagger's output."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from assistant.classifiers.tagger import Tags
from assistant.diary.wording import share_of
from assistant.event_kinds import GROUPS, KINDS, NAMED, NOT_SPENT, OTHER
from assistant.language import amounts
from assistant.language.days import Period
from assistant.language.periods import means_all_time, period_of
from assistant.language.words import terms
from assistant.store.events import LoggedEvent
from assistant.store.store import Store

_LIKELY = 0.6
_NAMES_IT = 0.7  # The share of a topic's words that an event must have.
_OF_MONEY = re.compile(r"(?i)\b(?:spen[dt]\w*|cost\w*|pa(?:y|id)|money|budget\w*|expens\w+|outgoings)\b|[£$€₹]")
_BY_UNIT = re.compile(
    r"(?i)\b(?:which|what|per|a|each|best|worst|biggest|many) (day|week|month|year)s?\b|\b(dai|week|month|year)ly\b"
)


@dataclass(frozen=True)
class Topic:
    words: str
    kinds: tuple[str, ...] = ()  # Empty if events can only be matched by `words`.

    def fits(self, kind: str, what: str) -> bool:
        # "Tram fare" is about an event that says only "tram".
        return kind in self.kinds or share_of(self.words, what) >= _NAMES_IT or self._is_named_by(what)

    def _is_named_by(self, what: str) -> bool:
        return not self.kinds and share_of(what, self.words) > 0.99 and share_of(self.words, what) >= 0.5


@dataclass(frozen=True)
class LogQuery:
    asks: str  # A label from the tagger's question head.
    topics: tuple[Topic, ...] = ()  # Empty means everything.
    periods: tuple[Period, ...] = ()  # Empty means all time.
    unread_period: str = ""  # The words of a period that could not be parsed.
    wants_money: bool = False
    unit: str = ""  # The unit in which the answer is wanted.
    per: str = ""  # day, week, month or year

    @property
    def subject(self) -> str:
        return " and ".join(topic.words for topic in self.topics)

    def chosen_from(self, events: Sequence[LoggedEvent]) -> list[LoggedEvent]:
        """The events that match the query, without struck-out ones."""
        fits = {each: self.fits(*each) for each in {(event.kind, event.what) for event in events}}
        return [event for event in events if not event.struck and fits[event.kind, event.what]]

    def fits(self, kind: str, what: str) -> bool:
        if self.topics:
            return any(topic.fits(kind, what) for topic in self.topics)
        return not self.wants_money or kind not in NOT_SPENT


def week_start(store: Store) -> int:
    """The week's first day: 0 for Monday, 6 for Sunday. By default it is Sunday for those who spend dollars."""
    chosen = store.settings["diary.week_starts"]
    is_sunday = store.events.usual_unit(amounts.CURRENCIES) == "$" if chosen == "automatic" else chosen == "sunday"
    return 6 if is_sunday else 0


def asked_by(tags: Tags) -> str:
    """The likeliest kind of question about the log, the lists or the day, or "" if the message asks none."""
    kinds = {name: share for name, share in tags.questions.items() if name != "none"}
    return max(kinds, key=kinds.__getitem__) if sum(kinds.values()) >= _LIKELY else ""


def query_of(text: str, tags: Tags, today: date, first_weekday: int, before: LogQuery | None = None) -> LogQuery:
    """Builds a message's query. A short follow-up inherits what it omits from `before`, the previous query."""
    asks, said = asked_by(tags), [text[slice(*span)] for span in tags.periods]
    if said[1:] and asks != "compare":  # Only a comparison has two periods; here the tagger split one.
        said = [text[tags.periods[0][0] : tags.periods[-1][1]]]
    unit = next((each for each in ("week", "month", "year") if each in " ".join(said).lower()), "")
    # In "this week than last", the second period leaves its unit out.
    said = [f"{words} {unit}" if words.lower() in ("last", "this", "the last") else words for words in said]
    periods = {words: period_of(words, today, future=asks == "day", week_start=first_weekday) for words in said}
    per = _BY_UNIT.search(text)
    query = LogQuery(
        asks,
        tuple(_topic(text[slice(*span)], kind) for span, kind in tags.topics),
        tuple(filter(None, periods.values())),
        next((words for words, period in periods.items() if not period and not means_all_time(words)), ""),
        bool(_OF_MONEY.search(text)) and not re.search(r"(?i)how (?:long|much time|many (?:hours|min))", text),
        amounts.unit_named_in(text),
        (per[1] or per[2]).lower().replace("dai", "day") if per else "",
    )
    if not before or (query.topics and said) or len(terms(text)) > 4:
        return query
    if not query.topics and not query.wants_money:
        query = replace(query, topics=before.topics, wants_money=before.wants_money)
    keeps_its_period = not said and asks not in ("last", "happened") and len(terms(text)) <= 2
    return replace(query, periods=before.periods) if keeps_its_period else query


def _topic(words: str, kind: str) -> Topic:
    """Builds a topic. If the words name a kind or a group, that overrides the tagger's guess, `kind`."""
    own = next((name for name in (*GROUPS, *KINDS) if terms(words) == terms(name.replace("_", " "))), kind)
    return Topic(words, GROUPS.get(own) or (() if own in (NAMED, OTHER) else (own,)))
