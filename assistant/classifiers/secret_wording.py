"""Builds the features of a word that may be a secret: its shape, and the words around it.

Context words are split into runs (character n-grams), which covers compounds, inflections and unspaced scripts.
"""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from assistant.language.text import MASK, Span
from assistant.language.words import LANGUAGES, STOP_WORDS, UNSPACED, commonness, is_unspaced

Columns = NDArray[np.intp]
WIDTH = 1 << 18
BEFORE, AFTER = 32, 12  # words
CLOSE = 6
QUESTION = 160  # characters, which also bounds the number of words
BY_DISTANCE = [0.3 / (1 + distance / 12) for distance in range(QUESTION)]
OWN = 0.2  # the feature value of each run of the candidate word itself
_RUN = 5  # letters
_LONGEST_VALUE = 300
_LONGEST_PHRASE = 24  # words: a wallet's seed has this many
_WIDE = f"{UNSPACED}，。：、！？「」（）"
_TOKEN = re.compile(
    r"(?<![\w'’])[\"“„«'‘`](?P<quoted>[^\n\"“”«»`]{3,100}?)[\"”“»'’`](?!\w)"
    r"|(?P<digits>(?<![^\s(:=，：" + UNSPACED + r"])\d{1,6}(?:[ \xa0-]\d{1,6}){1,5}(?![^\s.,;!?)" + _WIDE + "]))"
    rf"|(?P<unspaced>[{UNSPACED}])(?=(?P<next>[{UNSPACED}]?))"
    r"|(?P<label>[^\W\d][\w.-]{0,30}[\"']?[:=])(?=[^\s/=])"
    rf"|(?P<plain>[^\s{_WIDE}]+)"
)
_DIGIT = re.compile(r"\d")
_EMAIL = re.compile(r"[\w.+-]+@[a-z\d.-]+\.[a-z]{2,}")
_SHAPES = [
    re.compile(source)
    for source in (
        *(rf"^\d{{{count}}}$" for count in ("1,2", "3", "4", "5", "6", "7,8", "9,")),
        r"^(?:19|20)\d\d$",
        r"^\d+00$",
        r"^\d+(?:[ -]\d+)+$",
        r"^[$€£#]?\d+(?:[.,:/]\d+)*[%a-zA-Z€]{0,3}$",
        r"^[^\W\d_]+$",
        r"^[A-Z][a-z]",
        r"^[A-Z\d-]+$",
        r"[a-z][A-Z]",
        r"[a-z]{4}\W?\d+\W?$",
        r"[a-zA-Z]\d+[a-z]",
        r"\d",
        r"[!#$%^&*+?~;]",
        r"\w@",
        r"_",
        r"-.*-",
        r"\w[(\[{<]",
        r"://|^www\.|\.[a-z]{2,4}$|/.*/",
        r"^[\da-f]{16,}$",
        r"\s",
    )
]


@dataclass(frozen=True)
class Word:
    text: str
    span: Span
    quoted: bool = False

    @cached_property
    def normal(self) -> str:
        return _normal(self.text)

    @cached_property
    def runs(self) -> list[bytes]:
        """The word's character n-grams. Cached, as a word is context for dozens of others."""
        return _runs(self.text)

    @property
    def is_plain(self) -> bool:
        return not self.quoted and self.text.replace("'", "").replace("’", "").isalpha()

    @property
    def may_be_a_value(self) -> bool:
        fits = 3 <= len(self.text) <= _LONGEST_VALUE and not self.text.endswith(("=", ":"))
        return (
            fits
            and not _EMAIL.fullmatch(self.text)
            and not is_unspaced(self.text)
            and self.text.lower() not in STOP_WORDS
        )


START, END = Word("<start>", (0, 0)), Word("<end>", (0, 0))


def words_in(text: str) -> list[Word]:
    """Splits the text into words. In a script without spaces, each pair of characters counts as a word."""
    words = []
    for match in _TOKEN.finditer(MASK.sub(lambda mask: " " * len(mask[0]), text)):
        if match["unspaced"]:
            words.append(Word(match["unspaced"] + match["next"], match.span()))
        elif match["quoted"]:
            words.append(Word(match["quoted"], match.span("quoted"), quoted=True))
        else:
            bare = match[0].lstrip("(\"'“‘«¿¡").rstrip(".,;?\"'”’»" if match["label"] else ".,;:?\"'”’»")
            bare = bare.removesuffix(")") if "(" not in bare else bare
            bare = (bare.rstrip("!") if bare.rstrip("!").isalpha() or bare.rstrip("!").isdigit() else bare) or match[0]
            start = match.start() + match[0].index(bare)
            words.append(Word(bare, (start, start + len(bare))))
    return words


def value_at(text: str, words: list[Word], position: int) -> Span:
    """The span of the value at `position`. A passphrase extends up to the next stop word or punctuation."""
    start, stop = words[position].span
    for word in words[position + 1 : position + _LONGEST_PHRASE] if words[position].is_plain else []:
        if not word.is_plain or text[stop : word.span[0]] != " " or not word.may_be_a_value:
            break
        stop = word.span[1]
    return start, stop


