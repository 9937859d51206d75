"""Tells what kind of answer a message asks for, so that code knows what to work out and how to check the reply."""

from assistant.classifiers import tagger
from assistant.classifiers.fitted import likeliest
from assistant.language import english
from models.protocols import Encoders, Turn

# Only what the user has told can answer these: a detail, the time between two events, the time since or until one,
# their order, an age, or a sum.
FROM_MEMORY = ("detail", "gap", "since", "order", "age", "sum")
_MAY_BE_FROM_MEMORY = 0.15  # Low, because the reply to a missed memory question gets only the lighter check.
_MOST_PARTS = 3
_READ_OF_EACH_END = 190  # characters. In a long message, the request stands at the start or at the end.


def kind_of(request: str, encoders: Encoders, earlier: str = "") -> str:
    """The request's kind: one of FROM_MEMORY, "draft" (write as someone), "action" (do something), "news" or "other".

    `earlier` is the user's message before it.
    """
    if not encoders.is_complete or not request.strip():
        return "other"
    request = _ends_of(request)
    questions = english.questions_in(request)
    if not questions and tagger.only_tells(request, encoders):
        return "news"
    # By itself, "where did he die?" reads like a question about the user's people.
    alone = [each for each in questions[:_MOST_PARTS] if each is questions[0] or not english.is_follow_up(each)]
    turns = [Turn(text, earlier) for text in [request, *(alone if len(questions) > 1 else [])]]
    whole, *of_parts = map(_likeliest_kind, tagger.judge("request", turns, encoders))
    return "detail" if whole == "other" and set(of_parts) & set(FROM_MEMORY) else whole


def is_about_consuming(text: str, encoders: Encoders, earlier: str = "") -> float:
    """The probability that the text is about eating, drinking or taking something ("Flights to Turkey" is not)."""
    return tagger.judge("consuming", [Turn(_ends_of(text), earlier)], encoders)[0]["yes"]


def _ends_of(text: str) -> str:
    return text if len(text) <= 2 * _READ_OF_EACH_END else f"{text[:_READ_OF_EACH_END]} {text[-_READ_OF_EACH_END:]}"


def _likeliest_kind(kinds: dict[str, float]) -> str:
    """The likeliest kind. The FROM_MEMORY kinds win if their summed probability reaches _MAY_BE_FROM_MEMORY."""
    from_memory = {name: kinds.pop(name) for name in FROM_MEMORY}
    return likeliest(from_memory if sum(from_memory.values()) >= _MAY_BE_FROM_MEMORY else kinds)
