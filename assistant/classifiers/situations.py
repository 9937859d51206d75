"""The situations that a request is about, and those in which a fact matters.

"No pork" shares no word with "Spanish dishes", but both belong to food.
"""

import numpy as np

from assistant.classifiers.fitted import Classifier
from models.catalogue import EMBEDDERS
from models.protocols import Vectors

OF_REQUESTS = Classifier("request_situations", feature_version=1, encoders=tuple(EMBEDDERS))
OF_NEEDS = Classifier("need_situations", feature_version=1, encoders=tuple(EMBEDDERS))


def of_request(vector: Vectors) -> dict[str, float]:
    """They add up to 1 with "none", which is for a request that no taste or need bears on."""
    return OF_REQUESTS.probabilities(vector[None])[0]


def of_need(vector: Vectors) -> dict[str, float]:
    """Each by itself, as a need can matter in many."""
    arrays = OF_NEEDS.arrays()
    probabilities = 1 / (1 + np.exp(-(arrays["weights"] @ vector + arrays["bias"])))
    return dict(zip(arrays["labels"].tolist(), probabilities.tolist(), strict=True))


def towards(situation: str) -> Vectors:
    """The facts nearest to this vector are those that matter most there, so the vector index needs no second key."""
    arrays = OF_NEEDS.arrays()
    direction = arrays["weights"][arrays["labels"].tolist().index(situation)]
    return direction / np.linalg.norm(direction)