def features(text: str, words: list[Word], position: int, question: list[Word]) -> dict[int, float]:
    """Feature values by hashed column. Most are repeated with the value's kind, as "4821" and "sunshine" differ."""
    kind, placed, shape = names_at(text, words, position)
    before = [*reversed(words[max(0, position - BEFORE) : position]), START]
    after = [*words[position + 1 : position + 1 + AFTER], END]
    asked = _by_nearness(question)
    shared = {"": placed, "around ": _by_nearness(before) | _by_nearness(after) | asked}
    own = {
        "": shape,
        "own ": dict.fromkeys(words[position].runs, OWN),
        "before ": _by_nearness(before[:CLOSE]),
        "after ": _by_nearness(after[:CLOSE]),
        "asked ": asked,
    }
    groups = [*shared.items(), *((f"{kind} {prefix}", named) for prefix, named in (*shared.items(), *own.items()))]
    values = chain.from_iterable([named.values() for _, named in groups])
    return dict(zip(columns(groups).tolist(), values, strict=True))


def names_at(text: str, words: list[Word], position: int) -> tuple[str, dict[bytes, float], dict[bytes, float]]:
    """The value's kind, the features of the words right beside it, and those of its shape."""
    before = [START, START, START, *words[max(0, position - 3) : position]][-3:]
    near = [each.normal for each in [*before, *words[position : position + 3], END, END][:6]]
    placed = {f"at {place} {each}".encode(): 0.8 for place, each in enumerate(near)}
    placed |= {b"at %d %b" % (place, run): 0.3 for place in (1, 2, 4) for run in _runs(near[place])}
    placed |= {f"pair {i} {j} {near[i]} {near[j]}".encode(): 0.6 for i, j in ((1, 2), (4, 5), (2, 4))}
    shape = enumerate(_shape(text, words, position))
    shaped = {b"shape %d %d" % (number, round(3 * value)): 0.7 for number, value in shape if value}
    return _kind(text, words, position), placed, {b"kind": 1.0} | shaped


def columns_as_a_hint(word: str) -> list[int]:
    """The columns of a word's context features that apply to every kind of value."""
    return [] if word.lower() in STOP_WORDS else columns([("around ", _runs(word))]).tolist()


def _shape(text: str, words: list[Word], position: int) -> list[float]:
    """Features of the word's own form, and of the punctuation around it."""
    word, count = words[position], len(words)
    start, stop = value_at(text, words, position)
    before, after = text[max(0, start - 4) : start].rstrip(" \"'")[-1:], text[stop : stop + 4].lstrip(" ")[:1]
    phrase = text[start:stop].split()
    return [
        *(not before, before in (":", "="), before in (",", "/", "-"), before in (".", "?", "!", "\n")),
        *(
            not after or after in ".!\n",
            after == ",",
            min(len(phrase), 6) / 3,
            max(map(commonness, phrase), default=0) / 5,
        ),
        word.is_plain and not any(commonness(word.text, language) for language in LANGUAGES),
        *map(bool, map(re.Pattern.search, _SHAPES, repeat(word.text))),
        *(word.quoted, min(len(word.text), 24) / 12, commonness(word.text) / 5, count == 1, min(count, 30) / 15),
    ]


def _kind(text: str, words: list[Word], position: int) -> str:
    word = words[position]
    if word.is_plain and len(text[slice(*value_at(text, words, position))].split()) < 3:
        return "plain"
    if word.is_plain or word.quoted:
        return "phrase"
    return "mixed" if any(map(str.isalpha, word.text)) else "digits"


def _by_nearness(words: list[Word]) -> dict[bytes, float]:
    """Weights each run by its word's distance. `words` are nearest first; a repeated run gets its nearest weight."""
    weights = BY_DISTANCE[: len(words)]
    return {run: weight for word, weight in zip(reversed(words), reversed(weights), strict=True) for run in word.runs}


def _normal(word: str) -> str:
    word = word[:30].lower()
    if word.isalpha():
        return word
    word = _DIGIT.sub("0", word)
    is_mixed = "0" in word and len(word) > 5 and any(map(str.isalpha, word)) and not word.endswith(("=", ":"))
    return "<mixed>" if is_mixed else word


def _runs(word: str) -> list[bytes]:
    marked = f"<{_normal(word)}>"
    return [marked[start : start + _RUN].encode() for start in range(len(marked) - _RUN + 1)] or [marked.encode()]


def columns(groups: Iterable[tuple[str, Iterable[bytes]]]) -> Columns:
    """Hashes each group's prefix plus each name to a column. Seeding CRC-32 with the prefix avoids joining them."""
    checksums = [map(zlib.crc32, names, repeat(zlib.crc32(prefix.encode()))) for prefix, names in groups]
    return np.fromiter(chain.from_iterable(checksums), np.intp) & (WIDTH - 1)
