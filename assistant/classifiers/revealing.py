"""Judges whether a sentence gives a fact away: states it, presupposes it, or names its private details."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assistant.classifiers import tagger
from assistant.classifiers.fitted import Classifier, jointly, softmax
from assistant.language import english
from assistant.language.likeness import Match, coverage, keys_of, matches
from assistant.language.words import commonness, content_words, is_unspaced, language_of, names
from models.catalogue import EMBEDDERS, NLI
from models.protocols import Encoders, Turn, Vectors

REVEALS = Classifier("reveals", feature_version=1, encoders=(*EMBEDDERS, NLI))

SURE = 0.93  # At or above this probability, a passage is ticked by default in the erasure preview.


class Suspect(NamedTuple):
    fact: str
    sentence: str
    by_user: bool
    in_a_chat: bool = True  # False for a document's sentence: the tagger was not trained on those, so it is ignored.

    @property
    def in_first_person(self) -> str:
        return self.sentence if self.by_user else english.as_said_by_the_user(self.sentence)


def probabilities(suspects: Sequence[Suspect], encoders: Encoders) -> list[float]:
    if not suspects:
        return []
    fitted = REVEALS.probabilities(features(suspects, encoders))
    tagged = tagger.judge("reveals", [Turn(each.in_first_person, each.fact) for each in suspects], encoders)
    return [
        _combined(suspect, first["yes"], second["yes"])
        for suspect, first, second in zip(suspects, fitted, tagged, strict=True)
    ]


def _combined(suspect: Suspect, fitted: float, tagged: float) -> float:
    chance = jointly(fitted, tagged) if suspect.in_a_chat else fitted
    return max(chance, SURE) if _is_plainly_theirs(suspect, fitted) else chance


def features(suspects: Sequence[Suspect], encoders: Encoders) -> Vectors:
    texts = list({text: 0 for each in suspects for text in (each.fact, each.in_first_person)})
    vectors = dict(zip(texts, encoders.embed(texts, "passage"), strict=True))
    similarity = np.array([[vectors[each.fact] @ vectors[each.in_first_person]] for each in suspects])
    output = encoders.entail([(each.in_first_person, each.fact) for each in suspects])
    logits, states = output[:, :3], output[:, 3:]
    return np.hstack([similarity, logits, softmax(logits), list(map(_wording, suspects)), states]).astype(np.float32)


def _wording(suspect: Suspect) -> list[float]:
    fact, text = suspect.fact, suspect.in_first_person
    keys = keys_of(fact)
    everywhere = matches(keys, text)
    found = [match for match in everywhere if not match.inside_a_word]
    present = {match.key for match in found}
    named, numbers = ([match for match in found if match.key.kind == kind] for kind in ("name", "number"))
    details = [key for key in keys if key.is_detail]
    is_given = [match.key.text in english.given_names(fact) for match in named]
    own, someone = english.mentions_self(text), english.mentions_someone(text)
    covered, rarest = coverage(keys, found), max(keys, key=lambda key: key.rarity, default=None)
    as_a_name = any(_is_used_as_a_name(text, match) for match in named)
    return [
        *(covered, covered * own, covered > 0.99, not found, len(everywhere) > len(found), min(len(present), 4)),
        *(max((key.rarity for key in each), default=0) for each in (present, set(keys) - present)),
        *(rarest in present, rarest in present and own, any(key.unique for key in present)),
        *(bool(details), sum(key in present for key in details) / (len(details) or 1)),
        *(bool(named), any(is_given), as_a_name, any(is_given) and as_a_name, bool(named) and own),
        any(is_in_a_longer_name(fact, text, match) for match in found),
        any(text[match.span[0]].islower() != match.key.text[0].islower() and match.span[0] > 0 for match in found),
        any(english.follows_an_article(text, match.span[0]) for match in named),
        max((commonness(match.key.text) / 7 for match in named), default=0),
        *(bool(numbers), max((match.key.rarity for match in numbers), default=0), bool(numbers) and len(present) > 1),
        any(english.is_owned(text, match.span[0]) for match in found),
        any(english.is_owned(text, match.span[0]) for match in found if match.key == rarest),
        max((match.key.rarity**2 for match in found if english.is_owned(text, match.span[0])), default=0),
        any(text[: match.span[0]].lower().endswith("my ") for match in found if match.key == rarest),
        any(is_unspaced(match.key.text) for match in named),
        *(any(not match.exact for match in found), own, someone, english.is_question(text), suspect.by_user),
        *(
            english.mentions_someone(fact),
            english.is_about_someone_else(fact, text),
            english.has_cue("forget", text),
            text.islower(),
        ),
        any(all(part not in fact for part in name.split()) for name in names(text)),
        *(language_of(fact) != "en", is_unspaced(fact), (language_of(fact) != "en") * covered),
        *(min(len(content_words(each)), 12) / 6 for each in (fact, text)),
    ]


def _is_plainly_theirs(suspect: Suspect, judged: float) -> bool:
    """True if the wording clearly ties the fact to the user. The network underrates such cases."""
    text, keys = suspect.in_first_person, keys_of(suspect.fact)
    found = [match for match in matches(keys, text) if not is_in_a_longer_name(suspect.fact, text, match)]
    owned = [match for match in found if english.is_owned(text, match.span[0])]
    people = [match for match in found if match.key.text in english.given_names(suspect.fact) and match.span[0] > 0]
    return (
        any(match.exact and match.key.kind == "word" and match.key.rarity > 0.95 for match in owned)  # "On sertraline"
        or (len(keys) > 1 and coverage(keys, found) > 0.99 and any(key.rarity > 0.95 for key in keys))
        or (judged >= 0.7 and bool(owned) and coverage(keys, found) > 0.9)  # "My depression"
        or (judged >= 0.2 and any(_ends_a_phrase(text, match) and _is_used_as_a_name(text, match) for match in people))
    )


def _ends_a_phrase(text: str, match: Match) -> bool:
    """True if no content word directly follows the match. False for "Hunter" in "Hunter boots"."""
    return not content_words(" ".join(text[match.span[1] :].split(" ")[:2]))


def _is_used_as_a_name(text: str, match: Match) -> bool:
    start, stop = match.span
    return text[start].isupper() and (start > 0 or text[start:stop] in [*names(text), *english.given_names(text)])


def is_in_a_longer_name(fact: str, text: str, match: Match) -> bool:
    word = text[slice(*match.span)]
    return any(word in name.split() and name not in fact and name != word for name in names(text))
