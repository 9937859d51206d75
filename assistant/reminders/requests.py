"""Finds what a message asks of reminders. Only the user's own words count, never quoted or pasted ones."""

import re
from dataclasses import replace
from datetime import date
from functools import cache
from typing import NamedTuple

from assistant.classifiers import tagger
from assistant.classifiers.reminder_intents import intent_of
from assistant.classifiers.tagger import Tags
from assistant.language import english, translating
from assistant.language.text import Span, overlaps, without
from assistant.language.when import When
from assistant.language.words import content_words, language_of
from models.protocols import Encoders

_LONGEST_MESSAGE, _LONGEST_REQUEST = 1500, 400
_SURE = 0.9
# Words that qualify a schedule. If one is left unparsed, the schedule counts as not understood.
_QUALIFIES = re.compile(
    r"(?i)\b(?:except|excluding|unless|until|till|skip|every|each|not (?:on|in|then)|if"
    r"|whenever|off|weekends?|weekdays?)\b"
)


class Asked(NamedTuple):
    intent: str  # set, list, move, cancel, or answer (a reply that gives only a time)
    text: str
    task: str = ""  # What to be reminded of, for "set".
    whens: tuple[When, ...] = ()  # Its schedule. Each is a reminder of its own.


def requests_in(message: str, today: date, encoders: Encoders | None = None) -> list[Asked]:
    """The reminder requests in a message. Without encoders, only English wording is recognised."""
    if len(message) > _LONGEST_MESSAGE:
        return []
    tags_of = cache(lambda text: tagger.read_one(text, encoders) if encoders and encoders.is_complete else Tags())
    own = [message[start:stop] for start, stop in english.request_sentences(message)]
    short = [text for text in own if len(text) <= _LONGEST_REQUEST]
    found = {text: intent for text in short if (intent := _intent(text, today, tags_of(text)))}
    if len(found) == 1 and len(own) > 1 and set(found.values()) == {"set"}:
        found = {_with_its_context(next(iter(found)), own, today): "set"}
    return [
        _to_set(text, today, tags_of(text)) if intent == "set" else Asked(intent, text)
        for text, intent in found.items()
    ]


def _intent(text: str, today: date, tags: Tags) -> str | None:
    is_english, is_sure = language_of(text) == "en", tags.intents.get("remind", 0) >= _SURE
    if (
        is_sure
        and tags.spans_of("when")
        and (not is_english or english.names_a_reminder(text) or tags.spans_of("task"))
    ):
        return "set" if not is_english or not english.asks_to_recall(text) else None
    if not is_english and is_sure and tags.spans_of("task"):
        return "set"
    if not english.may_concern_reminders(text) or (intent := intent_of(text)) == "none":
        return None
    is_vague = not english.names_a_reminder(text) and not english.schedules_in(text, today)[0][0].says_anything
    return None if intent == "set" and is_vague else intent  # "Schedule my week" is a request for advice.


def _with_its_context(request: str, own: list[str], today: date) -> str:
    """Joins the request to adjacent sentences with its task or time, as in "Dentist on Friday at 3. Remind me"."""
    has_a_thing = english.reminder_text(request, today) != english.reminder_text("Remind me", today)
    position, kept = own.index(request), [request]
    for other in own[max(0, position - 1) : position + 2]:
        if other == request or english.is_question(other) or len(other) > _LONGEST_REQUEST:
            continue
        gives_a_time = english.schedules_in(other, today)[0][0].says_anything or _QUALIFIES.search(other)
        if gives_a_time or (not has_a_thing and own.index(other) < position):
            kept.append(other)
    return " ".join(sorted(kept, key=own.index))


def _to_set(text: str, today: date, tags: Tags) -> Asked:
    """Builds a "set" request from the tagger's task and schedule spans. All of the schedule must be understood."""
    schedule, tasks = tags.spans_of("when"), tags.spans_of("task")
    if not schedule and not (tasks and re.search(r"(?i)\bto $", text[: tasks[0][0]])) and language_of(text) == "en":
        return _by_wording(text, today)
    schedule, tasks = _with_its_own_time(text, _joined(schedule, text), _joined(tasks, text), today)
    schedule, tasks = _with_afterthoughts(text, schedule, tasks, today)
    others = [text[slice(*span)] for span in without([(0, len(text))], [*schedule, *tasks])]
    pieces = (english.without_the_request(text[slice(*span)]).strip(" ,.") for span in _joined(schedule, text))
    whens = _schedules(", ".join(filter(None, pieces)), today)
    task = ", ".join(text[slice(*span)].strip() for span in tasks)
    if _lacks_its_day(whens[0], task, today):
        whens = [replace(when, doubt="day") for when in whens]
    if any(_bears_on_the_time(each, today) for each in others) or _needs_the_rest(whens[0]):
        whens, left = _with_the_rest(text, [*schedule], tasks, today)
        task = task or left
    task = (
        task[0].upper() + task[1:]
        if task
        else english.reminder_text(text, today)
        if language_of(text) == "en"
        else text
    )
    leaning = english.leaning_of(text.lower())
    return Asked("set", text, task, tuple(replace(when, leaning=when.leaning or leaning) for when in whens))


