import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QInputMethodEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QTextBrowser

from assistant.errors import ModelError
from assistant.store.visibility import SCREEN
from tests.support import current, import_rows, readable_bytes
from tests.ui.window import family
from tests.ui.window.driver import PATIENCE_MS, Driver
from ui.window import theme
from ui.window.chat import actions
from ui.window.memory import map as map_view


def test_it_remembers_after_a_restart_with_the_real_models(qtbot, real_models, vault):
    user = Driver(qtbot, vault)
    user.fill("New passphrase", "pw")
    user.enter(user.fill("Once more", "pw"))
    user.click("I have saved this code somewhere safe")
    user.click("Continue")
    user.app.settings.set("model.chat", "smollm2-360m")
    user.app.settings.set("model.temperature", 0)
    user.send("My tortoise is called Biscuit")
    user.see("Remembered: My tortoise is called Biscuit", PATIENCE_MS)
    user.shell.close()

    user = Driver(qtbot, vault)
    user.enter(user.fill("Passphrase", "pw"))
    user.send("What is my tortoise called?")
    user.see("Biscuit")
    user.click("Used 1 memory")
    user.see("My tortoise is called Biscuit")


def test_a_wrong_passphrase_leads_to_recovery(start, vault):
    code = vault.unlock("lost").recovery_code
    user = start(None)
    user.enter(user.fill("Passphrase", "guess"))
    user.see("That passphrase is wrong")
    user.click("Use recovery code")
    user.enter(user.fill("Recovery code", code))
    user.fill("New passphrase", "new")
    user.enter(user.fill("Once more", "new"))
    assert user.app.key == vault.unlock("new").key


