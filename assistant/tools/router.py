"""Finds the tool for a plain request, by rules and the tagger.

With any model, it finds explicit requests to remember, update or forget. With a model that has no tools of its own,
it also finds searches, sums and dates.
"""

from datetime import date

from assistant.classifiers import request_kinds, tagger
from assistant.language import english
from assistant.language.english.date_questions import DateAnswer
from assistant.language.sentences import sentences
from assistant.language.text import Span
from assistant.language.words import content_words, language_of, terms
from assistant.reminders.requests import requests_in
from assistant.tools.calculate import CALCULATE, sum_in
from assistant.tools.calendar import CALENDAR
from assistant.tools.forget import FORGET
from assistant.tools.registry import TOOLS
from assistant.tools.remember import REMEMBER, UPDATE
from assistant.tools.search import SEARCH
from models.protocols import Encoders, ToolCall

_LONGEST_REQUEST = 400
_MOST_SENTENCES = 4
_LIKELY_WITH_CUE = 0.33
_LIKELY_WITHOUT_CUE = 0.5
_PLAINLY_NONE = 0.9
_LIKELY_SUM_OR_DATE = 0.4


def route(message: str, dated: DateAnswer | None, encoders: Encoders) -> ToolCall | None:
    """Returns the call that a message asks for, or None. `dated` is its answer as a date question, if it has one."""
    if len(message) > _LONGEST_REQUEST:
        return None
    if dated and dated.plainly_asked:
        return CALENDAR.call(message)
    if expression := sum_in(message):
        return CALCULATE.call(expression)
    return _memory_request(message, encoders) or _loose_sum_or_date(message, dated, encoders)


def explicit_change(message: str, encoders: Encoders) -> ToolCall | None:
    """Returns the call for an explicit request to remember, update or forget, or None. Other questions are ignored."""
    if len(message) > _LONGEST_REQUEST:
        return None
    parts = [message]
    if len(spans := english.own_sentences(message)) > 1:  # Another question beside it can hide the request.
        parts += [text for text in (message[start:stop] for start, stop in spans) if _asks_for_a_change(text)]
    calls = (_memory_request(part, encoders) for part in parts)
    return next((call for call in calls if call and TOOLS[call.name].changes_memory), None)


def plainly_needs_no_tool(message: str, encoders: Encoders) -> bool:
    """True if the tagger finds no tool intent. A short message must be English, with no amounts or second question.

    Of a long message only the request is tagged, and that is trusted: the chat model would prefill the rest twice.
    """
    if len(message) > _LONGEST_REQUEST:
        ends = (message[slice(*span)] for span in [*sentences(message)[:1], *sentences(message)[-1:]])
        asking = [text.partition(": ")[0] for text in ends if ": " in text or english.is_question(text)]
        requests = asking or [message.partition("\n")[0][:_LONGEST_REQUEST]]
        return all(tagger.intents_of(each, encoders)["none"] >= _LIKELY_WITHOUT_CUE for each in requests)
    is_at_home = content_words(message) and language_of(message) == "en"
    if not is_at_home or english.amounts(message) or len(english.questions_in(message)) > 1:
        return False
    return tagger.intents_of(message, encoders)["none"] >= _PLAINLY_NONE


def asks_for_a_sum(message: str, encoders: Encoders) -> bool:
    is_a_sum = tagger.intents_of(message, encoders)["calculate"] >= _LIKELY_SUM_OR_DATE
    return is_a_sum or request_kinds.kind_of(message, encoders) == "sum"


def overview_of_a_period(message: str, today: date, encoders: Encoders) -> ToolCall | None:
    """Returns a search call for a request like "what did we talk about on Monday?", which has no topic to recall by."""
    period = english.period_asked_for(message, today) if len(message) <= _LONGEST_REQUEST else None
    if not period or english.topic_of(message.replace(period.words, " ")):
        return None
    call = _memory_request(message, encoders)
    return call if call and TOOLS[call.name] is SEARCH else None


def other_questions(message: str, today: date, encoders: Encoders | None) -> str:
    """Returns the message's other questions beside a request about reminders, or ""."""
    asked = " ".join(request.text for request in requests_in(message, today, encoders))
    others = (text for text in (message[slice(*span)] for span in sentences(message)) if asked and text not in asked)
    return " ".join(text for text in others if english.is_question(text) and content_words(text))


def asks_more(message: str) -> bool:
    """Whether a request to forget has another question beside it."""
    return any(not english.has_cue("forget", question) for question in english.questions_in(message))


def asking_for(call: ToolCall, message: str) -> list[Span]:
    """Returns the spans of a message that ask for this change, or all its sentences if none has a cue."""
    name, named = TOOLS[call.name].name, terms(english.topic_of(" ".join(map(str, call.arguments.values()))))
    spans = sentences(message)
    asking = [span for span in spans if english.has_cue(name, message[slice(*span)])]
    if TOOLS[call.name] is FORGET:  # "I live in Leeds. Forget that."
        points_back = not any(english.topic_of(message[slice(*span)]) for span in asking)
        asking += [span for span in spans if points_back and named & terms(message[slice(*span)])]
    return asking or spans


def _asks_for_a_change(text: str) -> bool:
    return any(english.has_cue(tool.name, text) for tool in (REMEMBER, UPDATE, FORGET))


def _memory_request(message: str, encoders: Encoders) -> ToolCall | None:
    own = own_words(message)
    if not content_words(own):
        return None
    probabilities = tagger.intents_of(own, encoders)
    for start, stop in sentences(own)[:_MOST_SENTENCES]:  # News beside a request to forget can hide it.
        probabilities["forget"] = max(probabilities["forget"], tagger.intents_of(own[start:stop], encoders)["forget"])
    calls = {
        "remember": REMEMBER.call(),
        "update": UPDATE.call(),
        "forget": FORGET.call(own),
        "search": SEARCH.call(own),
    }
    margins = {
        name: probabilities[name] - (_LIKELY_WITH_CUE if english.has_cue(name, own) else _LIKELY_WITHOUT_CUE)
        for name in calls
    }
    best = max(margins, key=margins.__getitem__)
    return calls[best] if margins[best] >= 0 else None


def _loose_sum_or_date(message: str, dated: DateAnswer | None, encoders: Encoders) -> ToolCall | None:
    """Returns a date or sum call if the tagger finds one likely. These change nothing, so pasted text counts too."""
    if dated and tagger.intents_of(message, encoders)["date"] >= _LIKELY_SUM_OR_DATE:
        return CALENDAR.call(message)
    expression = sum_in(message, is_a_sum=True)
    if expression and tagger.intents_of(message, encoders)["calculate"] >= _LIKELY_SUM_OR_DATE:
        return CALCULATE.call(expression)
    return None


def own_words(message: str) -> str:
    """Returns the message without quoted and pasted text, which can never ask for anything."""
    return " ".join(message[start:stop] for start, stop in english.own_sentences(message))
