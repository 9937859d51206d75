"""What only a large store does, with the limits lowered so that a small one does it."""

from contextlib import closing

import numpy as np
import pytest

from assistant.memory import decay
from assistant.store import binary_index, fact_index, vectors
from assistant.types import DAY, FactFilter


@pytest.fixture
def units(app, monkeypatch):
    monkeypatch.setattr(fact_index, "_SCANNED_UP_TO", 10)
    monkeypatch.setattr(binary_index, "_BLOCK", 32)
    for module in (fact_index, vectors):
        for name, value in (("EXACT_UP_TO", 40), ("SHORTLIST", 20), ("_LOAD_BATCH", 16)):
            monkeypatch.setattr(module, name, value)
    rows = np.random.default_rng(0).normal(size=(101, 768)).astype(np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_the_facts_held_in_memory_follow_what_another_program_does(app, clock, units):
    index = app.store.fact_index
    with closing(app.vault.open(app.key, clock)) as other:
        with other.transaction():
            for vector in units[:100]:
                other.fact_index.add(other.facts.insert("I row.", "event", 0), vector)
        assert list(index.nearest(units[70], 1).items()) == [(71, 1)]
        other.facts.update(5, text="I sail.")
        other.fact_index.add(5, units[100])
        assert list(index.nearest(units[100], 1)) == [5]
        other.facts.delete([71])
        other.erasures.ask_for_scrub()
        app.finish_erasures()
        assert len(app.store.db.held["fact"]._held.vectors) == 99 and 71 not in index.nearest(units[70], 5)
        elsewhere = other.in_space(app.add_space("Work").id)
        elsewhere.fact_index.add(elsewhere.facts.insert("I type.", "work", 0), units[70])
        assert 101 not in index.nearest(units[70], 5)
        assert list(app.store.within(elsewhere.scope).fact_index.nearest(units[3], 5)) == [101]


def test_the_passages_held_in_memory_follow_additions_and_deletions(app, units):
    index = app.store.passage_index
    for batch in np.split(units, [10, 70]):
        with app.store.transaction():
            for vector in batch:
                index.add(app.log.add(None, "summary", "Rowing."), 0, 7, vector)
        index.current()
    app.log.delete(messages=range(2, 50))
    held = index.current()
    assert [held.nearest(units[row], 1) for row in (0, 60, 100)] == [[1], [61], [101]]
    assert len(held.sample) == sum(block.shape[1] for block in held.signs.blocks) == 53
    assert held.nearest(units[60], 60, np.array([1, 3])) == [1] and not held.best_passages([3], units[2])


@pytest.mark.parametrize("half_life", [0, 180])
def test_facts_are_listed_by_the_strength_that_they_are_shown_with(app, clock, half_life):
    app.settings.set("decay.half_life_days", half_life)
    for number in range(24):
        kind, said_at = "safety" if number == 9 else "event", clock() - 37 * number * DAY
        app.facts.insert("I row.", kind, said_at, reinforced=number % 5, pinned=number == 20)
    strengths = app.measure_strengths(app.list_facts())
    weakest_first = sorted(strengths, key=lambda fact_id: (strengths[fact_id], -fact_id))
    assert app.find_facts(FactFilter(order="weakest")).ids == weakest_first
    fading = app.find_facts(FactFilter(state="fading")).ids
    assert fading == [fact_id for fact_id, strength in strengths.items() if strength < decay.FADING]


def test_facts_are_filtered_and_sorted_in_the_store(app):
    app.facts.insert("Émile rows.", "people", 1, subject="émile")
    app.facts.insert("éclairs are my weakness.", "preference", 2, pinned=True)
    app.facts.insert("I rowed.", "event", 3, valid_until=4)
    app.facts.insert("I row at dawn.", "event", 4, status="review")
    app.facts.insert("I row alone.", "event", 5, hidden=True)
    for wanted, ids in (
        (FactFilter(order="alphabetical"), [4, 3, 2, 1]),
        (FactFilter("row", order="oldest"), [1, 3, 4]),
        (FactFilter(state="current"), [2, 1]),
        (FactFilter(state="pinned"), [2]),
        (FactFilter(state="ended"), [3]),
        (FactFilter(state="review"), [4]),
        (FactFilter(category="event", person=""), [4, 3]),
    ):
        assert app.find_facts(wanted).ids == ids
    assert app.find_facts(FactFilter(category="work")) == ([], True, ["émile"])
    assert app.find_facts(FactFilter('"kayak')) == ([], False, [])
