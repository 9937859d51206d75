"""The recipes for macOS and Windows, with the compiler and PyInstaller stood in for."""

import importlib
import re
import runpy
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

PACKAGING = Path(__file__).parents[1] / "packaging"


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    return importlib.import_module


@pytest.fixture
def spec(script, monkeypatch, tmp_path):
    def run(platform):
        (tmp_path / "build").mkdir()
        steps = {name: MagicMock() for name in ("Analysis", "PYZ", "EXE", "COLLECT", "BUNDLE")}
        with monkeypatch.context() as patch:
            for name in ("PyInstaller.utils.hooks", "verbatim", "assistant.language.words"):
                patch.setitem(sys.modules, name, MagicMock())
            patch.setattr(sys, "platform", platform)
            runpy.run_path(str(PACKAGING / "tuckaway.spec"), steps | {"SPECPATH": str(tmp_path / "packaging")})
        return steps

    return run


def test_llama_cpp_is_built_for_the_macos_that_the_bundle_claims(script, spec, monkeypatch, tmp_path):
    build, run = script("build"), MagicMock()
    monkeypatch.setattr(build, "BUILD", tmp_path)
    monkeypatch.setattr(subprocess, "run", run)
    build.portable_llama()
    compiling = run.call_args_list[0]
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", compiling.kwargs["env"]["MACOSX_DEPLOYMENT_TARGET"])
    claims = spec("darwin")["BUNDLE"].call_args.kwargs["info_plist"]
    assert "wheel" in compiling.args[0] and claims["LSMinimumSystemVersion"] == "14.0"


def test_on_windows_the_installer_starts_a_program_with_no_console(spec):
    consoles = {call.kwargs["name"]: call.kwargs["console"] for call in spec("win32")["EXE"].call_args_list}
    started = re.findall(r'Filename: "{app}.(\w+)\.exe"', (PACKAGING / "windows/tuckaway.iss").read_text())
    assert consoles["tuckaway"] and [consoles[name] for name in started] == [False, False]


def test_with_no_console_a_library_can_still_write(script, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    script("entry").supply_streams()
    with sys.stderr as stream:
        assert stream.write("50%") == 3
