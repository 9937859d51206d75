import hashlib
import json
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import onnx
import pytest

from assistant.classifiers import (
    fitted,
    relevance,
    reminder_intents,
    revealing,
    secret_values,
    situations,
    tagger,
    tagger_heads,
    topics,
)
from assistant.errors import ModelError
from assistant.language import query
from assistant.store.records import Hit
from models.catalogue import RERANKER
from tools.benchmarks.common import read_tsv
from tools.training import markup

TRAINING = Path(__file__).parents[3] / "tools" / "training"
SMALL = [relevance.RELEVANCE, revealing.REVEALS, situations.OF_NEEDS, situations.OF_REQUESTS]
SMALL += [secret_values.BY_WORDING, secret_values.IN_CONTEXT, reminder_intents.INTENT, topics.ON_A_TOPIC]


def test_every_weights_file_is_listed_with_its_data_and_loads():
    manifest, every = json.loads(fitted.MANIFEST.read_bytes()), [*SMALL, tagger.TAGGER]
    assert {fitted.MANIFEST, *(each.checked_path() for each in every)} == set(fitted.MANIFEST.parent.iterdir())
    assert all(manifest[each.name]["data"] for each in every) and all("weights" in each.arrays() for each in SMALL)
    assert tagger.TAGGER.path.stat().st_size < 25_000_000


def test_every_training_message_is_well_marked():
    assert sum(len(markup.read(path)) for path in (TRAINING / "messages").glob("*.txt")) > 20_000


@pytest.mark.parametrize("change", [{"feature_version": 99}, {"encoders": (RERANKER,)}])
def test_weights_that_were_fitted_on_something_else_are_refused(change):
    with pytest.raises(ModelError, match="does not match its manifest"):
        replace(tagger.TAGGER, **change).checked_path()


def test_a_change_to_the_wording_rules_behind_the_features_is_noticed():
    """If this fails, raise the classifier's feature version, fit it again, and put the new checksum here."""

    def sample(name):
        return read_tsv(TRAINING / f"{name}.tsv")[::5]

    def checksum(rows):
        return hashlib.sha256(np.array(rows, np.float32).round(3).tobytes()).hexdigest()[:8]

    asked = [
        (query.parse(message, date(2024, 5, 8)), Hit("fact", 0, fact, 0, 0)) for _, message, fact in sample("relevance")
    ]
    assert {
        "reminder": checksum(reminder_intents.features([text for _, text in sample("reminders")])),
        "relevance": checksum([relevance.features(parsed, [hit]) for parsed, hit in asked]),
    } == {
        "reminder": "8f6bb6e1",
        "relevance": "15e3ef5b",
    }


def test_the_shipped_tagger_has_a_column_for_each_of_todays_labels():
    """A new attribute or label shifts every later head, so the tagger must be trained again."""
    weights = {each.name: each for each in onnx.load(tagger.TAGGER.path).graph.initializer}
    assert list(weights["heads.bias"].dims) == [tagger_heads.WIDTH]
