"""Tells what kind of thing each sentence of a reply says, so that code knows which check applies."""

from collections.abc import Sequence

import numpy as np

from assistant.classifiers.fitted import Classifier, wording
from models.catalogue import EMBEDDERS
from models.protocols import Encoders, Vectors

KINDS = Classifier("reply_sentences", feature_version=1, encoders=tuple(EMBEDDERS))
_MEANING = 4  # A unit vector would count for little beside the words.


def kind_of(sentence: str, encoders: Encoders) -> dict[str, float]:
    """The probability of each kind: life, document, action, noted, approval and other."""
    return KINDS.probabilities(features([sentence], encoders))[0]


def features(sentences: Sequence[str], encoders: Encoders) -> Vectors:
    return np.hstack([_MEANING * encoders.embed(sentences, "passage"), wording(sentences)])
