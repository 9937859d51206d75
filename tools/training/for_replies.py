"""Fits the models behind the warnings, and behind the checks on a reply."""

import random

import numpy as np

from assistant.classifiers import consuming, reply_sentences, request_kinds, sourcing
from models.catalogue import EMBEDDING_WIDTH
from tools.benchmarks.common import read_tsv
from tools.training.fitting import HERE, save, save_network
from tools.training.for_recall import NLI_WIDTH
from tools.training.markup import parse
from tools.training.tagger_examples import labelled_lines


def fit_replies(encoders):
    for classifier, features in (
        (reply_sentences.KINDS, reply_sentences.features),
        (request_kinds.KINDS, request_kinds.features),
        (consuming.CONSUMING, request_kinds.features),
    ):
        rows = read_tsv(HERE / f"{classifier.name}.tsv")
        rows += [("other", text) for text in _news()] if classifier is request_kinds.KINDS else []
        labels, texts = zip(*rows, strict=True)
        save(classifier, features(texts, encoders), labels, strength=2)


def _news():
    """Messages that tell of several things and ask nothing. They have the words of a question about the same things."""
    lines = [line for line in labelled_lines() if line.count("{") > 1 and "?" not in line and "==>" not in line]
    return [parse(line).message.text for line in random.Random(0).sample(lines, 400)]


def fit_sourcing(encoders):
    labels, rows = [], []
    for label, told, request, sentence in read_tsv(HERE / "unsourced.tsv"):
        is_recall = request_kinds.kind_of(request, encoders) in request_kinds.FROM_MEMORY
        labels.append(label)
        rows.append(sourcing.Said(sentence, request, told.split(" // "), is_recall))
    features = sourcing.features(rows, encoders)
    is_dense = np.arange(features.shape[1]) >= features.shape[1] - NLI_WIDTH - EMBEDDING_WIDTH
    groups = [" ".join(each.sources) for each in rows]
    save_network(sourcing.UNSOURCED, features, labels, weights=np.where(is_dense, 0.15, 1), alpha=1, groups=groups)
