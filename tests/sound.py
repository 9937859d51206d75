"""Real sound for tests: a small Whisper, speech from espeak-ng, and a PulseAudio server with a virtual microphone."""

import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from threading import Event

import pytest

from models import catalogue
from models.catalogue import RemoteFile
from models.folder import ModelFolder

TINY = replace(
    catalogue.SPEECH,
    id="whisper-tiny",
    repository="openai/whisper-tiny",
    revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    files=(
        RemoteFile("config.json", 1983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
        RemoteFile("generation_config.json", 3747, "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"),
        RemoteFile("model.safetensors", 151061672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
        RemoteFile("tokenizer.json", 2480466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
    ),
)


@pytest.fixture
def speech_model(real_models, monkeypatch):
    """The smallest Whisper stands in for the one that users get."""
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    ModelFolder().install([TINY], lambda *_: None, Event())
    monkeypatch.setattr(catalogue, "SPEECH", TINY)


def spoken(path, text, voice="en-us"):
    """Writes a WAV file. `text` may have <break time="2s"/>."""
    subprocess.run(["espeak-ng", "-m", "-s", "145", "-v", voice, "-w", path, text], check=True)
    return path


class Room:
    """What is played here reaches the default microphone."""

    def __init__(self, server):
        self._server = server

    def play(self, path):
        return subprocess.Popen(["paplay", "--latency-msec=50", path])

    def is_recorded(self):
        return bool(subprocess.run(["pactl", "list", "short", "source-outputs"], capture_output=True).stdout.strip())

    def unplug(self):
        self._server.kill()
        self._server.wait()


@pytest.fixture
def room(monkeypatch):
    if not shutil.which("pulseaudio"):
        pytest.skip("needs PulseAudio")
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/socket")
        modules = [
            "module-null-sink norewinds=1",
            f"module-native-protocol-unix auth-anonymous=1 socket={folder}/socket",
        ]
        command = [
            "pulseaudio",
            "-n",
            "--exit-idle-time=-1",
            "--use-pid-file=no",
            *(f"--load={each}" for each in modules),
        ]
        homes = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), folder)
        server = subprocess.Popen(command, env=os.environ | homes, stderr=subprocess.DEVNULL)
        while server.poll() is None and subprocess.run(["pactl", "info"], capture_output=True).returncode:
            time.sleep(0.05)
        yield (started := Room(server))
        started.unplug()
