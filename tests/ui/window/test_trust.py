"""The card, warnings, replaced sentences and held-back secrets, as they show in the window."""

from collections import defaultdict

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget

from assistant.classifiers import tagger
from tests.support import say
from ui.window.settings.held_back import show_held_back


def test_a_warning_shows_under_the_reply(user):
    say(user.app, "I am allergic to peanuts.")
    user.send("Is satay a good dinner?")
    user.see("satay often contains peanuts")


def test_a_sentence_with_no_source_is_replaced(user, model, monkeypatch):
    monkeypatch.setattr(tagger, "read_reply", lambda *_: (defaultdict(float, life=1), [(14, 19)]))
    model.become_capable()
    model.reply = lambda _: "Your car is a Honda."
    user.send("What is my car?")
    user.see("You haven't told me that.")
    assert "Honda" not in user.text()


def test_a_fact_can_be_kept_off_the_card(user):
    say(user.app, "I am allergic to peanuts.")
    user.workspace.session.open_page.emit("memory")
    user.workspace.memory().show_view("About you")
    user.click("Always in mind")
    user.wait(lambda: [each for each in user.visible(QListWidget) if each.accessibleName() == "Always in mind"])
    (boxes,) = (each for each in user.visible(QListWidget) if each.accessibleName() == "Always in mind")
    boxes.item(0).setCheckState(Qt.CheckState.Unchecked)
    user.wait(lambda: user.app.read_card()[0].off_card)


def test_a_held_back_value_can_be_erased(user):
    say(user.app, "My wifi password is plum-Otter-42")
    show_held_back(user.workspace, user.workspace.session)
    user.see("plum-Otter-42")
    user.click("Erase")
    user.wait(lambda: not user.app.list_held_back())
