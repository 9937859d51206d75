from itertools import pairwise
from threading import Event

import pytest

from assistant.chat import prompt
from assistant.chat.events import Notice, Thought, Token
from assistant.chat.planner import Draft
from assistant.errors import InputError, ModelError
from assistant.store.visibility import SCREEN
from tests.support import bytes_beside_the_held, current, readable_bytes, say


def test_the_message_is_saved_before_the_model_runs(app, model):
    def fail(messages):
        assert [m.text for m in app.log.select("1", audience=SCREEN)] == ["Hello there"]
        raise ModelError("It broke.")

    model.reply = fail
    with pytest.raises(ModelError):
        say(app, "Hello there")
    assert [(m.role, m.text) for m in app.log.select("1", audience=SCREEN)] == [
        ("user", "Hello there"),
        ("error", "It broke."),
    ]


def test_a_reply_records_what_it_used(app, model):
    say(app, "My tortoise is called Biscuit.")
    turn = say(app, "What is my tortoise called?")
    assert "Biscuit" in model.last_prompt
    assert [hit.text for hit in app.chats.transcript(turn.chat)[-1].used] == ["My tortoise is called Biscuit."]


def test_stop_keeps_the_partial_reply(app, model):
    model.reply, cancel = lambda _: "one two three four", Event()
    for event in app.ask("Count", cancel=cancel):
        if event == Token(" two"):
            cancel.set()
    assert [(m.text, m.state) for m in app.log.select("role = 'assistant'", audience=SCREEN)] == [
        ("one two", "partial")
    ]


def test_retry_replaces_the_reply(app, model):
    chat = say(app, "Name a colour").chat
    model.reply = lambda _: "Blue."
    list(app.retry(chat))
    assert [m.text for m in app.log.messages(chat, audience=SCREEN)] == ["Name a colour", "Blue."]
    assert "Noted." not in model.last_prompt


def test_edit_and_resend_takes_back_what_the_old_message_taught(app):
    turn = say(app, "I live in Leeds.")
    say(app, "I keep bees.", turn.chat)
    say(app, "I live in York.", turn.chat, replacing=turn.message)
    assert current(app) == ["I live in York."]
    assert app.log.chat(turn.chat).title == "I live in York"
    assert len(app.log.messages(turn.chat, audience=SCREEN)) == 2


def test_a_temporary_chat_recalls_but_writes_nothing(app, model):
    say(app, "I keep bees.")
    before = readable_bytes(app)
    chat = say(app, "Do my bees like Quillfen honey?", temporary=True).chat
    say(app, "I live in Porto.", chat)
    assert "I keep bees." in model.last_prompt and "Quillfen" in model.last_prompt
    assert readable_bytes(app) == before


def test_sixty_turns_fit_a_small_context_and_the_log_stays_whole(app, model):
    model.context, model.reply = 512, lambda _: "word " * 30
    chat = say(app, "My neighbour Odile paints lighthouses.").chat
    for number in range(59):
        say(app, f"Tell me something about the number {number}, please.", chat)
    assert len(app.log.messages(chat, audience=SCREEN)) == 120
    assert "Odile paints lighthouses" in model.prompts[-1][0]["content"]
    rewritten = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(model.prompts))
    assert 0 < rewritten <= 20


def test_the_prompt_only_grows_and_no_memory_is_sent_twice(app, model, clock):
    say(app, "I keep bees. I grow quinces.")
    model.prompts.clear()
    chat = say(app, "Do bees like quinces?").chat
    say(app, "Do quinces need bees?", chat)
    say(app, "I keep no bees now.", chat)
    clock.advance(days=1)
    say(app, "Thanks a lot", chat)
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(model.prompts))
    assert model.last_prompt.count("I grow quinces.") == 1


