"""Fits the models that tell apart the kinds of requests, and of a reply's sentences."""

from assistant.classifiers import reply_sentences, request_kinds
from tools.benchmarks.common import read_tsv
from tools.training.fitting import HERE, save


def fit_replies(encoders):
    for module in (reply_sentences, request_kinds):
        labels, texts = zip(*read_tsv(HERE / f"{module.KINDS.name}.tsv"), strict=True)
        save(module.KINDS, module.features(texts, encoders), labels, strength=2)
