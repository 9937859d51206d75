"""Puts the words of a date or a schedule into English, so that one set of rules reads every language.

dateparser gives each language's days, months, units and numbers. time_words.toml has the words that join them.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from assistant.language.days import MONTHS, WEEKDAYS
from assistant.language.words import UNSPACED, is_unspaced

_OWN = tomllib.loads(Path(__file__).with_name("time_words.toml").read_text("utf-8"))
LANGUAGES = tuple(_OWN)
_UNITS = ("year", "month", "week", "day", "hour", "minute")
_RELATIVE = {"0 day ago": "today", "1 day ago": "yesterday", "in 1 day": "tomorrow", "in 2 day": "day after tomorrow"}
_RELATIVE |= {"2 day ago": "day before yesterday"}
_RELATIVE |= {
    form.format(unit): f"{word} {unit}"
    for unit in _UNITS[:3]
    for form, word in (("0 {} ago", "this"), ("1 {} ago", "last"), ("in 1 {}", "next"))
}


def in_english(text: str, language: str) -> str:
    """Translates the date and time words of `text` into English. Unknown words stay as they are."""
    pattern, meanings = _dictionary(language)
    text = text.lower().replace("’", "'")
    for source, replacement in _OWN[language].get("before", []):
        text = re.sub(source, replacement, text)
    text = " ".join(pattern.sub(lambda match: f" {meanings[match[0]]} ", text).split())
    for source, replacement in _OWN[language].get("after", []):
        text = re.sub(source, replacement, text)
    return " ".join(text.split()).replace(" ,", ",")


def likely_languages(text: str) -> list[str]:
    """Returns the languages whose time words occur in `text`, the best match first."""
    known = {each: sum(map(len, _dictionary(each)[0].findall(text.lower()))) for each in LANGUAGES}
    return sorted(filter(known.get, known), key=lambda each: -known[each])


@cache
def _dictionary(language: str) -> tuple[re.Pattern[str], dict[str, str]]:
    from dateparser.languages.loader import default_loader  # Late: it is slow to import.

    info, meanings = default_loader.get_locale(language).info, dict[str, str]()
    for english in (*_UNITS, *MONTHS, *WEEKDAYS):
        # Skip abbreviations such as "so" and "mar", which are also everyday words.
        meanings |= {
            word.lower(): english
            for word in info[english]
            if len(word) > 3 or (is_unspaced(word) and word[1:] and not re.search(r"\d", word))
        }
    for relative, words in info["relative-type"].items():
        meanings |= dict.fromkeys(map(str.lower, words), _RELATIVE[relative]) if relative in _RELATIVE else {}
    for simplification in info.get("simplifications", []):
        meanings |= {
            word: str(digits) for word, digits in simplification.items() if word.isalpha() and str(digits).isdigit()
        }
    meanings |= {word: english for english, words in _OWN[language]["words"].items() for word in words.split(", ")}
    edge = rf"[^\W\d{UNSPACED}]"
    words = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    # In a script with no spaces, a word can stand right beside an English one that a rewrite has put there.
    return re.compile(rf"(?:(?<!{edge})|(?=[{UNSPACED}]))(?:{words})(?:(?!{edge})|(?<=[{UNSPACED}]))"), meanings
