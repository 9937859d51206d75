import numpy as np
import pytest

from assistant.classifiers import secret_wording
from assistant.classifiers.secret_scores import scores

RAMBLE = " ".join(f"the {first}{second}ing door" for first in "bcdfg" for second in "aeiou")


@pytest.mark.parametrize("width", [secret_wording.WIDTH, 1 << 12])  # In the narrow one, many share a column.
@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("hunter2", ""),
        ('My PIN is 4821, my pin! The wifi is "blue horse battery", 我的密码是 abc123.', "What is the PIN, then?"),
        (RAMBLE, "Which door?"),
    ],
)
def test_the_quick_scores_are_those_of_the_features_that_were_fitted(text, asked, width, monkeypatch):
    weights = np.random.default_rng(0).normal(size=secret_wording.WIDTH)
    monkeypatch.setattr(secret_wording, "WIDTH", width)
    words, question = secret_wording.words_in(text), secret_wording.words_in(asked)
    positions = list(range(len(words)))
    rows = [secret_wording.features(text, words, position, question) for position in positions]
    expected = [sum(weights[column] * value for column, value in row.items()) for row in rows]
    assert scores(text, words, positions, question, weights) == pytest.approx(expected, abs=1e-9)
