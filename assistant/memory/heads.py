"""Small fitted models, stored as plain arrays. tests/training/fit.py makes them."""

from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np

from models.protocols import Vectors


@dataclass(frozen=True)
class Head:
    """A multinomial logistic regression."""

    labels: list[str]
    weights: Vectors
    bias: Vectors

    def probabilities(self, features: Vectors) -> list[dict[str, float]]:
        logits = features @ self.weights.T + self.bias
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return [dict(zip(self.labels, map(float, row / row.sum()), strict=True)) for row in odds]


@cache
def head(name: str, embedder: str) -> Head:
    with resources.files(__package__).joinpath("weights", f"{name}-{embedder}.npz").open("rb") as stream:
        arrays = np.load(stream)
        return Head(arrays["labels"].tolist(), arrays["weights"], arrays["bias"])


def likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)
