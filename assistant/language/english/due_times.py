"""Reads one day and one time of day out of a request for a reminder. schedules.py reads how it repeats."""

import re
from dataclasses import replace
from datetime import date

from assistant.language.english.clock_times import LENGTH, NUMBER, Clock, clocks_in, length_of
from assistant.language.english.due_days import days_in, length_in_days
from assistant.language.english.taking import TAKEN, Words
from assistant.language.text import Span, overlaps
from assistant.language.when import Half, When

_SPANS = [
    re.compile(rf"\b{source}")
    for source in (
        rf"(?:in |for )?(?P<length>{LENGTH}) from now",
        rf"(?:in|after|within) (?:about |exactly |another )?(?P<length>{LENGTH})(?:['’]s?)?(?: time)?",
        rf"(?P<length>{LENGTH})(?= (?:\w+ )?(?:timer|alarm|countdown|reminder))",
    )
]
_FOR_A_WHILE = re.compile(rf"(?:\b(?:for|by|of) (?:another )?|^|(?<=timer )|(?<=me ))(?P<length>{LENGTH})")
_IS_A_TIMER = re.compile(rf"\b(?:timer|alarm|countdown|snooze|reminder (?=for))|^(?:for )?{LENGTH}\W*$")
_EARLY = re.compile(rf"\b(?P<length>{LENGTH}) (?:before(?:hand)?|prior(?: to)?|earlier|early|ahead(?: of)?|in advance)")
_DAYS_EARLY = re.compile(
    rf"\b(?P<count>{NUMBER}|a|the) (?P<unit>day|week|night)s? "
    r"(?P<way>before|prior to|in advance|ahead(?: of)?|after(?! tom))"
)
_PART_OF_DAY = re.compile(
    r"\b(?:(?:in the|at|for the|(?<=\0) ?) ?(?P<part>morning|afternoon|evening|night)s?|^(?:the )?(?P<bare>morning"
    r"|afternoon|evening|night|[ap]\.?m)\W*$)|(?<=\0) (?P<after>morning|afternoon|evening|night)s?\b"
)
_ANY_PART = re.compile(r"\b(morning|afternoon|evening|night)s?\b")
_VAGUE = re.compile(r"\b(?:later(?: on)?|soon|sometime|in a (?:bit|while|(?:few|couple of) (?:minutes|hours)))\b")
_ANOTHER_TIME = re.compile(
    rf",? (?:or|and) (?:maybe |at )?(?:half (?:past )?)?(?:{NUMBER}|noon)(?:[:.]\d\d)?(?: ?[ap]m)?\b"
)
TIME = (
    rf"(?:noon|midday|midnight|{NUMBER}(?:[:.]\d\d| (?:thirty|fifteen|forty five))?(?: ?[ap]\.?m\b\.?| o['’]?clock)?)"
)
_STRETCH = re.compile(rf"\b(?:from|between) (?P<start>{TIME}) ?(?:-|to|and|until|till) ?(?P<end>{TIME})(?!\w)")
_EVENING = re.compile(
    r"\b(?:tonight|nightly|evenings?|\w*nights?|dinner|supper|bed(?:time)?|afternoon|party|after work)\b"
)
_MORNING = re.compile(r"\b(?:wake|waking|get (?:me )?up|be up|awake|woken|breakfast|morning|sunrise)\b")
_CUE_BEFORE = re.compile(r"\b(?:me(?: up)?|reminder|alarm|notification|alert)[ ,\0]*$")
_NAMES_THE_EVENT = re.compile(r"\b(?:my|the|our|a|an|\w+['’]s) $")
_STARTS = re.compile(r"\b(?:starting|beginning|from)(?: from)? $")


def when_in(text: str, today: date, *, is_only_a_schedule: bool = False) -> tuple[When, str]:
    """Returns the day and time that `text` names, and `text` with `TAKEN` in place of the words that were parsed."""
    reading = _Reading(text, today, is_only_a_schedule)
    return reading.read(), reading.left_of(text)


def leaning_of(text: str) -> Half | None:
    """The half of the day that words such as "wake" or "dinner" suggest."""
    if _EVENING.search(text) or "nap" in text.split():
        return "pm"
    return "am" if _MORNING.search(text) or re.search(r"\balarm\b", text) else None


