"""Converts numbers written in words to digits."""

import re
from decimal import Decimal

from assistant.language.english.dates import NUMBER_WORDS
from assistant.language.text import Span

_TENS = {word: 10 * n for n, word in enumerate(("thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), 3)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "grand": 1000, "billion": 10**9}
_WORD = rf"(?:{'|'.join([*NUMBER_WORDS, *_TENS, *_SCALES])})\b"
_SPELLED = re.compile(
    rf"\b(?:\d+(?:\.\d+)? (?=(?:{'|'.join(_SCALES)})\b))?{_WORD}"
    rf"(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and ){_WORD})*"
)
_THOUSANDS = re.compile(r"\b(\d{1,4}(?:\.\d{1,3})?)k\b")


def in_digits(text: str) -> str:
    """Rewrites the numbers in `text` as plain digits: "two thousand" and "2k" become "2000". Expects lower case."""
    text = re.sub(r"(?<=\d),(?=(?:\d\d,)*\d{3}\b)", "", text)
    text = re.sub(r"\bhalf an? (?=dozen|million|billion)", "0.5 ", re.sub(r"(?<=\d)k\b", " thousand", text))
    text = re.sub(rf"\b(\d+|{_WORD}) and a half\b", lambda match: f"{_value(match[1])}.5", text)
    return _SPELLED.sub(lambda match: _value(match[0]), text)


def _value(spelled: str) -> str:
    total = group = Decimal(0)
    for word in re.findall(r"[\w.]+", spelled.replace(" and ", " ")):
        if word not in _SCALES:
            group += Decimal((NUMBER_WORDS | _TENS).get(word, word))
        elif _SCALES[word] < 1000:
            group = (group or Decimal(1)) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], Decimal(0)
    return f"{(total + group).normalize():f}"


def numbers_in_words(text: str) -> list[tuple[Span, str]]:
    """Returns the span and digits of each number written in words. Skips a lone "one", which is seldom a number."""
    lowered = "".join(character.lower()[0] for character in text)
    spelled = [(match.span(), _value(match[0])) for match in _SPELLED.finditer(lowered) if match[0] != "one"]
    return spelled + [(match.span(), _value(f"{match[1]} thousand")) for match in _THOUSANDS.finditer(lowered)]
