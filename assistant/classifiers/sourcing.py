"""Judges whether a sentence of a reply claims something of the user's life that stands in none of its sources."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from assistant.classifiers import reply_sentences, tagger
from assistant.classifiers.fitted import Classifier, softmax
from assistant.language import english
from assistant.language.likeness import Key, keys_of, matches
from assistant.language.sentences import sentences
from assistant.language.words import CALENDAR_WORDS, language_of, terms, words
from models.catalogue import EMBEDDERS, NLI
from models.protocols import Encoders, Turn, Vectors

UNSOURCED = Classifier("unsourced", feature_version=1, encoders=(*EMBEDDERS, NLI))
_IN_A_PREMISE, _LONGEST_LINE = 3, 240  # sentences, and characters of each
_A_CLAIM = 0.5


class Said(NamedTuple):
    sentence: str
    request: str
    sources: Sequence[str]  # The memories, passages, results and earlier turns that the model was given.
    is_recall: bool  # The request asks for a memory.

    @property
    def given(self) -> str:
        return " ".join([self.request, *self.sources])


def probability(said: Said, encoders: Encoders) -> float:
    """That it is invented."""
    return UNSOURCED.probabilities(features([said], encoders))[0]["invented"]


def features(rows: Sequence[Said], encoders: Encoders) -> Vectors:
    """Which of its words have no source, how its claims stand to the nearest sources, and what it is about."""
    own = [english.as_said_by_the_user(each.sentence) for each in rows]
    output = encoders.entail([(_premise(each), text) for each, text in zip(rows, own, strict=True)])
    tags = tagger.read([Turn(text) for text in own], encoders)
    wording = [_wording(*each) for each in zip(rows, own, tags, strict=True)]
    vectors = encoders.embed([each.sentence for each in rows], "passage")
    return np.hstack([wording, output[:, :3], softmax(output[:, :3]), output[:, 3:], vectors]).astype(np.float32)


def details_without_a_source(said: Said) -> list[Key]:
    """Its names, figures, days and months that neither the request nor any source has."""
    absent = _absent(keys_of(said.sentence), said.given)
    return [key for key in absent if key.kind != "word" or key.text.lower() in CALENDAR_WORDS]


def adds_a_value(said: Said, encoders: Encoders) -> bool:
    """True if it gives a value, or speaks of a person, with no word that the request or any source has."""
    own, given = english.as_said_by_the_user(said.sentence), said.given
    tags = tagger.read_one(own, encoders)
    values = [own[slice(*span)] for claim in tags.claims for span in claim.values]
    values += [person.name or person.word for person in tags.people]
    return _is_any_absent(map(keys_of, values), given)


def invents_an_allergy(said: Said, allergies: Sequence[str], encoders: Encoders) -> bool:
    """True if it calls a thing an allergy that no source does. A model often makes one of a dislike."""
    own = english.as_said_by_the_user(said.sentence)
    if "allerg" not in own.lower():
        return False
    told = " ".join([*allergies, *(text for text in (said.request, *said.sources) if "allerg" in text.lower())])
    claims = [claim for claim in tagger.read_one(own, encoders).claims if claim.attribute == "allergy"]
    values = [keys_of(own[slice(*span)]) for claim in claims if claim.probability >= _A_CLAIM for span in claim.values]
    return _is_any_absent(values, told)


def speaks_as_the_user(sentence: str, encoders: Encoders) -> bool:
    """True if the model opens by reading a memory back as its own, as in "My dog is called Rex"."""
    if not english.mentions_self(sentence.split()[0]) or english.mentions_self(english.as_said_by_the_user(sentence)):
        return False
    kinds = reply_sentences.kind_of(english.as_said_by_the_user(sentence), encoders)
    tags = tagger.read_one(sentence, encoders)
    states = tags.people or any(each.probability >= _A_CLAIM and each.change == "states" for each in tags.claims)
    return (
        bool(states) and kinds["life"] >= _A_CLAIM and reply_sentences.kind_of(sentence, encoders)["other"] < _A_CLAIM
    )


def _premise(said: Said) -> str:
    """The sentences of the sources that have most of its words, or else most of the request's."""
    lines = [text[slice(*span)][:_LONGEST_LINE] for text in said.sources for span in sentences(text)]
    wanted, asked, chosen = terms(said.sentence), terms(said.request), list[str]()
    while lines and len(chosen) < _IN_A_PREMISE:
        chosen.append(max(lines, key=lambda line: (len(wanted & terms(line)), len(asked & terms(line)))))
        lines.remove(chosen[-1])
        wanted -= terms(chosen[-1])
        lines = [line for line in lines if (wanted | asked) & terms(line)]
    return ". ".join(line.rstrip(".") for line in chosen) or "Hello."


def _wording(said: Said, own: str, tags: tagger.Tags) -> list[float]:
    given, keys = said.given, keys_of(said.sentence)
    absent, added = _absent(keys, given), _absent(keys, said.request)
    claims = [claim for claim in tags.claims if claim.probability >= _A_CLAIM]
    claimed = [key for claim in claims for key in _absent(keys_of(own[slice(*claim.span)]), given)]
    values = [keys_of(own[slice(*span)]) for claim in claims for span in claim.values]
    strangers = [person for person in tags.people if _absent(keys_of(person.name or person.word), given)]
    measures = [
        *(any(key.kind == kind for key in each) for each in (absent, claimed) for kind in ("name", "number")),
        *(max((key.rarity for key in each), default=0) for each in (absent, claimed)),
        *(min(len(each), 5) / 5 for each in (absent, claimed)),
        sum(key.rarity for key in absent) / (sum(key.rarity for key in added) or 1),
        any(key not in absent for key in added),
        bool(set(words(said.sentence)) & CALENDAR_WORDS - set(words(given))),
        _is_any_absent(values, given),
        bool(strangers),
        max((claim.probability for claim in tags.claims), default=0),
    ]
    context = [said.is_recall, english.mentions_self(own), english.is_question(said.sentence), language_of(own) != "en"]
    return [*measures, *(each * said.is_recall for each in measures), *context]


def _is_any_absent(values: Iterable[tuple[Key, ...]], given: str) -> bool:
    """True if `given` has no word at all of one of the values."""
    return any(keys and len(_absent(keys, given)) == len(keys) for keys in values)


def _absent(keys: tuple[Key, ...], given: str) -> list[Key]:
    present = {match.key for match in matches(keys, given)}
    return [key for key in keys if key not in present]
