"""Finds the tool for a plain request, so that a small model never has to notice that it needs one."""

from datetime import datetime

import numpy as np

from assistant.memory.heads import head, wording
from assistant.memory.learning.own_words import own_sentences
from assistant.text.sentences import is_question
from assistant.text.words import content_words, pattern
from assistant.tools import calendar_sums
from assistant.tools.calls import EITHER, Call
from assistant.tools.sums import expression_in
from assistant.tools.word_sums import expressions, readings
from models.protocols import Encoders, Vectors

_LONGEST_REQUEST = 400
_CUE_WEIGHT = 0.5
_LIKELY, _LIKELY_UNCUED, _LIKELY_RECKONING = 0.33, 0.5, 0.4
_WORD_WEIGHT = 0.2
_POLITE = (
    r"(?:^|[.,;:!?–—-] *)(?:(?:please|pls|ok|okay|hey|also|and|just|so|now|actually|oh|kindly|go ahead and"
    r"|(?:can|could|would|will) (?:you|u)(?: mind)?|you can|make sure (?:you|to)|be sure to"
    r"|i(?:['’]d| would)? (?:like|want|need) you to)[ ,]+)*"
)
_MEMORY = r"(?:memor(?:y|ies)|notes?|records?|on file|stored|saved|entry|facts?|you (?:know|have|remember|got|learned))"

# The usual wordings. Without its cue, a tool needs the classifier to be much surer.
CUES = {
    "remember": pattern(
        rf"{_POLITE}(?:re?m?e?mber|memori[sz]e|(?:make|take|keep|add) (?:a )?(?:mental )?(?:note|record)"
        r"|note(?: down)?|jot(?: \w+)? down|(?:write|put|get) (?:\w+ )?down|(?:keep|bear) (?:\w+ )?in mind"
        r"|(?:don['’]?t|do not|never) forget|keep track of|(?:hold|hang) on ?to"
        r"|(?:sav(?:e|ing)|stor(?:e|ing)|noting|remembering|log|record|keep|file|tuck|commit|add|put|stash|retain)"
        r"(?: away| the fact)?(?= (?:th(?:is|at)|it|to|in|for)\b|:)"
        r"|(?:save|store) (?=my)|for (?:future reference|your records|the record|later))\b"
        r"|\b(?:on record|(?:thing|fact|one) (?:for you )?to (?:remember|keep|note)|(?:to|in) (?:your )?memory"
        r"|you (?:should|to|need to) (?:remember|know)|have it (?:saved|noted))\b"
    ),
    "update": pattern(
        rf"{_POLITE}(?:update|change|rename|bring (?=.*up to date)|correct(?:ion)?|edit|fix|amend|alter"
        r"|modify|revise|replace|adjust|switch|swap|set|overwrite|refresh|make (?:it|that)|scratch"
        r"|put (?=.*instead))\b"
    ),
    "forget": pattern(
        rf"{_POLITE}(?:for?get|erase|reset your|lose|pretend i never|delete|remove|wipe|clear|purge|scrub"
        r"|discard|drop|unlearn|strike|scrap|bin|get rid of|throw (?:out|away)|take (?=.*\bout of)"
        r"|(?:don['’]?t|do not|stop) (?:keep|remember|stor|sav)\w*)\b"
        r"|\b(?:don['’]?t|do not|no longer) want you (?:to )?(?:remember|know|keep|stor)\w*"
    ),
    "search": pattern(
        rf"\b{_MEMORY}\b|\b(?:we|our)\b.*\b(?:talk|discuss|chat|conversation|spoke|speak|cover|go over|went over)"
        r"|\bi(?:['’]ve| have)? (?:\w+ )?(?:said|say|told|tell|mention\w*|shared|ask\w*)\b"
        r"|\b(?:recap|rundown|overview|recall|everything|topics|about me|(?:you|u) got)\b"
    ),
}
_SIGNS = [
    pattern(source)
    for source in (
        rf"\b{_MEMORY}\b",
        r"\b(?:about|regarding|on)\b",
        r"\b(?:my|i|me)\b",
        r"\b(?:remind|list|alarm|timer|calendar|reservation|account|card|pin|playlist|order|settings?|volume|voice|language)\b",
        r"\b(?:how (?:to|do)|file|code|excel|essay|cv|paragraph|email|app|phone)\b",
        r"^\W*(?:forget (?:about )?(?:it|that)|never ?mind)\W*(?:$|,)",
        r"\b(?:to|instead|now|not)\b",
        r"\bremember (?:to|when|what|where|who|how|if)\b|\bforget to\b",
        r"\b(?:everything|anything|all|things|stuff|topics|so far)\b",
    )
]


def route(message: str, now: datetime, encoders: Encoders) -> Call | None:
    if len(message) > _LONGEST_REQUEST:
        return None
    if calendar_sums.is_plain(message, now) and calendar_sums.answer(message, now):
        return Call("date", message)
    if expression := expression_in(message):
        return Call("calculate", expression)
    own = own_words(message)
    if content_words(own):
        odds = _odds(own, encoders)
        margin, tool = max(
            (odds[tool] - (_LIKELY if cue.search(own) else _LIKELY_UNCUED), tool) for tool, cue in CUES.items()
        )
        if margin >= 0:
            return Call(tool, own)
    return _reckoning(message, now, encoders)


def _reckoning(message: str, now: datetime, encoders: Encoders) -> Call | None:
    """A sum or a date in loose wording. These change nothing, so they may read supposed and pasted text too."""
    if calendar_sums.answer(message, now) and _odds(message, encoders)["date"] >= _LIKELY_RECKONING:
        return Call("date", message)
    expression = expression_in(message, is_a_sum=True)
    if (expression or expressions(message)) and _odds(message, encoders)["calculate"] >= _LIKELY_RECKONING:
        if not expression:
            expression = EITHER.join(readings(message, encoders.embed([message], "query")[0], encoders.embedder))
        return Call("calculate", expression) if expression else None
    return None


def _odds(request: str, encoders: Encoders) -> dict[str, float]:
    return head("router", encoders.embedder).probabilities(features([request], encoders.embed([request], "query")))[0]


def own_words(message: str) -> str:
    """Quoted and pasted text can never ask for anything."""
    return " ".join(message[start:stop] for start, stop in own_sentences(message))


def features(requests: list[str], vectors: Vectors) -> Vectors:
    cues = [[*(bool(cue.search(text)) for cue in [*CUES.values(), *_SIGNS]), is_question(text)] for text in requests]
    return np.hstack([vectors, _CUE_WEIGHT * np.array(cues, np.float32), _WORD_WEIGHT * wording(requests)])
