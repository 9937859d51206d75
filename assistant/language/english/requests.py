"""The usual English wordings of requests about memory."""

import re
from datetime import date

from assistant.language.days import Period
from assistant.language.english.dates import period_in
from assistant.language.text import pattern
from assistant.language.words import content_words, terms

_POLITE = (
    r"(?:^|[.,;:!?–—-] *)(?:(?:please|pls|ok|okay|hey|also|and|just|so|now|actually|oh|kindly|go ahead and"
    r"|(?:can|could|would|will) (?:you|u)(?: mind)?|you can|make sure (?:you|to)|be sure to"
    r"|i(?:['’]d| would)? (?:like|want|need) you to)[ ,]+)*"
)
_MEMORY = r"(?:memor(?:y|ies)|notes?|records?|on file|stored|saved|entry|facts?|you (?:know|have|remember|got|learned))"

# By tool name.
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
_BEFORE_A_CLAIM = pattern(
    r"^(?:\W*\b(?:that|about|the (?:fact|part|bit)|what I (?:said|told you)|(?:every|any)thing|all|you know)\b)*\W*"
    r"|,? (?:please|from your \w+)\W*$"
)
_ABOUT_ASKING = terms(
    """know knew knowledge remember remembered recall memory memories note notes record records stored saved learned
    learnt tell told say said mention mentioned ask asked shared talk talked discuss discussed chat chatted chatting
    conversation conversations spoke cover covered show list give find search look summarise summarize summary sum recap
    rundown overview everything things stuff info information details facts far regarding walk go went topics came
    come u ve let see pull bring earlier curious lay remind file last time previous forget erase delete remove wipe
    clear purge scrub discard drop unlearn strike scrap bin rid throw take keep want stop like rather whatever pls
    private thing bit part longer ever user"""
)
_CATEGORIES = {
    **dict.fromkeys(("health", "ill", "medic"), ("health", "safety")),
    "allergi": ("safety",),
    "work": ("work",),
    "job": ("work",),
    "famili": ("people",),
    "plan": ("plan",),
    "prefer": ("preference",),
    "hobbi": ("preference",),
}


def has_cue(tool: str, text: str) -> bool:
    return bool(CUES[tool].search(text))


def topic_of(request: str) -> str:
    return " ".join(word for word in content_words(request) if not terms(word) <= _ABOUT_ASKING)


def categories_named(topic: str) -> tuple[str, ...]:
    found = terms(topic)
    return _CATEGORIES.get(min(found), ()) if len(found) == 1 else ()


def period_asked_for(request: str, today: date) -> Period | None:
    return period_in(re.sub(r"(?i)\b(?:recently|lately)\b", "in the past 7 days", request), today)


def means_our_chats(request: str) -> bool:
    return bool(re.search(r"(?i)\bwe\b|\bour\b", request))


def means_everything(request: str) -> bool:
    return bool(re.search(r"(?i)\b(?:everything|all)\b", request))


def claim_to_forget(request: str) -> str:
    """Returns the statement to forget: "Please forget that I live in Leeds" gives "I live in Leeds"."""
    cue = CUES["forget"].search(request)
    rest = request[cue.end() :] if cue and topic_of(request[cue.end() :]) else request
    return _BEFORE_A_CLAIM.sub("", rest).strip(" .!?,")
