"""Reads how a schedule repeats, as an RRULE. Every pattern is for lower case."""

import re

from assistant.language.english.clock_times import NUMBER, number
from assistant.language.english.due_days import CODES, MONTH_NAME, NTH, WEEKDAY, month_number, nth, weekday_number
from assistant.language.english.taking import Words

ON_WEEKDAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
_EVERY = r"(?:(?:repeat(?:ing|s)?|and then) )?(?:for )?(?:every|each)(?: single)?"
_INTERVAL = rf"(?:(?P<every>other|alternate|{NTH}|{NUMBER}) ?)?"
_WORKING = r"(?:working|work|week|business) ?(?:day|night|morning|evening)"
_AND = r"(?:,? (?:and|&|\+|n) |, ?|/| )"
_DAY_OR_RANGE = rf"(?:{WEEKDAY}(?: (?:through|thru|to) | ?[-–] ?){WEEKDAY}|{WEEKDAY}s?|weekends?|{_WORKING}s?)\b"
_WEEKDAYS = re.compile(rf"(?:the )?{_DAY_OR_RANGE}(?:{_AND}(?:on )?{_DAY_OR_RANGE})*")
_POSITION = rf"(?:(?:{NTH})[ -](?:to[ -]|from )?last|penultimate|last|final|{NTH})"
_MONTHS = rf"(?:{MONTH_NAME})\b(?:(?:{_AND}| (?:to|through|thru) | ?- ?)(?:{MONTH_NAME})\b)*"
_MONTHLY = rf"(?:(?:every|each) {_INTERVAL}months?|monthly|(?:once )?(?:a|per) month)"
_IN_THE_MONTH = (
    rf"(?:(?:{_EVERY}|on) )?(?:the )?(?:(?P<end>first|last) (?P<several>{NUMBER})"
    r"(?= (?:working|work|week|business|days))"
    rf"|(?P<positions>{_POSITION}(?:{_AND}(?:the )?{_POSITION})*))"
    rf"(?: (?P<what>{WEEKDAY}|{_WORKING}|day)s?)?\b"
)
_OF_MONTHS = (
    rf",? (?:(?:of|in) )?(?:{_MONTHLY}|(?P<each>the|a) month|(?P<once>this|next) month"
    r"|(?P<quarter>(?:every|each|the) quarter)"
    rf"|(?P<months>{_MONTHS}))\b"
)
_POSITION_FIRST = re.compile(rf"\b{_IN_THE_MONTH}{_OF_MONTHS}")
_POSITION_ALONE = re.compile(rf"\b{_IN_THE_MONTH}")
_BEFORE_THE_LAST_DAY = re.compile(
    rf"\b(?:(?P<days>{NUMBER}) days|the day|a day) before the (?:last day|end) of (?:the|each|every) month\b"
)
_WEEKEND = r"(?:(?:on |at )?(?:a |the )?weekend|(?:a )?sat\w* or (?:a )?sun\w*)"
_WAY = r"(?P<way>before|after|next|following|previous|prior)"
_OFF_A_WEEKEND = re.compile(  # "Or the Friday before, if that is a weekend", in either order.
    rf"(?=.*\b{_WAY}\b)\b(?:(?:or )?(?:the )?(?:\w+ )?(?:friday|monday|working day|weekday)(?: \w+)?,? (?:if|when) "
    rf"[\w' ]{{1,16}} {_WEEKEND}|(?:if|when|unless) [\w' ]{{1,16}} {_WEEKEND},?[\w ]{{0,16}} "
    r"(?:friday|monday|working day|weekday)(?: (?:before|after|prior))?(?: instead)?)"
)
_EVERY_MONTH = re.compile(rf"\b{_MONTHLY}\b")
_WITHIN_A_DAY = re.compile(
    rf"\b(?:{_EVERY} (?:(?P<half>half(?: an)? hour)|(?P<quarter>quarter(?: of an)? hour)|(?P<long>hour and a half)"
    rf"|{_INTERVAL}(?P<unit>minute|min|hour|hr|h)s?)|(?P<halves>half[ -])?hourly|(?:once an hour|on the hour))\b"
)
_PERIODIC = re.compile(
    rf"\b(?:{_EVERY} {_INTERVAL}(?P<unit>day|week|wk|fortnight|month|year|quarter)s?|"
    r"(?:on )?(?P<alternate>alternate) days"
    r"|(?<!my )(?<!the )(?<!our )(?P<adverb>dai|week|fortnight|month|quarter|year|annual)ly(?! (?:report|review|shop))"
    r"|once (?:a|per) (?P<once>day|week|fortnight|month|year)|everyday|nightly)\b"
    rf"|\b{_EVERY}(?: (?P<other>other))?(?= (?:morning|afternoon|evening|night))"
    rf"|\b(?P<yearly>{_EVERY})(?= (?:(?:{MONTH_NAME}) |(?:{NTH}|{NUMBER})(?: of)? (?:{MONTH_NAME})\b))"
)
_BEFORE_WEEKDAYS = re.compile(rf"(?:(?P<each>{_EVERY}|alternate) {_INTERVAL}|(?:on|at|for|from|only) )*$")
_SEASON = re.compile(
    rf"\b(?:(?:from|in|during|between) )?(?P<months>{_MONTHS})(?! ?\d\d?(?:st|nd|rd|th)?\b(?![:.]\d| ?[ap]m))"
)
_FREQUENCIES = {"day": "DAILY", "dai": "DAILY", "week": "WEEKLY", "wk": "WEEKLY", "fortnight": "WEEKLY"}
_FREQUENCIES |= {"month": "MONTHLY", "quarter": "MONTHLY", "year": "YEARLY", "annual": "YEARLY"}


