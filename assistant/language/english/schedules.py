"""Reads a whole schedule: its zone, repeats, limits and times of day. Every pattern is for lower case."""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from assistant.language.days import MONTHS
from assistant.language.english import repeats
from assistant.language.english.clock_times import NUMBER, Clock, clocks_in
from assistant.language.english.due_days import CODES, MONTH_NAME, WEEKDAY, days_in
from assistant.language.english.due_times import TIME, leaning_of, when_in
from assistant.language.english.limits import LimitReader, Limits
from assistant.language.english.taking import TAKEN, Words
from assistant.language.english.zones import zone_in
from assistant.language.when import When
from assistant.language.words import words as words_in

# Words that add nothing to a schedule.
_FILLER = frozenset(
    """a an the and at on in for of from please pls plz thanks sharp exactly say like about around ish then
    again also just only tho though too local my time o clock incl including inclusive it is s me ok onwards ongoing
    going forward now repeat repeating recurring start starting stop always ever forever both i remind reminder that
    to by as well indefinitely time all with but times prompt dot""".split()  # noqa: SIM905
)
_HOURS = re.compile(
    rf"\b(?:(?:from|between) )?(?P<start>{TIME}) ?(?:-|–|to|and|(?:un)?till?|through|thru) ?(?P<end>{TIME})(?!\w)"
)
_MARKED_TIME = rf"(?:noon|midday|{NUMBER}(?:[:.]\d\d)? ?[ap]m|\d\d?[:.]\d\d)"
_SEVERAL_TIMES = re.compile(
    rf"\b(?:at {TIME}|(?<![\w:.]){_MARKED_TIME}|(?<![\w:.])\d\d?(?=(?:,| and| &) {_MARKED_TIME}))"
    rf"(?:(?:,? (?:and|&|\+|then)(?: again)? |, ?|/)(?:at )?{TIME}"
    rf"(?![\w:]|\.\d| (?:{MONTH_NAME}|times|days|weeks|doses|h(?:ou)?rs?|min))| {_MARKED_TIME})+"
)
_TIMES_A_DAY = re.compile(rf"\b(?:(?P<twice>twice)|(?P<count>{NUMBER}) ?(?:times|x)) (?:(?:a|per|each) day|daily)\b")
_BOTH_HALVES = re.compile(r"\b(?:mornings? (?:and|&) (?:evening|night)s?|am (?:and|&) pm)\b")
_PAST_EACH_HOUR = re.compile(rf"\b(?:at )?(?P<minutes>quarter|half|{NUMBER}) past(?: the hour)?\b(?! (?:\d|{NUMBER}))")
_MAY_REPEAT = re.compile(
    rf"\b(?:every|each|daily|nightly|hourly|weekly|monthly|fortnightly|everyday|alternate|twice|times|weekdays|weekends"
    rf"|(?:{WEEKDAY})s|{WEEKDAY}(?:\W+(?:and|to|thru|through))?\W+{WEEKDAY}|of the month|on the hour)\b"
)
_PARTS = re.compile(r",? (?:and|but|then|plus|&)(?: then| again)? |[,;] ")
_SHORT = {"wk": "week", "wks": "weeks", "yr": "year", "yrs": "years", "mth": "month", "mths": "months", "b4": "before"}
_SHORT |= {"eve": "evening", "nite": "night", "tonite": "tonight", "tmoro": "tomorrow", "n": "and", "evry": "every"}
_SHORT |= {"wkdays": "weekdays", "wkends": "weekends", "eom": "end of the month", "midnite": "midnight"}
_REWORDED = [
    (r"\b(\w+s) (?:off|excluded|excepted)\b", r"except \1"),
    (r"(?:^|(?<=, )|(?<=m ))(\d\d?(?:st|nd|rd|th))(?=,|$| at| \d)", r"on the \1"),
    (r"\bevery couple of\b", "every 2"),
    (r"\bon day (\d\d?) of\b", r"on the \1th of"),
    (r"\btwice a(?= (?:week|month)\b.* (?:and|&) )", "every"),
    (r"\b(?:incl\w*|including) (?:today|(?:the )?weekends?)(?: and (?:the )?weekends?)?", ""),
]
_HAS_AN_END = re.compile(r"\b(?:(?:un)?till?|thru|through|rest of|all (?:this|next) week)\b")
_MOST_A_DAY = 96


