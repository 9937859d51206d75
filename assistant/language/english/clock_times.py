"""Parses times of day and durations, in figures or in words. Every pattern expects lower case."""

import re
from collections.abc import Iterator
from datetime import time, timedelta
from typing import NamedTuple

from assistant.language.days import MONTHS, WEEKDAYS
from assistant.language.english.numerals import in_digits
from assistant.language.text import Span, overlaps
from assistant.language.when import Half

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = rf"(?:twenty|thirty|fou?rty|fifty|sixty|ninety)(?:[ -](?:{_ONES}))?"
NUMBER = rf"(?:\d{{1,4}}|{_TENS}|{_TEENS}|{_ONES})"

_HOUR = rf"(?P<hour>2[0-3]|[01]?\d|{_TEENS}|{_ONES}|twenty(?: (?:one|two|three))?(?= hundred))"
_MINUTE = rf"(?:[:.h ](?P<figures>[0-5]\d)|(?: hundred(?: and)?)?[ -](?P<spoken>oh? (?:{_ONES})|{_TEENS}|{_TENS}))"
_MARK = r"(?: ?(?P<mark>[ap])\.? ?m\b\.?)"
_OCLOCK = r"(?: ?o['’ ]?clock| hundred(?: hours)?| hours| ?ish| sharp)"
_PART_OF_DAY = r"(?= (?:in the (?:morning|afternoon|evening)|at night|tonight|this (?:morning|afternoon|evening))\b)"
_AT = r"(?:(?:at|by|for|to|until|till|from|around|before|@) ?(?:about |around |exactly )?)"
_DAYS = "|".join([*WEEKDAYS, "today", "tomorrow", "tonight"])
_ENDS_A_TIME = (
    rf"(?=\s*(?:$|[,;!?)]|\.(?!\d))| (?:{_DAYS}|to|on|in|about|that|for|and|or|so|with|every|each|this|next|please"
    r"|daily|weekdays|instead|then|at|i|if|as|because|the)\b)"
)
_NOT_A_TIME = (
    rf"(?![:./-]?\d| ?%| (?:percent|minutes?|mins?|seconds?|days?|weeks?|months?|people|degrees|of"
    rf"|{'|'.join(MONTHS)})\b"
    r"| \w+ (?:street|st|road|rd|lane|avenue|ave|drive|way)\b)"
)
_FRACTIONS = {"half": 30, "quarter": 15}
_CLOCKS = [
    re.compile(rf"(?<![\w:./£$€-])(?:{source})(?![\w'’])")
    for source in (
        rf"{_AT}?(?:12 |twelve )?(?P<named>noon|mid-?day|midnight)",
        rf"{_AT}?(?:an? )?(?P<offset>half|quarter|{NUMBER}(?= (?:minutes )?past))"
        rf"(?: minutes)?[ -](?P<side>past|after|to)"
        rf" {_HOUR}{_MARK}?",
        rf"(?:at |for |^)(?P<offset>five|ten|twenty(?:[ -]five)?|5|10|2[05])(?: minutes)? (?P<side>to"
        rf"|after) {_HOUR}{_MARK}?",
        rf"{_AT}?(?P<offset>half) {_HOUR}{_MARK}?{_NOT_A_TIME}(?! hours?)",
        rf"{_AT}?{_HOUR}{_MINUTE}?(?: hundred| o['’ ]?clock)?{_MARK}",
        rf"{_AT}?(?P<hour>1[0-2]|0?\d)(?P<figures>[0-5]\d){_MARK}",
        rf"{_AT}?{_HOUR}:(?P<figures>[0-5]\d)(?::00)?(?: ?h(?:rs|ours)?)?",
        rf"{_AT}?{_HOUR}(?: ?o['’ ]?clock|{_MINUTE}?{_PART_OF_DAY})",
        rf"(?:at |(?<=alarm )for |@ ?)(?P<hour>2[0-3]|[01]?\d)(?P<figures>[0-5]\d)(?: ?h(?:rs|ours)?)?{_ENDS_A_TIME}",
        rf"(?:at (?:about |around )?|around |@ ?){_HOUR}{_MINUTE}?{_OCLOCK}?{_NOT_A_TIME}",
        rf"(?:by |for |until |^){_HOUR}{_MINUTE}?(?: ?ish)?{_ENDS_A_TIME}",
        rf"(?:{'|'.join(f'(?<={day} )' for day in _DAYS.split('|'))}){_HOUR}{_MINUTE}?{_ENDS_A_TIME}",
    )
]

_SECONDS = {"s": 1, "m": 60, "h": 3600}
_UNIT = r"(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|(?<=\d)[smh])"
_AMOUNT = rf"(?:half(?: an?|(?= hour))|(?:a |three )?quarters? of an|\d{{1,4}}\.\d\d?|{NUMBER}|an?)(?: and a half)?"
_PIECE = re.compile(rf"({_AMOUNT})(?: more)?[ -]?({_UNIT})(?![a-z])( and a half)?")
LENGTH = (
    rf"(?:{_AMOUNT}(?: more)?[ -]?{_UNIT}(?![a-z])(?: and a half)?(?:(?:,| and)? ?(?={NUMBER}[ -]?{_UNIT}))?){{1,3}}"
)


class Clock(NamedTuple):
    span: Span
    time: time  # As it was said, so from 1 to 12 unless it was a 24-hour time.
    half: Half | None


def clocks_in(text: str) -> list[Clock]:
    found: list[Clock] = []
    for match in _matches(text):
        if not overlaps(match.span(), [clock.span for clock in found]) and (clock := _clock(match)):
            found.append(clock)
    return sorted(found)


def length_of(words: str) -> timedelta:
    """Returns the duration given by `words`, which must match LENGTH."""
    seconds = 0.0
    for amount, unit, and_a_half in _PIECE.findall(words):
        seconds += (_amount(amount) + 0.5 * bool(and_a_half)) * _SECONDS[unit[0]]
    return timedelta(seconds=seconds)


def number(words: str) -> int:
    return int(in_digits(re.sub(r"^oh? ", "", words).replace("fourty", "forty")))


def _amount(words: str) -> float:
    if whole := words.partition(" and a half")[0] if words.endswith("a half") else "":
        return _amount(whole) + 0.5
    if "quarter" in words:
        return 0.75 if words.startswith("three") else 0.25
    if words.startswith("half"):
        return 0.5
    if words in ("a", "an"):
        return 1
    return float(in_digits(words.replace("fourty", "forty")))


def _matches(text: str) -> Iterator[re.Match[str]]:
    for pattern in _CLOCKS:
        yield from pattern.finditer(text)


def _clock(match: re.Match[str]) -> Clock | None:
    parts = match.groupdict()
    if named := parts.get("named"):
        return Clock(match.span(), time(12), "am" if named == "midnight" else "pm")
    hour, minute = number(parts["hour"]), number(parts.get("figures") or parts.get("spoken") or "0")
    half: Half | None = {"a": "am", "p": "pm"}.get(parts.get("mark") or "")  # type: ignore[assignment]
    if hour > 12 or (not half and (hour == 0 or parts["hour"].startswith("0"))):
        half = "pm" if hour >= 12 else "am"
    if offset := parts.get("offset"):
        minute = _FRACTIONS.get(offset) or number(offset)
        if parts.get("side") == "to":
            hour, minute = (hour - 1) % 24, 60 - minute
            half = ("am" if half == "pm" else "pm") if half and hour % 12 == 11 else half
    return Clock(match.span(), time(hour % 12 or 12, minute), half) if 0 <= minute < 60 else None
