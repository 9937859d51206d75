"""Finds the keywords of a statement, and where they occur in other text, however spelled or inflected."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, lru_cache
from os.path import commonprefix
from typing import Literal

from assistant.language import english
from assistant.language.sentences import sentences
from assistant.language.text import Span, overlaps
from assistant.language.words import (
    CALENDAR_WORDS,
    STOP_WORDS,
    UNSPACED,
    commonness,
    is_unspaced,
    language_of,
    names,
    stem,
    words,
)

# An e-mail address, or a code such as a postcode or a number plate.
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+\w|\b[A-Za-z]{1,4}\d[A-Za-z\d]{0,9}(?: ?\d[A-Za-z]{2}| [A-Z]{3}|\d{3})\b")
_LONG_NUMBER = re.compile(r"\+?\(?\d(?:[ \xa0.()-]{0,2}\d){6,}")
_NUMBER = re.compile(r"\d{1,3}(?:[,. \xa0\u202f]\d{3})+(?!\d)|\d+")
_SPACED_WORD = re.compile(rf"[^\W\d_{UNSPACED}]+")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_GRAMMAR = re.compile(
    r"[我你他她的是叫在有了和很也不吗们住はがをにのでとも私]+|です|ます|[은는이가을를의에도]$|[이입][에니].*$"
)
_PHONE_DIGITS = 9  # Compare only the last digits, as a phone number's prefix is written in several ways.
_GRAMMAR_WORD = 5.6  # Zipf frequency. Outside English, a word more common than this counts as a stop word.
TELLING = 0.25  # "Job" and "house" are about this rare.
_MOST_OF_IT, _LONGEST_SOURCE = 0.5, 2000
_RARE_NAME, _RARE_PERSON = 2.0, 2.6  # A small town comes up in other talk more often than a friend does.


@dataclass(frozen=True)
class Key:
    """A name, number or word that identifies a statement."""

    text: str
    kind: Literal["name", "number", "word"]
    rarity: float  # From 0 for "the" to 1 for a word that no list has.
    unique: bool = False  # So rare that a match can hardly be about anything else.
    inflects: bool = False  # Its language changes word endings freely.

    @property
    def is_detail(self) -> bool:
        return self.kind != "word" or self.unique


@dataclass(frozen=True)
class Match:
    key: Key
    span: Span
    exact: bool = True
    inside_a_word: bool = False  # In a script with no spaces, a dictionary word runs across its edge.


@lru_cache(maxsize=2)  # Callers ask for the same statement's keys many times in a row.
def keys_of(statement: str) -> tuple[Key, ...]:
    addresses = [Key(address, "name", 1, unique=True) for address in _ADDRESS.findall(statement)]
    statement = _ADDRESS.sub(" ", statement)
    numbers = [_number_key(digits) for _, digits in _numbers_in(statement)]
    return tuple(dict.fromkeys([*addresses, *numbers, *_word_keys(statement), *_unspaced_keys(statement)]))


def matches(keys: tuple[Key, ...], text: str) -> list[Match]:
    found = []
    numbers = _numbers_in(text) if any(key.kind == "number" for key in keys) else []
    words = [(word.span(), _folded(word[0])) for word in _SPACED_WORD.finditer(text)]
    for key in keys:
        if key.kind == "number":
            found += [Match(key, span) for span, digits in numbers if _is_same_number(key.text, digits)]
        elif _ADDRESS.fullmatch(key.text):
            spaced_anyhow = " ?".join(map(re.escape, key.text.replace(" ", "")))
            found += [Match(key, match.span()) for match in re.finditer(spaced_anyhow, text, re.IGNORECASE)]
        elif is_unspaced(key.text):
            spans = exactly(key.text, text)
            found += [Match(key, span, inside_a_word=_is_inside_a_word(text, span)) for span in spans]
        else:
            wanted = _folded(key.text)
            found += [Match(key, span, word == wanted) for span, word in words if _is_a_form(key, wanted, word)]
    return found


def coverage(keys: tuple[Key, ...], found: list[Match]) -> float:
    """The share of the keys that were found, the rarer ones counting for more."""
    present = {match.key for match in found if not match.inside_a_word}
    return sum(key.rarity for key in present) / (sum(key.rarity for key in keys) or 1)


def sentences_repeating(
    text: str, source: str, ignoring_words_of: str = "", least_rarity: float = TELLING
) -> list[Span]:
    """Spans of the sentences of `text` that repeat `source`. Words in `ignoring_words_of` count only in a quotation."""
    source = source[:_LONGEST_SOURCE]
    quotes = [source[slice(*span)].rstrip(".!?。") for span in sentences(source)]
    quoted = [span for quote in quotes if len(words(quote)) > 2 for span in exactly(quote, text)]
    keys = keys_of(source)
    excused = {match.key for match in matches(keys, ignoring_words_of[:_LONGEST_SOURCE])}
    found = []
    for span in sentences(text):
        shared = matches(tuple(key for key in keys if key not in excused), text[slice(*span)])
        shared = [match for match in shared if not match.inside_a_word]
        telling = any(match.key.rarity >= least_rarity for match in shared) or coverage(keys, shared) >= _MOST_OF_IT
        if telling or overlaps(span, quoted):
            found.append(span)
    return found


def exactly(words: str, text: str) -> list[Span]:
    """Returns the spans where `words` occurs literally, ignoring case, but not inside a longer word or number."""
    edge = rf"[^\W_{UNSPACED}]"
    before, after = (guard if re.match(edge, end) else "" for guard, end in (("(?<!", words[0]), ("(?!", words[-1])))
    pattern = (before and f"{before}{edge})") + re.escape(words) + (after and f"{after}{edge})")
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]


def _numbers_in(text: str) -> list[tuple[Span, str]]:
    found = [(match.span(), re.sub(r"\D", "", match[0])) for match in _LONG_NUMBER.finditer(text)]
    found += [each for each in english.numbers_in_words(text) if not overlaps(each[0], [span for span, _ in found])]
    taken = [span for span, _ in found]
    plain = [(match.span(), re.sub(r"\D", "", match[0])) for match in _NUMBER.finditer(text)]
    return found + [(span, digits) for span, digits in plain if not overlaps(span, taken)]


def _number_key(digits: str) -> Key:
    telling = len(digits.strip("0"))
    return Key(digits, "number", min(1.0, 0.25 + 0.15 * telling), unique=telling >= 5)


def _is_same_number(wanted: str, digits: str) -> bool:
    return wanted.lstrip("0")[-_PHONE_DIGITS:] == digits.lstrip("0")[-_PHONE_DIGITS:] or (
        len(wanted) > _PHONE_DIGITS and wanted[-_PHONE_DIGITS:] in digits
    )


def _word_keys(statement: str) -> list[Key]:
    language = language_of(statement)
    given = english.given_names(statement)
    named = {*given, *(part for name in names(statement) for part in name.split())}
    spelled = [span for span, _ in english.numbers_in_words(statement)]
    keys = []
    for match in _SPACED_WORD.finditer(statement):
        word = match[0]
        zipf = commonness(word, complete=True)
        if language not in ("en", "other"):
            zipf = max(zipf, commonness(word, language))
        # German capitalises every noun.
        is_name = word in named and (language != "de" or not commonness(word, "de"))
        is_grammar = word.lower() in STOP_WORDS if language == "en" else zipf > _GRAMMAR_WORD
        if overlaps(match.span(), spelled) or len(word) < 2 or (is_grammar and not is_name):
            continue
        rare = _RARE_PERSON if word in given else _RARE_NAME
        # Only the English list is complete enough to call a plain word unknown.
        unique = len(word) > 3 and (zipf < rare if is_name else not zipf and language == "en")
        kind: Literal["name", "word"] = "name" if is_name and word.lower() not in CALENDAR_WORDS else "word"
        rarity = min(1.0, max(0.6 if is_name else 0.05, (6.2 - zipf) / 4))
        keys.append(Key(word, kind, rarity, unique, inflects=language != "en"))
    return keys


def _unspaced_keys(statement: str) -> list[Key]:
    parts = [part for run in _UNSPACED_RUN.findall(statement) for part in _GRAMMAR.split(run) if len(part) > 1]
    keys = []
    for word in (word for part in parts for word in _cut_into_words(part)):
        zipf = _unspaced_commonness(word)
        rarity, is_given = (
            min(1.0, max(0.05, (6.5 - zipf) / 4)),
            bool(re.search(f"(?:叫|名前は|名字是){word}", statement)),
        )
        keys.append(Key(word, "name" if is_given or not zipf else "word", rarity, unique=is_given and not zipf))
    return keys


def _cut_into_words(run: str) -> list[str]:
    """Segments unspaced text by greedy longest match. Unknown stretches are kept whole, as they may be names."""
    words, unknown, at = [], "", 0
    while at < len(run):
        word = next((run[at : at + n] for n in (4, 3, 2) if at + n <= len(run) and _is_known(run[at : at + n])), "")
        if word and len(run) > 3:
            words += [unknown, word]
            unknown, at = "", at + len(word)
        else:
            unknown, at = unknown + run[at], at + 1
    return [word for word in [*words, unknown] if len(word) > 1]


def _is_known(word: str) -> bool:
    return bool(_unspaced_commonness(word))


def _unspaced_commonness(word: str) -> float:
    return max(commonness(word, language) for language in ("zh", "ja"))


def _is_inside_a_word(text: str, span: Span) -> bool:
    start, stop = span
    across = [text[start - 1 : start + 1] if start else "", text[stop - 1 : stop + 1]]
    return any(len(pair) == 2 and is_unspaced(pair[0]) and is_unspaced(pair[1]) and _is_known(pair) for pair in across)


def _is_a_form(key: Key, wanted: str, word: str) -> bool:
    if word == wanted or (key.unique and len(wanted) >= 6 and wanted in word):
        return True
    if word[0] != wanted[0] or min(len(word), len(wanted)) < 3:
        return key.inflects and len(wanted) >= 5 and word.endswith(wanted)  # The end of a compound.
    shared = len(commonprefix([word, wanted]))
    if key.inflects:
        return shared >= max(3, len(wanted) - 2) and (len(word) - shared <= 3 or shared >= 5)
    if key.kind == "name" and word == f"{wanted}s":
        return True
    if key.kind == "word" and (stem(word) == stem(wanted) or shared >= max(5, min(len(word), len(wanted)) - 2)):
        return True
    # Accept a typo or a variant spelling only if it is not an everyday word itself.
    is_close = len(wanted) >= 4 and abs(len(word) - len(wanted)) <= 2 and commonness(word) < 3.6
    return is_close and SequenceMatcher(None, word, wanted).ratio() >= 0.8


def _folded(word: str) -> str:
    return word.lower() if word.isascii() else "".join(map(_base_letter, word.casefold()))


@cache
def _base_letter(character: str) -> str:
    return unicodedata.normalize("NFD", character)[0]
