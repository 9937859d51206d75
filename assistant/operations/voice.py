"""Dictation, voice notes, and the speech model."""

from collections.abc import Iterator
from pathlib import Path
from threading import Event as Flag

from assistant.operations.core import Core
from assistant.voice.microphone import Microphone
from assistant.voice.transcribing import Transcript
from models.protocols import Progress

_MOST_NAMES = 20


def measure_speech_download(core: Core) -> int:
    """Returns the size of the speech model's download in bytes, or 0 once it is installed."""
    return core.transcriber.missing_bytes()


def get_speech_model(core: Core, progress: Progress, cancel: Flag) -> None:
    core.transcriber.install(progress, cancel)
    core.store.announce("models")


def remove_speech_model(core: Core) -> None:
    core.transcriber.remove()
    core.store.announce("models")


def dictate(core: Core, microphone: Microphone, cancel: Flag, *, until_a_pause: bool = False) -> Iterator[str]:
    """Yields each phrase until the microphone is closed. The model is told the names of this space's people."""
    names = [fact.value.title() for fact in core.store.facts.with_attribute(None, "name", 1)]
    names += [subject.name for subject in core.store.subjects.by_id().values() if subject.name][:_MOST_NAMES]
    hint = f"{', '.join(dict.fromkeys(names))}." if names else ""
    with core.upkeep.background.paused():  # A prefill would take the cores that the speech model needs.
        yield from core.transcriber.dictate(microphone, hint, cancel, until_a_pause=until_a_pause)


def transcribe(core: Core, path: Path, progress: Progress, cancel: Flag) -> Transcript:
    return core.transcriber.transcribe(path, progress, cancel)
