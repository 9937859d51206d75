"""Fits the small models in assistant/memory/weights, for each embedder.

    python -m tests.training.fit DATA_FOLDER [classifier] [judge] [relevance] [router]

Data:
- The .tsv files beside this script: written and labelled by a language model.
- persona_sentences.txt: Synthetic-Persona-Chat (Google Research, CC BY 4.0), as lasting facts.
- requests.jsonl, split "train" only: CLINC150 (Larson et al., CC BY 3.0), as requests with no fact.
- longmemeval_evidence.jsonl (Wu et al., MIT), only the question types that no benchmark scores: asides that open with
  "By the way" as facts, and openers that ask for help as requests.
"""

import os
import random
import re
import sys
from datetime import date
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

from assistant.memory.learning import classifier, judge
from assistant.memory.learning.statements import statements
from assistant.memory.recall import query, relevance
from assistant.memory.records import Hit
from assistant.tools import router
from models.catalogue import EMBEDDERS
from models.clients import SentenceEncoders
from models.folder import ModelFolder
from tests.benchmarks.common import read_jsonl, read_tsv

HERE = Path(__file__).parent
WEIGHTS = HERE.parents[1] / "assistant/memory/weights"
# e5's vectors lie closer together, so its weights must be allowed to grow larger.
STRENGTH = {"english": 30, "multilingual": 5}
UNSCORED_TYPES = ("temporal-reasoning", "multi-session")


def save(name, embedder, features, labels, strength, weights=None):
    model = LogisticRegression(C=strength, max_iter=3000)
    accuracy = cross_val_score(
        model, features, labels, cv=StratifiedKFold(5, shuffle=True, random_state=0), params={"sample_weight": weights}
    ).mean()
    model.fit(features, labels, sample_weight=weights)
    coefficients, bias = model.coef_, model.intercept_
    if len(model.classes_) == 2:
        coefficients, bias = np.vstack([-coefficients, coefficients]) / 2, np.hstack([-bias, bias]) / 2
    arrays = {"weights": coefficients.astype(np.float32), "bias": bias.astype(np.float32)}
    np.savez(WEIGHTS / f"{name}-{embedder}.npz", labels=np.array(model.classes_, str), **arrays)
    print(f"{name}-{embedder}: {len(labels)} rows, cross-validated accuracy {accuracy:.3f}")


def lasting_rows(data):
    """(text, label, weight)"""
    rows = [(text, "none" if label == "none" else "fact", 2) for label, text in read_tsv(HERE / "statements.tsv")]
    rows += [(text, "fact", 0.7) for _, *pair in read_tsv(HERE / "pairs.tsv") for text in pair]
    rows += [(line, "fact", 1) for line in (data / "persona_sentences.txt").read_text("utf-8").splitlines()]
    requests = [row["text"] for row in read_jsonl(data / "requests.jsonl") if row["split"] == "train"]
    # CLINC's "my name is…" and "call me…" are lasting facts.
    requests = [text for text in requests if not re.search(r"\bname|call me|refer to me|address me|known as", text)]
    rows += [(statement.text, "none", 0.6) for text in requests for statement in statements(text) if statement.personal]
    for row in read_jsonl(data / "longmemeval_evidence.jsonl"):
        turns = [turn for session in row["evidence_sessions"] for turn in session["turns"] if turn["role"] == "user"]
        for text in (turn["content"] for turn in turns if row["question_type"] in UNSCORED_TYPES):
            for statement in (each for each in statements(text) if each.personal):
                if text[: statement.span[0]].endswith("By the way, "):
                    rows.append((statement.text, "fact", 0.7))
                elif re.match(r"I(?:'m| am| was)? (?:also )?(?:looking for|wondering|need|'ll)", statement.text):
                    rows.append((statement.text, "none", 1))
    random.Random(0).shuffle(rows)
    return rows