class _Reading(Words):
    """Parses a day and a time. Each step takes its words out, so the "5" of "5 May" is not read again as a time."""

    def __init__(self, text: str, today: date, is_only_a_schedule: bool) -> None:
        super().__init__(text)
        self._today, self._is_only_a_schedule = today, is_only_a_schedule

    def read(self) -> When:
        when = When(leaning=leaning_of(self.whole))
        if early := self.find(_EARLY):
            when = replace(when, early=length_of(early["length"]))
        if span := next(filter(None, map(self.find, _SPANS)), None):
            when = replace(when, span=length_of(span["length"]))
        when = self._with_clock(self._with_day(when))
        self.find(_VAGUE)
        when = self._with_part_of_day(replace(when, leaning=when.leaning or leaning_of(self.hints)))
        if (
            when.clock is None
            and not when.span
            and (_IS_A_TIMER.search(self.whole) or self._is_only_a_schedule)
            and (span := self.find(_FOR_A_WHILE))
        ):
            when = replace(when, span=length_of(span["length"]))
        return when

    def _with_day(self, when: When) -> When:
        days: list[tuple[Span, When]] = []
        for span, day in days_in(self.left, self._today):
            if not overlaps(span, [other for other, _ in days]):
                days.append((span, day))
        # In "remind me tonight about tomorrow's meeting", the second day is the meeting's.
        days.sort(key=lambda found: (self._is_the_events(found[0]), not self._follows_the_cue(found[0]), found[0]))
        if not days or (when.span and self._is_the_events(days[0][0])):
            return when
        span, day = days[0]
        if not self._is_the_events(span):
            self.take(((starts.start() if (starts := _STARTS.search(self.left[: span[0]])) else span[0]), span[1]))
        if day.day and (early := self.find(_DAYS_EARLY)):
            length = length_in_days(early["count"].replace("the", "a"), early["unit"].replace("night", "day"))
            day = When(day.day + length if early["way"] == "after" else day.day - length)
            self.hints += early[0]
        is_one_of_two = re.match(r"\0* or ", self.left[span[0] :]) and len(days) > 1
        return replace(when, day=day.day, rolls=day.rolls, doubt="day" if is_one_of_two else day.doubt)

    def _with_clock(self, when: When) -> When:
        if not when.span and (start := self._start_of_a_stretch()):
            return replace(when, clock=start.time, half=start.half)
        clocks = clocks_in(self.left.replace(TAKEN, " ").rstrip()) or self._bare_clock()
        if not clocks or when.span:  # In "in 20 minutes, that the match starts at 8", 8 is not the due time.
            return when
        asked = [clock for clock in clocks if self._follows_the_cue(clock.span)]
        asked = asked or [clock for clock in clocks if not self._is_the_events(clock.span)] or clocks
        clock, after = asked[0], self.left[asked[0].span[1] :]
        rival = _ANOTHER_TIME.match(after)
        if not self._is_the_events(clock.span):
            self.take((clock.span[0], clock.span[1] + (rival.end() if rival else 0)))
        if rival or len(asked) > 1:
            return replace(when, doubt="time")
        return replace(when, clock=clock.time, half=clock.half)

    def _start_of_a_stretch(self) -> Clock | None:
        """The start of a range: 11 am in "from 11 to 1 pm". None if an earlier "remind me at…" gives the time."""
        match = _STRETCH.search(self.left)
        if not match or any(self._follows_the_cue(clock.span) for clock in clocks_in(self.left[: match.start()])):
            return None
        ends = [clock for name in ("start", "end") for clock in clocks_in(f"at {match[name]}")]
        if len(ends) != 2:
            return None
        self.take(match.span())
        start, end = ends
        crosses_noon = start.time.hour % 12 > end.time.hour % 12
        return start._replace(half=start.half or ("am" if crosses_noon and end.half == "pm" else end.half))

    def _bare_clock(self) -> list[Clock]:
        """Parses a time that is all that is left of the text, such as the "9" of "tomorrow, 9"."""
        rest = re.fullmatch(
            r"[\0\W]*(?:about |around |say |towards )?([\w: .]+?)[\0\W]*(?:\b(?:tho|though|only|please)\W*)?", self.left
        )
        found = clocks_in(rest[1]) if rest else []
        return [clock._replace(span=rest.span(1)) for clock in found if rest and clock.span == (0, len(rest[1]))]

    def _with_part_of_day(self, when: When) -> When:
        match = self.find(_PART_OF_DAY) or (self.find(_ANY_PART) if self._is_only_a_schedule else None)
        part = next(filter(None, match.groups())) if match else ""
        part = part or ("night" if re.search(r"\b(?:tonight|nightly)\b", self.whole) else "")
        if not part or when.half:
            return when
        is_small_hours = part == "night" and when.clock is not None and when.clock.hour % 12 < 5
        return replace(
            when,
            half="am" if part in ("morning", "am", "a.m") or is_small_hours else "pm",
            leaning="pm" if is_small_hours else when.leaning,
        )

    def _follows_the_cue(self, span: Span) -> bool:
        return bool(_CUE_BEFORE.search(self.left[: span[0]]))

    def _is_the_events(self, span: Span) -> bool:
        if self._is_only_a_schedule or re.match(r" (?:alarm|reminder|wake)", self.left[span[1] :]):
            return False
        return bool(_NAMES_THE_EVENT.search(self.left[: span[0]])) or self.left[span[1] :].startswith(("'s", "’s"))
