"""The record types that the store returns."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import datetime
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from assistant.attributes import VITAL
from assistant.language.days import timestamp_in
from assistant.language.sentences import passages
from assistant.language.text import Span, readable

Clock = Callable[[], float]
# What a transaction changed. "erased" and "scrubbed" mark an erasure's two stages; "status" is for background work.
Change = Literal[
    "chats", "messages", "facts", "settings", "models", "documents", "reminders", "spaces", "connections",
    "diary", "calendars", "jobs", "blocked", "erased", "scrubbed", "status",
]  # fmt: skip
DAY = 86_400
DEFAULT_SPACE = 1
_PASSAGE_CHARACTERS = 700
_OF_THE_HEADING = 120  # characters


def columns(record: type, table: str) -> str:
    return ", ".join(f"{table}.{field.name}" for field in fields(record))


@dataclass(frozen=True)
class Space:
    id: int
    name: str


@dataclass(frozen=True)
class Chat:
    id: int
    title: str
    updated_at: float
    memory_on: bool
    window_start: int
    summary: str | None
    draft: str
    thinks: bool  # Whether the model may think before it replies.
    space_id: int
    pinned: bool

    @property
    def temporary(self) -> bool:
        return self.id < 0


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    chat_id: int | None
    role: str
    at: float
    state: str
    hidden: bool
    ref: str | None
    sentiment: str | None
    outcome: str | None
    feedback: str
    entities: str
    text: str
    thinking: str
    undated: bool
    withheld: str
    barred: str | None

    @property
    def undone_spans(self) -> list[Span]:
        return [(start, stop) for start, stop in json.loads(self.withheld)]

    @property
    def blocked_spans(self) -> list[Span]:
        """The spans that no model may see: the undone spans, and those on a never-topic."""
        if self.withheld == "[]" and self.barred in (None, "[]"):
            return []
        return [(start, stop) for start, stop in json.loads(self.withheld) + json.loads(self.barred or "[]")]


@dataclass(frozen=True, slots=True)
class Fact:
    id: int
    status: str
    category: str
    importance: float
    pinned: bool
    edited: bool
    learned_at: float
    valid_from: float
    valid_until: float | None
    said_at: float
    touched_at: float
    reinforced: int
    event_date: str | None
    replaced_by: int | None
    conflicts_with: int | None
    derived: bool
    by_hand: bool
    barred: bool | None  # Blocked by a never-topic. None until it has been checked.
    space_id: int
    everywhere: bool  # The user has marked it as one for every space.
    followed_up: bool  # The user has been asked how it went.
    added_by: str  # The name of the app that suggested it.
    subject_id: int | None  # None for the user.
    subject: str  # Their name or relation, as the text has it.
    relation: str  # The subject's, if the text gives it.
    attribute: str  # One of ATTRIBUTES, once the fact has been tagged.
    value: str
    change: str  # states, changes, ends or corrects
    tagged: bool
    off_card: bool  # The user keeps it off the card.
    text: str

    @property
    def ended(self) -> bool:
        return self.status in ("outdated", "retracted")

    @property
    def is_protected(self) -> bool:
        """True if the user edited, pinned or shared it across spaces. Only they may then replace it."""
        return bool(self.edited or self.pinned or self.everywhere)

    @property
    def is_vital(self) -> bool:
        """True for a danger or a medicine, which only the user may end."""
        return self.category == "safety" or (self.attribute in VITAL and self.change != "ends")


def unsaved_fact(text: str, category: str, said_at: float, **values: Any) -> Fact:
    """A current fact with no id, to compare with stored ones."""
    blank: dict[str, Any] = dict.fromkeys(field.name for field in fields(Fact))
    blank.update(id=0, status="current", text=text, category=category, said_at=said_at)
    return Fact(**blank | values)


class Link(NamedTuple):
    """How a later fact relates to an earlier one."""

    earlier_id: int
    later_id: int | None  # None once that fact has expired.
    kind: str  # replaces, corrects, conflicts or coexists
    decided_by: str  # rules, tagger, chat model or user
    certainty: float
    at: float  # When the change took effect.


class Standing(NamedTuple):
    """A fact's status, as derived from its links."""

    status: str
    replaced_by: int | None = None
    conflicts_with: int | None = None
    ended_at: float | None = None


@dataclass(frozen=True)
class Source:
    message_id: int | None  # None once the message has expired or was deleted.
    chat_id: int | None
    ref: str | None
    at: float
    span: Span
    quote: str


class Taught(NamedTuple):
    """A fact, with the message and the span that it was learned from."""

    message_id: int
    span: Span
    fact: Fact


