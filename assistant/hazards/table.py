"""Loads the tables of foods and medicines, and finds their words in a text."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from assistant.language.text import Span, overlaps
from assistant.language.words import UNSPACED

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_LONGEST_PHRASE = 8  # tokens

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Hazard:
    id: str
    kind: str  # substance, drug, diet or condition
    label: str
    names: list[str] = field(default_factory=list, compare=False)
    found_in: list[str] = field(default_factory=list, compare=False)  # What often contains it.
    unless: list[str] = field(default_factory=list, compare=False)  # Look-alike phrases that do not contain it.
    # What a diet or a condition rules out, what a drug clashes with, or the members of a group of substances.
    avoids: list[str] = field(default_factory=list, compare=False)


class Mention(NamedTuple):
    hazard: Hazard
    span: Span
    role: str  # The field of the hazard that has the phrase.


@cache
def hazards() -> dict[str, Hazard]:
    tables = [tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.toml"))]
    return {name: Hazard(name, **entry) for table in tables for name, entry in table.items()}


def mentions(text: str, others: Iterable[Hazard] = ()) -> list[Mention]:
    """The hazards that the text names or implies, in order. `others` are looked for beside those of the tables."""
    tokens, indexes = list(_TOKEN.finditer(text)), (_table_index(), _index(others))
    folded = [_folded(token[0]) for token in tokens]
    found = [
        Mention(hazard, (tokens[first].start(), tokens[last].end()), role)
        for first in range(len(tokens))
        for last in reversed(range(first, min(len(tokens), first + _LONGEST_PHRASE)))
        for index in indexes
        for hazard, role in index.get(tuple(folded[first : last + 1]), ())
    ]
    taken: dict[Hazard, list[Span]] = defaultdict(list)
    for each in (each for each in found if each.role == "unless"):
        taken[each.hazard].append(each.span)
    kept = []
    for each in found:  # The longest phrase comes first.
        if each.role == "unless" or not overlaps(each.span, taken[each.hazard]):
            taken[each.hazard].append(each.span)
            kept.append(each)
    return kept


@cache
def _table_index() -> dict[Phrase, list[tuple[Hazard, str]]]:
    return _index(hazards().values())


def _index(entries: Iterable[Hazard]) -> dict[Phrase, list[tuple[Hazard, str]]]:
    index = defaultdict(list)
    for hazard in entries:
        for role in ("unless", "names", "found_in"):
            for phrase in {form for words in getattr(hazard, role) for form in _forms(words)}:
                index[phrase].append((hazard, role))
    return dict(index)


def _forms(words: str) -> list[Phrase]:
    """The phrase as tokens, in its singular and plural forms. A stemmer would confuse "stuff" with "stuffing"."""
    *first, last = [_folded(token) for token in _TOKEN.findall(words)] or [""]
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", last) + ("es" if last.endswith(("s", "x", "ch", "sh", "o")) else "s")
    return [(*first, ending) for ending in (last, f"{last}s", plural)]


def _folded(token: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", token.casefold()))