def schedules_in(text: str, today: date, *, is_only_a_schedule: bool = False) -> tuple[list[When], str]:
    """Returns the schedules in `text` (several if one rule is not enough), and `text` with parsed words `TAKEN`.

    With `is_only_a_schedule`, any unparsed word goes into each schedule's `unknown`, so that the user is asked.
    """
    words = Words(_written_out(text) if is_only_a_schedule else text)
    zone = zone_in(words.left)
    if zone:
        words.take(zone[0])
    reader = LimitReader(words, today)
    may_repeat = bool(_MAY_REPEAT.search(words.left))
    if may_repeat or is_only_a_schedule:
        reader.read_exceptions()
    minutes, monthly = repeats.take_minutes(words), repeats.take_monthly(words)
    if may_repeat or (is_only_a_schedule and not re.search(r"\bin (?:the next )?\d", words.left)):
        reader.read_length()
    hours = (
        words.find(_HOURS) if minutes and not re.search(r"\d ?(?:-|to) ?\d\d? [a-z]{3}", _hours_text(words)) else None
    )
    if may_repeat or reader.limits.has_an_end or (is_only_a_schedule and _HAS_AN_END.search(words.left)):
        reader.read_start_and_end(with_clocks=bool(minutes))
    limits = reader.limits
    limits.implied_rule = monthly or limits.implied_rule
    if hours:
        limits.first_clock, limits.last_clock = (
            next(iter(clocks_in(f"at {hours[end]}")), None) for end in ("start", "end")
        )
    until = re.search(r"\b(?:un)?till?\b[^\0]*", words.left)  # `when_in` would read this as "at".
    parts = [(0, len(words.left))] if minutes else _parts(words.left)
    is_weekly = len(parts) > 1 and (
        may_repeat and bool(re.search(r"\b(?:every|each|weekly)\b|(?:day|end)s\b", words.left))
    )
    found = [_read_part(words, span, today, limits, minutes, is_weekly, is_only_a_schedule) for span in parts]
    if is_only_a_schedule and len(found) == 1 and found[0].day and not found[0].repeat:
        found += _on_further_days(words, found[0], today)
    filler = _FILLER | ({"every", "each"} if found[0].repeat else set())
    unknown = " ".join(word for word in words_in(words.left) if word not in filler) if is_only_a_schedule else ""
    unknown = unknown or ("then" if len(parts) > 1 and limits.has_an_end and "then" in words.left else "")
    unknown = unknown or (until[0] if is_only_a_schedule and until else "")
    whens = [replace(when, zone=zone[1] if zone else None, unknown=when.unknown or unknown or None) for when in found]
    return whens, words.left if is_only_a_schedule else words.left_of(text)


def _written_out(schedule: str) -> str:
    text = re.sub(r"\w+", lambda word: _SHORT.get(word[0], word[0]), schedule.lower().replace("’", "'"))
    for source, replacement in _REWORDED:
        text = re.sub(source, replacement, text)
    return text


def _on_further_days(words: Words, first: When, today: date) -> list[When]:
    """Returns a copy of `first` for each further day that is listed, such as Friday in "tomorrow and Friday at 5"."""
    found = []
    for join in re.finditer(r"(?<=\0)(?:,? (?:and|&)|,) (?=[^\0])", words.left):
        rest = words.left[join.end() :]
        lead = "on the " * bool(re.match(r"\d\d?(?:st|nd|rd|th)\b(?! (?:of )?[a-z]{3})", rest))
        for (start, stop), day in list(days_in(lead + rest.partition(TAKEN)[0], today))[:1]:
            if start == 0 and day.day:
                words.take((join.end(), join.end() + stop - len(lead)))
                found.append(replace(first, day=day.day, rolls=day.rolls))
    return found


