"""What shows under a message: the offer to remember it, questions from Review, and one confirmation."""

import pytest
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from assistant.tools import router
from assistant.tools.remember import REMEMBER
from tests.support import current


def test_a_message_that_taught_nothing_can_be_remembered(user):
    user.app.settings.set("learning.mode", "off")
    user.send("The stopcock is under the sink.")
    user.click("Remember this")
    user.see("Remembered: The stopcock is under the sink.")
    assert "Remember this" not in user.buttons()
    assert [(source.message_id, source.quote) for source in user.app.facts.sources(1)] == [
        (1, "The stopcock is under the sink.")
    ]
    user.click("Undo")
    user.wait(lambda: "Remember this" in user.buttons())


@pytest.mark.parametrize(("how", "kept"), [("select", "The stopcock is under the sink."), ("trim", "Stopcock: sink")])
def test_part_of_a_long_message_can_be_remembered(user, how, kept):
    user.app.settings.set("learning.mode", "off")
    user.send("What a day. The stopcock is under the sink. " + "Water went everywhere. " * 20)
    user.click("Remember this")
    box = user.find(QPlainTextEdit, "What to remember")
    user.enter(box)
    user.see("a fact can have 400")
    if how == "select":
        box.moveCursor(QTextCursor.MoveOperation.Start)
        box.find(kept)
    else:
        box.setPlainText(kept)
    user.enter(box)
    user.see(f"Remembered: {kept}")
    assert current(user.app) == [kept]
    assert user.app.facts.sources(1)[0].quote == "The stopcock is under the sink."


@pytest.mark.parametrize("where", ["temporary", "memory off", "secret"])
def test_remember_this_is_not_offered_where_nothing_may_be_kept(user, where):
    user.app.settings.set("learning.mode", "off")
    if where == "temporary":
        user.click("Temporary")
    elif where == "memory off":
        user.app.log.set_memory(user.app.chats.new(), False)
        user.open_chat(1)
    user.send("My password is Otter99x." if where == "secret" else "The stopcock is under the sink.")
    user.wait(lambda: {"Edit and resend", "Try again"} <= set(user.buttons()))
    assert "Remember this" not in user.buttons()


@pytest.mark.parametrize(
    ("choice", "left"),
    [
        ("Use the newer", ["My rent is perhaps 900."]),
        ("Both are true", ["My rent is 740.", "My rent is perhaps 900."]),
        ("Keep the earlier", ["My rent is 740."]),
    ],
)
def test_a_conflict_is_settled_under_the_message(user, choice, left):
    user.send("My rent is 740.")
    user.see("Remembered")
    user.send("My rent is perhaps 900.")
    user.see("Has this changed?")
    user.click(choice)
    user.wait(lambda: "Has this changed?" not in user.text())
    assert current(user.app) == left and not user.app.editor.questions()


@pytest.mark.parametrize(("choice", "left"), [("Remember", ["I keep bees."]), ("Discard", [])])
def test_a_proposal_is_settled_under_the_message(user, choice, left):
    user.app.settings.set("learning.mode", "ask")
    user.send("I keep bees.")
    user.click(choice)
    user.wait(lambda: "Remember this?" not in user.text())
    assert current(user.app) == left


@pytest.fixture
def routed(monkeypatch):
    """The router's fitted weights mean nothing on scripted vectors."""
    monkeypatch.setattr(router, "route", lambda text, *_: REMEMBER.call() if "Remember" in text else None)


@pytest.mark.parametrize("messages", [["Remember that my locker is 47"], ["My locker is 47", "Remember that."]])
def test_a_request_to_remember_is_confirmed_once_and_undo_shows(user, routed, messages):
    user.app.settings.set("learning.mode", "off")
    for message in messages:
        user.send(message)
    user.see("Remembered: My locker is 47")
    user.drain()
    assert user.text().count("Remembered") == 1 and "I'll remember" not in user.text()
    assert not {"Saved to memory", "Answer this"} & set(user.buttons())
    user.click("Undo")
    user.see("Taken back")
    assert "Remembered" not in user.text() and "I'll remember" not in user.text()


def test_the_models_own_words_stay_and_are_corrected_after_undo(user):
    user.send("My locker is 47.")
    user.see("Remembered")
    with user.app.store.db.transaction():
        user.app.log.add(1, "tool", "Saved to memory\nKept: My locker is 47.", outcome="worked")
        user.app.log.add(1, "assistant", "Locker 47, got it.")
    user.see("Locker 47, got it.")
    user.drain()
    assert "Saved to memory" not in user.buttons() and "Taken back" not in user.text()
    user.click("Undo")
    user.see("Taken back")


def test_a_request_that_failed_still_says_why(user, routed):
    user.click("Temporary")
    user.send("Remember that my locker is 47")
    user.see("This chat is temporary")
    user.wait(lambda: "Saved to memory (failed)" in user.buttons())


def test_several_facts_share_a_line_that_opens_and_has_one_undo(user):
    user.send("I keep bees. I play the oboe. I grow quinces.")
    user.wait(lambda: "and 2 more" in user.buttons())
    assert "Remembered: I keep bees." in user.text() and user.text().count("Remembered") == 1
    assert "Undo" not in user.buttons()
    user.click("and 2 more")
    user.see("Remembered: I grow quinces.")
    assert user.buttons().count("Edit") == 3
    user.click("Undo")
    user.wait(lambda: "2 things remembered" in user.buttons())
    assert current(user.app) == ["I keep bees.", "I play the oboe."]
    user.click("Undo all")
    user.wait(lambda: "Remembered" not in user.text())
    assert not current(user.app)


@pytest.mark.parametrize("where", ["chat", "Review"])
@pytest.mark.parametrize(("choice", "holds"), [("Yes, it has ended", False), ("No, it still holds", True)])
def test_the_end_of_an_allergy_is_asked_about_in_plain_view(user, where, choice, holds):
    user.send("I am allergic to penicillin.")
    user.see("Remembered")
    user.send("I keep bees. I play the oboe. I am no longer allergic to penicillin.")
    user.wait(lambda: "and 1 more" in user.buttons())
    if where == "Review":
        user.workspace.memory().show_view(where)
    user.see("Has this really ended?")
    user.see("keeps the earlier one until you confirm")
    assert "I am allergic to penicillin." in current(user.app)
    user.click(choice)
    user.wait(lambda: not user.app.list_questions())
    assert ("I am allergic to penicillin." in current(user.app)) == holds


def test_a_rival_of_a_pinned_fact_holds_beside_it_and_asks(user):
    user.send("I live in Leeds.")
    user.see("Remembered")
    user.app.pin_fact(1, True)
    user.send("I live in York now.")
    user.see("keeps the earlier one until you choose")
    assert current(user.app) == ["I live in Leeds.", "I live in York now."]
