"""Tells what kind of answer a message asks for, so that code knows what to work out and how to check the reply."""

from collections.abc import Sequence

import numpy as np

from assistant.classifiers.fitted import Classifier, likeliest, wording
from models.catalogue import EMBEDDERS
from models.protocols import Encoders, Vectors

KINDS = Classifier("request_kinds", feature_version=1, encoders=tuple(EMBEDDERS))
# Only what the user has told can answer these: a detail, the time between two events, the time since or until one,
# their order, an age, or a sum.
FROM_MEMORY = ("detail", "gap", "since", "order", "age", "sum")
_MEANING = 4  # A unit vector would count for little beside the words.
_READ_OF_EACH_END = 200  # characters. In a long message, the request stands at the start or at the end.


def kind_of(request: str, encoders: Encoders) -> str:
    """One of FROM_MEMORY, "draft" for writing in someone's voice, "action" for a deed in the world, or "other"."""
    if not encoders.is_complete or not request.strip():
        return "other"
    if len(request) > 2 * _READ_OF_EACH_END:
        request = f"{request[:_READ_OF_EACH_END]} {request[-_READ_OF_EACH_END:]}"
    (kinds,) = KINDS.probabilities(features([request], encoders))
    from_memory = {name: kinds.pop(name) for name in FROM_MEMORY}
    return likeliest(from_memory if sum(from_memory.values()) > max(kinds.values()) else kinds)


def features(requests: Sequence[str], encoders: Encoders) -> Vectors:
    return np.hstack([_MEANING * encoders.embed(requests, "query"), wording(requests)])