def _hours_text(words: Words) -> str:
    """Returns the first range of figures plus the month after it ("3-5 may"), or "" if no month follows."""
    match = _HOURS.search(words.left)
    after = words.left[match.end() : match.end() + 4] if match else ""
    return match[0] + after if match and after.strip() in (name[:3] for name in MONTHS) else ""


def _parts(text: str) -> list[tuple[int, int]]:
    """Returns the spans of the parts that have their own days and time: "7am on weekdays and 9am at weekends"."""
    cuts, start = [0], 0
    for join in _PARTS.finditer(text):
        if _has_days_and_a_time(text[start : join.start()]) and _has_days_and_a_time(text[join.end() :]):
            cuts.append(start := join.end())
    return list(pairwise([*cuts, len(text)]))


def _has_days_and_a_time(text: str) -> bool:
    days = rf"\b(?:{WEEKDAY}s?|week(?:day|end)s?|today|tonight|tomorrow|\d\d?(?:st|nd|rd|th)|{MONTH_NAME})\b"
    return bool(re.search(days, text) and clocks_in(text.replace(TAKEN, " ")))


def _read_part(
    whole: Words, span: tuple[int, int], today: date, limits: Limits, minutes: int | None, is_weekly: bool, strict: bool
) -> When:
    words = Words(whole.left[slice(*span)])
    times_a_day, both_halves = words.find(_TIMES_A_DAY), words.find(_BOTH_HALVES)
    is_monthly = (limits.implied_rule or "").startswith("FREQ=MONTHLY;")
    rule = None if is_monthly else repeats.take_rule(words, is_limited=is_weekly or (limits.has_an_end and not minutes))
    if not rule and (times_a_day or limits.implied_rule or (limits.has_an_end and not minutes and not limits.rings)):
        rule = limits.implied_rule or "FREQ=DAILY"
    past = words.find(_PAST_EACH_HOUR) if minutes else None
    several = words.find(_SEVERAL_TIMES)
    when, left = when_in(words.left, today, is_only_a_schedule=strict)
    whole.left = whole.left[: span[0]] + left + whole.left[span[1] :]
    leaning = leaning_of(f"{whole.hints} {words.hints}") or when.leaning or leaning_of(whole.whole)
    when = replace(when, leaning=leaning, repeat=rule)
    if is_monthly and when.rolls == "week":  # A weekday beside days of the month.
        when = replace(when, unknown="which days")
    if "next month" in whole.hints:
        when = replace(when, day=(today.replace(day=1) + timedelta(days=32)).replace(day=1))
    if limits.first_day:
        when = replace(
            when,
            day=limits.first_day,
            rolls=None,
            unknown="two days" if when.day not in (None, limits.first_day) else None,
        )
    if several:
        listed = [clock for said in re.findall(TIME, several[0]) for clock in clocks_in(f"at {said}")]
        when = replace(
            when, clocks=_through_the_day(listed, leaning), unknown=when.unknown or ("times" if when.clock else None)
        )
    elif both_halves and when.clock:
        when = replace(when, clocks=tuple(when.clock.replace(hour=when.clock.hour % 12 + hours) for hours in (0, 12)))
    if times_a_day and not minutes and len(when.clocks or ()) < 2:
        when = replace(when, clock=None, doubt="time")
    if minutes:
        when = _within_a_day(when, minutes, limits, past["minutes"] if past else "")
    return _limited(when, limits)


