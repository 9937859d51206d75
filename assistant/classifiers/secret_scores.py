"""Scores every candidate value in a text: the dot product of the weights and `secret_wording.features`.

A word is context for dozens of values, and an import has millions of them. So each run (character n-gram) is hashed
once per text, and all values' contexts are scored together. A test checks that both ways give the same scores.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from assistant.classifiers import secret_wording
from assistant.classifiers.secret_wording import AFTER, BEFORE, BY_DISTANCE, CLOSE, END, START, Columns, Word
from models.protocols import Vectors

_FEWEST_VALUES = 3
_MOST_WORDS = 120  # In a longer text, most words are far from any one value.
_BY_DISTANCE = np.array(BY_DISTANCE)
_ROLES = ("around", "before", "after", "asked")


def scores(text: str, words: list[Word], positions: list[int], question: list[Word], weights: Vectors) -> list[float]:
    found = {}
    if len(positions) >= _FEWEST_VALUES and len(words) <= _MOST_WORDS:
        found = _together(text, words, positions, question, weights)
    for position in set(positions) - found.keys():
        named = secret_wording.features(text, words, position, question)
        found[position] = float(weights[np.fromiter(named, np.intp)] @ np.fromiter(named.values(), np.float64))
    return [found[position] for position in positions]


def _together(
    text: str, words: list[Word], positions: list[int], question: list[Word], weights: Vectors
) -> dict[int, float]:
    """Scores the positions in one batch. As in `secret_wording.features`, the last feature in a column wins."""
    runs, roles, distances = _contexts(words, positions, question)
    names = [secret_wording.names_at(text, words, position) for position in positions]
    tables = {kind: _context_columns(runs, roles, kind) for kind in {kind for kind, _, _ in names}}
    near = distances >= 0
    counts = np.hstack([near, near, near & ((distances < CLOSE) | (roles == _ROLES.index("asked")))])
    nearness = np.tile(_BY_DISTANCE[distances], 3)
    found, last_in_column = {}, np.empty(len(weights), np.uint16)
    for row, (position, (kind, placed, shape)) in enumerate(zip(positions, names, strict=True)):
        if (table := tables[kind]) is None:
            continue
        own = dict.fromkeys(words[position].runs, secret_wording.OWN)
        named = secret_wording.columns([("", placed), (f"{kind} ", [*placed, *shape]), (f"{kind} own ", own)])
        values = np.array([*placed.values(), *placed.values(), *shape.values(), *own.values()])
        cuts = len(placed), int(np.count_nonzero(near[row]))
        columns = _interleaved(named, table[counts[row]], *cuts)
        values = _interleaved(values, nearness[row][counts[row]], *cuts)
        last_in_column[columns] = order = np.arange(len(columns), dtype=np.uint16)
        found[position] = float((values * (last_in_column.take(columns) == order)) @ weights.take(columns))
    return found


def _contexts(words: list[Word], positions: list[int], question: list[Word]) -> tuple[list[bytes], Columns, Columns]:
    """The context runs, their roles, and each run's distance from each position (negative if out of reach)."""
    at, count = np.array(positions)[:, None], len(words)
    before, after = at - 1 - np.arange(count), np.arange(count)[::-1] - at - 1
    distances = np.hstack(
        [
            np.minimum(at, BEFORE),
            np.where(before < BEFORE, before, -1),
            np.minimum(count - 1 - at, AFTER),
            np.where(after < AFTER, after, -1),
            np.broadcast_to(np.arange(len(question))[::-1], (len(at), len(question))),
        ]
    )
    listed = [START, *words, END, *reversed(words), *reversed(question)]  # On each side, the nearest come last.
    roles, lengths = np.repeat([1, 2, 3], [count + 1, count + 1, len(question)]), [len(word.runs) for word in listed]
    runs = [run for word in listed for run in word.runs]
    return runs, roles.repeat(lengths), np.maximum(distances, -1).repeat(lengths, axis=1)


def _context_columns(runs: list[bytes], roles: Columns, kind: str) -> Columns | None:
    """Each run's three hashed columns: around any value, around this kind of value, and in its role for this kind.

    None if two different runs hash to the same column in one role, as their order would then matter.
    """
    numbers = {run: number for number, run in enumerate(dict.fromkeys(runs))}
    prefixes = [*(f"{kind} {role} " for role in _ROLES), "around "]
    table = secret_wording.columns([(prefix, numbers) for prefix in prefixes]).reshape(len(prefixes), -1)
    if not np.diff(np.sort(table)).all():
        return None
    table = table[:, list(map(numbers.__getitem__, runs))]
    return np.concatenate([table[-1], table[0], table[roles, np.arange(len(runs))]])


def _interleaved(own: NDArray[Any], context: NDArray[Any], placed: int, around: int) -> NDArray[Any]:
    parts = (own[:placed], context[:around], own[placed : 2 * placed], context[around : 2 * around])
    return np.concatenate([*parts, own[2 * placed :], context[2 * around :]])
