"""Fitted models and their manifest. The small ones are plain arrays, which tools/training/fit.py makes."""

import hashlib
import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from assistant.language.words import stem, words
from models.catalogue import Entry
from models.errors import ModelError
from models.protocols import Vectors

MANIFEST = Path(__file__).with_name("weights") / "manifest.json"
_WORD_BUCKETS = 4096


@dataclass(frozen=True)
class Classifier:
    """A multinomial logistic regression, applied to the features directly or after one hidden layer."""

    name: str
    feature_version: int  # Raise it whenever the features change, and fit again.
    encoders: tuple[Entry, ...] = ()  # The encoders that compute its features.
    suffix: str = "npz"

    def probabilities(self, features: Vectors) -> list[dict[str, float]]:
        arrays = self.arrays()
        if "hidden_weights" in arrays:
            features = np.maximum(0, features @ arrays["hidden_weights"].T + arrays["hidden_bias"])
        rows = softmax(features @ arrays["weights"].T + arrays["bias"])
        return [dict(zip(arrays["labels"].tolist(), row, strict=True)) for row in rows.tolist()]

    def arrays(self) -> dict[str, Vectors]:
        return _load(self)

    def identity(self) -> dict[str, object]:
        """The values that its manifest entry must match: encoder revisions, feature version and file hash."""
        return {
            "encoders": [f"{entry.repository}@{entry.revision}" for entry in self.encoders],
            "feature_version": self.feature_version,
            "sha256": hashlib.sha256(self.path.read_bytes()).hexdigest(),
        }

    @property
    def path(self) -> Path:
        return MANIFEST.with_name(f"{self.name}.{self.suffix}")

    def checked_path(self) -> Path:
        """The path of its weights. Raises ModelError if they do not match the manifest."""
        return _checked(self)


@cache
def _load(classifier: Classifier) -> dict[str, Vectors]:
    return dict(np.load(classifier.checked_path()))


@cache
def _checked(classifier: Classifier) -> Path:
    listed = json.loads(MANIFEST.read_bytes())[classifier.name]
    for key, value in classifier.identity().items():
        if listed[key] != value:
            raise ModelError(
                f"The {classifier.name} classifier does not match its manifest ({key}); reinstall Tuckaway."
            )
    return classifier.path


def jointly(first: float, second: float) -> float:
    """Combines two models' probabilities by averaging their logits."""
    odds = np.sqrt(np.prod([(each + 1e-6) / (1 - each + 1e-6) for each in (first, second)]))
    return float(odds / (1 + odds))


def softmax(logits: Vectors) -> Vectors:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def wording(texts: Sequence[str]) -> Vectors:
    """One binary feature row per text: its stemmed unigrams and bigrams, hashed to a fixed width."""
    rows = np.zeros((len(texts), _WORD_BUCKETS), np.float32)
    for row, text in zip(rows, texts, strict=True):
        stems = ["^", *map(stem, words(re.sub(r"\d+", "0", text)))]
        row[[zlib.crc32(gram.encode()) % _WORD_BUCKETS for gram in [*stems, *map(" ".join, pairwise(stems))]]] = 1
    return rows