def _within_a_day(when: When, minutes: int, limits: Limits, past: str) -> When:
    """Applies a repeat of every `minutes`. A range of hours becomes a list of times, or on one day a start and end."""
    own = Clock((0, 0), when.clock, when.half) if when.clock else None
    first, last = limits.first_clock or own, limits.last_clock
    ends = _through_the_day([clock for clock in (first, last) if clock], when.leaning, wraps=True)
    if past and not (first and ends[0].minute):
        return replace(when, unknown=f"{past} past")
    is_one_day = not when.repeat and (
        when.day
        and not limits.first_day
        or limits.first_day
        and limits.last_day is None
        and limits.last_clock
        and when.leaning == "pm"
    )
    if first and last and not is_one_day:
        start, stop = (datetime.combine(date.min, each) for each in ends)
        count = int((stop - start).total_seconds() % 86_400 // 60 // minutes) + 1
        clocks = tuple((start + timedelta(minutes=minutes * step)).time() for step in range(count))
        too_many = "so many times" if count > _MOST_A_DAY else when.unknown
        return replace(when, repeat=when.repeat or "FREQ=DAILY", clocks=tuple(sorted(clocks)), unknown=too_many)
    if when.repeat and when.repeat != "FREQ=DAILY":  # Ask for the hours, or it would ring all night.
        return replace(when, clock=None, doubt="time")
    rule = repeats.rule_of("MINUTELY", minutes) if minutes % 60 else repeats.rule_of("HOURLY", minutes // 60)
    when = replace(when, repeat=rule, last_clock=ends[-1] if last else None)
    return when.at(ends[0]) if first else when


def _through_the_day(clocks: list[Clock], leaning: str | None, *, wraps: bool = False) -> tuple[time, ...]:
    """Converts clocks to 24-hour times. One with no "am" or "pm" is the first such time after the previous one."""
    times: list[time] = []
    for position, clock in enumerate(clocks):
        morning, evening = (clock.time.replace(hour=clock.time.hour % 12 + hours) for hours in (0, 12))
        following = clocks[position + 1 :]
        if clock.half:
            times.append(morning if clock.half == "am" else evening)
        elif times:
            times.append(morning if morning > times[-1] or (wraps and evening <= times[-1]) else evening)
        elif following and following[0].half == "am":
            times.append(morning if morning.hour <= following[0].time.hour % 12 else evening)
        else:
            times.append(evening if morning.hour < 6 or leaning == "pm" else morning)
    return tuple(times)


def _limited(when: When, limits: Limits) -> When:
    rule = when.repeat
    has_exceptions = limits.skips or limits.skipped_weekdays or limits.skipped_clocks
    if not rule:
        return replace(when, unknown="how often") if has_exceptions or limits.rings else when
    skips = list(limits.skips)
    if limits.skipped_weekdays:
        weekly = re.fullmatch(r"FREQ=(?:DAILY|WEEKLY;BYDAY=([A-Z,]+))", rule)
        days = [
            each
            for each in (weekly[1].split(",") if weekly and weekly[1] else CODES)
            if each not in limits.skipped_weekdays
        ]
        if weekly and days:
            rule = repeats.rule_of("WEEKLY", BYDAY=",".join(days))
        else:
            skips.append(repeats.rule_of("WEEKLY", BYDAY=",".join(sorted(limits.skipped_weekdays, key=CODES.index))))
    if limits.skipped_clocks:
        skipped = {(each.time.hour % 12, each.time.minute) for each in limits.skipped_clocks}
        kept = tuple(each for each in when.clocks or () if (each.hour % 12, each.minute) not in skipped)
        is_plain = len(kept) == len(when.clocks or ()) - len(skipped)
        when = replace(when, clocks=kept, unknown=when.unknown if is_plain else "the times to leave out")
    ends = {"last_day": limits.last_day, "rings": limits.rings, "days": limits.days, "lasting": limits.lasting}
    rule, _, count = rule.partition(";COUNT=")
    ends["rings"] = int(count) if count else limits.rings
    return replace(when, repeat=rule, skips=tuple(skips) or None, **ends)  # type: ignore[arg-type]
