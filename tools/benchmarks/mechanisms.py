"""What each speed mechanism buys with SmolLM3, as the time without it and with it.

python -m tools.benchmarks.mechanisms
"""

import secrets
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from threading import Event
from unittest.mock import patch

import numpy as np

from assistant.chat import second_reading
from assistant.store import vectors
from models import catalogue
from models.backends.llama import prompt_lookup
from models.backends.llama.engine import LlamaEngine
from models.folder import ModelFolder
from models.protocols import KvCacheWriteKey, Options, Prompt
from models.tuning import Tuning
from tests.fakes import ScriptedRuntime
from tests.support import SharedRuntime
from tools.benchmarks.common import fresh_app, report
from tools.benchmarks.generation import TASKS

EDITS = TASKS["quoting or editing"]


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def compare(name, without, with_it):
    report(name, f"{without:.3g} s without, and {with_it:.3g} s with")


def asking(text):
    return Prompt([{"role": "user", "content": text}], is_finished=True)


def prompt_lookup_gain(engine):
    def write(prompt):
        list(engine.prefill(prompt))
        return timed(lambda: list(engine.generate(prompt, Options(60, temperature=0))))

    with patch.object(prompt_lookup, "guess", lambda *_: []):
        without = sum(write(asking(text)) for text in EDITS[:2])
    compare("Prompt lookup, two edits", without, sum(write(asking(text)) for text in EDITS[:2]))


def side_slots_gain(engine):
    def read_again(note):
        messages = [*second_reading.OPENING.messages[:-1], {"role": "user", "content": note}]
        return timed(lambda: engine.complete(messages, 'root ::= "x"', 1))

    compare("Side slots, a second reading", read_again("- bins go out on monday"), read_again("- gym is 30 a month"))


def kv_cache_files_gain(engine):
    with tempfile.TemporaryDirectory() as folder:
        key = KvCacheWriteKey(Path(folder), secrets.token_bytes(32), 10**9, messages=1)
        prompt = replace(asking(" ".join(EDITS * 2)), write_key=key)
        without = timed(lambda: list(engine.prefill(prompt)))
        engine.save()
        engine.drop_cache()
        compare(f"KV cache files, {engine.count(prompt)} tokens", without, timed(lambda: list(engine.prefill(prompt))))


def serving_gain():
    """A command that has no window to ask starts the models itself."""

    def first_calls():
        runtime.chat().count(asking("Hello"))
        runtime.encoders().rerank("Hello", ["Hello"])

    runtime = SharedRuntime(model=catalogue.SMOLLM3)
    compare("Serving models, a command's first calls", timed(first_calls), timed(first_calls))
    runtime.stop()


def binary_index_gain():
    rows = np.random.default_rng(0).normal(0, catalogue.EMBEDDING_WIDTH**-0.5, (100_000, catalogue.EMBEDDING_WIDTH))
    with fresh_app(ScriptedRuntime()) as app:
        index, query = app.store.passage_index, rows[0].astype(np.float32)
        with app.store.transaction():
            message_id = app.log.add(app.chats.new(), "user", "Hello")
            for row in rows:
                index.add(message_id, 0, 1, row)

        def search():
            return min(timed(lambda: index.current().nearest(query, 10)) for _ in range(3))

        with patch.object(vectors, "EXACT_UP_TO", len(rows)):
            without = search()
        compare("Binary index, a search of 100,000 passages", without, search())


def main():
    serving_gain()
    binary_index_gain()
    runtime = SharedRuntime(model=catalogue.SMOLLM3)
    engine = LlamaEngine(Event(), runtime.path, 4096, ModelFolder().tunings.of(runtime.path) or Tuning())
    for gain in (prompt_lookup_gain, side_slots_gain, kv_cache_files_gain):
        gain(engine)


if __name__ == "__main__":
    main()
