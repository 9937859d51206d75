from threading import Event

import pytest

from assistant.app import Assistant
from assistant.errors import Cancelled, ModelError
from assistant.types import ErasureRequest
from tests.support import current, import_rows, say


def queue(app, *texts):
    import_rows(app, [{"chat": text, "role": "user", "text": text} for text in texts])


def test_recalling_a_fact_never_teaches_it_again(app, model):
    model.reply = lambda messages: "I keep bees. I live in a hive."
    say(app, "I keep bees.")
    assert all(say(app, f"How do bees handle week {week}?").used for week in range(10))
    (fact,) = app.facts.everything()
    assert len(app.facts.sources(fact.id)) == 1


def test_the_queue_survives_a_restart(app, runtime):
    queue(app, "I keep bees.")
    app.close()
    reopened = Assistant(app.vault, app.key, runtime=runtime)
    assert reopened.learn()[0] == 1 and current(reopened) == ["I keep bees."]
    reopened.close()


def test_learning_yields_and_loses_nothing(app):
    queue(app, "I keep bees.")
    chat_has_started = Event()
    chat_has_started.set()
    with pytest.raises(Cancelled):
        app.learner.work_on_next("learn", chat_has_started)
    assert app.store.jobs.waiting("learn") == 1 and not app.store.jobs.failures()


def test_a_failure_is_shown_and_can_be_retried(app, runtime, monkeypatch):
    queue(app, "I keep bees.")
    with monkeypatch.context() as broken:
        broken.setattr(runtime.encoder, "embed", lambda *_: 1 / 0)
        with pytest.raises(ModelError, match="Learning failed"):
            app.learn()
    assert "Learning failed" in app.read_status().failure
    app.learn()
    assert current(app) == ["I keep bees."] and not app.read_status().failure


def test_a_message_deleted_while_it_is_being_read_teaches_nothing(app, runtime, monkeypatch):
    queue(app, "I keep bees.")
    embed = runtime.encoder.embed

    def delete_meanwhile(texts, kind):
        if kind == "passage":
            app.erase_now(app.preview_erasure(ErasureRequest(messages=[1])).plan)
        return embed(texts, kind)

    monkeypatch.setattr(runtime.encoder, "embed", delete_meanwhile)
    app.learn()
    assert not app.facts.everything()


def test_an_edited_fact_is_never_overwritten_silently(app):
    app.editor.edit(say(app, "My rent is 740.").learned[0].id, "My rent is 745.")
    say(app, "My rent is now 810.")
    assert current(app) == ["My rent is 745.", "My rent is now 810."]
    (question,) = app.editor.questions()
    app.editor.settle(question.fact.id, "accept")
    assert current(app) == ["My rent is now 810."]
    assert [fact.text for fact in app.facts.history(question.fact.id)] == ["My rent is 745.", "My rent is 740."]


@pytest.mark.parametrize(("decision", "left"), [("accept", [1]), ("both", [0, 1]), ("reject", [0])])
def test_when_unsure_both_stay_until_the_user_decides(app, decision, left):
    texts = ["I row on Mondays.", "I row on Fridays, perhaps."]
    for text in texts:
        say(app, text)
    assert current(app) == texts
    app.editor.settle(app.editor.questions()[0].fact.id, decision)
    assert current(app) == [texts[index] for index in left] and not app.editor.questions()


def test_undo_brings_back_the_fact_that_was_replaced(app):
    say(app, "My rent is 740.")
    turn = say(app, "My rent is now 810.")
    assert app.chats.transcript(turn.chat)[0].learned[0].replaced.text == "My rent is 740."
    app.undo_learning(turn.learned[0].id, turn.message)
    assert current(app) == ["My rent is 740."]


def test_ask_first_keeps_a_fact_out_of_prompts_until_it_is_accepted(app, model):
    app.settings.set("learning.mode", "ask")
    say(app, "I keep Carniolan bees.")
    say(app, "Are bees calm?")
    assert "Carniolan" not in model.last_prompt
    app.editor.settle(app.editor.questions()[0].fact.id, "accept")
    say(app, "Are bees calm?")
    assert "Carniolan" in model.last_prompt


def test_learning_can_be_off(app):
    app.settings.set("learning.mode", "off")
    assert not say(app, "I keep bees.").learned


def test_the_real_chat_model_can_assist_without_inventing(real, real_runtime, monkeypatch):
    monkeypatch.setattr(real_runtime, "capable_model", real_runtime.chat)
    queue(real, "I bought a tandem in May. I ride it to work every day.")
    real.learn()
    assert len(current(real)) == 2 and "to work every day" in current(real)[1]


def test_a_message_that_was_blanked_while_it_was_being_read_teaches_nothing(app):
    queue(app, "My ferret is called Quillon.")
    (as_it_was,) = app.store.jobs.next("learn", 1)
    app.erase_now(app.preview_erasure(ErasureRequest([app.add_fact("My ferret is called Quillon.").id])).plan)
    assert app.learner.work_on("learn", as_it_was, Event()) == [] and not app.list_facts()


def test_a_pinned_fact_is_not_replaced_unasked(app):
    app.pin_fact(say(app, "I live in Leeds.").learned[0].id, True)
    (newer,) = say(app, "I live in York now.").learned
    assert newer.conflicts_with and current(app) == ["I live in Leeds.", "I live in York now."]
