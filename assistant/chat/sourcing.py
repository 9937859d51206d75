"""Finds the details that a sentence claims of the user's life, and that stand in none of its sources."""

from assistant.classifiers import tagger
from assistant.language import english
from assistant.language.likeness import Key, keys_of, matches
from assistant.language.words import CALENDAR_WORDS, words
from models.protocols import Encoders

_A_CLAIM = 0.5


def unsourced(sentence: str, given: str, encoders: Encoders) -> set[str]:
    """The words of its claims that `given` lacks: any name, figure or day, or the whole of a value.

    Advice beside a claim may bring in what it likes, so the tagger first marks which words are claimed.
    """
    said = english.in_first_person(sentence)
    claims = [claim for claim in tagger.read_one(said, encoders).claims if claim.probability >= _A_CLAIM]
    missing: set[str] = set()
    for claim in claims:
        text = said[slice(*claim.span)]
        missing |= {key.text for key in _absent(keys_of(f"and {text}"), given) if key.kind != "word"}
        missing |= set(words(text)) & CALENDAR_WORDS - set(words(given))
        for keys in (keys_of(said[slice(*value)]) for value in claim.values):
            if len(_absent(keys, given)) == len(keys):
                missing |= {key.text for key in keys}
    return {word for each in missing for word in words(each)}


def _absent(keys: tuple[Key, ...], given: str) -> list[Key]:
    present = {match.key for match in matches(keys, given)}
    return [key for key in keys if key not in present]