def test_a_long_pause_clears_the_window_if_asked(app, model, clock):
    app.settings.set("window.idle_minutes", 30)
    chat = say(app, "Explain tidal locking briefly.").chat
    clock.advance(seconds=3600)
    say(app, "Go on", chat)
    assert [message["role"] for message in model.prompts[-1]] == ["system", "user"]
    assert "tidal locking" in model.prompts[-1][0]["content"]


def test_a_message_too_long_for_the_model_is_kept_and_the_chat_goes_on(app, model):
    chat = say(app, "Hello").chat
    with pytest.raises(InputError, match="too long"):
        say(app, "many words " * 3000, chat)
    say(app, "Shorter, then", chat)
    assert "many words" not in model.last_prompt and "Hello" in model.last_prompt
    assert len(app.log.messages(chat, audience=SCREEN)[2].text) > 30_000


def test_thinking_is_kept_apart(app, model):
    model.reply = lambda _: ["<th", "ink>I live in Atlantis.</th", "ink>\n\nHello."]
    turn = say(app, "Hi")
    say(app, "Again", turn.chat)
    assert turn.reply == "Hello." and Thought("I live in Atlantis.") in turn.events
    assert "Atlantis" not in model.last_prompt and not current(app)
    assert all("Atlantis" not in hit.text for hit in app.recall("Atlantis"))


def test_output_that_ends_inside_its_thinking_is_a_visible_failure(app, model):
    model.reply = lambda _: "<think>Let me see"
    with pytest.raises(ModelError, match="before it gave an answer"):
        say(app, "Hi")
    assert [m.text for m in app.log.select("role = 'assistant'", audience=SCREEN)] == [""]


def test_a_held_secret_reaches_no_prompt_and_is_stored_only_apart(app, model):
    turn = say(app, "My wifi password is plum-Otter-42")
    assert "plum-Otter-42" not in model.last_prompt and "held back" in model.last_prompt
    assert any(isinstance(event, Notice) for event in turn.events) and not turn.learned
    app.save_draft(turn.chat, "my pin is 4821")
    assert b"otter" not in bytes_beside_the_held(app).lower() and b"is 4821" not in readable_bytes(app)


def test_it_says_when_it_does_not_know(app, model):
    say(app, "My tortoise is called Biscuit.")
    turn = say(app, "What is my dog called?")
    assert (turn.reply, turn.used) == (prompt.DONT_KNOW, [])


def test_pinned_facts_and_instructions_are_in_every_prompt(app, model):
    model.context = 256
    app.facts.pin(app.editor.add("I am left-handed.").id)
    chat = say(app, "Always answer in metric.").chat
    for _ in range(30):
        say(app, "Tell me more about volcanoes and why they erupt.", chat)
        assert "left-handed" in model.last_prompt and "in metric" in model.last_prompt


def test_a_chat_with_memory_off_neither_recalls_nor_teaches(app, model):
    say(app, "I keep bees.")
    chat = say(app, "Hello").chat
    app.log.set_memory(chat, False)
    say(app, "I sell honey from the bees at Quillfen.", chat)
    assert "I keep bees." not in model.last_prompt
    assert current(app) == ["I keep bees."]
    assert all("Quillfen" not in hit.text for hit in app.recall("Quillfen honey"))


def test_what_was_read_ahead_is_the_start_of_the_prompt(app, model):
    say(app, "My tortoise is called Biscuit.")
    list(app.services.planner.read_ahead(Draft(None, "What does my tortoise "), Event()))
    say(app, "What does my tortoise eat?")
    read_ahead = model.prefills[-1].messages[-1]["content"]
    assert "Biscuit" in read_ahead and model.prompts[-1][-1]["content"].startswith(read_ahead)


def test_a_resent_answer_is_masked_by_the_question_before_it(app, model):
    model.reply = lambda messages: "What is your wifi password?"
    chat = say(app, "Help me get online").chat
    model.reply = lambda messages: "Noted."
    first = say(app, "one moment", chat)
    say(app, "plum-Otter-42", chat, replacing=first.message)
    assert not app.log.select("text LIKE '%Otter%'", audience=SCREEN)
