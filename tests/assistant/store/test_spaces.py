"""Nothing crosses between spaces, unless the user marks a fact or moves a chat."""

from contextlib import closing

import pytest

from assistant.app import Assistant
from assistant.store.visibility import MEMORY, SCREEN
from assistant.types import DEFAULT_SPACE, ErasureRequest, Filter, InputError
from tests.assistant.documents import files
from tests.assistant.store.test_visibility import TODAY, facts_for_memory, finding, messages_for_memory
from tests.support import current, import_path, import_rows, new_vault, planned, readable_bytes, say, texts, wal_size

FERRET = "My ferret is called Quillon."


@pytest.fixture
def work(app):
    return app.add_space("Work").id


def fill(app, tmp_path):
    """Something of every kind, each with the word "Quillon"."""
    turn = say(app, FERRET)
    for text in ("Does Quillon sleep much?", "Remind me to feed Quillon at 5pm", "Where does Quillon like to hide?"):
        say(app, text, turn.chat)
    app.pin_fact(turn.learned[0].id, True)
    app.change_setting("model.instructions", "Mention Quillon.")
    app.save_draft(None, "Is Quillon well?")
    files.add(app, files.write(tmp_path / "notes" / "vet.txt", "The ferret Quillon had its jabs.").parent)
    return turn


def all_that_shows(app):
    chat = say(app, "What is my ferret called?").chat
    for request in ("What do you know about me?", "What did we talk about today?", "List my reminders"):
        say(app, request, chat)
    return str(
        [
            *(app.runtime.model.prompts[-1], planned(app, chat, "What do my documents say of the ferret?")),
            *(texts(app), app.list_chats(), app.list_facts(), app.read_profile(), app.map_concepts()),
            *(app.recall("ferret"), app.browse_log(Filter(), 99), app.list_documents(), app.list_reminders()),
            *(app.read_agenda(), app.read_settings(), app.read_draft(None), app.select_days(TODAY, TODAY)),
            app.preview_erasure(ErasureRequest(statements=["I have a ferret."])),
        ]
    )


@pytest.mark.parametrize("told_at_work", [False, True])
def test_nothing_crosses_either_way(app, work, tmp_path, told_at_work):
    told, other = (work, DEFAULT_SPACE) if told_at_work else (DEFAULT_SPACE, work)
    app.enter_space(told)
    turn = fill(app, tmp_path)
    app.enter_space(other)
    assert finding(messages_for_memory(app, app.store, turn.chat) | facts_for_memory(app, app.store)) == []
    assert "Quillon" not in all_that_shows(app)
    with pytest.raises(InputError, match="no chat"):
        say(app, "Hello", turn.chat)
    app.enter_space(told)
    assert all_that_shows(app).count("Quillon") > 10


def test_with_real_models_each_space_answers_from_its_own(real):
    say(real, "My manager is called Priya.")
    real.enter_space(real.add_space("Club").id)
    say(real, "My manager is called Tobias.")
    reply = say(real, "What is my manager called?").reply
    assert "Tobias" in reply and "Priya" not in reply
    real.enter_space(DEFAULT_SPACE)
    assert current(real) == ["My manager is called Priya."]


def test_a_full_space_does_not_crowd_out_a_small_one(app, work):
    import_rows(app, [{"chat": str(n), "role": "user", "text": f"My ferret {n}."} for n in range(90)])
    app.index()
    app.learn()
    app.enter_space(work)
    say(app, "My old brown ferret from the rescue centre in Hull is called Quillon.")
    assert {hit.kind for hit in app.recall("my ferret") if "Quillon" in hit.text} == {"fact", "message"}


def test_the_queue_learns_into_each_messages_own_space_and_months_are_summed_up_apart(app, work, clock):
    for space, word in ((DEFAULT_SPACE, "ferret"), (work, "forklift")):
        app.enter_space(space)
        said = [f"I like my {word} {how}." for how in ("in spring rain", "on long walks", "with warm toast")]
        rows = [{"chat": chat, "role": "user", "at": "2023-01-05", "text": text} for chat in "ab" for text in said]
        assert import_rows(app, rows).messages == 6
    app.learn()
    for _ in range(2):
        app.reflect(apply=True)
    for space, own, other in ((DEFAULT_SPACE, "ferret", "forklift"), (work, "forklift", "ferret")):
        app.enter_space(space)
        (month,) = app.log.select("chat_id IS NULL", audience=SCREEN)
        assert own in month.text and own in str(current(app)) and other not in str(texts(app) + current(app))


