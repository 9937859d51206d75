"""Tells whether a request is about eating, drinking or taking something. "Flights to Turkey" break no diet."""

from assistant.classifiers.fitted import Classifier
from assistant.classifiers.request_kinds import features
from models.catalogue import EMBEDDERS
from models.protocols import Encoders

CONSUMING = Classifier("consuming", feature_version=1, encoders=tuple(EMBEDDERS))
_READ = 400  # characters


def probability(request: str, encoders: Encoders) -> float:
    return CONSUMING.probabilities(features([request[:_READ]], encoders))[0]["yes"]
