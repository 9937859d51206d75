"""Fits the two models in assistant/classifiers/secret_values.py.

python -m tools.training.fit_secrets DATA_FOLDER
"""

import random
import re
import sys
import warnings
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from assistant.classifiers import secret_values, secret_wording
from assistant.language.text import overlaps
from models.backends.clients import SentenceEncoders
from models.folder import ModelFolder
from tools.benchmarks.common import read_jsonl, read_tsv
from tools.training.fitting import HERE, UNSCORED_TYPES, save_network, write

FOLDS = 4
NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")
MARKED = re.compile("⟦(.*?)⟧")


class Row(NamedTuple):
    kind: str
    marked: str
    asked: str = ""


def unmarked(marked):
    """The text, and where its secrets are."""
    spans = [(match.start() - 2 * n, match.end() - 2 * n - 2) for n, match in enumerate(MARKED.finditer(marked))]
    return MARKED.sub(r"\1", marked), spans


def everyday_rows(data):
    """Ordinary text, so that not every number is taken for a code."""
    texts = [row[-1] for name in ("traces", "word_sums", "statements") for row in read_tsv(HERE / f"{name}.tsv")]
    texts += [row["text"] for row in read_jsonl(data / "requests.jsonl") if row["split"] == "train"]
    for row in read_jsonl(data / "longmemeval_evidence.jsonl"):
        turns = [turn for session in row["evidence_sessions"] for turn in session["turns"]]
        texts += [turn["content"][:400] for turn in turns if row["question_type"] in UNSCORED_TYPES]
    texts = [text for text in texts if not (re.search(r"(?i)\bpin\b|password", text) and re.search(r"\d{3}", text))]
    return [Row("none", text) for n, text in enumerate(texts) if re.search(r"\d{3}|\d[a-z]", text) or n % 8 == 0]


def plain_rows():
    """The usual wordings, which the written rows are too inventive to have. A column's items are parted by bars."""
    rows = []
    for line in read_tsv(HERE / "secret_frames.tsv"):
        frames, passwords, codes, harmless = (column.split("|") for column in line)
        for kind, labels in (("password", passwords), ("PIN", codes)):
            rows += [Row(kind, frame.format(label)) for frame in frames for label in labels]
            rows += [Row("none", frame.format(label)) for frame in harmless for label in labels]
    return rows


def varied(written, everyday, rng):
    """Other values, cases and surroundings, so that it is the wording that is learned."""
    values = defaultdict(list)
    for row in written:
        values[row.kind] += [value for value in MARKED.findall(row.marked) if not re.search("[\"']", value)]
    asides = [row.marked for row in everyday if len(row.marked) < 70]
    rows = []
    for row in written + plain_rows() * 4:
        marked = MARKED.sub(lambda _, row=row: f"⟦{rng.choice(values[row.kind])}⟧", row.marked)
        if " " in row.marked and rng.random() < 0.4:
            marked = rng.choice([f"{rng.choice(asides)} {marked}", f"{marked.rstrip('.')}. {rng.choice(asides)}"])
        marked = marked.lower() if rng.random() < 0.15 else marked
        rows.append(row._replace(marked=marked.rstrip(".") + rng.choice(["", "."])))
    # An odd word in an ordinary sentence is a name, a model or a handle.
    odd = [value for value in values["password"] if re.fullmatch(r"[\w-]+", value)]
    named = [row.marked for row in everyday if NAME.search(row.marked)]
    return rows + [Row("none", NAME.sub(rng.choice(odd), text[:150], 1)) for text in rng.sample(named, len(named) // 2)]


def examples(rows, rng=None):
    """A row of features for each word that may be a value, its label, and the word. `rng` thins out plain words."""
    table, labels, found = [], [], []
    for row in rows:
        text, spans = unmarked(row.marked)
        words, question = secret_wording.words_in(text), secret_wording.words_in(row.asked[-160:])
        for position, word in enumerate(words):
            inside = [span for span in spans if overlaps(word.span, [span])]
            continues_a_phrase = inside and word.is_plain and word.span[0] > inside[0][0]
            is_spare = rng and not inside and word.is_plain and rng.random() < 0.6
            if word.may_be_a_value and not continues_a_phrase and not is_spare:
                table.append(secret_wording.features(text, words, position, question))
                labels.append("secret" if inside else "harmless")
                found.append((text, secret_wording.value_at(text, words, position), row.asked))
    starts = np.cumsum([0, *map(len, table)])
    values, columns = [value for row in table for value in row.values()], [column for row in table for column in row]
    return csr_matrix((values, columns, starts), shape=(len(table), secret_wording.WIDTH)), np.array(labels), found


def by_wording(written, everyday):
    rng = random.Random(0)
    features, labels, _ = examples(written + everyday + varied(written, everyday, rng), rng)
    model = LogisticRegression(C=2, solver="liblinear", dual=True, max_iter=150, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(features, labels)


def save_wording(written, everyday):
    model = by_wording(written, everyday)
    weights = model.coef_[0].astype(np.float16)
    hints = [
        max(secret_values.hint_strength(word.text, weights) for word in secret_wording.words_in(row.asked + " " + text))
        for row in written
        if row.kind != "none" and len((text := MARKED.sub("", row.marked)).split()) > 2
    ]
    arrays = {"weights": weights, "bias": model.intercept_[0], "hint_floor": np.quantile(hints, 0.05)}
    write(secret_values.BY_WORDING, model.classes_, arrays, {})


def in_doubt(written, everyday):
    """What the wording leaves open in rows that it was not fitted on, as it will in use."""
    doubtful, labels = [], []
    for fold in range(FOLDS):
        model = by_wording(*([row for n, row in enumerate(rows) if n % FOLDS != fold] for rows in (written, everyday)))
        features, truths, found = examples(written[fold::FOLDS] + everyday[fold::FOLDS])
        for logit, truth, place in zip(model.decision_function(features), truths, found, strict=True):
            if secret_values.UNLIKELY < logit < secret_values.CERTAIN:
                doubtful.append(secret_values.suspect_at(*place, logit))
                labels.append(str(truth))
    return doubtful, labels


def main():
    written = [Row(*row) for name in ("secrets", "secrets_hurried") for row in read_tsv(HERE / f"{name}.tsv")]
    everyday = everyday_rows(Path(sys.argv[1]))
    save_wording(written, everyday)
    doubtful, labels = in_doubt(written, everyday)
    with closing(SentenceEncoders(ModelFolder())) as encoders:
        features = secret_values.features(doubtful, encoders)
        weights = np.where(np.arange(features.shape[1]) == 0, 1, 0.25)  # The wording's logit counts for most.
        save_network(secret_values.IN_CONTEXT, features, labels, weights=weights, alpha=1)


if __name__ == "__main__":
    main()
