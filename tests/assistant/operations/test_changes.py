from threading import Event

import pytest

from assistant.types import ErasureRequest
from tests.support import say


def begin_erasure(app, turn):
    return app.begin_erasure(app.preview_erasure(ErasureRequest([turn.learned[0].id])).plan)


@pytest.mark.parametrize(
    ("operation", "changes"),
    [
        (lambda app, turn: app.rename_chat(turn.chat, "Hives"), {"chats"}),
        (lambda app, turn: app.set_chat_memory(turn.chat, False), {"chats"}),
        (lambda app, turn: app.set_chat_thinking(turn.chat, True), {"chats"}),
        (lambda app, turn: app.rate_reply(turn.message + 1, "worked"), {"messages"}),
        (lambda app, turn: app.add_fact("I row."), {"facts"}),
        (lambda app, turn: app.edit_fact(turn.learned[0].id, "I keep hens."), {"facts"}),
        (lambda app, turn: app.pin_fact(turn.learned[0].id, True), {"facts"}),
        (lambda app, turn: app.settle_question(turn.learned[0].id, "reject"), {"facts", "messages", "blocked"}),
        (lambda app, turn: app.undo_learning(turn.learned[0].id, turn.message), {"facts", "messages", "blocked"}),
        (lambda app, turn: app.remember_from(turn.message, "keep bees", Event()), {"facts"}),
        (lambda app, turn: app.import_memories("I row."), {"facts"}),
        (lambda app, turn: app.change_setting("appearance.theme", "dark"), {"settings"}),
        (begin_erasure, {"chats", "messages", "facts", "documents", "diary"}),
        (lambda app, turn: app.list_facts(), set()),
    ],
)
def test_an_operation_says_what_it_changed(app, operation, changes):
    turn, heard = say(app, "I keep bees."), []
    app.on_change(heard.append)
    operation(app, turn)
    assert set(heard) == changes


def test_a_setting_erases_only_what_the_user_has_agreed_to(app, clock):
    say(app, "Hello")
    app.apply_expiry(app.preview_expiry())
    clock.advance(days=10)
    held = app.change_setting("retention.chat_days", 5)
    assert len(held.chats) == 1 and app.retention.run_unasked() and app.list_chats()
    assert app.change_setting("retention.chat_days", 5, agreed=held) is None and not app.list_chats()
