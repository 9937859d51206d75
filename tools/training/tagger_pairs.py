"""Makes pairs of facts out of the labelled claims, where their labels settle how the two compare.

Written pairs alone teach that any word of change means an update. In use, most changes concern something else.
"""

import random
from collections import defaultdict
from typing import NamedTuple

from assistant.attributes import attribute_named
from assistant.language.words import language_of, terms
from tools.training.markup import Example

# A change to one of these can put another of its group out of date, so their labels settle nothing.
_KINDRED = [
    {"home", "address", "housing"},
    {"job", "employer", "work"},
    {"school", "study"},
    {"status", "family"},
    {"diet"},
]
_REPLACED = ("home", "job", "employer", "school", "car", "bank", "phone", "age", "address")


class _Claim(NamedTuple):
    text: str
    attribute: str
    change: str
    value: frozenset[str]


def from_claims(examples: list[Example], count: int, rng: random.Random) -> list[tuple[str, str, str]]:
    """About `count` rows of verdict, earlier and later."""
    claims = [claim for example in examples for claim in _own_claims(example)]
    stated: dict[tuple[str, str], list[_Claim]] = defaultdict(list)
    for claim in (each for each in claims if each.change != "ends"):
        language = language_of(claim.text)
        stated[language, claim.attribute].append(claim)
        stated[language, ""].append(claim)
    changes, rows = [claim for claim in claims if claim.change != "states"], []
    for later in rng.choices(changes, k=count * 3 // 4) + rng.choices(claims, k=count // 4):
        among = stated[language_of(later.text), later.attribute if rng.random() < 0.45 else ""]
        named = [each for each in among if later.change == "ends" and each.value and each.value == later.value]
        earlier = rng.choice(named or among or [later])
        if earlier != later and (verdict := _verdict(earlier, later)):
            rows.append((verdict, earlier.text, later.text))
    return rows


def _verdict(earlier: _Claim, later: _Claim) -> str:
    """Empty where the labels leave it open."""
    is_kin = earlier.attribute == later.attribute
    if is_kin and later.change == "ends" and later.value and earlier.value == later.value:
        return "update"
    if terms(earlier.text) & terms(later.text) and earlier.value & later.value:
        return ""
    if is_kin and later.attribute in _REPLACED:
        return "update" if later.change in ("changes", "corrects") else ""
    pair = {earlier.attribute, later.attribute}
    if any(pair <= group for group in _KINDRED) or (is_kin and attribute_named(later.attribute).single):
        return ""
    return "" if later.change != "states" and terms(earlier.text) & terms(later.text) else "new"


def _own_claims(example: Example) -> list[_Claim]:
    text, found = example.message.text, []
    for claim in (each for each in example.message.of("claim") if not each.people and each.name != "event"):
        values = [each for each in example.message.of("value") if claim.start <= each.start < claim.stop]
        words, value = text[claim.start : claim.stop], " ".join(text[each.start : each.stop] for each in values)
        found.append(_Claim(words[0].upper() + words[1:], claim.name, claim.change, frozenset(terms(value))))
    return found
