from threading import Event

import pytest

from assistant.chat.titles import title_next_chat
from assistant.types import ErasureRequest
from tests.support import readable_bytes, say


@pytest.fixture
def write_title(app, model):
    def write(title):
        model.completion = title if callable(title) else lambda *_: title
        worked = title_next_chat(app.store, app.runtime, Event())
        model.completion = lambda *_: ""
        return worked

    return write


def titles(app):
    return [chat.title for chat in app.log.chats()]


def test_a_capable_model_titles_a_chat_once_it_has_a_topic(app, model, write_title):
    chat = say(app, "Hello").chat
    model.become_capable()
    assert not write_title("Greetings")
    say(app, "how do i get rust off a cast iron pan", chat)
    assert write_title("Rusty pan.") and not write_title("Another")
    assert titles(app) == ["Rusty pan"]


def test_an_answer_in_place_of_a_title_is_not_used(app, model, write_title):
    say(app, "Where does my sister live?")
    model.become_capable()
    assert write_title("I'm sorry, but I don't have access to personal details")
    assert titles(app) == ["Where does my sister live?"] and not write_title("Another")


def test_a_small_model_leaves_the_opening_words(app, write_title):
    say(app, "How do I prune a quince?")
    assert not write_title("Quinces") and titles(app) == ["How do I prune a quince?"]


def test_the_users_own_title_stays_even_if_given_meanwhile(app, model, write_title):
    chat = say(app, "How do I prune a quince?").chat
    model.become_capable()
    write_title(lambda *_: app.log.rename(chat, "Garden") or "Quinces")
    assert titles(app) == ["Garden"] and not write_title("Quinces")


def test_a_title_goes_with_a_forgotten_fact_however_it_is_worded(app, model, write_title):
    (fact,) = say(app, "I have psoriasis. Which soap is best?").learned
    model.become_capable()
    write_title("Flaky skin care")
    app.erase_now(app.preview_erasure(ErasureRequest([fact.id])).plan)
    assert titles(app) == ["[forgotten]"] and b"Flaky" not in readable_bytes(app)


def test_a_title_is_dropped_if_its_source_was_erased_while_it_was_written(app, model, write_title):
    (fact,) = say(app, "I have psoriasis. Which soap is best?").learned
    model.become_capable()
    write_title(lambda *_: app.erase_now(app.preview_erasure(ErasureRequest([fact.id])).plan) and "Flaky skin care")
    assert b"Flaky" not in readable_bytes(app)
