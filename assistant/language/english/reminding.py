"""Parses requests to set or change a reminder."""

import re
from datetime import date, timedelta

from assistant.language.english.clock_times import LENGTH, NUMBER, clocks_in, length_of
from assistant.language.english.due_days import length_in_days
from assistant.language.english.due_times import when_in
from assistant.language.english.questions import is_question
from assistant.language.english.schedules import schedules_in
from assistant.language.english.taking import TAKEN
from assistant.language.text import pattern
from assistant.language.when import When
from assistant.language.words import content_words, terms

_THING = r"(?:rem(?:a?ind|id|ni?d)[eo]rs?|alarms?|timers?|alerts?|notifications?|countdown|wake[- ]?up call)"
_DIARY = r"(?:calendar|schedule|agenda|diary)"
_TELL_ME = (
    r"(?:(?:rem(?:ind|id|nid)|alert|notify|inform|ping|nudge|buzz|prompt|warn|poke|bug|ring) (?:me|us)"
    r"(?: again)?|be reminded"
    r"|(?:don['’]?t|do not) let me (?:forget|miss)|give me a (?:nudge|shout|ping|buzz|heads[- ]up))"
)
_WAKE_ME = (
    r"(?:wake (?:me|us)(?: up)?|get me (?:up|out of bed)|(?:to|must|gotta) (?:wake up|get up|be up|be woken(?: up)?)"
    r"|(?:^|set (?:a )?)wake[- ]?up(?! call)|make sure I(?:['’]?m| am) (?:up|awake))"
)
_OUTRIGHT = pattern(rf"\b(?:{_THING}|{_TELL_ME}|{_WAKE_ME}|remind)\b")
_LOOSELY = (
    r"(?:tell me|let me know|(?:don['’]?t|do not) forget|remember|make sure I|schedule|set(?: up)?|add|put|create|make"
    r"|book|pencil|mark|note|plan|enter|block|arrange)"
)
_ANY_CUE = pattern(
    rf"\b(?:{_LOOSELY}|{_DIARY}|meeting|appointment|event|scheduled|snooze|coming up|cancel|postpone"
    rf"|reschedule|move|push)\b"
)
_ASKS_TO_RECALL = pattern(
    r"\bremind me(?: again|,)* (?:of |about )?(?:how|what|who|whom|whose|where|which|why|whether|when "
    r"(?:is|was|did|do|does|my|I last|we|the)"
    r"|if (?:I|we)|do|did|does|is|was|are|were)\b|\breminds? me of\b.*\b(?:when|childhood)|\breminded me\b"
    r"|\b(?:that|this|it|which) reminds me\b|^you remind me of\b"
)
# A model answers in the user's language, and makes the promise in that.
_PROMISE = pattern(
    r"\bI(?:['’]ll| will|['’]m going to| am going to)(?: be sure to| make sure to)? (?:remind|wake|notify"
    r"|alert|ping) you"
    rf"|\bI(?:['’]ll| will|['’]ve| have)? (?:just )?(?:set|add(?:ed)?|creat(?:e|ed)|scheduled?) (?:\w+ ){{0,2}}{_THING}"
    r"|\b(?:reminder|alarm|timer) (?:is |has been )?(?:now )?set\b"
    r"|\bich (?:erinnere|werde) (?:dich|sie)\b(?:(?<=erinnere dich)|(?<=erinnere sie)|[^.!?]*erinnern)"
    r"|\bje (?:te|vous) (?:le )?rappellerai|\bte (?:lo )?recordaré|\b(?:ti|te lo) ricorderò|\bvou (?:te )?lembr[aá]"
    r"|\bik (?:zal je[^.!?]*herinneren|herinner je)|\bнапомню|会[^。]{0,20}提醒[你您]"
)
_POLITE = (
    r"(?:please|pls|ok(?:ay)?|hey|hi|oh|also|and|so|just|now|kindly|actually|tuckaway"
    r"|(?:can|could|would|will) (?:you|u)"
    r"|I(?:['’]d| would)? (?:like|want|need|have)(?: you)?(?: to)?|(?:don['’]?t|do not) forget to(?= remind))"
)
_MAKE = r"(?:set(?: up)?|add|create|make|put(?: on| in)?|start|give|send|keep|turn on|save|schedule|book|new)"
_FRAME = pattern(
    rf"\b(?:{_POLITE}[ ,]+)*(?:{_TELL_ME}|{_WAKE_ME}|remind"
    rf"|(?:{_MAKE} (?:me )?)?(?:an? |the |my )?(?:new |repeating |recurring |morning )?"
    rf"[\0 ]*(?:{_THING}|{_DIARY} (?:entry|event))"
    rf"|(?:{_MAKE} (?:it |this )?)?(?:to|in|on|into|mark|update) (?:my |the )?{_DIARY}(?: with)?)\b"
)
_OPENING = pattern(
    rf"^(?:[\0\W]|(?:{_POLITE}|{_LOOSELY}(?= (?:to|that|a|an|my|in|\0))|tell me|add|schedule"
    rf"|set up|put|fix|save|book)\b)*"
)
_JOINS = pattern(
    r"^(?:[\0\s,:;–—-]|(?:to|that|about|of|for|on|at|and|so|called|labell?ed|named|saying|I (?:need|have) to)\b)*"
)
_TRAILS = pattern(
    r"(?:[\0\s,.:;!?–—-]|\b(?:please|pls|thanks|thank you|for me|to|at|on|for|and|so|about it|of it|of that|is)\b)*$"
)
_ABOUT_THE_REQUEST = terms(
    """reminder remind alarm timer alert notification cancel delete remove clear stop turn drop scrap kill rid move
    push postpone reschedule shift delay snooze make switch bring set need want longer anymore instead actually forward
    back later earlier next last upcoming pending current event calendar schedule entry don longer mind never done mark
    change today tomorrow ok sorry one time put disable erase wipe dismiss finished complete rather""",
)
_TO = pattern(r"\b(?:to|until|till|for|make (?:it|that))\b")
_SHIFT = pattern(
    rf"\b(?:(?:by|back|forward|for) )*(?:(?P<length>{LENGTH})|(?P<count>{NUMBER}|a) "
    rf"(?P<unit>day|week)s?\b)(?! from now)"
)
_SOONER = pattern(r"\b(?:earlier|sooner|forward|up)\b")
_POINTS_BACK = pattern(
    r"\b(?:it|that|this)\b|^\W*(?:(?:no|sorry|actually|oops|wait)\b|never ?mind|cancel\W*$|snooze\b)"
)


