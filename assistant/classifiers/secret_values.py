"""Tells a password or a code from a harmless word or number, by its context.

A linear model on the wording needs no encoder, so it can run before anything is stored. Where it is unsure and
the encoders are available, a small network decides from their outputs for the sentence.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assistant.classifiers import secret_scores, secret_wording
from assistant.classifiers.fitted import Classifier
from assistant.classifiers.secret_wording import AFTER, BEFORE, QUESTION, Word, value_at, words_in
from assistant.language.text import Span
from models.backends.clients import NOT_DOWNLOADED
from models.catalogue import EMBEDDERS, NLI
from models.errors import ModelError
from models.protocols import Encoders, Vectors

BY_WORDING = Classifier("secret_wording", feature_version=1)
IN_CONTEXT = Classifier("secret_context", feature_version=1, encoders=(*EMBEDDERS, NLI))
UNLIKELY, CERTAIN = -3.0, 4.0  # logits; what lies between them is in doubt
_READ = 200  # characters on each side
_ODD = re.compile(r"(?=.*[^\W\d_])(?=.*(?:\d|\w[!#$%^&*+~@]\w)).{6}")
# A commit, a UUID, or markup and code with their brackets: each looks like a key.
_TECHNICAL = re.compile(r"[\da-f]{40}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|.*<\w+>.*|[\w.]+\(.*\)")
_MEASURED = re.compile(r"\d+ (?:[mck]m|[mk]?g|ml|[kMGT]B)\b")
_MOST_JUDGED = 2000  # values in one text, which take about a second
_MOST_HINTS_KEPT = 200_000
_hinting: dict[int, bool] = {}  # Caches `_hints`. Keyed by hash, so that it holds no word.


@dataclass(frozen=True)
class Suspect:
    value: str
    span: Span
    context: str
    logit: float


def suspects(text: str, asked: str) -> list[Suspect]:
    """The values that may be secrets, by the wording model. `asked` is the question that the text answers."""
    words, question = words_in(text), words_in(asked[-QUESTION:])
    arrays, found = BY_WORDING.arrays(), []
    positions, bias = _worth_judging(words, question), float(arrays["bias"])
    scores = secret_scores.scores(text, words, positions, question, arrays["weights"])
    for position, score in zip(positions, scores, strict=True):
        logit = score + bias
        looks_harmless = _TECHNICAL.fullmatch(words[position].text) or _MEASURED.match(text, words[position].span[0])
        if logit > (CERTAIN + 1 if looks_harmless else UNLIKELY):
            found.append(suspect_at(text, value_at(text, words, position), asked, logit))
    return found


def suspect_at(text: str, span: Span, asked: str, logit: float) -> Suspect:
    start, stop = span
    return Suspect(
        text[start:stop], span, f"{asked[-QUESTION:]} {text[max(0, start - _READ) : stop + _READ]}".strip(), logit
    )


def probabilities_in_context(doubtful: Sequence[Suspect], encoders: Encoders) -> list[float]:
    if not encoders.is_complete:
        raise ModelError(NOT_DOWNLOADED)
    return [row["secret"] for row in IN_CONTEXT.probabilities(features(doubtful, encoders))]


def features(doubtful: Sequence[Suspect], encoders: Encoders) -> Vectors:
    entailment = encoders.entail([(each.context, f"The password or code is {each.value}.") for each in doubtful])
    vectors = encoders.embed([each.context for each in doubtful], "passage")
    return np.hstack([[[each.logit] for each in doubtful], entailment, vectors]).astype(np.float32)


def hint_strength(word: str, weights: Vectors) -> float:
    return float(weights[secret_wording.columns_as_a_hint(word)].sum())


def _worth_judging(words: list[Word], question: list[Word]) -> list[int]:
    """The positions of the words to score: those near a hint of a secret, or oddly shaped. This keeps imports fast."""
    hints = [position for position, word in enumerate(words) if _hints(word.text)]
    near = {position + offset for position in hints for offset in range(-AFTER, BEFORE + 1)}
    if any(_hints(word.text) for word in question):
        near.update(range(BEFORE))
    # A short message costs little, so each of its numbers is judged.
    odd = {
        position
        for position, word in enumerate(words)
        if not word.is_plain and (len(words) <= BEFORE or _ODD.match(word.text))
    }
    possible = [position for position in near | odd if 0 <= position < len(words) and words[position].may_be_a_value]
    likeliest_first = sorted(possible, key=lambda position: (words[position].is_plain, position not in near, position))
    return sorted(likeliest_first[:_MOST_JUDGED])


def _hints(word: str) -> bool:
    if len(_hinting) > _MOST_HINTS_KEPT:
        _hinting.clear()
    if (hints := _hinting.get(hash(word))) is None:
        arrays = BY_WORDING.arrays()
        hints = _hinting[hash(word)] = hint_strength(word, arrays["weights"]) >= float(arrays["hint_floor"])
    return hints
