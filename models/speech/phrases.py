"""Voice activity detection: cuts a stream of sound into phrases. Whisper would invent words for the rest."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnxruntime

from models.protocols import SAMPLE_RATE, Samples

LONGEST_PHRASE = 29 * SAMPLE_RATE  # samples
_FRAME, _CONTEXT = 512, 64  # samples, as Silero takes them. A frame is 32 ms.
_SPEECH, _SILENCE = 0.5, 0.35  # probabilities
_PAUSE, _MARGIN, _LEAST_SPEECH, _SEARCHED = 22, 10, 5, 250  # frames


class PhraseFinder:
    def __init__(self) -> None:
        options, package = onnxruntime.SessionOptions(), find_spec("silero_vad")  # Importing it would load torch.
        options.intra_op_num_threads = 1
        graph = Path(package and package.origin or "").with_name("data") / "silero_vad_16k_sequence.onnx"
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._state = [np.zeros((1, 1, 128), np.float32)] * 2
        self._unframed = np.zeros(_CONTEXT, np.float32)
        self._frames: list[tuple[Samples, float]] = []  # Of the phrase so far, each with its probability of speech.
        self._is_speaking = False
        self._quiet = 0  # frames since the last speech

    @property
    def quiet_seconds(self) -> float:
        return self._quiet * _FRAME / SAMPLE_RATE

    def add(self, samples: Samples, *, is_last: bool = False) -> list[Samples]:
        """Takes more sound, and returns the phrases that have ended."""
        phrases = []
        for frame, probability in self._judged(np.concatenate([samples, np.zeros(_FRAME * is_last, np.float32)])):
            self._frames.append((frame, probability))
            self._is_speaking |= probability >= _SPEECH
            self._quiet = 0 if self._is_speaking and probability >= _SILENCE else self._quiet + 1
            if not self._is_speaking:
                del self._frames[:-_MARGIN]
            elif self._quiet >= _PAUSE:
                phrases += self._cut(len(self._frames) - _PAUSE + _MARGIN)
                self._is_speaking = False
            elif (len(self._frames) + 1) * _FRAME > LONGEST_PHRASE:  # Too long: cut at the quietest recent moment.
                start = len(self._frames) - _SEARCHED
                loudness = np.convolve(
                    [np.square(each).mean() for each, _ in self._frames[start:]], np.ones(5), "valid"
                )
                phrases += self._cut(start + int(loudness.argmin()) + 3)
        return phrases + (self._cut(len(self._frames)) if is_last else [])

    def _judged(self, samples: Samples) -> list[tuple[Samples, float]]:
        sound = np.concatenate([self._unframed, samples])
        if len(sound) < _CONTEXT + _FRAME:
            self._unframed = sound
            return []
        frames = np.lib.stride_tricks.sliding_window_view(sound, _CONTEXT + _FRAME)[::_FRAME].copy()
        self._unframed = sound[len(frames) * _FRAME :]
        probabilities, *self._state = self._session.run(
            None, {"input": frames, "h": self._state[0], "c": self._state[1]}
        )
        return list(zip(frames[:, _CONTEXT:], probabilities.ravel().tolist(), strict=True))

    def _cut(self, count: int) -> list[Samples]:
        """Takes that many frames as a phrase, unless they hold only a click or a cough."""
        taken, self._frames = self._frames[:count], self._frames[count:]
        is_speech = sum(probability >= _SPEECH for _, probability in taken) >= _LEAST_SPEECH
        return [np.concatenate([frame for frame, _ in taken])] if is_speech else []
