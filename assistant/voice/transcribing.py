"""The speech model: getting it, and turning a microphone's or a file's sound into words."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from threading import Event, Timer
from typing import NamedTuple

from assistant.errors import InputError, ModelError
from assistant.voice.microphone import Microphone
from models import catalogue
from models.backends.worker import Worker
from models.errors import SoundError
from models.folder import ModelFolder
from models.protocols import Progress

SOUND_SUFFIXES = (".wav", ".flac", ".mp3")
NOT_DOWNLOADED = "The speech model is not downloaded yet; get it in Settings or run `tuckaway setup --voice`."
_IDLE_S = 120  # Then its process ends, which gives its memory back.
_END_OF_A_TURN_S = 1.6
_GIVE_UP_S = 60  # of silence


class Transcript(NamedTuple):
    text: str
    language: str | None  # None if nothing was said.
    failure: str = ""  # Why it breaks off, if it does.


class Transcriber:
    def __init__(self, models: Path | None = None) -> None:
        self._folder = ModelFolder(models)
        self._worker = self._new_worker()
        self._idle = Timer(0, lambda: None)

    def missing_bytes(self) -> int:
        """The size of the download, or 0 once the model is here."""
        return 0 if self._folder.has(catalogue.SPEECH) else catalogue.SPEECH.size

    def install(self, progress: Progress, cancel: Event) -> None:
        self._folder.install([catalogue.SPEECH], progress, cancel)

    def remove(self) -> None:
        self._worker.unload()
        if not self.missing_bytes():
            shutil.rmtree(self._folder.path(catalogue.SPEECH))

    def dictate(self, microphone: Microphone, names: str, cancel: Event, *, until_a_pause: bool) -> Iterator[str]:
        """Opens the microphone, and yields each phrase until it is closed. A failure is raised after the last words."""
        self._check()
        self._idle.cancel()
        microphone.open()
        try:
            self._worker.call("begin", names, cancel=cancel)
            has_words = is_last = False
            while not is_last:
                samples, is_last = microphone.take()
                heard = self._worker.call("hear", samples, is_last, cancel=cancel)
                has_words |= bool(heard.text)
                if heard.quiet_seconds >= (_END_OF_A_TURN_S if has_words and until_a_pause else _GIVE_UP_S):
                    microphone.close()
                yield from [heard.text] if heard.text else []
        finally:
            microphone.close()
            self._idle = Timer(_IDLE_S, self._worker.unload)
            self._idle.daemon = True
            self._idle.start()
        if microphone.failure:
            raise SoundError(microphone.failure)

    def transcribe(self, path: Path, progress: Progress, cancel: Event) -> Transcript:
        """Returns the words in a file. It has a process of its own, so that dictation need not wait for it."""
        if not path.is_file():
            raise InputError(f"There is no file at {path}; check the path.")
        self._check()
        texts, languages, failure = [], Counter[str](), ""
        with closing(self._new_worker()) as worker:
            try:
                for heard, done, total in worker.stream("transcribe", path.resolve(), cancel=cancel):
                    progress(f"Transcribing {path.name}", min(done, total), total)
                    texts += [heard.text] if heard.text else []
                    languages[heard.language] += len(heard.text)
            except (SoundError, ModelError) as error:
                if not texts:
                    raise
                failure = str(error)
        return Transcript(" ".join(texts), languages.most_common(1)[0][0] if texts else None, failure)

    def close(self) -> None:
        self._idle.cancel()
        self._worker.close()

    def _check(self) -> None:
        if self.missing_bytes():
            raise ModelError(NOT_DOWNLOADED)

    def _new_worker(self) -> Worker:
        return Worker("speech model", "models.speech.engine:SpeechEngine", self._folder.path(catalogue.SPEECH))