@dataclass(frozen=True)
class Folder:
    id: int
    reachable: bool
    identity: str
    path: str


@dataclass(frozen=True)
class Document:
    id: int
    folder_id: int | None
    chat_id: int | None
    state: str  # unread, read, failed or gone
    stamp: str
    device: str
    checksum: str
    reason: str  # Why it failed, or what could not be read of it.
    path: str  # Or only a name, for a pasted picture.
    reader_version: int
    progress: float  # The share of its pages that has been read, while it is unread.
    pages: int
    indexed_pages: int

    @property
    def name(self) -> str:
        return PurePath(self.path).name

    @property
    def status(self) -> str:
        if self.state == "failed":
            return "failed"
        return "ready" if self.state == "read" and self.indexed_pages == self.pages else "waiting"


@dataclass(frozen=True)
class Page:
    id: int
    document_id: int
    number: int | None
    added_at: float
    path: str
    heading: str
    text: str

    @property
    def passages(self) -> list[Span]:
        """The spans of the passages into which the page is split for search and quoting."""
        return passages(self.text, _PASSAGE_CHARACTERS)


@dataclass(frozen=True)
class Reminder:
    id: int
    space_id: int
    fact_id: int | None
    done: bool
    wall: str | None  # ISO 8601 with no offset, so that it follows the clock across summer time and travel.
    fixed_at: float | None  # The end of a timer or a snooze.
    repeat: str | None
    rang_at: float | None
    armed: bool  # It has yet to ring for the time that it now has.
    text: str
    zone: str | None = None  # The IANA zone whose clock `wall` is on, if not the computer's.
    skips: str = ""  # The days that a repeat skips, space-separated, in the format of reminders/recurrence.py.

    @property
    def due_at(self) -> float | None:
        return self.fixed_at or (timestamp_in(datetime.fromisoformat(self.wall), self.zone) if self.wall else None)


@dataclass(frozen=True)
class Hit:
    """One result of recall: a fact, a message or a document's passage."""

    kind: str  # fact, message, summary, experience or document
    id: int
    text: str
    at: float
    score: float
    ref: str | None = None
    role: str = "user"
    chat_id: int | None = None
    spans: tuple[Span, ...] = ()  # The parts of a message that `text` quotes.
    outdated: bool = False
    newest: bool = False  # An earlier hit beside it may give another value for the same thing.
    is_weak: bool = False  # It was only among the nearest, and may be irrelevant.
    card: bool = False  # It is on the card.
    event_date: str | None = None  # Of a fact that is about a day.
    relevance: float | None = None  # The reranker's logit, where it ran.
    similarity: float = 0.0
    bearing: float | None = None  # The tagger's probability that the reply needs it, where that was judged.
    related: float = 0.0  # The tagger's probability that it is on the topic, but lacks what was asked for.
    # The rest are for a document's passage, whose `id` is that of its page.
    document_id: int | None = None
    file: str | None = None
    page: int | None = None
    heading: str = ""
    is_translated: bool = False  # It is not in the query's language, so `similarity` is the multilingual model's.
    is_rows: bool = False  # Its text is rows of a table that a query picked.

    @property
    def key(self) -> tuple[str, int]:
        return (f"passage at {self.spans[0][0]}" if self.file else self.kind), self.id

    @property
    def is_a_message(self) -> bool:
        return self.kind not in ("fact", "document")

    @property
    def with_heading(self) -> str:
        """The passage's text with its heading in front, as the models read it."""
        heading = self.heading[-_OF_THE_HEADING:]
        return f"{heading}\n{self.text}" if heading and not self.text.startswith(heading) else self.text

    @property
    def citation(self) -> str:
        name = PurePath(self.file or "").name
        return f"{name}, page {self.page}" if self.page else name


def fact_hit(fact: Fact, score: float = 0.0) -> Hit:
    return Hit("fact", fact.id, fact.text, fact.said_at, score, outdated=fact.ended, event_date=fact.event_date)


def page_hit(page: Page, span: Span, score: float = 0.0) -> Hit:
    hit = Hit("document", page.id, page.text[slice(*span)], page.added_at, score, role="document", spans=(span,))
    return replace(hit, document_id=page.document_id, file=page.path, page=page.number, heading=page.heading)


def message_hit(message: Message, spans: tuple[Span, ...], score: float = 0.0) -> Hit:
    kind = "summary" if message.role == "summary" else "message"
    text = readable(" ".join(message.text[start:stop] for start, stop in spans))
    return Hit(kind, message.id, text, message.at, score, message.ref, message.role, message.chat_id, spans)