def take_minutes(words: Words) -> int | None:
    """Parses the minutes between rings, for a schedule that repeats within a day."""
    if not (match := words.find(_WITHIN_A_DAY)):
        return None
    words.find(re.compile(r"\bon the hour\b|\bevery hour\b"))  # Drop a redundant second phrase.
    if fixed := [
        minutes for name, minutes in (("half", 30), ("halves", 30), ("quarter", 15), ("long", 90)) if match[name]
    ]:
        return fixed[0]
    return _interval(match["every"]) * (1 if (match["unit"] or "").startswith("min") else 60)


def take_rule(words: Words, *, is_limited: bool = False) -> str | None:
    """Parses the repeat as an RRULE. With `is_limited` (the schedule has an end), even one bare weekday repeats."""
    periodic = words.find(_PERIODIC)
    unit = (
        (periodic["unit"] or periodic["adverb"] or periodic["once"] or ("year" if periodic["yearly"] else "day"))
        if periodic
        else ""
    )
    interval = _interval(periodic["every"] or periodic["other"] or periodic["alternate"]) if periodic else 1
    interval *= {"fortnight": 2, "quarter": 3}.get(unit, 1)
    frequency = _FREQUENCIES.get(unit)
    if frequency == "WEEKLY" or (interval == 1 and frequency != "MONTHLY"):
        weekdays = _take_weekdays(words, repeats=frequency == "WEEKLY" or (is_limited and not periodic))
        if weekdays:
            return rule_of("WEEKLY", interval * weekdays[0], BYDAY=",".join(weekdays[1])) + _take_season(words)
    return rule_of(frequency, interval) + (_take_season(words) if frequency != "YEARLY" else "") if frequency else None


def rule_of(frequency: str, interval: int = 1, **parts: str) -> str:
    pieces = {"FREQ": frequency, "INTERVAL": str(interval) * (interval > 1), **parts}
    return ";".join(f"{name}={value}" for name, value in pieces.items() if value)


def weekly_on(words: str) -> str:
    return rule_of("WEEKLY", BYDAY=",".join(_codes(words)))


