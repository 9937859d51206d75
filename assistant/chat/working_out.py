"""Works out gaps between dates, their order and ages from recalled memories. A 3B model gets these wrong."""

from dataclasses import dataclass
from datetime import date

from assistant.classifiers import tagger
from assistant.language import english
from assistant.language.days import day_of, long_date
from assistant.language.sentences import sentences
from assistant.language.text import shortened
from assistant.language.words import terms
from assistant.store.records import Hit
from models.protocols import Encoders

_EVENTS_WANTED = {"gap": (2, 2), "order": (2, 4), "since": (1, 1)}  # The fewest and the most, by kind of request.
_BEARS = 0.5
_QUOTED = 120  # characters


@dataclass(frozen=True)
class _Event:
    words: str
    day: date
    is_exact: bool = True

    def __str__(self) -> str:
        return f"“{shortened(self.words, _QUOTED)}” ({'' if self.is_exact else 'about '}{long_date(self.day)})"


def answer(kind: str, question: str, hits: list[Hit], today: date, encoders: Encoders) -> str:
    """Returns a sentence with the result, or "" if the hits lack what it needs. `hits` come best first."""
    told = [hit for hit in hits if hit.role == "user" and hit.kind != "experience" and not hit.outdated]
    if kind == "age":
        return " ".join(filter(None, (_age(hit, today, encoders) for hit in told)))
    if kind not in _EVENTS_WANTED:
        return ""
    fewest, most = _EVENTS_WANTED[kind]
    events = sorted((_dated(*each, encoders) for each in _about(question, told, fewest)[:most]), key=lambda at: at.day)
    if len(events) < fewest:
        return ""
    first, last = events[0], events[-1]
    if kind == "since":
        length = english.distance(min(first.day, today), max(first.day, today), question)
        return f"{first} was {length} ago." if first.day <= today else f"{first} is {length} from today."
    if first.day == last.day:  # Probably just the day on which both were told, not the day they happened.
        return ""
    if kind == "gap":
        return f"From {first} to {last} is {english.distance(first.day, last.day, question)}."
    return f"First came {', then '.join(map(str, events))}."


def _about(question: str, hits: list[Hit], fewest: int) -> list[tuple[str, Hit]]:
    """Returns the sentences that the question is about, found by shared words or else by the tagger's `bearing`."""
    bearing = sorted((hit for hit in hits if (hit.bearing or 0) >= _BEARS), key=lambda hit: -(hit.bearing or 0))
    chosen = _covering(question, bearing)
    chosen = chosen if len(chosen) >= fewest else max(_covering(question, hits), chosen, key=len)
    for hit in bearing:
        if len(chosen) < fewest and all(hit.at != other.at for _, other in chosen):
            chosen.append((hit.text, hit))
    return chosen


def _covering(question: str, hits: list[Hit]) -> list[tuple[str, Hit]]:
    """Picks sentences greedily, each with the most words of the question that the earlier picks lack."""
    wanted = terms(question) - terms("days weeks months years long ago first last many time")
    said = [(hit.text[slice(*span)], hit) for hit in hits for span in sentences(hit.text)]
    chosen = []
    while said and wanted & terms((best := max(said, key=lambda each: len(wanted & terms(each[0]))))[0]):
        chosen.append(best)
        wanted -= terms(best[0])
        said = [each for each in said if each[1] is not best[1] or english.period_in(each[0], day_of(each[1].at))]
    return chosen


def _dated(sentence: str, hit: Hit, encoders: Encoders) -> _Event:
    """Returns the sentence as an event, on the day that it names or else the day that it was told."""
    if hit.event_date:
        return _Event(sentence, date.fromisoformat(hit.event_date))
    is_ahead = any(claim.attribute == "plan" for claim in tagger.read_one(sentence, encoders).claims)
    period = english.period_in(sentence, day_of(hit.at), future=is_ahead)
    if not period:
        return _Event(sentence, day_of(hit.at), is_exact=False)
    return _Event(sentence, period.first + (period.last - period.first) // 2, period.first == period.last)


def _age(hit: Hit, today: date, encoders: Encoders) -> str:
    """Returns a sentence with today's age if the hit has a date of birth with its year, and otherwise ""."""
    for claim in tagger.read_one(hit.text, encoders).claims:
        words = hit.text[slice(*claim.span)]
        born = english.period_in(words, day_of(hit.at)) if claim.attribute == "birthday" else None
        if born and not born.any_year and born.last < day_of(hit.at):
            youngest, oldest = (
                today.year - day.year - ((today.month, today.day) < (day.month, day.day))
                for day in (born.last, born.first)
            )
            age = f"{youngest}" if youngest == oldest else f"{youngest} or {oldest}"
            return f"“{shortened(hit.text, _QUOTED)}” gives an age of {age} today."
    return ""
