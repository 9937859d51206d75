"""Fits the model that tells the kinds of a reply's sentences apart."""

from assistant.classifiers import reply_sentences
from tools.benchmarks.common import read_tsv
from tools.training.fitting import HERE, save


def fit_replies(encoders):
    labels, sentences = zip(*read_tsv(HERE / "reply_sentences.tsv"), strict=True)
    save(reply_sentences.KINDS, reply_sentences.features(sentences, encoders), labels, strength=2)
