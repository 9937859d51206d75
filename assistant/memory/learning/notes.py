"""Turns the tagger's output into fact notes. A note uses the user's own words, perhaps after a label or a name."""

import re
from dataclasses import dataclass, replace
from datetime import date

from assistant.attributes import RELATION, RELATIONS, VITAL, attribute_named
from assistant.classifiers.tagger import Claim, Tags
from assistant.classifiers.tagger_people import Person
from assistant.language import english, periods
from assistant.language.days import Period, day_of
from assistant.language.likeness import exactly
from assistant.language.sentences import sentences
from assistant.language.text import Span, overlaps
from assistant.language.words import content_words, language_of, words
from assistant.store.records import Message

_INTRODUCING = 20  # characters beside a name and a relation, as in "My … is called …."
_NEAR = 40  # characters between a name and the word for its relation
_JOINING = re.compile(r"(?:['’]?s)? ?")
_RECURRING = ("routine", "work", "medicine", "instruction")  # Their "Friday" is every Friday.
_LONG_AGO = date(2000, 1, 1)


@dataclass(frozen=True)
class FactNote:
    text: str
    span: Span
    attribute: str
    value: str = ""
    change: str = "states"
    person: Person | None = None
    event_date: str | None = None
    expires_at: float | None = None

    @property
    def is_vital(self) -> bool:
        return self.attribute in VITAL and self.change != "ends"

    @property
    def category(self) -> str:
        """The attribute's category, except that an ended danger is "health" and an ended instruction a preference."""
        category = attribute_named(self.attribute).category
        return (
            {"safety": "health", "instruction": "preference"}.get(category, category)
            if self.change == "ends"
            else category
        )


def fact_note(claim: Claim, tags: Tags, message: Message) -> FactNote:
    text = message.text
    if claim.attribute == "allergy" and claim.values == (claim.span,) and _is_in_brackets(text, 0, claim.span[0]):
        claim = replace(claim, attribute="danger")  # A bare aside, such as "(epipen)", names no allergen.
    start, stop = _with_its_subject(claim, text)
    stop += text[stop : stop + 1] == ")" and _is_in_brackets(text, start, stop)
    stop += text[stop : stop + 1] in (".", "。")
    # What stands in brackets is an aside: "peanuts (epipen)" names one allergy.
    values = [span for span in claim.values if not _is_in_brackets(text, start, span[0])] or claim.values
    value = ", ".join(text[slice(*span)].strip() for span in values)
    said = " ".join(text[start:stop].split()).rstrip(",;")
    heading = _heading(claim, said, value)
    wording = f"{heading}: {said}" if heading else said
    return FactNote(
        wording[0].upper() + wording[1:],
        (start, stop),
        claim.attribute,
        value,
        claim.change,
        claim.person,
        *dates_of(claim, tags, text, message.at, is_undated=message.undated),
    )


def _is_in_brackets(text: str, start: int, position: int) -> bool:
    return text.count("(", start, position) > text.count(")", start, position)


def _with_its_subject(claim: Claim, text: str) -> Span:
    """The claim's span, extended to include its subject's name or "my sister" if that comes just before it."""
    start, stop = claim.span
    mention = claim.person.span if claim.person else None
    if mention and mention[1] <= start and _JOINING.fullmatch(text, mention[1], start):
        start = mention[0]
    before = text[:start].split()[-1:] if mention and mention[0] == start else []
    if before and before[0].isalpha() and english.mentions_self(before[0]):
        start = text.rindex(before[0], 0, start)
    return start, stop


def _heading(claim: Claim, said: str, value: str) -> str:
    """The prefix that lets the user's words stand alone: their subject, a label for a bare value, both, or neither."""
    is_bare = words(said) == words(value)
    needs_a_label = is_bare and claim.change != "ends" and not english.mentions_self(said)
    label, person = attribute_named(claim.attribute).label if needs_a_label else "", claim.person
    if not person:
        return label
    ways_to_name = [person.name, person.owner.label if person.owner else person.word]
    if any(each and each.casefold() in said.casefold() for each in ways_to_name):
        return ""
    return f"{person.label} ({label.lower()})" if label else person.label


def relation_note(person: Person, tags: Tags, message: Message) -> FactNote | None:
    """A note of a named person's relation, such as "Ana is my sister". None if the name or relation is missing."""
    if not (person.name and person.relation and person.span) or person.name.casefold() not in message.text.casefold():
        return None
    # For colleagues use the relation, not the user's word: "Dara from the office" is not "my office".
    word = person.word.lower() if person.word and RELATIONS[person.relation] != "colleague" else person.relation
    for span in sentences(message.text):
        said = message.text[slice(*span)]
        says_only_that = len(said) <= len(person.name + person.word) + _INTRODUCING and said[-1] not in "?？"
        has_a_claim = overlaps(span, (claim.span for claim in tags.claims if claim.probability >= 0.5))
        says_only_that &= tags.intents.get("remember", 0) < 0.5
        if person.word and person.word in said and overlaps(span, [person.span]) and says_only_that and not has_a_claim:
            return FactNote(said[0].upper() + said[1:], span, RELATION, word, person=person)
    whose = f"{person.owner.label}'s" if person.owner else "my"
    if language_of(message.text) == "en":
        text = f"{person.name} is {whose if not person.owner or person.owner.name else f'my {whose}'} {word}."
    else:
        text = f"{person.name}: {person.word or word}" + (f" ({person.owner.label})" if person.owner else "")
    start, stop = person.span
    for begin, end in exactly(person.word, message.text) if person.word else []:
        if (
            begin < stop + _NEAR
            and start - _NEAR < end
            and not content_words(message.text[min(end, stop) : max(begin, start)])
        ):
            start, stop = min(start, begin), max(stop, end)
            break
    return FactNote(text, (start, stop), RELATION, word, person=person)


def dates_of(
    claim: Claim, tags: Tags, text: str, said_at: float, *, is_undated: bool = False
) -> tuple[str | None, float | None]:
    """The day that a claim is about, and when it expires. Only a plan expires."""
    is_ahead = claim.attribute in ("plan", "goal")
    if claim.attribute in _RECURRING:
        return None, None
    marked = tags.slot_in(claim.span, "time") or (
        claim.span if claim.attribute in ("plan", "history", "birthday") else None
    )
    period = period_of(text[slice(*marked)], said_at, future=is_ahead, is_undated=is_undated) if marked else None
    if not period or (claim.attribute == "birthday" and period.any_year):
        return None, None
    # A plan with something else in it, as in "I'm a nurse and have an exam on Friday", must outlast its day.
    things = [value for value in claim.values if content_words(text[slice(*value)])]
    is_only_a_plan = claim.attribute == "plan" and len(things) <= 1
    expires = is_only_a_plan and period.last >= day_of(said_at) and claim.change != "ends"
    return period.first.isoformat(), period.end if expires else None


def period_of(time: str, said_at: float, *, future: bool = False, is_undated: bool = False) -> Period | None:
    """The period that `time` names, or None. In an undated message, "May 2019" resolves but "last Tuesday" does not."""
    period = periods.period_of(time, day_of(said_at), future=future)
    return None if is_undated and period != periods.period_of(time, _LONG_AGO, future=future) else period
