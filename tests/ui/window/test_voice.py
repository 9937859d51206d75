import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton

from tests.sound import spoken
from tests.support import current, texts
from tests.ui.window.driver import PATIENCE_MS
from tests.ui.window.test_documents import drop
from ui.window.voice import reading_aloud

MORNING = "I went to the market this morning."


@pytest.fixture
def said_aloud(monkeypatch):
    sentences = []

    def speak(text, cancel):
        if not cancel.is_set():
            sentences.append(text)
        while "forever" in text and not cancel.is_set():
            time.sleep(0.01)

    monkeypatch.setattr(reading_aloud, "speak", speak)
    return sentences


@pytest.mark.linux
def test_dictated_words_wait_in_the_box_and_the_microphone_closes_with_the_page(speech_model, room, user, tmp_path):
    assert user.workspace and not room.is_recorded()
    user.choose("Ctrl+D")
    user.see("Listening")
    user.wait(room.is_recorded)
    with room.play(spoken(tmp_path / "a.wav", MORNING)):
        user.wait(lambda: "this morning" in user.box.toPlainText(), PATIENCE_MS)
    user.click("Documents")
    user.wait(lambda: not room.is_recorded())
    assert texts(user.app) == [] and "Listening" not in user.text()


@pytest.mark.linux
def test_hands_free_sends_after_a_pause_speaks_and_listens_again(speech_model, room, user, model, said_aloud, tmp_path):
    model.reply = lambda _: "That **sounds** good. Enjoy it!"
    user.click("Hands-free")
    user.wait(room.is_recorded)
    with room.play(spoken(tmp_path / "a.wav", MORNING)):
        user.wait(lambda: said_aloud == ["That sounds good.", "Enjoy it!"], PATIENCE_MS)
    user.wait(room.is_recorded)
    user.press(user.box, Qt.Key.Key_Escape)
    user.wait(lambda: not room.is_recorded())
    assert "this morning" in texts(user.app)[0]


def test_the_speech_model_is_offered_and_not_fetched_unasked(user, monkeypatch):
    monkeypatch.setattr(user.app.transcriber, "missing_bytes", lambda: 970_000_000)
    monkeypatch.setattr(user.app.transcriber, "install", lambda *_: pytest.fail("downloaded"))
    user.click("Dictate")
    user.see("needs a download of 1.0 GB")
    user.click("Cancel")
    assert not user.find(QAbstractButton, "Dictate").isChecked()


def test_a_reply_is_read_without_its_markup_and_escape_stops_it(user, model, said_aloud):
    model.reply = lambda _: (
        "# Plan\n\n- See [the map](https://example.org).\n\n```\nrm x\n```\n\nWait *forever*. Then go."
    )
    user.send("Hello")
    user.click("Read aloud")
    user.wait(lambda: len(said_aloud) == 3)
    user.press(user.box, Qt.Key.Key_Escape)
    user.wait(lambda: not user.workspace.session.reader.is_speaking)
    assert said_aloud == ["Plan", "See the map.", "Wait forever."]


@pytest.mark.parametrize("is_own", [True, False])
def test_a_voice_note_is_the_users_words_or_a_document_as_they_say(speech_model, user, tmp_path, is_own):
    drop(user, spoken(tmp_path / "note.wav", "I live in London."))
    user.wait(lambda: "Continue" in user.buttons(), PATIENCE_MS)
    user.click(next(name for name in user.buttons() if ("my own words" if is_own else "a document") in name))
    user.click("Continue")
    if is_own:
        user.wait(lambda: any("London" in each for each in current(user.app)))
    else:
        user.see("note.wav")
        assert texts(user.app) == [] and "London" in user.app.store.pages.of_document(1)[0].text
