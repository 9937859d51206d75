"""Arranges everyone's facts for "About you". It makes no widget, so it can run off the GUI thread."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from assistant.types import ATTRIBUTES, RELATION, Fact, PersonFacts, Subject, attribute_named
from ui.window.translation import tr
from ui.window.widgets import day_name

_LONGEST_IN_HEADLINE = 40
_HEADLINE: dict[str, Callable[[str], str]] = {
    "age": lambda value: tr("Age {age}", age=value),
    "home": lambda value: tr("Lives in {place}", place=value),
    "job": str,
    "employer": lambda value: tr("Works at {place}", place=value),
}
# In the order of the page. A fact goes by its attribute, or else by its category.
_TOPICS = {
    "preference": (tr("Tastes and habits"), "heart"),
    "plan": (tr("Plans and goals"), "calendar-blank"),
    "health": (tr("Health"), "heartbeat"),
    "work": (tr("Work and study"), "briefcase"),
    "people": (tr("Family life"), "users"),
    "identity": (tr("More about you"), "user"),
    "event": (tr("In the past"), "clock-counter-clockwise"),
    "instruction": (tr("How you like to be answered"), "chat-circle"),
    "knowledge": (tr("Notes"), "note"),
    "private": (tr("Money and private details"), "wallet"),
}
_PRIVATE = ("address", "contact", "measure", "provider", "bank", "money")
_PLACE = {name: place for place, name in enumerate(ATTRIBUTES)}

_Rivals = list[Fact]  # A fact alone, or those that contradict each other, oldest first.


class Line(NamedTuple):
    fact_id: int
    text: str
    caption: str = ""
    note: str = ""
    rivals_previous: bool = False


@dataclass(frozen=True)
class Introduction:
    name: Line | None
    headline: list[Line]
    lines: list[Line]  # Facts that are too long for the headline, or in doubt.


@dataclass(frozen=True)
class Topic:
    title: str
    icon: str
    lines: list[Line]


@dataclass(frozen=True)
class Person:
    subject: Subject
    relation: Line | None  # If one fact says who they are.
    lines: list[Line]


@dataclass(frozen=True)
class Summary:
    introduction: Introduction
    dangers: list[Line]
    people: list[Person]
    topics: list[Topic]


def summarise(everyone: list[PersonFacts]) -> Summary | None:
    """Arranges the facts into a summary, or returns None if there are none. `everyone` has the user first."""
    facts = {fact.id: fact for person in everyone for fact in person.facts}
    if not facts:
        return None
    disputed = {
        each for fact in facts.values() if fact.conflicts_with in facts for each in (fact.id, fact.conflicts_with)
    }
    writer, grouped = _Writer(disputed), [_with_rivals(person.facts) for person in everyone]
    dangers = [
        line
        for person, theirs in zip(everyone, grouped, strict=True)
        for line in writer.dangers(person.subject, filter(_is_vital, theirs))
    ]
    own: dict[str, list[_Rivals]] = defaultdict(list)
    for rivals in grouped[0]:
        if not _is_vital(rivals):
            own[_topic_of(rivals[0])].append(rivals)
    return Summary(
        writer.introduction(everyone[0].name, own["introduction"]),
        dangers,
        [writer.person(each.subject, theirs) for each, theirs in zip(everyone, grouped, strict=True) if each.subject],
        [writer.topic(*heading, own[key]) for key, heading in _TOPICS.items() if own[key]],
    )


class _Writer:
    def __init__(self, disputed: set[int]) -> None:
        self._disputed = disputed

    def introduction(self, name: str, groups: list[_Rivals]) -> Introduction:
        naming = [fact for rivals in groups for fact in rivals if fact.attribute == "name" and fact.value == name]
        heading = Line(naming[-1].id, _capitalised(name)) if name and naming else None
        headline = [
            Line(fact.id, _capitalised(wording(fact.value)))
            for attribute, wording in _HEADLINE.items()
            if (fact := self._plain(groups, attribute)) and len(fact.value) <= _LONGEST_IN_HEADLINE
        ]
        said = {line.fact_id for line in (heading, *headline) if line} - self._disputed
        return Introduction(heading, headline, self.lines(each for each in groups if each[0].id not in said))

    def person(self, subject: Subject, groups: list[_Rivals]) -> Person:
        fact = self._plain(groups, RELATION) if subject.role else None
        relation = Line(fact.id, _capitalised(subject.role)) if fact else None
        return Person(subject, relation, self.lines(each for each in groups if each[0] is not fact))

    def topic(self, title: str, icon: str, groups: list[_Rivals]) -> Topic:
        lines = self.lines(groups)
        if len({line.caption for line in lines}) == 1 and not any(_is_bare(fact) for each in groups for fact in each):
            lines = [line._replace(caption="") for line in lines]  # They would repeat the title.
        return Topic(title, icon, lines)

    def dangers(self, subject: Subject | None, groups: Iterable[_Rivals]) -> list[Line]:
        """The lines for someone's vital facts. The caption names the person, so a bare value gets its kind too."""
        whose = subject.label if subject else tr("You")
        return [
            line._replace(caption=whose, text=f"{line.caption}: {fact.value}" if _is_bare(fact) else line.text)
            for rivals in sorted(groups, key=self._place)
            for fact, line in zip(rivals, self.lines([rivals]), strict=True)
        ]

    def lines(self, groups: Iterable[_Rivals]) -> list[Line]:
        return [
            Line(fact.id, _wording(fact), attribute_named(fact.attribute).label, self._note(fact), position > 0)
            for rivals in sorted(groups, key=self._place)
            for position, fact in enumerate(rivals)
        ]

    def _plain(self, groups: list[_Rivals], attribute: str) -> Fact | None:
        """The only fact with that attribute, if its value can stand with no note beside it."""
        found = [fact for rivals in groups for fact in rivals if fact.attribute == attribute]
        return found[0] if len(found) == 1 and _is_bare(found[0]) and not self._note(found[0]) else None

    def _note(self, fact: Fact) -> str:
        if fact.id in self._disputed:
            return tr("{day} · to review", day=day_name(fact.said_at))
        return tr("Not used") if fact.barred else ""

    def _place(self, rivals: _Rivals) -> tuple[bool, int, float]:
        """A sort key: pinned, disputed and vital facts first, so that they show when a long group is folded."""
        first = rivals[0]
        stands_out = first.pinned or first.id in self._disputed or _is_vital(rivals)
        return not stands_out, _PLACE.get(first.attribute, len(_PLACE)), -first.said_at


