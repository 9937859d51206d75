"""Date arithmetic."""

import re
from datetime import date, datetime

from assistant.text.dates import COUNT, UNIT, duration, long_date, period_in

_NAMED_DAYS = {
    r"christmas eve": "24 December",
    r"christmas(?: day)?|xmas": "25 December",
    r"new year['’]?s eve|the end of the year": "31 December",
    r"(?:the )?new year(?:['’]?s)?(?: day)?": "1 January",
    r"halloween": "31 October",
    r"valentine['’]?s(?: day)?": "14 February",
}
_SPAN = r"(?P<unit>days|weeks|months|years|sleeps)|how (?:long|far(?: off| away)?)|countdown"
_BETWEEN = re.compile(rf"(?:{_SPAN}).*?\b(?:between|from) (?P<first>.+?) (?:and|to|until|till) (?P<second>.+)")
_UNTIL = re.compile(rf"(?:{_SPAN}).*?\b(?P<way>until|till|til|to|before|since|ago was|is(?! it))\b (?P<second>.+)")
_SHIFT = re.compile(
    rf"\b(?P<in>in )?{COUNT} {UNIT}(?:['’] time)?(?: (?P<way>ago|from|after|before|prior to"
    r"|earlier than)\b(?P<base>.*))?"
)
_PLUS = re.compile(rf"(?:add {COUNT} {UNIT} to (?P<base>.+))")
_ASKS_FOR_DAY = re.compile(
    r"\b(?:date|(?:what|which) (?:week)?day|day of the week|weekday|when (?:is|was))\b|^(?:is|will) .* a \w+day\b"
)
_NOW = re.compile(
    r"\b(?:time check|wh(?:at|ich)(?:['’]?s| is)? (?:the )?(?:current )?(?:time|date|day|month"
    r"|year)(?: of the week)?|(?:the"
    r"|current) (?:time|date)"
    r"|today['’]?s date|what (?:the )?(?:date|time|day) (?:it )?is|how late it is)(?: (?:is it|it is|is"
    r"|are we(?: in| on)?|do we have|today|now|right now|please|pls))*\W*$"
)
_ABOUT_MORE_THAN_DATES = re.compile(
    r"\b(?:should|did i|do i have|weather|forecast|meeting|schedule|my calendar|(?:it|to) take|good time|best"
    r"|why|recipe)\b"
)


def answer(request: str, now: datetime) -> str | None:
    """None if the request is not date arithmetic."""
    text = re.sub(r"\b(?:can|could|do) you (?:tell me|know|work out)\b", "", request.lower()).strip()
    if len(text) > 160 or _ABOUT_MORE_THAN_DATES.search(text):
        return None
    for name, day in _NAMED_DAYS.items():
        text = re.sub(name, day.lower(), text)
    today = now.date()
    try:
        return (
            _shifted(text, today)
            or _distance(text, today)
            or _loosely_worded(text, today)
            or _weekday(text, today)
            or _present(text, now)
        )
    except (OverflowError, ValueError):
        return "That date is beyond my calendar."


def _day(text: str, today: date, *, future: bool) -> date | None:
    if re.match(r"\W*(?:right )?now\b", text):
        return today
    period = period_in(text, today, future=future)
    if period and period.any_year and "this year" in text:
        return period.first.replace(year=today.year)
    return period.first if period and period.first == period.last else None


def _spelled(day: date) -> str:
    return f"{day:%A} {long_date(day)}"


def _shifted(text: str, today: date) -> str | None:
    match = _PLUS.search(text) or _SHIFT.search(text)
    parts = match.groupdict() if match else {}
    if not match or not (parts.get("way") or parts.get("in") or match.re is _PLUS):
        return None
    if not (_ASKS_FOR_DAY.search(text) or re.fullmatch(r"(?:what(?:['’]?s| is| was) )?", text[: match.start()])):
        return None
    rest = parts["base"] or ""
    base = _day(rest, today, future=True) if re.search(r"\w", rest) and parts.get("way") != "ago" else today
    if not base or len(re.findall(r"\w+", rest)) > 6 or (parts.get("way") == "ago" and re.search(r"\w", rest)):
        return None
    if not parts.get("way") and match.re is _SHIFT and not _ASKS_FOR_DAY.search(text):
        return None
    backwards = parts.get("way") in ("ago", "before", "prior to", "earlier than")
    return f"That is {_spelled(base - duration(match) if backwards else base + duration(match))}."


