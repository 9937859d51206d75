"""The Think switch, and progress while a prompt is read."""

from threading import Event

from PySide6.QtWidgets import QAbstractButton, QProgressBar

from models.protocols import PrefillProgress


def test_a_model_that_cannot_think_has_no_switch(user):
    user.send("Hello")
    user.wait(lambda: user.app.upkeep.idle)
    assert "Think" not in user.buttons()


def test_thinking_is_turned_on_for_one_chat(start, vault, model):
    model.become_capable()
    vault.unlock("pw")
    user = start()
    user.click("Think")
    user.send("A hard one")
    assert model.thought_last
    (chat,) = user.app.log.chats()
    user.choose("Ctrl+N")
    user.send("An easy one")
    assert not model.thought_last
    user.open_chat(chat.id)
    user.wait(user.find(QAbstractButton, "Think").isChecked)
    user.click("Think")
    user.send("Enough")
    assert not model.thought_last


def test_reading_shows_its_progress_until_the_reply_begins(user, model):
    read = Event()

    def slowly(messages):
        yield PrefillProgress(250, 1000)
        read.wait(15)
        yield "Done."

    model.reply = slowly
    user.submit("Here is a long story")
    user.see("needed only once… 25%")
    assert [bar.value() for bar in user.visible(QProgressBar)] == [25]
    read.set()
    user.see("Done.")
    assert "Getting ready for" not in user.text()
