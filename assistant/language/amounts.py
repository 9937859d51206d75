"""Reads an amount with its unit or currency, converts it, and writes it out."""

import re
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from assistant.language import english
from assistant.language.words import words

# Each currency and unit, with the other ways to write it. The units' own names are pint's.
_CURRENCIES = {
    "£": "gbp pound pounds quid squid", "$": "usd dollar dollars buck bucks", "€": "eur euro euros",
    "₹": "inr rs rupee rupees", "¥": "jpy yen 円 cny yuan 元 块", "₩": "krw won 원", "₦": "ngn naira",
    "₱": "php piso", "₺": "tl lira", "₽": "rub руб рублей р", "R$": "brl reais real", "zł": "pln zl złotych",
    "ZAR": "r rand", "KES": "ksh kshs bob shillings", "GHS": "cedi cedis", "CHF": "francs franken", "AUD": "a$",
    "CAD": "c$", "NZD": "nz$", "SGD": "s$", "HKD": "hk$", "AED": "dirham dirhams dhs", "MYR": "rm ringgit",
    "kr": "sek nok dkk kronor kroner", "THB": "baht", "pesos": "peso mxn", "IDR": "rp", "PKR": "",
}  # fmt: skip
_UNITS = {
    "km": "kms kilometre kilometres kilometer kilometers км 公里 キロ", "mi": "mile miles", "yd": "yds yard yards",
    "m": "metre metres meter meters", "min": "mins minute minutes minuten minutos 分钟 分", "kg": "kgs kilo kilos",
    "h": "hr hrs hour hours std stunden heures horas ore 小时 時間", "lb": "lbs", "stone": "st", "g": "grams",
    "l": "litre litres liter liters", "ml": "", "floz": "oz",
}  # fmt: skip
_DIMENSIONS = {"km": "length", "mi": "length", "yd": "length", "m": "length", "min": "time", "h": "time"}
_DIMENSIONS |= dict.fromkeys(("kg", "lb", "stone", "g"), "mass") | dict.fromkeys(("l", "ml", "floz"), "volume")
_SPOKEN = {"mi": "miles", "h": "hours", "floz": "fl oz", "yd": "yards"}
_BY_NAME = {name: unit for unit, names in (_CURRENCIES | _UNITS).items() for name in (unit.lower(), *names.split())}
CURRENCIES = frozenset(_CURRENCIES)

_FIGURE = re.compile(r"(?P<whole>\d+(?:[,. ]\d{3}(?!\d))*|(?=\.\d))(?:[.,](?P<fraction>\d+))?")
_HOURS_AND_MINUTES = re.compile(r"(\d+) ?(?:h|hrs?|hours?)(?: and)? ?(\d\d?)(?: ?(?:m|mins?|minutes?))?\b")
_ON_THE_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d)\b")
_TOKEN = re.compile(r"[a-z]{0,2}\$|[£€₹¥₩₦₱₺₽]|[^\W\d_]+")
_SMALL_CHANGE = {"p": "£", "pence": "£", "cents": "", "c": ""}
_VAGUE = frozenset("about around approx roughly nearly almost over under like only just a an of and total x".split())  # noqa: SIM905


class Amount(NamedTuple):
    number: float
    unit: str  # A currency, a unit that converts, any other word such as "steps", or nothing.


def amount_in(text: str, *, is_a_distance: bool = False, is_a_weight: bool = False) -> Amount | None:
    """Parses an amount and its unit. With `is_a_distance`, "5k" is 5 km; with `is_a_weight`, "pounds" are lb."""
    text = re.sub(r"\bhalf an hour", "30 min", re.sub(r"^an? (?=hour|mile|quid|dollar|euro|litre)", "1 ", text.lower()))
    text = re.sub(r"\b(?:a )?(fiver|tenner)\b", lambda note: "£5" if note[1] == "fiver" else "£10", text)
    if is_a_distance and re.fullmatch(r"\D*[\d.,]+ ?k\W*", text):
        text = re.sub(r"(?<=\d) ?k", " km", text)
    if both := _HOURS_AND_MINUTES.search(text):
        return Amount(60 * int(both[1]) + int(both[2]), "min")
    if clock := _ON_THE_CLOCK.search(text):
        return Amount(60 * int(clock[1] or 0) + int(clock[2]) + int(clock[3]) / 60, "min")
    scale = 1000 if re.search(r"\d ?k\b", text) else 1
    text = english.in_digits(re.sub(r"(?<=\d) ?k\b", " ", text))
    if not (figure := _FIGURE.search(text)):
        return None
    number = scale * Decimal(f"{re.sub(r'[^0-9]', '', figure['whole']) or 0}.{figure['fraction'] or 0}")
    before, after = (_TOKEN.findall(part) for part in (text[: figure.start()], text[figure.end() :]))
    if after[:1] and after[0] in _SMALL_CHANGE and not before:
        return Amount(float(number / 100), _SMALL_CHANGE[after[0]])
    known = [_BY_NAME[each] for each in [*after[:2], *before[-1:]] if each in _BY_NAME]
    unit = next((each for each in known if each != "$"), known[0] if known else "")  # "$40 AUD"
    if unit == "£" and is_a_weight:
        unit = "lb"
    if unit in CURRENCIES and (cents := re.fullmatch(r" ?[^\W\d]+ (\d\d)\W*", text[figure.end() :])):  # "5 euros 50"
        number += Decimal(cents[1]) / 100
    return Amount(float(number), unit or next((each for each in after if each not in _VAGUE), ""))


def dimension_of(unit: str) -> str:
    """The unit's dimension, such as "length". Each currency, and each unit that does not convert, is its own."""
    return _DIMENSIONS.get(unit) or (unit if unit in CURRENCIES else unit.removesuffix("s"))


def converted(number: float, unit: str, wanted: str) -> float:
    """Converts `number` from `unit` to `wanted`, which must have the same dimension."""
    return number if unit == wanted or unit not in _DIMENSIONS else number * _factor(unit, wanted)


def unit_named_in(text: str) -> str:
    """The unit that a question asks for, as in "how many miles"."""
    return next((_BY_NAME[word] for word in words(text) if _BY_NAME.get(word) in _DIMENSIONS and len(word) > 1), "")


def written(number: float, unit: str, *, is_money: bool = False) -> str:
    if unit in CURRENCIES or (is_money and not unit):
        figure = f"{number:,.2f}"
        return f"{unit}{figure}" if len(unit) <= 1 or unit.endswith("$") else f"{figure} {unit}"
    said = f"{f'{number:,.2f}'.rstrip('0').rstrip('.')} {_SPOKEN.get(unit, unit)}".strip()
    if unit == "min" and number >= 120:
        return f"{said} ({int(number // 60)} h {round(number % 60)} min)"
    return said.removesuffix("s") if number == 1 and unit in _SPOKEN else said


@cache
def _factor(unit: str, wanted: str) -> float:
    return float(_registry().Quantity(1, unit).to(wanted).magnitude)


@cache
def _registry() -> Any:
    import pint  # Late: it is slow to import.

    return pint.UnitRegistry()
