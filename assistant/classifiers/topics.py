"""Judges whether a text is on a topic, also where it only implies it."""

from collections.abc import Sequence

import numpy as np

from assistant.classifiers import tagger
from assistant.classifiers.fitted import Classifier, jointly, softmax
from models.catalogue import EMBEDDERS, NLI
from models.protocols import Encoders, Turn, Vectors

ON_A_TOPIC = Classifier("topics", feature_version=1, encoders=(*EMBEDDERS, NLI))


def probabilities(pairs: Sequence[tuple[str, str]], encoders: Encoders) -> list[float]:
    """For each (topic, text) pair, the probability that the text is on the topic."""
    fitted = ON_A_TOPIC.probabilities(features(pairs, encoders))
    tagged = tagger.judge("topic", [Turn(text, topic) for topic, text in pairs], encoders)
    return [jointly(first["yes"], second["yes"]) for first, second in zip(fitted, tagged, strict=True)]


def features(pairs: Sequence[tuple[str, str]], encoders: Encoders) -> Vectors:
    """One feature row per pair: each embedder's similarity, and the entailment model's outputs."""
    topics, texts = (list(dict.fromkeys(each)) for each in zip(*pairs, strict=True))
    of_topics = dict(zip(topics, encoders.embed(topics, "query"), strict=True))
    of_texts = dict(zip(texts, encoders.embed(texts, "passage"), strict=True))
    products = np.array([of_topics[topic] * of_texts[text] for topic, text in pairs])
    similarities = products.reshape(len(pairs), len(EMBEDDERS), -1).sum(axis=2)
    output = encoders.entail([(text, f"This is about {topic}.") for topic, text in pairs])
    return np.hstack([similarities, output[:, :3], softmax(output[:, :3]), output[:, 3:]]).astype(np.float32)