def weekdays_at(text: str, position: int) -> tuple[int, list[str]] | None:
    """Parses a list of weekdays at `position`. Returns where it ends, and the RRULE codes, such as "MO"."""
    return (match.end(), _codes(match[0])) if (match := _WEEKDAYS.match(text, position)) else None


def monthly_at(text: str, position: int) -> tuple[int, str] | None:
    """Parses a day of every month, such as "the last Friday", at `position`. Returns where it ends, and its RRULE."""
    match = _POSITION_FIRST.match(text, position) or _POSITION_ALONE.match(text, position)
    if not match or match.groupdict().get("months") or not (match["what"] or match.re is _POSITION_FIRST):
        return None
    return match.end(), _monthly_rule(match, 1, "")


def take_monthly(words: Words) -> str | None:
    """Parses particular days of the month, such as "the 1st of every month", as an RRULE."""
    rule = _take_days_of_the_month(words)
    day = re.search(r"BYMONTHDAY=(?:[\d,]*,)?(\d+)(?:;BYSETPOS=-1)?$", rule or "")
    if not (rule and day and (moved := _OFF_A_WEEKEND.search(words.left))):
        return rule
    is_before = moved["way"] not in ("after", "next", "following")
    days = [each for each in range(int(day[1]) - 2 * is_before, int(day[1]) + 3 - 2 * is_before) if 0 < each <= 31]
    if len(days) < 3:  # It would move into another month, which one rule cannot say.
        return rule
    words.take(moved.span())
    working = f"BYMONTHDAY={','.join(map(str, days))};BYDAY=MO,TU,WE,TH,FR;BYSETPOS={-1 if is_before else 1}"
    return rule[: day.start()] + working


def _take_days_of_the_month(words: Words) -> str | None:
    if early := words.find(_BEFORE_THE_LAST_DAY):
        return rule_of("MONTHLY", BYMONTHDAY=str(-1 - (number(early["days"]) if early["days"] else 1)))
    match = _POSITION_FIRST.search(words.left)
    # "The 3rd of May" and "the 3rd of next month" are plain dates.
    if match and (match["what"] or not (match["once"] or _is_one_month(match["months"]))):
        words.take(match.span())
        every = words.find(_EVERY_MONTH)
        is_yearly = bool(match["months"] and words.find(re.compile(r"\b(?:(?:every|each) year|yearly|annually)\b")))
        months = _month_numbers(match["months"] or "")
        if match["quarter"]:
            months = "3,6,9,12" if "last" in match[0] else "1,4,7,10"
        words.hints += " next month" * (match["once"] == "next")
        is_once = match["once"] or (_is_one_month(match["months"]) and not is_yearly)
        interval = _interval(match["every"] or (every["every"] if every else None))
        return _monthly_rule(match, interval, months) + f";COUNT={len(_positions(match))}" * bool(is_once)
    every, position = _EVERY_MONTH.search(words.left), _POSITION_ALONE.search(words.left)
    # "Every first and third Sunday" needs no word for the month. "Every second Sunday" is every other one.
    if position and not every and position["what"] and re.search(r",| and | & |every last|every first", position[0]):
        words.take(position.span())
        return _monthly_rule(position, 1, "")
    if not every or not position or position.start() in range(*every.span()):
        return None
    if re.match(rf" (?:of )?(?:{MONTH_NAME})\b", words.left[position.end() :]):  # It is the day on which it starts.
        return None
    words.take(every.span())
    words.take(position.span())
    return _monthly_rule(position, _interval(every["every"]), "")


def _positions(match: re.Match[str]) -> list[int]:
    if match["several"]:
        return [each * (1 if match["end"] == "first" else -1) for each in range(1, number(match["several"]) + 1)]
    return [_position(each) for each in re.findall(_POSITION, match["positions"])]


