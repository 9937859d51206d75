"""Messages that are sent while a reply streams, and the drafts around them."""

from threading import Event

import pytest
from PySide6.QtCore import Qt

from assistant.errors import ModelError
from assistant.store.visibility import SCREEN
from tests.support import readable_bytes
from ui.window.chat import actions


def said(app):
    """The user's messages, chat by chat, in the order that the chats were started."""
    chat_ids = sorted(chat.id for chat in app.log.chats())
    return [
        [each.text for each in app.log.messages(chat_id, audience=SCREEN) if each.role == "user"]
        for chat_id in chat_ids
    ]


def test_messages_wait_visibly_and_go_in_order_to_their_own_chats(user, hold):
    reply = hold()
    user.submit("A shorter one?")
    user.see("Waiting to send")
    user.see("A shorter one?")
    user.choose("Ctrl+N")
    assert "A shorter one?" not in user.text()
    user.submit("Why is the sky blue?")
    user.submit("And the sea?")
    user.choose("Ctrl+N")
    user.submit("Who wrote Emma?")
    user.click("Waiting: Why is the sky blue?")
    user.see("And the sea?")
    assert said(user.app) == [["Tell me a story"]]
    reply.release()
    user.wait_for_replies()
    assert said(user.app) == [
        ["Tell me a story", "A shorter one?"],
        ["Why is the sky blue?", "And the sea?"],
        ["Who wrote Emma?"],
    ]
    user.wait(lambda: user.text().count("Noted.") == 2 and "Waiting" not in user.text())


def test_stop_belongs_to_the_chat_in_view_and_a_reply_is_live_on_return(user, hold):
    reply = hold()
    user.choose("Ctrl+N")
    assert "Send" in user.buttons() and "Stop" not in user.buttons()
    user.press(user.box, Qt.Key.Key_Escape)
    user.open_chat(1)
    user.see("Once upon")
    assert "Stop" in user.buttons()
    reply.release()
    user.wait(lambda: "Try again" in user.buttons())
    assert user.text().count("Once upon a time.") == 1 and "Stop" not in user.buttons()


def test_a_waiting_message_can_be_taken_back(user, hold):
    reply = hold()
    user.submit("Keep this?")
    user.submit("Not this?")
    user.click("Take back")
    assert user.box.toPlainText() == "Not this?"
    reply.release()
    user.wait_for_replies()
    assert said(user.app) == [["Tell me a story", "Keep this?"]]


@pytest.mark.parametrize("ending", ["stop", "failure"])
def test_a_broken_reply_returns_its_own_chats_messages_and_lets_the_others_go(user, hold, ending):
    reply = hold()
    user.submit("One?")
    user.submit("Two?")
    user.choose("Ctrl+N")
    user.submit("Elsewhere?")
    if ending == "stop":
        user.open_chat(1)
        user.click("Stop")
    else:
        reply.release(ModelError("The chat model stopped."))
        user.see("The chat model stopped.")
    user.wait_for_replies()
    user.open_chat(1)
    user.wait(lambda: user.box.toPlainText() == "One?\n\nTwo?")
    assert said(user.app) == [["Tell me a story"], ["Elsewhere?"]]


def test_an_edit_and_a_retry_wait_too(user, hold):
    user.send("Colour?")
    user.choose("Ctrl+N")
    user.send("Shape?")
    user.choose("Ctrl+N")
    reply = hold()
    user.open_chat(2)
    user.click("Try again")
    user.see("Waiting to try again")
    user.open_chat(1)
    user.see("Colour?")
    user.box.setPlainText("a draft")
    user.click("Edit and resend")
    user.submit("Flavour?")
    user.click("Take back")
    user.see("Editing an earlier message")
    user.enter(user.box)
    user.see("Waiting to replace an earlier message")
    assert user.box.toPlainText() == "a draft"
    reply.release()
    user.wait_for_replies()
    assert said(user.app) == [["Flavour?"], ["Shape?"], ["Tell me a story"]]
    assert len(user.app.log.select("chat_id = 2 AND role = 'assistant'", audience=SCREEN)) == 2


def test_an_edit_that_stop_returned_is_still_there_after_a_quit(user, hold, start):
    hold()
    user.click("Edit and resend")
    user.submit("Tell me a joke")
    user.click("Stop")
    user.shell.close()
    assert start().app.read_draft(1) == "Tell me a joke"


def test_a_temporary_chat_waits_and_leaves_nothing_behind(user, hold, start):
    reply = hold()
    user.choose("Ctrl+Shift+N")
    user.submit("Where is Quillfen?")
    user.submit("Is Quillfen far?")
    reply.release()
    user.wait(lambda: user.text().count("Noted.") == 2)
    hold("More on Quillfen?")
    user.submit("Quillfen, waiting")
    user.shell.close()
    again = start()
    assert said(again.app) == [["Tell me a story"]] and b"uillfen" not in readable_bytes(again.app)


def test_leaving_a_temporary_chat_during_its_reply_ends_it(user, hold):
    user.click("Temporary")
    hold()
    user.choose("Ctrl+N")
    user.wait(lambda: not user.workspace.chat.busy and not user.app.chats.temporary_logs())


def test_what_waited_in_a_deleted_chat_becomes_a_new_draft(user, hold):
    hold()
    user.submit("Still wanted?")
    actions.delete(user.workspace, user.workspace.session, user.app.log.chat(1))
    user.click("Delete")
    user.see("What's on your mind?")
    user.wait(lambda: user.box.toPlainText() == "Still wanted?")
    user.wait_for_replies()
    assert said(user.app) == []


@pytest.mark.parametrize("leaving", ["Ctrl+L", "Ctrl+Q"])
def test_lock_and_quit_turn_waiting_messages_into_drafts(user, hold, start, leaving):
    hold()
    user.submit("Here?")
    user.choose("Ctrl+N")
    user.submit("There?")
    user.box.setPlainText("half typed")
    user.choose(leaving)
    if leaving == "Ctrl+L":
        user.enter(user.fill("Passphrase", "pw"))
    else:
        user = start()
    user.wait(lambda: user.box.toPlainText() == "There?\n\nhalf typed")
    user.open_chat(1)
    user.wait(lambda: user.box.toPlainText() == "Here?")


def test_sending_a_waiting_message_spares_the_draft_typed_after_it(user, hold):
    reply = hold()
    user.submit("Next?")
    user.box.setPlainText("a later thought")
    user.choose("Ctrl+N")
    user.drain()
    reply.release()
    user.wait_for_replies()
    user.open_chat(1)
    user.wait(lambda: user.box.toPlainText() == "a later thought")


@pytest.mark.parametrize("held_up", ["replies", "quick"])
def test_sent_text_never_comes_back_as_the_draft(user, held_up):
    """Either the message or the saving of its draft can reach the store first."""
    session, go_on = user.workspace.session, Event()
    user.drain()
    getattr(session, held_up).run(session, lambda: go_on.wait(15))
    user.box.setPlainText("Pasted?")
    user.choose("Ctrl+N")  # Saves the draft, as a pause in typing does.
    if held_up == "replies":
        user.wait(lambda: user.box.toPlainText() == "Pasted?")
    user.submit("Pasted?")
    user.choose("Ctrl+N")
    if held_up == "replies":
        user.drain()
    else:
        user.wait(lambda: not user.workspace.chat.busy)
    go_on.set()
    user.wait_for_replies()
    user.drain()
    assert user.box.toPlainText() == "" and user.app.read_draft(None) == ""
    assert said(user.app) == [["Pasted?"]]
