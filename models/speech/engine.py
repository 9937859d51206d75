"""Speech to text, as it runs inside the speech model's process."""

from collections.abc import Iterator
from pathlib import Path
from threading import Event

import miniaudio
import numpy as np

from models.errors import SoundError
from models.protocols import SAMPLE_RATE, Heard, Samples
from models.speech.phrases import LONGEST_PHRASE, PhraseFinder
from models.speech.whisper import Whisper

_BLOCK = 5 * SAMPLE_RATE
_OF_THE_LAST_WORDS = 120  # characters
_NEARLY_ALL = 0.98
_LONGEST_FILE_S = 8 * 3600
_STILL_RECORDING = 0x7FFF0000  # A program that streams a WAV file gives its size as about this, or more.
_READERS = (miniaudio.wav_get_file_info, miniaudio.flac_get_file_info, miniaudio.mp3_get_file_info)


class SpeechEngine:
    def __init__(self, cancel: Event, folder: Path) -> None:
        self._whisper = Whisper(folder, cancel)
        self.begin("")

    def begin(self, names: str) -> None:
        """Starts a new recording, and drops all that is left of the last."""
        self._finder, self._names, self._said, self._language = PhraseFinder(), names, "", ""

    def hear(self, samples: Samples, is_last: bool) -> Heard:
        """Returns the words of the phrases that have just ended."""
        texts = [self._words_in(each) for each in _packed(self._finder.add(samples, is_last=is_last))]
        heard = Heard(" ".join(filter(None, texts)), self._language, self._finder.quiet_seconds)
        if is_last:
            self.begin("")
        return heard

    def transcribe(self, path: Path) -> Iterator[tuple[Heard, int, int]]:
        """Yields a file's text, with the seconds done and in all. A truncated file raises after its text."""
        self.begin("")
        total, done, waiting = _seconds_in(path), 0.0, list[Samples]()
        for block in _blocks_of(path):
            done += len(block) / SAMPLE_RATE
            waiting = _packed(waiting + self._finder.add(block, is_last=not len(block)))
            while len(waiting) > bool(len(block)):  # The last waits to fill up, as full windows are cheapest.
                yield (
                    Heard(self._words_in(waiting.pop(0), is_dictated=False), self._language),
                    round(done),
                    round(total),
                )
            yield Heard(), round(done), round(total)
        if done < _NEARLY_ALL * total - 0.5:
            raise SoundError(
                f"{path.name} is damaged after {done:.0f} of its {total:.0f} seconds; save or copy it again."
            )

    def _words_in(self, phrase: Samples, *, is_dictated: bool = True) -> str:
        """Transcribes a phrase. In dictation the text before is a hint, so that a sentence can span a pause."""
        hint = f"{self._names} {self._said}".strip() if is_dictated else ""
        text, language = self._whisper.transcribe(phrase, hint, self._language)
        self._said, self._language = f"{self._said} {text}".strip()[-_OF_THE_LAST_WORDS:], language or self._language
        return text


def _packed(phrases: list[Samples]) -> list[Samples]:
    """Joins neighbouring phrases, up to the length that Whisper can take at once."""
    packed: list[Samples] = []
    for phrase in phrases:
        fits = packed and len(packed[-1]) + len(phrase) <= LONGEST_PHRASE
        packed.append(np.concatenate([packed.pop(), phrase]) if fits else phrase)
    return packed


def _seconds_in(path: Path) -> float:
    for read in _READERS:  # By its content, as a recording is often renamed.
        try:
            seconds = read(str(path)).duration
        except (miniaudio.MiniaudioError, ZeroDivisionError):
            continue
        if seconds > _LONGEST_FILE_S:
            raise SoundError(f"{path.name} is over {_LONGEST_FILE_S // 3600} hours long; split it into parts.")
        return seconds / _share_present(path)
    raise SoundError(f"{path.name} is damaged, or is not a WAV, FLAC or MP3 file; save it again as one of those.")


def _share_present(path: Path) -> float:
    """The share of a WAV file's declared size that is present, or else 1. The decoder does not report truncation."""
    with path.open("rb") as file:
        is_wav, declared = file.read(4) == b"RIFF", int.from_bytes(file.read(4), "little") + 8
    return min(1, path.stat().st_size / declared) if is_wav and declared < _STILL_RECORDING else 1


def _blocks_of(path: Path) -> Iterator[Samples]:
    """Yields a file's sound in mono blocks, as far as it can be decoded, and then an empty block."""
    try:
        for block in miniaudio.stream_file(str(path), miniaudio.SampleFormat.FLOAT32, 1, SAMPLE_RATE, _BLOCK):
            yield np.nan_to_num(np.frombuffer(block, np.float32)).clip(-4, 4)
    except miniaudio.MiniaudioError:
        pass
    yield np.zeros(0, np.float32)
