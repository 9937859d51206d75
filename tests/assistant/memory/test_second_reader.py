"""The chat model's notes, and how code checks them. Both models are scripted, but for the last test."""

import json
from dataclasses import replace

import pytest

from assistant.classifiers import tagger
from assistant.errors import ModelError
from assistant.memory.learning import read, tasks
from assistant.store.visibility import SCREEN
from models import catalogue
from tests import scripted_tagger
from tests.support import SharedRuntime, current, import_rows, say


@pytest.fixture
def writes(model):
    """Sets the notes that the model writes, and its verdict on two facts."""
    model.parameters = 3e9

    def script(*notes, verdict="both"):
        model.completion = lambda messages, grammar: json.dumps(
            {"notes": notes} if "notes" in grammar else {"answer": verdict}
        )

    return script


@pytest.fixture
def unsure(monkeypatch, runtime):
    """Makes the tagger doubt its claims."""

    def read(turns, encoders):
        all_tags = scripted_tagger.read(turns, encoders)
        return [
            replace(tags, claims=[replace(each, probability=0.3, values=(each.span,)) for each in tags.claims])
            for tags in all_tags
        ]

    monkeypatch.setattr(tagger, "read", read)


def test_what_the_tagger_finds_likely_is_kept_though_the_model_says_nothing(app, writes):
    writes()
    assert [fact.text for fact in say(app, "I keep bees.").learned] == ["I keep bees."]


@pytest.mark.parametrize(("notes", "kept"), [([["fact", "keep bees", "me", "hobby"]], ["I keep bees."]), ([], [])])
def test_the_model_settles_what_the_tagger_doubts(app, writes, unsure, notes, kept):
    writes(*notes)
    say(app, "I keep bees.")
    assert current(app) == kept


@pytest.mark.parametrize(
    "invented",
    [
        ["fact", "keep 12 hives", "me", "hobby"],
        ["fact", "Leeds", "me", "home"],
        ["fact", "sail", "me", "not an attribute"],
        ["event", "sail", "12 miles", ""],
        ["event", "sail", "", "yesterday"],
        ["list", "add", "rope", ""],
    ],
)
def test_a_note_with_words_that_are_not_in_the_message_is_dropped(app, writes, unsure, invented):
    writes(["fact", "keep bees", "me", "hobby"], invented)
    say(app, "I keep bees. I sail.")
    assert current(app) == ["I keep bees."] and not app.list_events() and not app.store.lists.everything(SCREEN)


def test_the_model_cannot_make_a_fact_of_what_the_tagger_rules_out(app, writes):
    writes(["fact", "almonds", "me", "allergy"])
    say(app, "I keep bees. What about almonds?")
    assert current(app) == ["I keep bees."]


def test_the_model_writes_events_and_list_changes(app, writes, unsure):
    writes(["event", "ran", "8.5 km", "yesterday"], ["list", "add", "limes", "shopping"])
    say(app, "I ran 8.5 km yesterday. My shopping list needs limes.")
    (event,), (change,) = app.list_events(), app.store.lists.everything(SCREEN)
    assert (event.day, event.what, event.amount, event.unit) == ("2024-05-07", "ran", 8.5, "km")
    assert (change.action, change.list, change.item) == ("add", "shopping", "limes")


@pytest.mark.parametrize(
    "answer", ["", "Sure!", '{"notes": [["fact", "me"', '{"notes": 3}', '{"notes": [["a", "b", "c", "d"]]}', None]
)
def test_a_model_that_fails_or_writes_nonsense_leaves_the_taggers_reading(app, model, answer):
    def complete(messages, grammar):
        if answer is None:
            raise ModelError("It crashed.")
        return answer

    model.parameters, model.completion = 3e9, complete
    say(app, "I keep bees.")
    assert current(app) == ["I keep bees."] and not app.store.jobs.waiting("refine")


def test_the_model_is_not_asked_when_there_is_nothing_to_note(app, model):
    model.parameters, model.completion = 3e9, lambda *_: pytest.fail("It was asked.")
    assert not say(app, "How do bees fly?").learned


@pytest.mark.parametrize(("verdict", "count"), [("changed", 1), ("both", 2)])
def test_the_model_is_asked_about_a_doubtful_change(app, writes, verdict, count):
    writes(verdict=verdict)
    say(app, "I row on Mondays.")
    say(app, "I row on Fridays, perhaps.")
    assert len(current(app)) == count and not app.count_questions()


def test_the_models_word_ends_no_medicine(app, writes):
    writes(verdict="changed")
    say(app, "I take warfarin.")
    say(app, "I take aspirin, perhaps.")
    assert len(current(app)) == 2 and app.count_questions() == 1


def test_what_was_undone_is_not_learned_again_by_the_second_reading(app, writes):
    writes(["fact", "keep bees", "me", "hobby"], ["event", "keep", "", ""])
    import_rows(app, [{"chat": "a", "role": "user", "text": "I keep bees."}])
    app.learner.work_on_next("learn", tasks.Event())
    app.undo_message(1)
    app.learn()
    assert not app.list_facts() and not app.list_events()


@pytest.mark.parametrize(("count", "is_read"), [(1, True), (20, False)])
def test_on_battery_only_a_backlog_waits(app, writes, monkeypatch, count, is_read):
    writes()
    monkeypatch.setattr(tasks, "on_battery", lambda: True)
    monkeypatch.setattr(tasks, "_WHEN_IDLE_S", 0)
    import_rows(app, [{"chat": str(n), "role": "user", "text": f"I own {n} hives."} for n in range(count)])
    while app.learner.work_on_next("learn", tasks.Event()) is not None:
        pass
    assert (
        tasks.LearningTasks(app.store, app.runtime, app.learner, app.upkeep.schedule).refine(tasks.Event()) == is_read
    )


def test_a_real_model_writes_notes_that_code_can_read(real, real_models, real_runtime, monkeypatch):
    """With SmolLM3 where it is installed, and otherwise the starter, whose notes are mostly nonsense."""
    writer = SharedRuntime(model=catalogue.SMOLLM3 if real_models.has(catalogue.SMOLLM3) else catalogue.STARTER)
    answers, complete = [], writer.chat().complete
    monkeypatch.setattr(writer.chat(), "complete", lambda *asked: answers.append(complete(*asked)) or answers[-1])
    monkeypatch.setattr(real_runtime, "capable_model", writer.chat)
    monkeypatch.setattr(read, "leaves_a_doubt", lambda tags: True)
    import_rows(real, [{"chat": "a", "role": "user", "text": "my nephew Arlo cant have egg, what cake can i bake"}])
    real.learn()
    writer.stop()
    assert answers[0].startswith('{"notes":[')
    assert [(fact.subject, fact.value) for fact in real.list_facts() if fact.is_vital] == [("Arlo", "egg")]
