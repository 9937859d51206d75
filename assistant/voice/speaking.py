"""Reads text aloud with the system's own voice. The text goes over a pipe, where no other program can list it."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from threading import Event

from assistant.language.words import language_of
from models.errors import SoundError

NO_VOICE = "This computer has no voice to read with; install speech-dispatcher or espeak-ng."
VOICE_FAILED = "The computer's voice could not speak; check its sound output and its speech settings."
_ON_WINDOWS = (
    "[Console]::InputEncoding = [Text.Encoding]::UTF8; Add-Type -AssemblyName System.Speech; "
    "(New-Object Speech.Synthesis.SpeechSynthesizer).Speak([Console]::In.ReadToEnd())"
)
_COMMANDS = re.compile(r"[\[\]<>\x00-\x1f]|!-!")  # Each of these voices takes some of them as instructions.
_POLL_S = 0.03


def speak(text: str, cancel: Event) -> None:
    """Returns when the text has been spoken, or as soon as it is cancelled."""
    if cancel.is_set():
        return
    command, words = _command(language_of(text)), f"{_COMMANDS.sub(' ', text)}\n".encode()
    with _started(command) as voice:
        with suppress(subprocess.TimeoutExpired):
            voice.communicate(words, _POLL_S)
        while voice.returncode is None and not cancel.is_set():
            with suppress(subprocess.TimeoutExpired):
                voice.communicate(timeout=_POLL_S)
        voice.kill()
    if cancel.is_set() and command[0] == "spd-say":  # Its server would finish the sentence.
        _started(["spd-say", "--stop"]).communicate()
    elif voice.returncode and not cancel.is_set():
        raise SoundError(VOICE_FAILED)


def _command(language: str) -> list[str]:
    if sys.platform == "darwin":
        return ["say"]
    if sys.platform == "win32":
        return ["powershell", "-NoProfile", "-NonInteractive", "-Command", _ON_WINDOWS]
    is_known = language != "other"
    if shutil.which("spd-say"):
        return ["spd-say", "--wait", "--pipe-mode", *["--language", language] * is_known]
    if shutil.which("espeak-ng"):
        return ["espeak-ng", "--stdin", *["-v", language] * is_known]
    raise SoundError(NO_VOICE)


def _started(command: list[str]) -> subprocess.Popen[bytes]:
    # The installed package points the loader at its own libraries, which a system's program must not get.
    environment = os.environ | {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