def _distance(text: str, today: date) -> str | None:
    first: date | None = today
    if re.search(r"(?:days|weeks)(?: are)?(?: there)? (?:left|remain\w*)\b.*\byear\b", text):
        text = "days until 31 december"
    if match := _BETWEEN.search(text):
        year = re.search(r"\b\d{4}\b", match["second"])
        first = _day(
            match["first"],
            date(int(year[0]), 1, 1)
            if year and "today" not in match["first"] and "now" not in match["first"]
            else today,
            future=True,
        )
        second = first and _day(
            match["second"], today if re.search("today|now", match["second"]) else first, future=True
        )
    elif (match := _UNTIL.search(text)) and re.search(r"^(?:\w+ ){0,2}(?:days|weeks)|how|countdown", text):
        second = _day(match["second"], today, future=match["way"] not in ("since", "ago was"))
    else:
        return None
    if not first or not second:
        return None
    first, second = sorted((first, second))
    days = (second - first).days
    weeks = f" ({days // 7} weeks and {days % 7} days)" if days >= 14 and match["unit"] != "days" else ""
    return f"From {_spelled(first)} to {_spelled(second)} is {days} day{'s' * (days != 1)}{weeks}."


def _loosely_worded(text: str, today: date) -> str | None:
    """The date in one part of the request, and the question in another."""
    looks_back = bool(re.search(r"\b(?:was|born|since|ago|back|began|started|quit|been|old)\b", text))
    stated = period_in(text, today, future=not looks_back)
    if stated and stated.first != stated.last:
        stated = None
    length = re.search(rf"\b{COUNT}[ -]{UNIT}\b", text.replace(stated.words, " ") if stated else text)
    if not stated:
        asks = length and re.search(r"\b(?:what|which)(?:['’]s)? (?:the )?(?:date|day|weekday)\b", text)
        way = -1 if re.search(r"\b(?:ago|back|earlier)\b", text) else 1
        return f"That is {_spelled(today + duration(length) * way)}." if length and asks else None
    other = period_in(text.replace(stated.words, " "), stated.first, future=True)
    if (
        other
        and other.first == other.last
        and not length
        and re.search(r"how many (?:days|nights|weeks)|how long|apart|gap", text)
    ):
        return _distance(f"days between {min(stated.first, other.first)} and {max(stated.first, other.first)}", today)
    if length and re.search(
        r"\b(?:when|what (?:date|day)|which (?:date|day)|last day|count|land|end up|on from)\b", text
    ):
        backwards = re.search(r"\b(?:back|before|earlier|minus|subtract)\b", text.partition("?")[0].partition(".")[0])
        return f"That is {_spelled(stated.first - duration(length) if backwards else stated.first + duration(length))}."
    if (
        not length
        and stated.first != today
        and re.search(
            r"how many (?:more )?(?:days|weeks|sleeps)|how long (?:have|is it|ago|left)|countdown"
            r"|days (?:left|remaining)",
            text,
        )
    ):
        return _distance(f"days between today and {stated.first}", today)
    return None


def _weekday(text: str, today: date) -> str | None:
    asks = _ASKS_FOR_DAY.search(text) and re.match(
        r"(?:.*[,.] )?(?:what|which|is|will|name|find|on wh|tell me|give me|date|day|\w+['’]s date)", text
    )
    day = _day(text, today, future=not re.search(r"\b(?:was|did)\b", text)) if asks else None
    return (
        f"That is {_spelled(day)}."
        if day and len(text.split()) <= 16 and not _NOW.search(text) and not re.search(r"\b(?:my|our)\b", text)
        else None
    )


def _present(text: str, now: datetime) -> str | None:
    asks = (
        _NOW.search(text)
        and len(text.split()) <= 9
        and re.match(r"\W*(?:\w+\W+)?(?:wh|tell|give|got|current|today|the|show|remind|time|have|know)", text)
    )
    return f"It is {now:%H:%M} on {_spelled(now.date())}." if asks else None
