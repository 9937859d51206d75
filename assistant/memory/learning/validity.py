"""When a statement happened, and when it stops being true."""

import re
from dataclasses import dataclass

from assistant.text.dates import COUNT, UNIT, Period, day_of, duration, period_in

_UNTIL = re.compile(r"(?i)\b(?:until|till|til|through|up to)\b")
_OVER = re.compile(r"(?i)\b(?:was|were|had|lived|worked|not)\b|n['’]t\b")
_FOR = re.compile(rf"(?i)\bfor (?:the next |another )(?:{COUNT} )?{UNIT}\b")
_STAYING = re.compile(rf"(?i)\bI(?:['’]m| am) (?:in|at|on|off|away|staying|visiting)\b.*\bfor {COUNT} {UNIT}\b")
_PAST = re.compile(
    r"(?i)\b(?:was|were|had|did|got|went|bought|sold|took|came|met|saw|began|quit|left|since|ago|\w{2,}[^e]ed)\b"
)
_FUTURE = re.compile(r"(?i)\b(?:will|going to|gonna|next|planning|upcoming|due|booked|scheduled)\b|['’]ll\b")
_RECURS = re.compile(r"(?i)\b(?:every|each|usually|always|weekly|birthday|anniversary|from|starting|as of)\b")
_LASTING_CHANGE = re.compile(r"(?i)\b(?:mov|start|marr|retir|turn|begin|join|graduat|expect)\w*")


@dataclass(frozen=True)
class Validity:
    event_date: str | None = None
    until: float | None = None


def validity(text: str, said_at: float) -> Validity:
    today = day_of(said_at)
    past = bool(_PAST.search(text)) and not _FUTURE.search(text)
    until = _UNTIL.search(text)
    still_holds = until and not _OVER.search(text[: until.start()])
    if until and still_holds and (end := period_in(text[until.start() :], today, future=True)):
        return Validity(until=end.end)
    stretch = _STAYING.search(text) or _FOR.search(re.sub(r"(?i)next (?=day|week|month)", "next 1 ", text))
    if stretch and stretch["count"]:
        return Validity(until=Period(today, today + duration(stretch)).end)
    period = period_in(text, today, future=not past)
    if not period or (_RECURS.search(text) and not past):
        return Validity()
    passing = not past and period.last >= today and not period.any_year and not _LASTING_CHANGE.search(text)
    return Validity(period.first.isoformat(), period.end if passing else None)
