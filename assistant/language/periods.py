"""Parses a short, informal phrase as a period, in any of the supported languages."""

import re
from dataclasses import replace
from datetime import date, timedelta

from assistant.language import english, translating
from assistant.language.days import MONTHS, WEEKDAYS, Period
from assistant.language.words import language_of

_SHORT = {day[:length]: day for day in WEEKDAYS for length in (3, 4, 5)} | {"weds": "wednesday"}
_SHORT |= dict.fromkeys(("yday", "yest", "yesterdays", "yesterdy"), "yesterday") | {"todays": "today", "2day": "today"}
_SHORT |= dict.fromkeys(("tmrw", "tmr", "tomoz", "tmw", "tomorrows"), "tomorrow") | {f"{day}s": day for day in WEEKDAYS}
_SHORT |= {"nite": "night", "tonite": "tonight", "wk": "week", "wks": "weeks", "mth": "month", "yr": "year"}
_SHORT |= {"wkend": "weekend", "wknd": "weekend", "arvo": "afternoon"}
_A_MONTH = re.compile(
    rf"^(?:(?:for|all|over|through|the month) (?:of )?)?"
    rf"(?=(?:{'|'.join(name[:3] for name in MONTHS)})[a-z]*\W*(?:so far)?$)"
)
_ALL_TIME = re.compile(r"\b(?:ever|all time|altogether|in all|overall|in total|so far|to date)\b")
_WEEK_OF = re.compile(r"\bweek (?:of|starting|beginning|commencing|from)(?: on)? (.+)")
_RANGE = re.compile(r"^(?:from|between) (.+?) (?:to|and|until|till) (.+)|^(.+?) to (.+)")
_RECENT = re.compile(r"\b(?:past|the last) (week|fortnight|month|year)\b")


def period_of(words: str, today: date, *, future: bool = False, week_start: int = 0) -> Period | None:
    """The period that `words` name. `future` makes a bare "Friday" the coming one. `week_start` is 0 for Monday."""
    found = _in_english(words.lower(), today, future, week_start)
    for language in translating.likely_languages(words) if not found and language_of(words) != "en" else []:
        found = found or _in_english(translating.in_english(words, language), today, future, week_start)
    return replace(found, words=words) if found else None


def means_all_time(words: str) -> bool:
    return bool(_ALL_TIME.search(words.lower()))


def week_of(day: date, week_start: int) -> Period:
    first = day - timedelta(days=(day.weekday() - week_start) % 7)
    return Period(first, first + timedelta(days=6))


def _in_english(words: str, today: date, future: bool, week_start: int) -> Period | None:
    words = re.sub(r"\w+", lambda word: _SHORT.get(word[0], word[0]), re.sub(r"['’]s\b", "", words)).strip()
    words = re.sub(r"^(?:on )?(?:the )?(\d\d?(?:st|nd|rd|th))$", r"on the \1", _A_MONTH.sub("in ", words))
    words = re.sub(
        r"\b(?:at|over|on) the weekend", "this weekend" if future or today.weekday() > 4 else "last weekend", words
    )
    if since := re.match(r"since (?:the )?(?:(?:start|beginning) of (?:the )?)?(.+)", words):
        said = f"this {since[1]}" if since[1] in ("week", "month", "year") else since[1]
        start = _in_english(said, today, False, week_start)
        return Period(start.first, today) if start else None
    if week := _WEEK_OF.search(words):
        start = _in_english(week[1], today, future, week_start)
        return Period(start.first, start.first + timedelta(days=6)) if start else None
    if ends := _RANGE.match(words):
        first, last = (_in_english(each, today, future, week_start) for each in ends.groups() if each)
        if first and last and first.first <= last.last:
            return Period(first.first, last.last)
    period = english.period_in(_RECENT.sub(r"last 1 \1", words), today, future=future)
    if period and (which := re.fullmatch(r"(last|this|next|coming) week", period.words)):
        return week_of(today + timedelta(weeks={"last": -1, "this": 0}.get(which[1], 1)), week_start)
    if period and period.last == today and re.match(r"(?:last|past) \S+ \w+", period.words):  # Today counts too.
        return replace(period, first=period.first + timedelta(days=1))
    return period
