import json
import sys

from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit

from assistant.runtime.manager import ModelManager
from assistant.types import ModelServer
from tests.assistant.connections.test_outside_tools import REQUEST, SERVER, wants_a_note
from tests.chat_server import IN_THE_CLOUD, serving
from tests.ui.window.driver import PATIENCE_MS


def test_an_app_is_allowed_set_up_reviewed_and_revoked(user):
    user.click("Connections")
    user.click("Allow an app…")
    user.fill("The app's name, such as Claude", "VS Code")
    user.click("It may suggest facts, which wait in Review")
    user.click("Allow")
    snippet = json.loads(user.find(QPlainTextEdit, "Settings to paste").toPlainText())
    assert snippet["servers"]["tuckaway"]["args"][-2:] == ["mcp", "VS Code"]
    user.click("Close")
    user.app.propose_from_app("VS Code", "I keep bees.")
    user.click("Revoke")
    user.see("Revoked")
    user.choose("Ctrl+3")
    user.see("VS Code suggests this")


def test_a_server_is_added_and_its_call_waits_for_a_click(user, model, tmp_path):
    wants_a_note(model)
    user.click("Connections")
    user.click("Add a server…")
    user.find(QPlainTextEdit, "Command or JSON").setPlainText('{"notes": ')
    user.click("Add")
    user.see("not valid JSON")
    entry = {"command": sys.executable, "args": [SERVER], "env": {"NOTES": str(tmp_path / "notes")}}
    box = user.find(QPlainTextEdit, "Command or JSON")
    box.setPlainText(f"{box.toPlainText()}{json.dumps(entry)}}}")
    user.click("Add")
    user.see("2 tools", PATIENCE_MS)
    user.click("New chat")
    user.submit(REQUEST)
    user.see("Use write_note from notes?", PATIENCE_MS)
    assert "milk" in user.find(QPlainTextEdit, "Arguments").toPlainText() and not (tmp_path / "notes").exists()
    user.click("Allow once")
    user.wait_for_replies()
    assert (tmp_path / "notes").read_text() == "milkmilk"


def test_a_model_server_is_connected_and_one_elsewhere_shows_a_badge(user, monkeypatch):
    monkeypatch.setattr(ModelManager, "get_encoders", lambda *_: None)
    user.click("Connections")
    with serving() as server:
        user.click("Connect…")
        user.fill("Its address", server.address)
        user.click("Continue")
        user.see("Choose its model", PATIENCE_MS)
        user.click("Use")
        user.see("llama3.2:3b", PATIENCE_MS)
    assert "another computer:" not in user.text()
    user.app.settings.set_model_server(ModelServer("http://study.invalid/v1", "big"))
    user.see("Your chats go to another computer: study.invalid")
    user.click("Disconnect")
    user.wait(lambda: "study.invalid" not in user.text())


def test_a_forwarded_model_asks_first_and_offers_history(user, monkeypatch):
    monkeypatch.setattr(ModelManager, "get_encoders", lambda *_: None)
    user.click("Connections")
    with serving() as server:
        server.models["mine:latest"] = IN_THE_CLOUD
        user.click("Connect…")
        user.fill("Its address", server.address)
        user.click("Continue")
        user.see("Choose its model", PATIENCE_MS)
        assert not user.visible(QCheckBox)
        user.find(QComboBox, "Model").setCurrentText("mine:latest")
        (history,) = user.visible(QCheckBox)
        assert not history.isChecked()
        history.click()
        user.click("Use")
        user.see("forwards mine:latest to ollama.com")
        assert "to learn from them" in user.text() and not user.app.list_connections().model_server
        user.click("Send them there")
        user.see("Your chats go to another computer: ollama.com", PATIENCE_MS)
    assert user.app.list_connections().model_server.reads_history
