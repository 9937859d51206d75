from PySide6.QtWidgets import QAbstractButton

from ui.window import launch


def test_a_quick_question_is_answered_in_the_box_and_kept_as_a_chat(user, model, tmp_path):
    model.reply = lambda messages: "About nine minutes."
    box, bell = user.workspace.quick_box, tmp_path / "bell"
    user.shell.hide()
    bell.write_text(f"1.0 {launch.QUICK}\n")
    launch._answer(bell, user.shell)
    assert box.isVisible() and not user.shell.isVisible()

    box.input.setPlainText("How long does an egg boil?")
    user.enter(box.input)
    user.see("About nine minutes.")
    user.find(QAbstractButton, "Open in Tuckaway").click()
    assert user.shell.isVisible() and not box.isVisible()
    user.see("How long does an egg boil?")
    assert len(user.app.list_chats()) == 1

    user.shell.ask_quickly()
    assert box.isVisible() and box._live is None


def test_a_locked_store_asks_for_its_passphrase_first(start, vault):
    vault.unlock("pw")
    user = start(None)
    user.shell.hide()
    user.shell.ask_quickly()
    user.wait(user.shell.isVisible)
    user.enter(user.fill("Passphrase", "pw"))
    user.wait(lambda: user.workspace.quick_box.isVisible())


def test_without_a_tray_closing_the_box_alone_ends_the_app(user, monkeypatch):
    monkeypatch.setattr("ui.window.shell.has_tray", lambda: False)
    box = user.workspace.quick_box
    user.shell.hide()
    user.shell.ask_quickly()
    box.close()
    assert user.shell.workspace is None
