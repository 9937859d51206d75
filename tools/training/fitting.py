"""What every fitted model shares: fitting it, scoring it, and saving it with its manifest entry."""

import json
import warnings
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier

from assistant.classifiers.fitted import MANIFEST

HERE = Path(__file__).parent
STRENGTH = 32  # The embeddings lie close together, so the weights must be allowed to grow large.
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
UNSCORED_TYPES = ("temporal-reasoning", "multi-session")


def save(classifier, features, labels, strength, weights=None):
    features = features if features.shape[1] < 1000 else csr_matrix(features)  # Hashed words are mostly zeros.
    model = LogisticRegression(C=strength, max_iter=3000)
    accuracy = cross_val_score(model, features, labels, cv=FOLDS, params={"sample_weight": weights}).mean()
    model.fit(features, labels, sample_weight=weights)
    coefficients, bias = model.coef_, model.intercept_
    write(classifier, model.classes_, {"weights": coefficients, "bias": bias}, scored(labels, accuracy))


def save_network(classifier, features, labels, *, weights=1, alpha=0.3, groups=None):
    """Three small networks, joined into one whose logits are their mean. The scaling is folded into the weights."""
    mean, deviation = features.mean(axis=0), (features.std(axis=0) + 1e-3) / weights
    scaled = (features - mean) / deviation
    networks = [MLPClassifier((96,), alpha=alpha, max_iter=25, random_state=seed) for seed in range(3)]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Stopping early is meant.
        accuracy = cross_val_score(
            networks[0], scaled, labels, groups=groups, cv=GroupKFold(3) if groups else FOLDS
        ).mean()
        for network in networks:
            network.fit(scaled, labels)
    hidden = np.hstack([network.coefs_[0] for network in networks]).T / deviation
    arrays = {
        "hidden_weights": hidden,
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]) - hidden @ mean,
        "weights": np.vstack([network.coefs_[1] for network in networks]).T / len(networks),
        "bias": np.mean([network.intercepts_[1] for network in networks], axis=0),
    }
    write(classifier, networks[0].classes_, arrays, scored(labels, accuracy))


def scored(labels, accuracy):
    return {f"cross-validated accuracy, {len(labels)} rows": round(float(accuracy), 3)}


def write(classifier, classes, arrays, scores):
    arrays = {key: array.astype(np.float32) if array.dtype == np.float64 else array for key, array in arrays.items()}
    if np.shape(arrays["bias"]) == (1,):  # scikit-learn gives two classes one logit.
        arrays |= {key: np.concatenate([-arrays[key], arrays[key]]) / 2 for key in ("weights", "bias")}
    np.savez(classifier.path, labels=np.array(classes, str), **arrays)
    record(classifier, scores)


def record(classifier, scores):
    """Puts the weights that are now on disk into the manifest."""
    manifest = json.loads(MANIFEST.read_bytes())
    manifest[classifier.name] |= classifier.identity() | {"scores": scores}
    MANIFEST.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    print(classifier.name, scores)