def _with_afterthoughts(text: str, schedule: list[Span], tasks: list[Span], today: date) -> tuple[list[Span], ...]:
    """Extends a repeat's schedule spans over all later text except the task, to catch limits the tagger missed."""
    if not schedule or not _schedules(" ".join(text[slice(*span)] for span in schedule), today)[0].repeat:
        return schedule, tasks
    tasks = [span for span in tasks if span == tasks[0] or span[1] <= schedule[0][0]]
    pieces = without([(schedule[0][0], len(text))], tasks)
    return [span for span in pieces if overlaps(span, schedule) or span[1] == len(text)], tasks


def _with_its_own_time(text: str, schedule: list[Span], tasks: list[Span], today: date) -> tuple[list[Span], ...]:
    """Moves a second time from the schedule's spans to the task's, as with "at 8" in "at 4 to book a table at 8"."""
    if not (schedule and tasks and schedule[0] < tasks[0]):
        return schedule, tasks
    clause = re.compile(r"[^,;.]*(?:\.\d[^,;.]*)*").match(text, tasks[0][0])
    first, rest = _schedules(text[slice(*schedule[0])], today)[0], clause[0] if clause else ""
    if first.clock is None or _QUALIFIES.search(rest) or english.schedules_in(rest, today)[0][0].repeat:
        return schedule, tasks
    if english.when_in(rest, today)[0].clock is None:
        return schedule, tasks
    whole = tasks[0][0], tasks[0][0] + len(rest)
    return [span for span in schedule if not overlaps(span, [whole])], [whole]


def _by_wording(text: str, today: date) -> Asked:
    whens, left = english.schedules_in(text, today)
    unread = _QUALIFIES.search(re.sub(r"(?i)\b(?:off|if)\b", "", left))
    whens = [replace(when, unknown=when.unknown or (unread[0] if unread else None)) for when in whens]
    return Asked("set", text, english.reminder_text(text, today), tuple(whens))


def _schedules(words: str, today: date) -> list[When]:
    """Parses the words as English, or else as the first likely language in which all of them are understood."""
    whens = english.schedules_in(words, today, is_only_a_schedule=True)[0]
    for language in translating.likely_languages(words) if whens[0].unknown else []:
        translated = english.schedules_in(translating.in_english(words, language), today, is_only_a_schedule=True)[0]
        if not translated[0].unknown:  # Where people write the 24-hour clock, "6h45" is the morning.
            leans = translated[0].repeat or language in ("fr", "pt")
            return [replace(when, leaning=when.leaning or ("am" if leans else None)) for when in translated]
    return whens


def _bears_on_the_time(words: str, today: date) -> bool:
    """True for words outside both the schedule and the task that may still change when it should ring."""
    left = english.without_the_request(words)
    return bool(_QUALIFIES.search(left) or re.search(r"\d", left)) or english.when_in(left, today)[0].says_anything


def _lacks_its_day(when: When, task: str, today: date) -> bool:
    """True for a monthly repeat with no day whose task names a day, which could belong to either."""
    return when.repeat == "FREQ=MONTHLY" and english.when_in(task, today)[0].day is not None


def _needs_the_rest(when: When) -> bool:
    """True if an offset such as "an hour before" counts from a time that is given elsewhere in the message."""
    return bool(when.early and (when.unknown or when.clock is None))


def _with_the_rest(text: str, schedule: list[Span], tasks: list[Span], today: date) -> tuple[list[When], str]:
    """Parses the schedule together with the words around it. Returns the schedules and the reminder's text.

    The words around it may be anything ("my flight is at 6, remind me an hour before"); its own must all be parsed.
    """
    hidden = text
    for start, stop in tasks:
        hidden = hidden[:start] + " " * (stop - start) + hidden[stop:]
    whens, left = english.schedules_in(hidden, today)
    anchor = re.compile(r"(?i)(?<=\0) ?(?:my|the|our) [^,]*")  # "…before my flight"
    unread = " ".join(anchor.sub("", left[slice(*span)]) for span in schedule)
    unknown = english.schedules_in(unread.replace("\0", " "), today, is_only_a_schedule=True)[0][0]
    rest = english.without_the_request(" ".join(left[slice(*span)] for span in without([(0, len(left))], schedule)))
    stray = _QUALIFIES.search(rest) or re.search(r"\d\S*", rest if whens[0].repeat or not whens[0].early else "")
    problem = (
        unknown.unknown or (" ".join(content_words(unread)) if unknown.says_anything else "") or (stray and stray[0])
    )
    return [replace(when, unknown=when.unknown or problem or None) for when in whens], english.reminder_text(
        text, today
    )


def _joined(spans: list[Span], text: str) -> list[Span]:
    """Merges neighbouring spans that only whitespace separates."""
    joined: list[Span] = []
    for start, stop in spans:
        if joined and not text[joined[-1][1] : start].strip():
            start = joined.pop()[0]
        joined.append((start, stop))
    return joined
