"""Everyday sums, where a classifier chooses the operation: "six bottles for 27 quid, how much is one?"."""

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from assistant.memory.heads import head, wording
from assistant.tools.sums import with_digits
from models.protocols import Vectors

# Loose wording is often misread, so the likeliest readings are given until together they are this sure.
_SURE = 0.7
_MOST_READINGS = 2
_WORD_WEIGHT, _SHAPE_WEIGHT = 0.15, 0.3
_NUMBER = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)( ?%)?")
_ONE_OF_THEM = re.compile(r"(?i)\b(each|per|every|is|was|for|of|just|does|which|quick|this|that|what['’]?s) one\b")
_OF_TWO = {
    "difference": "{large} - {small}",
    "a/b": "{0} / {1}",
    "b/a": "{1} / {0}",
    "remainder": "{large} % {small}",
    "as_percent": "100 * {small} / {large}",
    "percent_change": "100 * ({large} - {small}) / {0}",
}
_OF_A_PERCENTAGE = {"percent_of": "{p}/100 * {x}", "discount": "{x} * (1 - {p}/100)", "increase": "{x} * (1 + {p}/100)"}
# Nobody asks for these without saying so.
_NEEDS = {
    "sum": r"(?i)tot|together|add|plus|sum|combined|all\b|and|come|\+",
    "average": r"(?i)average|mean|typical",
    "remainder": r"(?i)left|remain|over|extra|spare|loose",
    "as_percent": r"(?i)cent|%|rate",
    "percent_change": r"(?i)cent|%|discount|rate",
    "left": r"(?i)left|remain|still|change|after|rest|leaves|short",
}


def readings(request: str, vector: Vectors, embedder: str) -> list[str]:
    """The expressions that the request may mean, likeliest first."""
    possible = {name: form for name, form in expressions(request).items() if re.search(_NEEDS.get(name, ""), request)}
    odds = head("operation", embedder).probabilities(features([request], vector[None]))[0]
    whole = sum(odds[name] for name in possible)
    if odds["none"] > whole:
        return []
    found, covered = [], 0.0
    for name in sorted(possible, key=odds.__getitem__, reverse=True)[:_MOST_READINGS]:
        if covered < _SURE * whole:
            found.append(possible[name])
            covered += odds[name]
    return found


def expressions(request: str) -> dict[str, str]:
    """Each operation that fits the numbers in the request, with its expression."""
    found = _NUMBER.findall(_plain(request))
    amounts, rates = ([number for number, sign in found if bool(sign) == wanted] for wanted in (False, True))
    if rates:
        single = len(rates) == len(amounts) == 1
        return {name: form.format(p=rates[0], x=amounts[0]) for name, form in _OF_A_PERCENTAGE.items() if single}
    if not 2 <= len(amounts) <= 12:
        return {}
    by_size, total = sorted(amounts, key=Decimal, reverse=True), " + ".join(amounts)
    any_count = {"sum": total, "product": " * ".join(amounts), "average": f"({total}) / {len(amounts)}"}
    if len(amounts) > 2:
        return any_count | {"left": " - ".join(by_size)}
    return any_count | {
        name: form.format(*amounts, large=by_size[0], small=by_size[1]) for name, form in _OF_TWO.items()
    }


def features(requests: Sequence[str], vectors: Vectors) -> Vectors:
    marked = [_with_placeholders(_plain(request)) for request in requests]
    questions = [re.split(r"[,.?!;] (?=\w)", text)[-1] for text in marked]
    shapes = np.array([_shape(request) for request in requests], np.float32)
    return np.hstack(
        [vectors, _SHAPE_WEIGHT * shapes, _WORD_WEIGHT * wording(marked), _WORD_WEIGHT * wording(questions)]
    )


def _with_placeholders(text: str) -> str:
    places = iter(["numfirst", "numsecond"])
    return _NUMBER.sub(lambda match: "numrate" if match[2] else next(places, "numlater"), text)


def _shape(request: str) -> list[bool]:
    found = _NUMBER.findall(_plain(request))
    first, second, *_ = [Decimal(number) for number, _ in found] + [Decimal(0)] * 2
    prices = [match.start() for match in re.finditer(r"[$€£]|\d\.\d\d\b(?<![$€£]....)", request)]
    price_first = bool(prices) and not re.search(r"\d\D*\s", request[: prices[0]])
    return [
        *(first > second, first < second, first % 1 > 0, second % 1 > 0, len(found) > 2),
        any(sign for _, sign in found),
        *(len(prices) == 1 and price_first, len(prices) == 1 and not price_first),
    ]


def _plain(request: str) -> str:
    return with_digits(_ONE_OF_THEM.sub(r"\1 single", request))
