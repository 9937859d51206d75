"""Speech to text, on LibriSpeech's clips.

python -m tools.benchmarks.speech DATA_FOLDER [clips | wait | noise | memory]...
python -m tools.benchmarks.speech DATA_FOLDER peer PYTHON MODEL    that Python has faster-whisper, and MODEL is for it
"""

import json
import re
import subprocess
import sys
import tempfile
import threading
import time
import wave
from contextlib import closing
from pathlib import Path
from threading import Event

import miniaudio
import numpy as np
import psutil

from assistant.voice.transcribing import Transcriber
from models import catalogue
from models.folder import ModelFolder
from models.protocols import SAMPLE_RATE
from models.speech.engine import SpeechEngine
from tools.benchmarks.common import read_tsv, report

PEER = """
import json, sys, time
from faster_whisper import WhisperModel
model = WhisperModel(sys.argv[1], compute_type="int8", cpu_threads=2)
started = time.perf_counter()
options = dict(beam_size=1, vad_filter=True, without_timestamps=True, language="en")
texts = [" ".join(each.text for each in model.transcribe(path, **options)[0]) for path in sys.argv[2:]]
print(json.dumps([texts, time.perf_counter() - started]))
"""


def samples_of(path):
    return np.array(
        miniaudio.decode_file(str(path), miniaudio.SampleFormat.FLOAT32, 1, SAMPLE_RATE).samples, np.float32
    )


def write_wav(path, blocks):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for block in blocks:
            file.writeframes((block.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


def word_error_rate(truths, texts):
    errors = count = 0
    for truth, text in zip(truths, texts, strict=True):
        wanted, found = (re.sub(r"[^\w\s]", "", each.lower().replace("-", " ")).split() for each in (truth, text))
        row = list(range(len(found) + 1))
        for at, word in enumerate(wanted, 1):
            above, row = row, [at]
            for column, other in enumerate(found):
                row.append(min(above[column] + (word != other), above[column + 1] + 1, row[-1] + 1))
        errors, count = errors + row[-1], count + len(wanted)
    return f"{errors / count:.1%} of {count} words"


def engine():
    return SpeechEngine(Event(), ModelFolder().path(catalogue.SPEECH))


def words_in(speech, path):
    return " ".join(heard.text for heard, *_ in speech.transcribe(path) if heard.text)


def clips(paths, truths):
    speech, started = engine(), time.perf_counter()
    texts = [words_in(speech, path) for path in paths]
    report("Tuckaway", f"{word_error_rate(truths, texts)} wrong, in {time.perf_counter() - started:.1f} s")


def peer(paths, truths, python, model):
    """It is told the language, which spares it a pass that Tuckaway makes."""
    clips(paths, truths)
    texts, seconds = json.loads(
        subprocess.run([python, "-c", PEER, model, *paths], capture_output=True, check=True).stdout
    )
    report("faster-whisper", f"{word_error_rate(truths, texts)} wrong, in {seconds:.1f} s")


def wait(paths, truths):
    """Short clips with a second between them, fed at the pace of speech. It ends on the last word."""
    parts, speech, pause = [], engine(), np.zeros(SAMPLE_RATE, np.float32)
    for samples in (each for each in map(samples_of, paths) if len(each) < 8 * SAMPLE_RATE):
        parts += [samples, pause] if sum(map(len, parts)) < 28 * SAMPLE_RATE else []
    sound, fed, started = np.concatenate(parts[:-1]), 0, time.perf_counter()
    while fed < len(sound):
        time.sleep(0.2)
        due = min(len(sound), round((time.perf_counter() - started) * SAMPLE_RATE))
        speech.hear(sound[fed:due], due == len(sound))
        fed = due
    waited, started = time.perf_counter() - started - len(sound) / SAMPLE_RATE, time.perf_counter()
    speech.hear(sound, True)
    whole = time.perf_counter() - started
    report(
        f"Wait after {len(sound) / SAMPLE_RATE:.0f} s", f"{waited:.2f} s, against {whole:.2f} s: {waited / whole:.2f}"
    )


def noise(paths, truths):
    speech, white = engine(), np.random.default_rng(0).normal(0, 0.1, 60 * SAMPLE_RATE).astype(np.float32)
    rumble = np.convolve(white, np.ones(40, np.float32) / 6, "same")
    hum = (0.2 * np.sin(np.arange(len(white)) * 2 * np.pi * 100 / SAMPLE_RATE)).astype(np.float32)
    for name, sound in {"silence": 0 * white, "hiss": white, "rumble": rumble, "hum": hum + white / 10}.items():
        report(f"Words from a minute of {name}", len(speech.hear(sound, True).text.split()))


def memory(paths, truths):
    """Half a minute of speech in every three."""
    speech = np.concatenate(list(map(samples_of, paths)))[: 30 * SAMPLE_RATE]
    stretch = np.concatenate([speech, np.zeros(150 * SAMPLE_RATE, np.float32)])
    for minutes in (6, 60):
        with tempfile.TemporaryDirectory() as folder, closing(Transcriber()) as transcriber:
            path, peak = write_wav(Path(folder, "long.wav"), [stretch] * (minutes // 3)), 0
            (work := threading.Thread(target=transcriber.transcribe, args=(path, lambda *_: None, Event()))).start()
            while work.is_alive():
                peak = max(peak, sum(each.memory_info().rss for each in psutil.Process().children()))
                work.join(0.05)
        report(f"Peak memory on {minutes} minutes", f"{peak >> 20} MB")


def main():
    folder, chosen = Path(sys.argv[1], "speech"), sys.argv[2:]
    names, truths = zip(*read_tsv(folder / "transcripts.tsv"), strict=True)
    paths, parts = [folder / name for name in names], {part.__name__: part for part in (clips, wait, noise, memory)}
    if chosen[:1] == ["peer"]:
        return peer(paths, truths, *chosen[1:])
    return [parts[name](paths, truths) for name in chosen or parts]


if __name__ == "__main__":
    main()