def fit_classifier(encoders, data):
    texts, labels, weights = zip(*lasting_rows(data), strict=True)
    features = classifier.features(texts, encoders.embed(texts, "passage"))
    strength = STRENGTH[encoders.embedder]
    save("lasting", encoders.embedder, features, labels, strength, np.array(weights))
    labels, texts = zip(*(row for row in read_tsv(HERE / "statements.tsv") if row[0] != "none"), strict=True)
    save(
        "category",
        encoders.embedder,
        classifier.features(texts, encoders.embed(texts, "passage")),
        labels,
        3 * strength,
    )


def fit_judge(encoders):
    labels, earlier, later = map(list, zip(*read_tsv(HERE / "pairs.tsv"), strict=True))
    first, second = encoders.embed(earlier, "passage"), encoders.embed(later, "passage")
    indices = [(row, row) for row in range(len(labels))]
    # In use, many pairs are a statement and a fact that merely lies near it. Crossing rows makes such pairs.
    # The very nearest are left out, as they are often true updates.
    similarity, rng = first @ second.T, random.Random(0)
    for column in rng.sample(range(len(labels)), 400):
        indices.append((int(np.argsort(-similarity[:, column])[rng.randrange(60, 500)]), column))
        labels.append("new")
    pairs = [judge.Pair(earlier[row], later[column], first[row], second[column]) for row, column in indices]
    save("judge", encoders.embedder, judge.features(pairs, encoders), labels, 1)


def fit_relevance(encoders):
    labels, features = [], []
    rows = read_tsv(HERE / "relevance.tsv")
    similarity = (
        encoders.embed([row[1] for row in rows], "query") * encoders.embed([row[2] for row in rows], "passage")
    ).sum(axis=1)
    for (label, message, memory), cosine in zip(rows, similarity, strict=True):
        parsed = query.parse(message, date.today())
        logit = float(encoders.rerank(message, [memory])[0]) if parsed.english else None
        hit = Hit("fact", 0, memory, 0, 0, relevance=logit, similarity=cosine)
        labels.append(label)
        features.append(relevance.features(parsed, [hit], encoders.embedder)[0])
    save("relevance", encoders.embedder, np.array(features), labels, 2)


def fit_router(encoders, data):
    rows = [(tool if tool in router.CUES else "none", text, 3) for tool, text in read_tsv(HERE / "tool_requests.tsv")]
    requests = [row["text"] for row in read_jsonl(data / "requests.jsonl") if row["split"] == "train"]
    requests = [text for text in requests if not re.search(r"\bname\b", text)]
    rows += [
        ("none", text, 0.5)
        for n, text in enumerate(requests)
        if n % 16 == 0 or (n % 2 and any(cue.search(text) for cue in router.CUES.values()))
    ]
    # Telling a fact, or asking for a single one, needs no tool.
    rows += [("none", row[-1], 1) for name in ("statements", "pairs") for row in read_tsv(HERE / f"{name}.tsv")[::2]]
    rows += [("none", row[1], 1) for row in read_tsv(HERE / "relevance.tsv")]
    labels, texts, weights = zip(
        *((tool, router.own_words(text) or text, weight) for tool, text, weight in rows), strict=True
    )
    features = router.features(list(texts), encoders.embed(texts, "query"))
    save("router", encoders.embedder, csr_matrix(features), labels, STRENGTH[encoders.embedder], np.array(weights))


def main():
    parts = {
        "classifier": lambda encoders: fit_classifier(encoders, Path(sys.argv[1])),
        "judge": fit_judge,
        "router": lambda encoders: fit_router(encoders, Path(sys.argv[1])),
        "relevance": fit_relevance,
    }
    for embedder in os.environ.get("EMBEDDER", " ".join(EMBEDDERS)).split():
        encoders = SentenceEncoders(ModelFolder(), embedder)
        for name in sys.argv[2:] or parts:
            parts[name](encoders)
        encoders.close()


if __name__ == "__main__":
    main()
