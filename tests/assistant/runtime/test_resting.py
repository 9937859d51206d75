"""Idle, unloaded and shared models, with a tiny chat model in its real child process."""

import secrets
import time
from contextlib import closing
from threading import Event

import pytest

from assistant.app import Assistant
from assistant.runtime.manager import ModelManager
from assistant.runtime.running import Runtime
from assistant.types import ErasureRequest
from models.backends.model_ipc import ModelIpcClient
from models.errors import ModelError
from models.protocols import Options, Prompt
from tests import tiny_models
from tests.fakes import WordEncoders, script_learning
from tests.support import new_vault, say

LONG = "Tell me about the lighthouse on the rock, and about its keeper. " * 5


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def open_app(tmp_path, monkeypatch):
    script_learning(monkeypatch)
    encoders, store = WordEncoders(), new_vault(tmp_path / "home")
    monkeypatch.setattr(Runtime, "encoders", lambda _: encoders)
    monkeypatch.setattr(ModelManager, "ready", lambda _: True)
    monkeypatch.setattr("assistant.chat.agent._MAX_SMALL_MODEL_TOKENS", 8)
    (tmp_path / "models").mkdir()
    tiny_models.build(tmp_path / "models/tiny.gguf", "qwen3")
    return lambda: closing(Assistant(*store, models=tmp_path / "models"))


def tokens_read(turn):
    return max(getattr(event, "total", 0) for event in turn.events)


def saved_files(app):
    return list(app.vault.home.glob("reading/*"))


def test_a_chat_is_not_read_again_after_a_restart_until_something_is_erased(open_app):
    with open_app() as app:
        first = say(app, LONG)
    with open_app() as app:
        assert tokens_read(say(app, "Go on.", first.chat)) < 100 < tokens_read(first)
        key, (file,) = app.store.state("reading_key"), saved_files(app)
        plan = app.preview_erasure(ErasureRequest(messages=[first.message])).plan
        app.erase_now(plan)
        assert not file.exists()
        with app.store.db.exclusive() as connection:
            assert key not in connection.serialize("main")
    assert not saved_files(app)


def test_a_save_that_lands_after_an_erasure_is_removed(open_app, monkeypatch):
    with open_app() as app:
        plan = app.preview_erasure(ErasureRequest(messages=[say(app, LONG).message])).plan
        monkeypatch.setattr(app.runtime, "drop_cache", lambda: None)  # As when the model is closing already.
        app.erase_now(plan)
    assert not saved_files(app)


@pytest.mark.parametrize("kind", ["temporary", "secret", "turned off"])
def test_what_the_store_does_not_hold_is_never_saved(open_app, kind):
    with open_app() as app:
        if kind == "turned off":
            app.settings.set("model.saved_reading_mb", 0)
        text = LONG + "My card is 4111 1111 1111 1111." * (kind == "secret")
        assert list(app.ask(text, temporary=kind == "temporary"))[-1].reply
    assert not saved_files(app)


def test_the_model_unloads_after_a_pause_and_loads_again_for_typing(open_app, monkeypatch):
    monkeypatch.setattr("assistant.runtime.unloading._MINUTE", 0.02)
    with open_app() as app:
        app.start_upkeep()
        wait_for(lambda: app.upkeep.unloader.unloaded_at)
        assert app.runtime.chat().worker.pid is None
        monkeypatch.setattr("assistant.runtime.unloading._MINUTE", 60)
        app.read_ahead(None, "H")
        wait_for(lambda: app.runtime.chat().worker.pid)


def test_an_idle_background_sleeps_until_another_process_writes(app, monkeypatch):
    monkeypatch.setattr("assistant.memory.reflection.reflector._WHEN_IDLE_S", 1000)
    heard, background = Event(), app.upkeep.background
    app.start_upkeep()
    wait_for(lambda: background.resting and app.upkeep.schedule.alarm > time.monotonic() + 200)
    app.on_change(lambda change: heard.set() if change == "facts" else None)
    with closing(Assistant(app.vault, app.key, runtime=app.runtime)) as other:
        other.add_fact("I keep bees.")
    assert heard.wait(30)


def test_a_command_uses_the_windows_model_and_its_own_once_the_window_has_gone(open_app):
    with open_app() as command:
        command.use_served_models()
        with open_app() as window:
            window.serve_models()
            assert say(command, LONG).reply
            assert window.runtime.chat().worker.pid and not command.runtime.chat().worker.pid
            with pytest.raises(ModelError, match="too long"):
                too_long = Prompt([{"role": "user", "content": "x " * 5000}])
                list(command.runtime.chat().generate(too_long, Options(1), Event()))
            assert ModelIpcClient(window.vault.models_address_path, secrets.token_bytes(32)).connect() is None
        assert say(command, LONG).reply
        assert command.runtime.chat().worker.pid
