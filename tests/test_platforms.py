"""The rules of Windows and macOS, and of the frozen app, as far as Linux can exercise them."""

import importlib
import os
import re
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from assistant.app import Assistant
from assistant.language import days
from models.backends.worker import Worker
from tests import tiny_models
from tests.support import new_vault, say
from ui.cli import output

ROOT = Path(__file__).parents[1]


class AsOnWindows(datetime):
    """Its C library knows no local time before 1970 or after 3000."""

    def timestamp(self):
        if not 86_400 <= (seconds := super().timestamp()) <= 32_535_000_000:
            raise OSError(22, "Invalid argument")
        return seconds

    @classmethod
    def fromtimestamp(cls, seconds, tz=None):
        if not 0 <= seconds <= 32_535_000_000:
            raise OSError(22, "Invalid argument")
        return super().fromtimestamp(seconds, tz)


@pytest.fixture
def windows_clock(monkeypatch):
    monkeypatch.setattr(days, "datetime", AsOnWindows)
    for name in ("_EARLIEST_KNOWN", "_LATEST_KNOWN"):
        monkeypatch.setattr(days, name, AsOnWindows.fromisoformat(getattr(days, name).isoformat()))


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return importlib.import_module


def test_a_birth_date_before_1970_can_be_told_asked_about_and_listed(app, windows_clock, tmp_path):
    fact = app.add_fact("I was born on 3 May 1961.")
    assert fact.event_date == "1961-05-03" and say(app, "What did I do in May 1961?").reply
    assert output.iso(days.start_of(datetime(1961, 5, 3).date())).startswith("1961-05-03T00:00:00")
    app.export_everything(tmp_path / "all.json")


def test_any_day_survives_the_trip_to_a_timestamp(windows_clock):
    @seed(1)
    @given(st.dates(datetime(2, 1, 1).date(), datetime(9998, 1, 1).date()))
    def check(day):
        assert days.day_of(days.start_of(day)) == day == days.zoned(days.start_of(day)).date()

    check()
    assert days.zoned(-86_400, UTC).isoformat() == "1969-12-31T00:00:00+00:00"


def test_only_one_module_asks_the_system_for_local_times():
    sources = [path for package in ("assistant", "models", "ui") for path in (ROOT / package).rglob("*.py")]
    asking = re.compile(r"fromtimestamp\(|\.timestamp\(\)|\.astimezone\(")
    assert [path.name for path in sources if asking.search(path.read_text("utf-8"))] == ["days.py"]


class StandardInput:
    def __init__(self, cancel):
        pass

    def is_the_null_device(self):
        return os.path.samestat(os.fstat(0), os.stat(os.devnull))


@pytest.mark.linux
def test_no_thread_of_a_child_waits_on_its_standard_input(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with closing(Worker("probe", f"{__name__}:StandardInput")) as worker:
        assert worker.call("is_the_null_device")


def test_a_model_is_unloaded_before_its_file_is_deleted(tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    path, unlink = tiny_models.build(tmp_path / "models/tiny.gguf", "qwen3"), Path.unlink
    with closing(Assistant(*new_vault(tmp_path / "home"), models=path.parent)) as app:
        model = app.runtime.chat()
        model.info()

        def as_on_windows(file, **options):
            if file == path and model.worker.pid:
                raise PermissionError(13, "The file is being used by another process")
            unlink(file, **options)

        monkeypatch.setattr(Path, "unlink", as_on_windows)
        app.remove_model(str(path))
    assert not path.exists()


def test_what_the_frozen_app_starts_gets_the_users_own_libraries(script):
    inherited = {"LD_LIBRARY_PATH": "/app/_internal:/mine", "LD_LIBRARY_PATH_ORIG": "/mine", "QT_PLUGIN_PATH": "/app"}
    script("entry").hide_the_bundle(inherited)
    assert inherited == {"LD_LIBRARY_PATH": "/mine", "PYINSTALLER_RESET_ENVIRONMENT": "1"}


@pytest.mark.linux
def test_no_folder_under_frameworks_has_a_dot_in_its_name(script, tmp_path, monkeypatch):
    verbatim, frameworks = script("verbatim"), tmp_path / "Frameworks"
    monkeypatch.setattr(verbatim, "_files", lambda: list(verbatim.distribution("safetensors").files))
    frameworks.mkdir()
    verbatim.copy_into_bundle(tmp_path)
    assert (frameworks / "safetensors/__init__.py").is_file() and list(frameworks.glob("*.dist-info/METADATA"))
    assert all(path.is_symlink() for path in frameworks.iterdir())


def test_the_notices_cover_what_is_bundled_and_nothing_else(script, monkeypatch):
    notices, pins = script("notices"), script("pin").dependencies("tuckaway", set(), {})
    everything = [Path(str(file.locate())) for name in pins for file in notices.Distribution.from_name(name).files]
    written = notices.text(everything)
    titles = re.findall(r"={78}\n(.*)\n\n", written)
    assert {"llama.cpp and ggml", "Phosphor Icons", "sqlite-vec 0.1.9"} <= set(titles) and len(titles) > len(pins)
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in written and not any("pytest" in title for title in titles)
    monkeypatch.delitem(notices._SUPPLIED, "sqlite-vec")
    with pytest.raises(LookupError, match="sqlite-vec"):
        notices.text(everything)