def may_concern_reminders(text: str) -> bool:
    return bool(_OUTRIGHT.search(text) or _ANY_CUE.search(text)) and not _ASKS_TO_RECALL.search(text)


def asks_to_recall(text: str) -> bool:
    """True for "remind me what I said", which wants no reminder."""
    return bool(_ASKS_TO_RECALL.search(text))


def promises_a_reminder(reply: str) -> bool:
    return bool(_PROMISE.search(reply))


def names_a_reminder(text: str) -> bool:
    return bool(_OUTRIGHT.search(text))


def reminder_cues(text: str) -> list[bool]:
    signs = (
        LENGTH,
        r"(?:don['’]?t|not|stop|never|no need to) (?:\w+ )?(?:remind\w*|wake|need)",
        r"write|draft|how|why",
        _THING,
        _TELL_ME,
        _WAKE_ME,
        _DIARY,
        rf"^(?:{_POLITE}[ ,]+)*{_LOOSELY}",
        r"^(?:I|my|we|the|he|she|they)",
    )
    return [is_question(text), *(bool(pattern(rf"\b(?:{sign})\b").search(text)) for sign in signs)]


def without_the_time(text: str, today: date) -> str:
    """Returns `text` with the token WHEN in place of each run of words that gives the schedule."""
    return re.sub(f"{TAKEN}+(?: {TAKEN}+)*", " WHEN ", schedules_in(text, today)[1])


def reminder_text(request: str, today: date) -> str:
    """What the reminder will say, in the user's words."""
    pieces = _FRAME.split(schedules_in(request, today)[1])
    if len(pieces[0].split()) == 1 and len(pieces) > 1 and not pieces[0].strip().endswith(","):  # A name, like "Siri".
        pieces[0] = pieces[0] if not content_words(" ".join(pieces[1:])) else ""
    pieces[0] = _OPENING.sub("", pieces[0])
    pieces = [_TRAILS.sub("", _JOINS.sub("", piece)) for piece in pieces]
    said = " ".join(", ".join(piece for piece in pieces if content_words(piece)).replace(TAKEN, " ").split())
    said = re.sub(r" (?=[,.;!?])", "", said)
    if said:
        return said[0].upper() + said[1:]
    kinds = {"Wake up": _WAKE_ME, "Timer": "timer|countdown", "Alarm": "alarm|wake"}
    return next((name for name, sign in kinds.items() if pattern(sign).search(request)), "Reminder")


def without_the_request(text: str) -> str:
    """Returns `text` with `TAKEN` in place of request phrases such as "please remind me"."""
    return _FRAME.sub(lambda match: TAKEN * len(match[0]), text)


def words_for_which(request: str, today: date) -> set[str]:
    """Returns the stems that may identify which reminder a request wants to change."""
    left = when_in(_SHIFT.sub(" ", request.lower()), today)[1].replace(TAKEN, " ")
    times = " ".join(left[slice(*clock.span)] for clock in clocks_in(left))  # "My 8pm reminder".
    return terms(left) - terms(times) - _ABOUT_THE_REQUEST


def change_in(request: str, today: date) -> tuple[str, When | timedelta]:
    """Splits a reminder change into the words that say which reminder, and its new time or how far it moves."""
    if (shift := _SHIFT.search(request.lower())) and not re.search(r"\b(?:in|every) $", request[: shift.start()]):
        if shift["length"]:
            length = length_of(shift["length"])
        else:
            length = timedelta(days=length_in_days(shift["count"], shift["unit"]).days)
        return request[: shift.start()], -length if _SOONER.search(request) else length
    for to in _TO.finditer(request):
        rest = re.sub(r"(?i)\b(?:instead|please)\b.*", "", request[to.end() :]).strip()
        (when, *_), left = schedules_in(rest, today)
        if when.says_anything and left.startswith(TAKEN):
            return request[: to.start()], when
    return "", schedules_in(request, today)[0][0]


def points_at_the_last(text: str) -> bool:
    return bool(_POINTS_BACK.search(text))


def means_the_next(text: str) -> bool:
    return bool(re.search(r"(?i)\bnext (?:one|reminder|alarm|event)\b", text))


def only_gives_a_time(answer: str, today: date) -> When | None:
    """Parses an answer to "When?". Returns None if it gives no time, or says something else too."""
    answer = re.sub(
        r"(?i)^(?:\W*\b(?:ok(?:ay)?|no|sorry|oh|um|hmm|yes|let['’]?s say|say|how about|maybe|make (?:it|that)"
        r"|I meant?)\b)*\W*",
        "",
        answer,
    )
    (when, *_), left = schedules_in(re.sub(r"(?i)[ ,]*\b(?:instead|please|thanks|then)\b", "", answer), today)
    rest = terms(left.replace(TAKEN, " ")) - _ABOUT_THE_REQUEST - terms("fine good great work would best")
    return when if when.says_anything and not rest else None
