"""Words, search terms, names and how common they are."""

import re
import threading
import unicodedata
from functools import lru_cache

import snowballstemmer

from assistant.language.frequencies import frequencies
from assistant.language.text import Span

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Scripts that need no spaces between words.
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+")
_NAME = re.compile(r"(?<![\w'’])[^\W\d_a-z][^\W_]*(?:['’-][^\W\d_a-z][^\W_]*)*")
_NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*")
LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru")

STOP_WORDS = frozenset(
    """a about above actually after again all also am an and any anything are aren as at be because been before being
    both but by can cannot could couldn d did didn do does doesn doing don down during each ever few for from further
    get got had hadn has hasn have haven having he her here hers herself him himself his how i if im in into is isn it
    its itself ive just ll m many me might mine more most much must my myself no nor not now of off on once only or
    other our ours ourselves out over own please re really s same shall she should shouldn so some something such t
    than that the their theirs them themselves then there these they this those through to too under until up us ve
    very was wasn we were weren what whats when where which while who whom whose why will with would wouldn you your
    yours yourself""".split()  # noqa: SIM905
)
CALENDAR_WORDS = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december""".split()  # noqa: SIM905
)
_stemmer = snowballstemmer.stemmer("english")
_stemmer_lock = threading.Lock()


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def is_unspaced(text: str) -> bool:
    return bool(_UNSPACED_CHARACTER.search(text))


def content_words(text: str) -> list[str]:
    """Returns the distinct words that are not stop words. Unspaced scripts give overlapping character bigrams."""
    found = []
    for word in words(text):
        if is_unspaced(word):
            found += [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        elif word not in STOP_WORDS:
            found.append(word)
    return list(dict.fromkeys(found))


def terms(text: str) -> set[str]:
    return {stem(word) for word in content_words(text)}


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFD", word[:60]) if not "\u0300" <= c <= "\u036f")
    with _stemmer_lock:
        return _stemmer.stemWord(bare)


def spaced_for_index(text: str) -> str:
    """Makes each character of an unspaced script a token, so that any word in it is a phrase.

    The keyword index is built with this function: changing it needs a migration that rebuilds the index.
    """
    return text if text.isascii() else _UNSPACED_CHARACTER.sub(r" \g<0> ", text)


def commonness(word: str, language: str = "en", *, complete: bool = False) -> float:
    """Returns a word's Zipf frequency: 7 for "the", 5 for "house", 3 for "tortoise", and 0 for anything rarer.

    With `complete`, it uses the large list, which goes down to 1 and is shipped only for English.
    """
    return frequencies(language, "large" if complete else "small").zipf(word.casefold())


def language_of(text: str) -> str:
    """Guesses the language code among the common European languages. Returns "other" for unspaced scripts."""
    sample = [word for word in words(text[:400]) if not word.isdigit()]
    if sum(len(word) for word in sample if is_unspaced(word)) * 3 > sum(map(len, sample)):
        return "other"
    if sum(commonness(word) for word in sample) >= 4.8 * len(sample):
        return "en"
    return max(LANGUAGES, key=lambda language: sum(commonness(word, language) for word in sample))


def names(text: str) -> list[str]:
    """Runs of capitalised words, leaving out common words that merely open a sentence."""
    found: list[Span] = []
    for match in _NAME.finditer(text):
        word = match[0]
        if not word[0].isupper() or word.lower() in STOP_WORDS or word.lower() in CALENDAR_WORDS:
            continue
        opens_sentence = not re.search(r"[\w,;&)]\s*\(?$", text[max(0, match.start() - 4) : match.start()])
        if opens_sentence and not _opens_as_name(word, text[match.end() : match.end() + 20]):
            continue
        if found and text[found[-1][1] : match.start()] == " ":
            found[-1] = (found[-1][0], match.end())
        else:
            found.append(match.span())
    return list(dict.fromkeys(text[start:stop] for start, stop in found))


def _opens_as_name(word: str, rest: str) -> bool:
    if word in ("Dr", "Mr", "Mrs", "Ms", "Prof"):
        return True
    acts = re.match(r"['’]s\b| (?:is|was|has|and I|can|\w+s|\w+ed)\b", rest)
    return commonness(word) < (5.0 if acts and not word.endswith(("ing", "ly")) else 3.0)


def numbers(text: str) -> list[str]:
    return _NUMBER.findall(text)