def test_a_failed_download_says_why_and_still_offers_the_others(qtbot, vault, tmp_path, monkeypatch):
    monkeypatch.setenv("TUCKAWAY_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr("models.folder.shutil.disk_usage", lambda _: type("Usage", (), {"free": 0}))
    vault.unlock("pw")
    user = Driver(qtbot, vault, "pw")
    user.see("Recommended for this computer")
    user.click("Download Qwen3 1.7B")
    user.see("free some disk space")
    assert user.find(QAbstractButton, "Download SmolLM2 360M")


def test_enter_sends_but_shift_enter_and_an_input_method_do_not(user, qtbot):
    qtbot.keyClicks(user.box, "one")
    qtbot.keyClick(user.box, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QApplication.sendEvent(user.box, QInputMethodEvent("ni", []))
    user.enter(user.box)
    commit = QInputMethodEvent()
    commit.setCommitString("你")
    QApplication.sendEvent(user.box, commit)
    assert user.box.toPlainText() == "one\n你"
    user.enter(user.box)
    user.see("Noted.")
    assert user.app.log.message(1, SCREEN).text == "one\n你"


def test_markup_stays_text_code_is_copied_and_links_ask(user, model, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    model.reply = lambda _: f"A List<String> <b>x</b> ![pic]({tmp_path}/a.png)\n\n```python\nprint('<hi>')\n```"
    user.send("<h1>List<String></h1>")
    user.see("A List<String> <b>x</b> [image: pic]")
    user.see("<h1>List<String></h1>")
    user.click("Copy code")
    assert QApplication.clipboard().text() == "print('<hi>')"
    user.visible(QTextBrowser)[-1].anchorClicked.emit(QUrl("https://example.org/x"))
    user.see("https://example.org/x")
    assert not opened
    user.click("Open")
    assert opened == [QUrl("https://example.org/x")]


def test_stop_retry_and_edit(user, model):
    def endless(_):
        while True:
            time.sleep(0.01)
            yield "more "

    model.reply = endless
    user.box.setPlainText("Go")
    user.enter(user.box)
    user.see("more more")
    user.click("Stop")
    user.see("cut short")
    model.reply = lambda messages: f"Answer to {messages[-1]['content']}"
    user.click("Try again")
    user.see("Answer to Go")
    user.wait(lambda: not user.workspace.chat.busy)
    user.click("Edit and resend")
    user.send("Halt")
    user.wait(lambda: "Answer to Halt" in user.text() and "Answer to Go" not in user.text())


def test_a_model_failure_shows_in_the_chat(user, model):
    def fail(_):
        yield "Half"
        raise ModelError("The chat model stopped.")

    model.reply = fail
    user.send("Hello")
    user.wait(lambda: all(text in user.text() for text in ("Hello", "Half", "The chat model stopped.")))


def test_a_message_that_cannot_be_saved_goes_back_in_the_box(user):
    user.app.store.db.write("PRAGMA max_page_count = 1")
    user.send("word " * 20_000)
    user.see("disk is full")
    assert user.box.toPlainText() == "word " * 20_000
    user.box.clear()


def test_undo_under_a_message_takes_the_fact_back(user):
    user.send("I keep bees.")
    user.see("Remembered: I keep bees.")
    user.click("Undo")
    user.wait(lambda: "Remembered" not in user.text())
    assert not current(user.app)


def test_forgetting_has_a_preview_an_undo_and_a_receipt(user):
    user.send("I live on Quillfen Lane.")
    user.see("Remembered")
    for undo in (True, False):
        user.workspace.session.open_fact.emit(1)
        user.click("Forget")
        user.see("This goes")
        user.click("Forget")
        user.see("Nothing remembered yet")
        if undo:
            user.click("Undo")
            user.wait(lambda: current(user.app))
    user.see("Erased 1 fact, words in 2 messages, words in 1 title")
    assert b"uillfen" not in readable_bytes(user.app)


def test_chats_can_be_found_renamed_and_deleted(user, qtbot):
    import_rows(
        user.app, [{"chat": name, "role": "user", "text": text} for name, text in [("A", "quinces"), ("B", "kayaks")]]
    )
    chats, session = user.workspace.sidebar.list, user.workspace.session

    def titles():
        return [chats.item(row).text() for row in range(1, chats.count())]

    user.fill("Search chats", "kaya")
    user.wait(lambda: titles() == ["B"])
    actions.rename(chats, session, user.app.log.chat(2))
    user.enter(user.fill("Title", "Boats"))
    user.wait(lambda: titles() == ["Boats"])
    actions.delete(chats, session, user.app.log.chat(2))
    user.click("Delete")
    user.wait(lambda: titles() == [])


def test_a_temporary_chat_leaves_nothing_behind(user):
    user.click("Temporary")
    user.send("I live on Quillfen Lane.")
    user.see("Noted.")
    user.box.setPlainText("Quillfen draft")
    user.click("New chat")
    user.see("What's on your mind?")
    assert not user.app.log.chats() and b"uillfen" not in readable_bytes(user.app)


def test_a_draft_and_the_window_size_survive_a_restart(user, start, qtbot):
    qtbot.keyClicks(user.box, "half a thought")
    user.shell.resize(790, 560)
    user.shell.close()
    again = start()
    again.wait(lambda: again.box.toPlainText() == "half a thought")
    assert again.shell.width() == 790


def test_awkward_text_opens_again(user):
    texts = ["x" * 30_000, "a\0b \ud83d 🐢", "أنا أعيش في القاهرة", "word " * 200_000]
    import_rows(
        user.app, [{"chat": "c", "role": role, "text": text} for text in texts for role in ("assistant", "user")]
    )
    user.workspace.session.open_chat.emit(1, None)
    user.wait(lambda: len(user.visible(QTextBrowser)) == 8)
    assert user.shell.minimumSizeHint().width() <= 800


def test_settings_apply_at_once_refuse_bad_values_and_preview_erasing(user):
    import_rows(user.app, [{"chat": "Old", "role": "user", "at": "2020-01-01", "text": "Hi"}])
    user.click("Settings")
    user.wait(lambda: user.find(QLineEdit, "Memories fade by half in").text() == "180")
    user.enter(user.fill("Memories fade by half in", "99999"))
    user.see("from 0 to 36500")
    user.enter(user.fill("Keep chats for", "30"))
    user.see("Erase 1 chat?")
    assert user.app.log.chats()
    user.click("Erase")
    user.wait(lambda: user.app.settings["retention.chat_days"] == 30 and not user.app.log.chats())
    user.app.settings.set("appearance.theme", "dark")
    user.wait(lambda: theme.theme().colours is theme.DARK)


def test_review_timeline_and_map(user, qtbot):
    import_rows(user.app, [{"chat": "c", "role": "user", "text": text} for text in ("quinces?", "kayaks?")])
    with user.app.store.db.transaction():
        for number in range(1000):
            family.tell(user.app, f"I like Town{number}x.", "like", f"Town{number}x")
    user.app.editor.add("My sister Ana lives in Cork.", status="review")
    views = user.workspace.memory().views
    user.click("Review")
    user.click("Remember")
    user.see("Nothing to review")
    user.click("Timeline")
    user.click("Messages")
    user.fill("Search everything that was said", "kayak")
    user.wait(lambda: [item.text for item in views["Timeline"].messages.list.items[1:]] == ["kayaks?"])
    user.click("Map")
    user.see("of 1,001 links")
    assert sum(hasattr(item, "name") for item in views["Map"].canvas.scene().items()) <= 1 + map_view.NEAR * (
        1 + map_view.FAR
    )
    user.fill("Find a person, place or thing", "cork")
    user.wait(lambda: len(views["Map"].facts.items) == 1)
    user.wait(lambda: views["Map"].facts.row_at(0).text == "My sister Ana lives in Cork.")


def test_lock_and_erase_everything(user, vault):
    user.send("I keep bees.")
    user.click("Settings")
    user.click("Privacy")
    user.click("Lock now")
    user.enter(user.fill("Passphrase", "pw"))
    user.click("Settings")
    user.click("Privacy")
    user.click("Erase…")
    user.fill("Type ERASE to confirm", "erase")
    user.click("Erase everything")
    user.see("Welcome to Tuckaway")
    assert not vault.exists


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK])
def test_text_meets_the_wcag_contrast_ratio(colours):
    def luminance(colour):
        channels = [value / 255 for value in bytes.fromhex(colour[1:])]
        linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
        return 0.05 + sum(weight * value for weight, value in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    sources = (colours.background, colours.sidebar, colours.surface, colours.hover, colours.soft)
    pairs = [
        (ink, ground) for ink in (colours.text, colours.muted, colours.accent, colours.danger) for ground in sources
    ]
    for pair in [*pairs, (colours.on_accent, colours.accent)]:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


def test_the_command_line_runs_beside_the_window_and_a_second_launch_only_rings(user, vault):
    user.workspace.memory()
    environment = os.environ | {"TUCKAWAY_HOME": str(vault.home), "TUCKAWAY_PASSPHRASE": "pw"}
    subprocess.run([sys.executable, "-m", "ui", "facts", "add", "I keep bees."], env=environment, check=True)
    user.wait(lambda: user.workspace.memory().facts.list.items)
    with vault.lock("window"):
        subprocess.run([sys.executable, "-m", "ui"], env=environment, check=True, timeout=60)
    assert (vault.home / "window.raise").read_text()


def test_background_work_is_told_only_while_it_runs_and_never_counted(user):
    sidebar, idle = user.workspace.sidebar, replace(user.app.read_status(), loading=False, reading=None)
    user.wait(sidebar.isVisible)
    sidebar.show_status(idle)
    assert "Catching up" not in user.text()
    sidebar.show_status(replace(idle, waiting=41))
    assert "41" not in user.text() and "Catching up" in user.text()


def test_a_pinned_chat_stays_at_the_top(user):
    user.send("The first chat")
    first = user.app.list_chats()[0].id
    user.click("New chat")
    user.send("The second chat")
    user.app.pin_chat(first, True)
    listed = user.workspace.sidebar.list
    user.wait(lambda: [listed.item(row).text() for row in range(2)] == ["Pinned", "The first chat"])
