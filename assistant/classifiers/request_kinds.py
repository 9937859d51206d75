"""Tells what kind of answer a message asks for, so that code knows what to work out and how to check the reply."""

from collections.abc import Sequence

import numpy as np

from assistant.classifiers import tagger
from assistant.classifiers.fitted import Classifier, likeliest, wording
from assistant.language import english
from models.catalogue import EMBEDDERS
from models.protocols import Encoders, Vectors

KINDS = Classifier("request_kinds", feature_version=1, encoders=tuple(EMBEDDERS))
# Only what the user has told can answer these: a detail, the time between two events, the time since or until one,
# their order, an age, or a sum.
FROM_MEMORY = ("detail", "gap", "since", "order", "age", "sum")
_MEANING = 4  # A unit vector would count for little beside the words.
_MOST_PARTS = 3
_READ_OF_EACH_END = 200  # characters. In a long message, the request stands at the start or at the end.


def kind_of(request: str, encoders: Encoders) -> str:
    """One of FROM_MEMORY, "draft" for writing in someone's voice, "action" for a deed, "news" or "other"."""
    if not encoders.is_complete or not request.strip():
        return "other"
    if len(request) > 2 * _READ_OF_EACH_END:
        request = f"{request[:_READ_OF_EACH_END]} {request[-_READ_OF_EACH_END:]}"
    questions = english.questions_in(request)
    if not questions and tagger.only_tells(request, encoders):
        return "news"
    # By itself, "where did he die?" reads like a question about the user's people.
    alone = [each for each in questions[:_MOST_PARTS] if each is questions[0] or not english.is_follow_up(each)]
    parts = alone if len(questions) > 1 else []
    whole, *of_parts = map(_likeliest_kind, KINDS.probabilities(features([request, *parts], encoders)))
    return "detail" if whole == "other" and set(of_parts) & set(FROM_MEMORY) else whole


def _likeliest_kind(kinds: dict[str, float]) -> str:
    """The kinds that need memory count together."""
    from_memory = {name: kinds.pop(name) for name in FROM_MEMORY}
    return likeliest(from_memory if sum(from_memory.values()) > max(kinds.values()) else kinds)


def features(requests: Sequence[str], encoders: Encoders) -> Vectors:
    return np.hstack([_MEANING * encoders.embed(requests, "query"), wording(requests)])
