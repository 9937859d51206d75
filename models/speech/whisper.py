"""Whisper under ONNX Runtime: up to 30 seconds of sound in, and greedily decoded text out."""

import json
import math
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from models.errors import Cancelled
from models.machine import physical_cores
from models.protocols import SAMPLE_RATE, Samples
from models.speech import files

_WINDOW, _HOP = 400, 160  # samples
_LONGEST_S = 30
# Whisper was trained on 30 seconds. With less silence after a phrase it is much quicker, but may fail to stop.
_SILENCE_AFTER_S, _SHORTEST_S = 3, 10
_TOKENS_A_SECOND, _MOST_TOKENS, _LONGEST_HINT = 15, 300, 120
_LOOP = 12  # A run of this many tokens that comes three times is a loop.
_NO_SPEECH, _UNSURE = 0.6, -1.0  # Whisper's own thresholds: a probability, and a mean log probability.
_SAME_LANGUAGE = 3.0  # Added to the logit of the last phrase's language, as a few words tell little.


class Transcript(NamedTuple):
    text: str = ""
    language: str = ""  # Such as "en".


class Whisper:
    def __init__(self, folder: Path, cancel: Event) -> None:
        options, self._cancel = onnxruntime.SessionOptions(), cancel
        options.intra_op_num_threads, options.enable_mem_pattern = physical_cores(), False
        options.add_session_config_entry("session.force_spinning_stop", "1")  # The two sessions take turns.
        self._encoder, self._decoder = (
            onnxruntime.InferenceSession(folder / name, options, ["CPUExecutionProvider"])
            for name in (files.ENCODER, files.DECODER)
        )
        self._vocabulary, arrays = np.load(folder / files.VOCABULARY, "r"), np.load(folder / files.ARRAYS)
        self._positions, self._filters = arrays["positions"], arrays["filters"]
        self._tokeniser = Tokenizer.from_file(str(folder / files.TOKENISER))
        self._special = json.loads((folder / files.SPECIAL_TOKENS).read_bytes())
        self._languages = {name.strip("<|>"): token for name, token in self._special["lang_to_id"].items()}

    def transcribe(self, samples: Samples, hint: str = "", likely_language: str = "") -> Transcript:
        """Returns the text and language of the sound. `hint` is the text before, and guides the spelling of names."""
        seconds = len(samples) / SAMPLE_RATE
        padded = min(_LONGEST_S, max(_SHORTEST_S, math.ceil(seconds) + _SILENCE_AFTER_S))
        for length in dict.fromkeys((padded, _LONGEST_S)):
            heard = self._encoder.run(None, {"spectrum": self._spectrum(samples, length)})
            start = _probabilities(self._step([self._special["decoder_start_token_id"]], None, heard)[0])
            chances = {name: start[token] for name, token in self._languages.items()}
            language = max(
                chances, key=lambda name: chances[name] * math.exp(_SAME_LANGUAGE * (name == likely_language))
            )
            most = min(_MOST_TOKENS, round(_TOKENS_A_SECOND * (seconds + 1)))
            tokens, confidence, has_ended = self._decode(self._prompt(hint, language), heard, most)
            if has_ended and (confidence > _UNSURE / 2 or length == _LONGEST_S):
                break
        if start[self._special["no_timestamps_token_id"] - 1] > _NO_SPEECH and confidence < _UNSURE:
            return Transcript()
        return Transcript(self._tokeniser.decode(tokens).strip(), language)

    def _prompt(self, hint: str, language: str) -> list[int]:
        special = self._special
        words = self._tokeniser.encode(f" {hint}", add_special_tokens=False).ids if hint else []
        words = [token for token in words if token < special["eos_token_id"]][-_LONGEST_HINT:]  # A hint stays text.
        task = [self._languages[language], special["task_to_id"]["transcribe"], special["no_timestamps_token_id"]]
        return [*([special["prev_sot_token_id"], *words] if words else []), special["decoder_start_token_id"], *task]

    def _decode(self, prompt: list[int], heard: list[np.ndarray], most: int) -> tuple[list[int], float, bool]:
        """Returns the tokens, their mean log probability, and whether they came to a proper end."""
        end, tokens, log_probabilities = self._special["eos_token_id"], list[int](), []
        barred = [token for token in self._special["suppress_tokens"] if token < end]
        logits, past = self._step(prompt, None, heard)
        while True:
            logits[barred + self._special["begin_suppress_tokens"] * (not tokens)] = -np.inf
            token = int(logits[: end + 1].argmax())
            log_probabilities.append(math.log(_probabilities(logits[: end + 1])[token]))
            repeats = [at for at in range(len(tokens) - _LOOP) if tokens[at : at + _LOOP] == tokens[-_LOOP:]]
            if token == end or len(tokens) >= most or repeats[1:]:
                return tokens[: repeats[1]] if repeats[1:] else tokens, float(np.mean(log_probabilities)), token == end
            tokens.append(token)
            logits, past = self._step([token], past, heard)

    def _step(
        self, tokens: list[int], past: list[np.ndarray] | None, heard: list[np.ndarray]
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        if self._cancel.is_set():
            raise Cancelled
        past = past or [each[:, :0] for each in heard]
        start, stop = past[0].shape[1], past[0].shape[1] + len(tokens)
        inputs = {
            "vectors": self._vocabulary[tokens] + self._positions[start:stop],
            "mask": np.triu(np.full((len(tokens), stop), -np.inf, np.float32), start + 1),
            **{f"past{at}": each for at, each in enumerate(past)},
            **{f"heard{at}": each for at, each in enumerate(heard)},
        }
        logits, *present = self._decoder.run(None, inputs)
        return logits[0], present

    def _spectrum(self, samples: Samples, seconds: int) -> np.ndarray:
        """The log-mel spectrogram, of the samples with silence after them."""
        padded = np.pad(np.pad(samples, (0, seconds * SAMPLE_RATE - len(samples))), _WINDOW // 2, "reflect")
        frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP][:-1]
        power = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW + 1)[:-1].astype(np.float32))) ** 2
        # A matrix product would wake NumPy's own threads, which then spin against the model's.
        levels = np.log10(np.einsum("tf,fm->mt", power, self._filters).clip(1e-10))
        return ((np.maximum(levels, levels.max() - 8) + 4) / 4)[None].astype(np.float32)


def _probabilities(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()