def _with_rivals(facts: list[Fact]) -> list[_Rivals]:
    group_of: dict[int | None, _Rivals] = {fact.id: [fact] for fact in facts}
    for fact in facts:
        own, other = group_of[fact.id], group_of.get(fact.conflicts_with)
        if other and other is not own:
            other += own
            group_of.update((each.id, other) for each in own)
    groups = (rivals for fact_id, rivals in group_of.items() if rivals[0].id == fact_id)
    return [sorted(rivals, key=lambda fact: fact.said_at) for rivals in groups]


def _is_vital(rivals: _Rivals) -> bool:
    return any(fact.is_vital for fact in rivals)


def _topic_of(fact: Fact) -> str:
    if fact.attribute == "name" or fact.attribute in _HEADLINE:
        return "introduction"
    if fact.attribute in _PRIVATE:
        return "private"
    return fact.category if fact.category in _TOPICS else "identity"


def _is_bare(fact: Fact) -> bool:
    """True if the fact's value can be shown alone. That of "can't swim" or "in Oslo until Friday" cannot."""
    can_be = attribute_named(fact.attribute).single or fact.attribute == "allergy"
    return can_be and bool(fact.value) and fact.change != "ends" and not fact.valid_until


def _wording(fact: Fact) -> str:
    """The fact's value or text, without its subject, which the page shows elsewhere."""
    return _capitalised(fact.value if _is_bare(fact) else fact.text.removeprefix(f"{fact.subject or 'Me'}: "))


def _capitalised(text: str) -> str:
    """Capitalises the first letter, but leaves "iPhone" and "me@example.org" alone."""
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.islower() and "@" not in first else text
