"""Finds the details that a sentence claims of the user's life, and that stand in none of its sources."""

from assistant.classifiers import tagger
from assistant.classifiers.tagger import Claim
from assistant.language import english
from assistant.language.likeness import Key, keys_of, matches
from assistant.language.words import CALENDAR_WORDS, words
from models.protocols import Encoders

_A_CLAIM = 0.5


def unsourced(sentence: str, given: str, encoders: Encoders, *, all_is_claimed: bool) -> set[str]:
    """The words of its claims that `given` lacks: any name, figure or day, or the whole of a value.

    Advice beside a claim may bring in what it likes, so the tagger marks which words are claimed.
    """
    said = english.as_said_by_the_user(sentence)
    claims, missing = _claims(said, encoders), set[str]()
    for text in [sentence] if all_is_claimed else [said[slice(*claim.span)] for claim in claims]:
        missing |= {key.text for key in _absent(keys_of(text), given) if key.kind != "word"}
        missing |= set(words(text)) & CALENDAR_WORDS - set(words(given))
    for keys in (keys_of(said[slice(*value)]) for claim in claims for value in claim.values):
        if len(_absent(keys, given)) == len(keys):
            missing |= {key.text for key in keys}
    return {word for each in missing for word in words(each)}


def speaks_as_the_user(sentence: str, encoders: Encoders) -> bool:
    """True if the model reads a memory back as its own, as in "My dog is called Rex"."""
    if not english.mentions_self(sentence) or english.mentions_self(english.as_said_by_the_user(sentence)):
        return False
    tags = tagger.read_one(sentence, encoders)
    return bool(tags.people) or any(claim.probability >= _A_CLAIM and claim.values for claim in tags.claims)


def _claims(text: str, encoders: Encoders) -> list[Claim]:
    return [claim for claim in tagger.read_one(text, encoders).claims if claim.probability >= _A_CLAIM]


def _absent(keys: tuple[Key, ...], given: str) -> list[Key]:
    present = {match.key for match in matches(keys, given)}
    return [key for key in keys if key not in present]
