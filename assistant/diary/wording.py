"""Measures the word overlap of two short phrases, such as "ring dentist" and "dentist rung"."""

from difflib import SequenceMatcher
from functools import lru_cache

from assistant.language.words import commonness, content_words, stem, words

_A_SLIP = 0.82  # The similarity from which two words count as the same word with a typo.
_QUANTITIES = frozenset(words("x kg g l ml pack packs pint pints dozen tin tins box bottle bottles loaf one two three"))


def share_of(phrase: str, found_in: str) -> float:
    """The fraction of the words of `phrase` that `found_in` has, with rarer words weighted more."""
    weights, others = _weights(phrase), _weights(found_in)
    if len(squashed := _squashed(phrase)) > 5 and squashed in _squashed(found_in):  # "haircut", and "hair cut"
        return 1
    shared = sum(
        weight for word, weight in weights.items() if word in others or any(_is_a_slip(word, each) for each in others)
    )
    return shared / (sum(weights.values()) or 1)


@lru_cache(maxsize=4096)
def _weights(phrase: str) -> dict[str, float]:
    telling = [word for word in content_words(phrase) if not word[0].isdigit() and word not in _QUANTITIES]
    return {stem(word): max(0.3, 6.4 - max(commonness(word), 3.4)) for word in telling or words(phrase)}


def _squashed(phrase: str) -> str:
    return "".join(_weights(phrase))


@lru_cache(maxsize=20_000)
def _is_a_slip(word: str, other: str) -> bool:
    if word[0] != other[0] or min(len(word), len(other)) < 4 or min(commonness(word), commonness(other)) > 3.3:
        return False
    return SequenceMatcher(None, word, other).ratio() >= _A_SLIP
