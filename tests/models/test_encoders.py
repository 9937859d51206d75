"""The 8-bit memory models beside the published ones under sentence-transformers."""

from pathlib import Path

import numpy as np
import pytest

from models import catalogue
from models.encoders.tokens import _shortened

TEXTS = [
    "My tortoise is called Biscuit.",
    "Моя сестра  Наташа\nживёт в Казани 🙂",
    "我的鹦鹉叫豆包。",
    "Ich bin gegen Nüsse allergisch.",
    "A long one. " * 200,
]


def test_they_agree_with_the_published_models(real_models, real_runtime):
    from sentence_transformers import CrossEncoder, SentenceTransformer

    ours, published = real_runtime.encoders(), []
    for entry, share in catalogue.EMBEDDERS.items():
        model = SentenceTransformer(str(real_models.path(entry)), device="cpu", local_files_only=True)
        model.max_seq_length = 256
        vectors = model.encode([entry.passage_prefix + text for text in TEXTS], normalize_embeddings=True)
        published.append(share**0.5 * vectors)
    assert (ours.embed(TEXTS, "passage") * np.hstack(published)).sum(axis=1).min() > 0.995

    pairs = [(TEXTS[0], "I have no pets."), (TEXTS[0], "I have a tortoise."), (TEXTS[-1], TEXTS[-1])]
    judge = CrossEncoder(str(real_models.path(catalogue.NLI)), device="cpu", local_files_only=True, max_length=256)
    assert ours.entail(pairs)[:, :3] == pytest.approx(judge.predict(pairs), abs=0.6)


@pytest.mark.linux
def test_a_result_does_not_depend_on_its_batch_and_needs_no_torch(real_runtime):
    encoders = real_runtime.encoders()
    together = encoders.rerank("What is my pet called?", TEXTS)
    assert together.argmax() == 0
    assert together[0] == encoders.rerank("What is my pet called?", TEXTS[:1])[0]
    assert "libtorch" not in Path(f"/proc/{encoders.worker.pid}/maps").read_text()


def test_the_longer_of_a_pair_is_shortened_first():
    assert list(map(len, _shortened([[1] * 10, [2] * 900]))) == [10, 243]
    assert list(map(len, _shortened([[1] * 900]))) == [254]
