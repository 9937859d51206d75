"""Classifies a request as setting, listing, moving or cancelling a reminder. It needs no encoder, so it is fast."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from assistant.classifiers.fitted import Classifier, likeliest, wording
from assistant.language import english
from models.protocols import Vectors

INTENT = Classifier("reminder", feature_version=2)
_ANY_DAY = date(2024, 1, 1)


def intent_of(request: str) -> str:
    """The likeliest reminder intent of the request, or "none" if it is not about reminders."""
    return likeliest(INTENT.probabilities(features([request]))[0])


def features(requests: Sequence[str]) -> Vectors:
    cues = []
    for text in requests:
        when = english.when_in(text, _ANY_DAY)[0]
        cues.append(
            [*english.reminder_cues(text), when.clock is not None, bool(when.day), bool(when.span), bool(when.repeat)]
        )
    timeless = [english.without_the_time(text, _ANY_DAY) for text in requests]
    return np.hstack([np.array(cues, np.float32), wording(timeless)])
