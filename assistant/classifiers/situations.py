"""Classifies the situations that a request is about, and those in which a fact matters.

"No pork" shares no word with "Spanish dishes", but both belong to food.
"""

import numpy as np

from assistant.classifiers.fitted import Classifier
from models.catalogue import EMBEDDERS
from models.protocols import Vectors

OF_REQUESTS = Classifier("request_situations", feature_version=1, encoders=tuple(EMBEDDERS))
OF_NEEDS = Classifier("need_situations", feature_version=1, encoders=tuple(EMBEDDERS))


def of_request(vector: Vectors) -> dict[str, float]:
    """The probability of each situation. They sum to 1, with "none" for a request where no taste or need matters."""
    return OF_REQUESTS.probabilities(vector[None])[0]


def of_need(vector: Vectors) -> dict[str, float]:
    """The probability that a need matters in each situation. They are independent, as it can matter in many."""
    arrays = OF_NEEDS.arrays()
    probabilities = 1 / (1 + np.exp(-(arrays["weights"] @ vector + arrays["bias"])))
    return dict(zip(arrays["labels"].tolist(), probabilities.tolist(), strict=True))


def towards(situation: str) -> Vectors:
    """A unit vector whose nearest facts matter most in the situation, so the ordinary vector index can find them."""
    arrays = OF_NEEDS.arrays()
    direction = arrays["weights"][arrays["labels"].tolist().index(situation)]
    return direction / np.linalg.norm(direction)