def _monthly_rule(match: re.Match[str], interval: int, months: str) -> str:
    positions = _positions(match)
    what, listed = match["what"] or "day", ",".join(map(str, positions))
    if re.fullmatch(_WORKING, what):
        parts = {"BYDAY": "MO,TU,WE,TH,FR", "BYSETPOS": listed}
    elif what != "day":
        parts = {"BYDAY": ",".join(f"{max(-5, min(each, 5))}{CODES[weekday_number(what)]}" for each in positions)}
    elif len(positions) == 1 and positions[0] > 28:  # In a shorter month, use its last day.
        parts = {"BYMONTHDAY": ",".join(map(str, range(28, min(positions[0], 31) + 1))), "BYSETPOS": "-1"}
    else:
        parts = {"BYMONTHDAY": ",".join(str(min(each, 31) or 1) for each in positions)}
    return rule_of("MONTHLY", interval, BYMONTH=months, **parts)


def _take_weekdays(words: Words, *, repeats: bool) -> tuple[int, list[str]] | None:
    """Parses repeating weekdays as (interval in weeks, RRULE codes). One bare weekday counts only with `repeats`."""
    for match in re.finditer(rf"\b{_WEEKDAYS.pattern}", words.left):
        lead = _BEFORE_WEEKDAYS.search(words.left[: match.start()])
        codes, is_each = _codes(match[0]), bool(lead and lead["each"])
        before, is_plural = words.left[: match.start()], re.search(r"(?:day|end|night|ing)s\b", match[0])
        is_one_date = re.search(r"\b(?:this|next|coming) $", before) or match[0].endswith("weekend")
        is_a_length = re.search(rf"\b{NUMBER} $", before) and "work" in match[0]
        if lead and lead["every"] and re.search("work|weekday|business", match[0]):
            continue  # "Every other working day" counts days, which no weekly rule does.
        if is_each or (not (is_one_date or is_a_length) and (repeats or is_plural or len(codes) > 1)):
            words.take((lead.start() if lead else match.start(), match.end()))
            words.hints += f" {match[0]}"
            return _interval(lead and (lead["every"] or "other" * (lead["each"] == "alternate")) or None), codes
    return None


def _take_season(words: Words) -> str:
    """Parses months that recur every year, such as "April to September". Returns the RRULE's BYMONTH part, or ""."""
    match = _SEASON.search(words.left)
    if not match or _is_one_month(match["months"]):
        return ""
    words.take(match.span())
    words.find(re.compile(r"\b(?:every|each) year\b"))
    return f";BYMONTH={_month_numbers(match['months'])}"


def _codes(words: str) -> list[str]:
    days: set[int] = set()
    for part in re.findall(_DAY_OR_RANGE, words):
        ends = [weekday_number(each) for each in re.findall(rf"\b{WEEKDAY}", part)]
        if not ends:
            days.update((5, 6) if part.startswith("weekend") else range(5))
        else:
            days.update((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
    return [CODES[day] for day in sorted(days)]


def _month_numbers(words: str) -> str:
    months = [month_number(each) for each in re.findall(rf"\b(?:{MONTH_NAME})\b", words)]
    if len(months) == 2 and re.search(r"\b(?:to|through|thru)\b|-", words):
        months = [(months[0] + step - 1) % 12 + 1 for step in range((months[1] - months[0]) % 12 + 1)]
    return ",".join(map(str, sorted(months)))


def _is_one_month(words: str | None) -> bool:
    return bool(words) and "," not in _month_numbers(words or "")


def _position(words: str) -> int:
    if words in ("last", "final", "penultimate"):
        return -2 if words == "penultimate" else -1
    counted = re.sub(r"[ -](?:to[ -]|from )?last$", "", words)
    return max(1, nth(counted)) * (1 if counted == words else -1)


def _interval(words: str | None) -> int:
    return 2 if words in ("other", "alternate") else max(1, nth(words or "1"))