def test_a_fact_in_every_space_crosses_alone_and_is_forgotten_everywhere(app, work, model):
    (fact,) = say(app, FERRET).learned
    say(app, "I owe money to Marta.")
    app.share_fact(fact.id, True)
    app.enter_space(work)
    model.reply = lambda messages: "Your ferret is Quillon."
    assert [hit.text for hit in say(app, "What is my ferret called?").used] == [FERRET] == current(app)
    assert [source.quote for source in app.list_sources(fact.id)] == [""]
    model.reply = lambda messages: "Noted."
    assert [each.conflicts_with for each in say(app, "My ferret is called Bob now.").learned] == [fact.id]
    app.erase_now(app.preview_erasure(ErasureRequest([fact.id])).plan)
    assert b"uillon" not in readable_bytes(app)


def test_forgetting_in_one_space_leaves_the_other_but_a_secret_goes_from_both(app, work):
    say(app, FERRET)
    app.enter_space(work)
    app.erase_now(app.preview_erasure(ErasureRequest([say(app, FERRET).learned[0].id])).plan)
    assert "Quillon" not in str(texts(app)) and [fact.text for fact in app.store.whole.facts.current(MEMORY)] == [
        FERRET
    ]
    app.erase_now(app.preview_erasure(ErasureRequest(exact=["Quillon"])).plan)
    assert b"uillon" not in readable_bytes(app)


def test_a_chat_moves_with_what_it_taught(app, work, tmp_path):
    app.add_fact("I keep bees.")
    chat = say(app, FERRET).chat
    say(app, "I keep bees.", chat)
    say(app, "Remind me to feed Quillon at 5pm", chat)
    app.attach_documents([files.write(tmp_path / "vet.txt", "Quillon had its jabs.")], chat)
    app.move_chat(chat, work)
    assert "Quillon" not in all_that_shows(app) and current(app) == ["I keep bees."]
    app.enter_space(work)
    assert current(app) == [FERRET, "I keep bees."] and app.list_reminders() and app.list_attachments(chat)
    assert all(source.chat_id == chat for fact in app.list_facts() for source in app.list_sources(fact.id))


def test_deleting_a_space_erases_it_down_to_the_bytes_and_nothing_else(app, tmp_path, model):
    say(app, "I keep bees.")
    space = app.add_space("Quillon care").id
    app.enter_space(space)
    fill(app, tmp_path)
    app.share_fact(app.add_fact("I am left-handed.").id, True)
    model.reply = lambda messages: "It is called Quillon."
    app.move_chat(say(app, "What is my ferret called?").chat, DEFAULT_SPACE)
    doomed = app.preview_space_deletion(space)
    assert (doomed.contents, doomed.kept) == ("1 chat, 1 fact, 1 document, 1 reminder", ["I am left-handed."])
    app.erase_now(doomed.plan)
    assert b"uillon" not in readable_bytes(app).lower() and wal_size(app) == 0
    with pytest.raises(InputError, match="has been deleted"):
        say(app, "Hello")
    app.enter_space(DEFAULT_SPACE)
    assert current(app) == ["I keep bees.", "I am left-handed."]
    with pytest.raises(InputError, match="default space"):
        app.preview_space_deletion(DEFAULT_SPACE)


def test_an_export_holds_every_space(app, work, tmp_path, runtime, clock):
    app.change_setting("model.instructions", "Be brief.")
    app.enter_space(work)
    fill(app, tmp_path)
    app.export_everything(tmp_path / "all.json")
    with closing(Assistant(*new_vault(tmp_path / "other"), runtime=runtime, clock=clock)) as other:
        import_path(other, tmp_path / "all.json")
        assert "Quillon" not in all_that_shows(other) and other.settings["model.instructions"] == "Be brief."
        other.enter_space(other.find_space("work").id)
        assert (current(other), other.settings["model.instructions"]) == ([FERRET], "Mention Quillon.")
        assert other.list_reminders() and other.list_documents().documents
