"""Starts, memory and rest, with the real commands, beside another checkout such as the last release.

python -m tools.benchmarks.lightness DATA_FOLDER OTHER_CHECKOUT MODEL [PART]...

The parts are cold, reopening, learning and window.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import gguf
import numpy as np
import psutil

from models import catalogue
from models.protocols import KvCacheWriteKey, Options, Prompt, Token
from tests.support import SharedRuntime
from tools.benchmarks.common import read_jsonl, report

HERE = Path(__file__).parents[2]
QUESTIONS = ["What is my tortoise called?", "Which city do I live in?", "What is my job?"]
LEARNED_MESSAGES = 300
IDLE_S = 30
# It runs in both checkouts, so it uses only what both have.
TIME_LEARNING = """
import json, sys, time
from tests.support import SharedRuntime
from tools.benchmarks.common import fresh_app
with fresh_app(runtime := SharedRuntime(), json.load(sys.stdin)) as app:
    app.recall("Ready?"), runtime.encoders().entail([("It works.", "It runs.")])
    for work in (app.index, app.learn):
        started = time.perf_counter()
        work()
        print(time.perf_counter() - started)
"""


class Install:
    def __init__(self, checkout, home):
        self.checkout = checkout
        self.environment = os.environ | {
            "PYTHONPATH": str(checkout),
            "TUCKAWAY_HOME": home,
            "TUCKAWAY_PASSPHRASE": "benchmark",
            "QT_QPA_PLATFORM": "offscreen",
        }

    def python(self, *arguments, given=""):
        options = {"env": self.environment, "cwd": self.checkout, "capture_output": True, "text": True}
        return subprocess.run([sys.executable, *arguments], input=given, check=True, **options).stdout

    def time(self, *command):
        started = time.perf_counter()
        self.python("-m", "ui", *command)
        return time.perf_counter() - started


@contextmanager
def installed(checkout, model):
    """With a few facts, and one `ask` behind it."""
    with tempfile.TemporaryDirectory() as home:
        install = Install(checkout, home)
        install.time("settings", "model.chat", model.id)
        install.first_ask = install.time("ask", "I am a nurse in Porto, and my tortoise is called Biscuit.")
        yield install


def cold(data, other, model):
    with installed(HERE, model) as ours, installed(other, model) as theirs:
        report("The first ask on a new store", f"{ours.first_ask:.1f} s against {theirs.first_ask:.1f} s")
        times = np.array([[each.time("ask", question) for each in (ours, theirs)] for question in QUESTIONS])
    new, old = np.median(times, axis=0)
    report("A cold ask, median", f"{new:.1f} s against {old:.1f} s: {new / old:.2f}")


def reopening(data, other, model):
    chat, turns = SharedRuntime(model=model).chat(), iter(_turns(data))
    messages = [{"role": "system", "content": "You are a friendly assistant."}]
    while len(messages) % 2 or chat.count(Prompt(messages)) < 2000:
        messages.append({"role": "user" if len(messages) % 2 else "assistant", "content": next(turns)})
    with tempfile.TemporaryDirectory() as folder:
        prompt = Prompt(messages, saving=KvCacheWriteKey(Path(folder), os.urandom(32), 10**9, len(messages) - 1))
        times = []
        for _ in range(2):
            chat.worker.call("info")
            started = time.perf_counter()
            next(piece for piece in list(chat.generate(prompt, Options(1, 0), Event())) if isinstance(piece, Token))
            times.append(time.perf_counter() - started)
            chat.unload()
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
    report("First token in a 2,000-token chat", f"{times[1]:.2f} s against {times[0]:.1f} s: {times[1] / times[0]:.3f}")
    report("Its file, MB", size // 10**6)


def learning(data, other, model):
    texts = _turns(data)[:LEARNED_MESSAGES]
    rows = json.dumps([{"chat": str(n // 6), "role": "user", "text": text} for n, text in enumerate(texts)])
    new, old = (
        np.array(Install(checkout, "").python("-c", TIME_LEARNING, given=rows).split(), float)
        for checkout in (HERE, other)
    )
    for name, ours, theirs in [
        ("Indexing", new[0], old[0]),
        ("Learning", new[1], old[1]),
        ("Both", sum(new), sum(old)),
    ]:
        report(f"{name}, messages a second", f"{len(texts) / ours:.1f} against {len(texts) / theirs:.1f}")
        report("  as a multiple", theirs / ours)


def window(data, other, model):
    with installed(HERE, model) as install:
        process = psutil.Popen([sys.executable, "-m", "ui"], env=install.environment, cwd=HERE)
        try:
            _wait_for_rest(process)
            install.time("ask", "I have moved to Lisbon.")  # Comparing it with Porto loads the last memory model.
            report("An ask while the window is open, s", install.time("ask", QUESTIONS[0]))
            _wait_for_rest(process)
            sizes = [each.memory_info().rss // 10**6 for each in [process, *process.children(recursive=True)]]
            report("Resident memory of each process, MB", sizes)
            report("  beyond the chat model and its cache", sum(sizes) - _model_and_cache(model) // 10**6)
            report("Idle, % of one core", 100 * _busy_seconds(process, IDLE_S) / IDLE_S)
        finally:
            process.kill()


def _model_and_cache(model):
    """In bytes. A model with tools has two more caches of 2,048 tokens: to choose them, and for side questions."""
    path = SharedRuntime(model=model).path
    fields = {name.partition(".")[2]: field for name, field in gguf.GGUFReader(path).fields.items()}
    layers, width, heads, shared_heads = (
        fields[name].contents()
        for name in ("block_count", "embedding_length", "attention.head_count", "attention.head_count_kv")
    )
    tokens = 4096 if model is catalogue.STARTER else 4096 + 2 * 2048
    return path.stat().st_size + tokens * layers * (width // heads) * shared_heads * 4


def _wait_for_rest(process):
    while _busy_seconds(process, 12) > 0.2:  # Longer than the pause before a second look at a message.
        pass


def _busy_seconds(process, seconds):
    def used():
        return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])

    before = used()
    time.sleep(seconds)
    return used() - before


def _turns(data):
    return [turn["text"] for row in read_jsonl(data / "msc_valid.jsonl") for turn in row["dialog"]]


def main():
    data, other, model, *chosen = sys.argv[1:]
    parts = {part.__name__: part for part in (cold, reopening, learning, window)}
    for name in chosen or parts:
        parts[name](Path(data), Path(other), catalogue.CHAT_MODELS[model])


if __name__ == "__main__":
    main()
