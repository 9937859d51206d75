"""Finds what a message asks of reminders. Only the user's own words count, never quoted or pasted ones."""

from datetime import date
from typing import NamedTuple

from assistant.classifiers.reminder_intents import intent_of
from assistant.language import english

_LONGEST_MESSAGE, _LONGEST_REQUEST = 1500, 400


class Asked(NamedTuple):
    intent: str  # set, list, move or cancel
    text: str


def requests_in(message: str, today: date) -> list[Asked]:
    if len(message) > _LONGEST_MESSAGE:
        return []
    own = [message[start:stop] for start, stop in english.request_sentences(message)]
    found = {text: intent for text in own if (intent := _intent(text, today))}
    if len(found) == 1 and len(own) > 1 and set(found.values()) == {"set"}:
        return [Asked("set", _with_its_context(next(iter(found)), own, today))]
    return [Asked(intent, text) for text, intent in found.items()]


def _intent(text: str, today: date) -> str | None:
    if len(text) > _LONGEST_REQUEST or not english.may_concern_reminders(text) or (intent := intent_of(text)) == "none":
        return None
    is_vague = not english.names_a_reminder(text) and not english.when_in(text, today)[0].says_anything
    return None if intent == "set" and is_vague else intent  # "Schedule my week" is a request for advice.


def _with_its_context(request: str, own: list[str], today: date) -> str:
    """In "The dentist is on Friday at 3. Remind me.", the other sentence has the thing or its time."""
    has_a_thing = english.reminder_text(request, today) != english.reminder_text("Remind me", today)
    when = english.when_in(request, today)[0]
    position = own.index(request)
    for other in own[max(0, position - 1) : position + 2]:
        if other == request or english.is_question(other) or len(other) > _LONGEST_REQUEST:
            continue
        gives_the_time = english.when_in(other, today)[0].says_anything and when.clock is None and not when.span
        if gives_the_time or (not has_a_thing and own.index(other) < position):
            return " ".join(sorted((request, other), key=own.index))
    return request
