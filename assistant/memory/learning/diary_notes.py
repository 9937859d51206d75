"""Turns the tagger's output into notes of events and list changes, and saves them."""

import re
from collections.abc import Iterable
from dataclasses import replace

from assistant.classifiers.tagger import Claim, Tags
from assistant.diary import lists, log, questions
from assistant.event_kinds import KINDS, OTHER, TRAVELLED
from assistant.language import amounts
from assistant.language.days import day_of
from assistant.language.sentences import sentences
from assistant.language.text import BLANK, Span, blanked, overlaps
from assistant.language.words import commonness, content_words, numbers
from assistant.memory.learning.notes import period_of
from assistant.store.events import EventNote
from assistant.store.lists import ListNote
from assistant.store.records import Message
from assistant.store.store import Store

DiaryNote = EventNote | ListNote
_CHANGES = {"changes": "again"}
_NEAR = 30  # characters
_EVERYDAY = 4.0  # Words such as "spent" and "bought" are commoner than this.


def event_note(claim: Claim, tags: Tags, message: Message) -> EventNote:
    text = message.text
    others = [each.span for each in tags.claims if each != claim and each.probability >= 0.5]
    figures, times = (_own_slots(claim.span, others, tags.spans_of(kind), text) for kind in ("amount", "time"))
    figures = figures or _own_slots(claim.span, others, tags.doubtful_spans_of("amount"), text)
    # "Yesterday I ran, and then swam" dates both.
    opening = [start for start, stop in sentences(text) if start <= claim.span[0] < stop]
    times = times or [span for span in tags.spans_of("time") if span[0] in opening]
    start, stop = min(span[0] for span in [claim.span, *figures]), max(span[1] for span in [claim.span, *figures])
    what = _what(claim, tags, blanked(text, [*figures, *times]))
    note = event_from(
        (start, stop),
        what if content_words(what) else KINDS[claim.event_kind].lower(),
        [text[slice(*span)] for span in figures],
        text[slice(*times[0])] if times else "",
        message,
        claim.event_kind,
    )
    wrong = numbers(blanked(text, [*figures, *times]))[:1] if claim.change == "corrects" else []
    wrong_amount = amounts.amount_in(wrong[0]) if wrong else None
    change = _CHANGES.get(claim.change, claim.change)
    return replace(note, change=change, wrong_amount=wrong_amount.number if wrong_amount else None)


def _what(claim: Claim, tags: Tags, text: str) -> str:
    """The event's description, from its first rare word to its last, so either finds "pizza from Luigi's"."""
    words = re.compile(r"[^\W\d_]+").finditer(text, *claim.span)
    telling = [*claim.values, *(word.span() for word in words if commonness(word[0].lower()) < _EVERYDAY)]
    telling += [person.span for person in tags.people if person.span and overlaps(person.span, [claim.span])]
    start, stop = (min(telling)[0], max(span[1] for span in telling)) if claim.values else claim.span
    return " ".join(text[start:stop].replace(BLANK, " ").split()).strip(" ,")


def event_from(span: Span, what: str, figures: list[str], time: str, message: Message, kind: str = OTHER) -> EventNote:
    """Builds an event's note. Given two amounts, such as "5k" and "28 min", it stores the duration separately."""
    period = period_of(time, message.at, is_undated=message.undated) if time else None
    today = day_of(message.at)
    day = (
        min(period.first, today)
        if period and not message.undated
        else period.first
        if period
        else None
        if message.undated
        else today
    )
    read = (
        amounts.amount_in(each, is_a_distance=kind in TRAVELLED, is_a_weight=kind == "measurement") for each in figures
    )
    found = sorted(
        filter(None, read), key=lambda each: (each.unit in ("h", "min"), each.unit not in amounts.CURRENCIES)
    )
    lasted = [amounts.converted(each.number, each.unit, "min") for each in found[1:] if each.unit in ("h", "min")]
    number, unit = found[0] if found else (None, "")
    return EventNote(
        span, day.isoformat() if day else None, what, number, unit, kind, bool(period), next(iter(lasted), None)
    )


def list_notes(tags: Tags, message: Message) -> list[ListNote]:
    """The notes of a message's list changes. Each item goes on the list that is named nearest to it."""
    text, names = message.text, tags.spans_of("list")
    items = [each for each in tags.slots if each.kind in ("add", "done", "drop")]
    items = [each for each in items if each.kind == "add" or content_words(text[slice(*each.span)])]

    def name_near(item: Span, is_new: bool) -> str:
        # In "dentist done. add foil to shopping", the list name applies only to the second sentence.
        near = [
            name
            for name in names
            if _in_one_sentence(name, item, text) or (is_new and name[0] < item[0]) or len(items) == 1
        ]
        return text[slice(*min(near or names * is_new, key=lambda name: abs(name[0] - item[0]), default=(0, 0)))]

    def due_day(item: Span) -> str | None:
        others = [each.span for each in items if each.span != item] + [
            each.span for each in tags.claims if each.is_an_event
        ]
        times = _own_slots(item, others, tags.spans_of("time"), text)
        period = (
            period_of(text[slice(*times[0])], message.at, future=True, is_undated=message.undated) if times else None
        )
        return period.last.isoformat() if period else None

    notes = [
        ListNote(
            span,
            kind,
            name_near(span, kind == "add"),
            text[slice(*span)],
            span in tags.tasks,
            due_day(span) if kind == "add" else None,
        )
        for kind, span, *_ in items
    ]
    notes += [
        ListNote(span, kind, "", text[slice(*span)], is_doubtful=True)
        for kind, span, *_ in tags.doubtful_slots
        if kind in ("done", "drop")
    ]
    clears = questions.asked_by(tags) == "clear"
    return [ListNote((0, len(text)), "clear", text[slice(*names[0])] if names else "", "")] * clears + notes


def save(store: Store, message: Message, notes: Iterable[DiaryNote], skipped: list[Span]) -> None:
    """Saves the notes, except those that overlap skipped spans, blocked spans, or a saved note of the same type."""
    events, changes = store.events.told_in([message.id]), store.lists.told_in([message.id])
    notes = [note for note in notes if not overlaps(note.span, [*skipped, *message.blocked_spans])]
    taken = [(row.start, row.stop) for row in events]
    log.note(store, message, [each for each in notes if isinstance(each, EventNote) and not overlaps(each.span, taken)])
    taken = [(row.start, row.stop) for row in changes]
    lists.note(
        store, message, [each for each in notes if isinstance(each, ListNote) and not overlaps(each.span, taken)]
    )


def _own_slots(span: Span, others: list[Span], slots: list[Span], text: str) -> list[Span]:
    """The slots that overlap the span, or else the nearest one that is close by and no nearer to any of `others`."""

    def gap(first: Span, second: Span) -> int:
        return max(first[0] - second[1], second[0] - first[1], 0)

    inside = [slot for slot in slots if overlaps(slot, [span])]
    free = [
        slot
        for slot in slots
        if gap(slot, span) <= _NEAR and all(gap(slot, span) <= gap(slot, other) for other in others)
    ]
    return inside or sorted(free, key=lambda slot: gap(slot, span))[:1]


def _in_one_sentence(first: Span, second: Span, text: str) -> bool:
    return any(overlaps(first, [sentence]) and overlaps(second, [sentence]) for sentence in sentences(text))
