import os
import sys
from threading import Event

import pytest
from hypothesis import settings

from assistant.app import Assistant
from models import catalogue
from models.folder import ModelFolder
from tests.fakes import Memoised, ScriptedRuntime, script_learning
from tests.hub_server import hub, serve  # noqa: F401 - fixtures
from tests.sound import room, speech_model  # noqa: F401 - fixtures
from tests.support import Clock, SharedRuntime, new_vault

if not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # Never the developer's own keyring.
settings.register_profile("untimed", deadline=None)  # A busy machine is no failure.
settings.load_profile("untimed")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        # Run side by side, the window's tests would take the one screen's focus from each other.
        item.add_marker(pytest.mark.xdist_group("window" if "qtbot" in item.fixturenames else item.path.stem))
        if "real_models" in item.fixturenames:
            item.add_marker(pytest.mark.real)
        if item.get_closest_marker("linux") and sys.platform != "linux":
            item.add_marker(pytest.mark.skip("only on Linux"))


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def runtime(monkeypatch):
    script_learning(monkeypatch)
    return ScriptedRuntime()


@pytest.fixture
def model(runtime):
    return runtime.model


@pytest.fixture
def app(tmp_path, clock, runtime):
    """A real store, with scripted models."""
    opened = Assistant(*new_vault(tmp_path / "home"), clock=clock, runtime=runtime, models=tmp_path / "models")
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def real_models():
    folder = ModelFolder()
    folder.install([catalogue.STARTER, *catalogue.ENCODERS], lambda *_: None, Event())
    return folder


@pytest.fixture(scope="session")
def real_runtime(real_models):
    shared = SharedRuntime()
    yield shared
    shared.stop()


@pytest.fixture
def real(tmp_path, clock, real_runtime):
    """A real store, with the real models."""
    opened = Assistant(*new_vault(tmp_path / "home"), clock=clock, runtime=real_runtime)
    opened.settings.set("model.temperature", 0)
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def real_encoders(real_runtime):
    return Memoised(real_runtime.encoders())


@pytest.fixture
def judged(tmp_path, clock, real_encoders):
    """A real store and the real encoders, with replies that the test writes."""
    opened = Assistant(*new_vault(tmp_path / "home"), clock=clock, runtime=ScriptedRuntime(real_encoders))
    yield opened
    opened.close()
