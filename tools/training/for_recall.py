"""Fits the models that find what bears on a request, or on a fact that is being forgotten."""

import random
from datetime import date

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier

from assistant.classifiers import (
    relevance,
    revealing,
    situations,
    topics,
)
from assistant.language import query
from assistant.store.records import Hit
from tools.benchmarks.common import read_cases, read_tsv
from tools.training.fitting import HERE, STRENGTH, save, save_network, write

NLI_WIDTH = 384
ENGLISH_ROWS = 3550  # The statements after these are in other languages.


def fit_situations(encoders):
    rows = [(kind, listed.split(","), text) for kind, listed, text in read_tsv(HERE / "situations.tsv")]
    strength = 3 * STRENGTH
    requests = [(name, text) for kind, names, text in rows if kind == "request" for name in names]
    requests += [("none", text) for label, text in read_tsv(HERE / "tool_requests.tsv")[::8] if label != "none"]
    names, texts = zip(*requests, strict=True)
    save(situations.OF_REQUESTS, encoders.embed(texts, "query"), names, strength)
    needs = [(names, text) for kind, names, text in rows if kind == "need"]
    vectors, labels = encoders.embed([text for _, text in needs], "passage"), sorted(set(names) - {"none"})
    truths = np.array([[label in names for label in labels] for names, _ in needs])
    model = OneVsRestClassifier(LogisticRegression(C=strength / 2, class_weight="balanced", max_iter=500))
    score = cross_val_score(
        model, vectors, truths, cv=KFold(3, shuffle=True, random_state=0), scoring="f1_micro"
    ).mean()
    fitted = model.fit(vectors, truths).estimators_
    arrays = {
        "weights": np.vstack([each.coef_ for each in fitted]),
        "bias": np.hstack([each.intercept_ for each in fitted]),
    }
    write(situations.OF_NEEDS, labels, arrays, {"cross-validated F1": round(float(score), 3)})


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
        features.append(relevance.features(parsed, [hit])[0])
    save(relevance.RELEVANCE, np.array(features), labels, 2)


def fit_reveals(encoders):
    cases = read_cases(HERE / "traces.tsv") + read_cases(HERE / "traces_hurried.tsv")
    rows = [
        (number, revealing.Suspect(case.fact, each.text, each.by_user), each.reveals)
        for number, case in enumerate(cases)
        for each in case.sentences
    ]
    # In use, most sentences are merely the nearest in a small store, and many ask what Tuckaway remembers.
    rng = random.Random(0)
    others = [(text, True) for label, text in read_tsv(HERE / "statements.tsv")[:ENGLISH_ROWS] if label == "none"]
    others += [(row[1], True) for row in read_tsv(HERE / "relevance.tsv")]
    others += [(suspect.sentence, suspect.by_user) for _, suspect, _ in rows[::2]]
    rows += [
        (n, revealing.Suspect(case.fact, *rng.choice(others)), False) for n, case in enumerate(cases) for _ in "abc"
    ]
    for number, case in enumerate(read_cases(HERE.with_name("benchmarks") / "forgetting_tuning.tsv") * 2):
        suspects = [(revealing.Suspect(case.fact, each.text, each.by_user), each.reveals) for each in case.sentences]
        rows += [(len(cases) + number % 50, *each) for each in suspects]
    groups, suspects, labels = zip(*rows, strict=True)
    features = revealing.features(suspects, encoders)
    weights = np.where(np.arange(features.shape[1]) < features.shape[1] - NLI_WIDTH, 1, 0.2)
    labels = ["yes" if label else "no" for label in labels]
    save_network(revealing.REVEALS, features, labels, weights=weights, groups=groups)


def fit_topics(encoders):
    rows = read_tsv(HERE / "topics.tsv")
    # In use, nearly every text has nothing to do with the topic.
    rng, others = random.Random(0), [text for _, text in read_tsv(HERE / "request_kinds.tsv")]
    rows += [(topic, "no", rng.choice(others)) for topic, _, _ in rows[::2]]
    features = topics.features([(topic, text) for topic, _, text in rows], encoders)
    weights = np.where(np.arange(features.shape[1]) < features.shape[1] - NLI_WIDTH, 1, 0.1)
    groups, labels, _ = zip(*rows, strict=True)
    save_network(topics.ON_A_TOPIC, features, list(labels), weights=weights, groups=list(groups))
