"""Recall time, forgetting, the chat's stalls and memory use, on the large stores of `large_stores`.

    python -m tools.benchmarks.scale DATA_FOLDER STORES_FOLDER [recall | forgetting | chat]

Stores that the folder lacks are built first. With no part named, all are run. `chat` needs a display.
"""

import random
import subprocess
import sys
import threading
import time
from contextlib import closing

import numpy as np
import psutil

from assistant.app import Assistant
from assistant.types import ErasureRequest
from tests.support import SharedRuntime
from tools.benchmarks.common import report, spread
from tools.benchmarks.large_stores import EMBEDDED, LONG_CHAT, copy_of, kept, texts_in

LARGE, LARGEST = 100_000, 1_000_000
SIZES = (10_000, LARGE, LARGEST)
RERANKED = 30


def milliseconds(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return 1000 * (time.perf_counter() - started)


def recall(data, stores):
    asked = [text for text in texts_in(data)["messages"][EMBEDDED:] if text.endswith("?") and len(text) < 80]
    queries, runtime, p95 = random.Random(0).sample(asked, 100), SharedRuntime(), {}
    with closing(runtime.encoders()) as encoders:
        encoders.embed(["Ready?"], "query")
        encoders.rerank("Ready?", ["Yes."])
        for size in SIZES:
            with closing(Assistant(*kept(data, stores, size), runtime=runtime)) as app:
                report(f"First recall at {size} messages, ms", milliseconds(app.recall, "Ready?", rerank=False))
                for name, rerank, count in (("before reranking", False, None), ("with reranking", True, RERANKED)):
                    times = [milliseconds(app.recall, query, rerank=rerank) for query in queries[:count]]
                    report(f"Recall at {size} messages, {name}", spread(times, "ms"))
                    p95[size, name] = np.percentile(times, 95)
                report("Memory of this process (resident), MB", round(psutil.Process().memory_info().rss / 1e6))
    for name in ("before reranking", "with reranking"):
        report(f"p95 at {LARGEST} over p95 at {LARGE}, {name}", float(p95[LARGEST, name] / p95[LARGE, name]))


def forgetting(data, stores):
    original, key = kept(data, stores, LARGE)
    runtime = SharedRuntime()
    with (
        copy_of(original) as vault,
        closing(runtime.encoders()),
        closing(Assistant(vault, key, runtime=runtime)) as app,
    ):
        app.recall("Ready?")
        forget_a_fact(app)


def forget_a_fact(app):
    fact = app.editor.add("Odile lives on Quillfen Lane.")
    app.log.add(2, "user", "Is Quillfen far?")
    started = time.perf_counter()
    plan = app.preview_erasure(ErasureRequest(facts=[fact.id])).plan
    report("Preview of an erasure, ms", 1000 * (time.perf_counter() - started))
    started = time.perf_counter()
    app.eraser.begin(plan)
    found = app.recall("Quillfen", rerank=False)
    assert all("Quillfen" not in hit.text for hit in found)
    report("From confirming to a recall without it, ms", 1000 * (time.perf_counter() - started))
    eraser = threading.Thread(target=app.finish_erasures)
    waits, started = [], time.perf_counter()
    eraser.start()
    while eraser.is_alive():
        sent = time.perf_counter()
        app.log.add(2, "user", "Still chatting.")
        waits.append(time.perf_counter() - sent)
        eraser.join(1)
    report("From the end of Undo to a scrubbed disk, s", time.perf_counter() - started)
    report("Longest wait to save a message meanwhile, s", max(waits))


def chat(data, stores):
    from tools.benchmarks.stalls import Window  # Qt would count towards the other parts' memory.

    original, key = kept(data, stores, LARGE)
    with copy_of(original) as vault, closing(Window(vault, key)) as window:
        workspace = window.workspace
        window.run_until(lambda: workspace.session.app.upkeep.idle)

        def send():
            box = workspace.chat.composer.input
            box.setPlainText("Write a Python function that sorts a list, and explain it step by step.")
            box.submitted.emit()

        window.stall(f"opening a chat of {LONG_CHAT} messages", lambda: workspace.session.open_chat.emit(1, None))
        workspace.session.open_chat.emit(None, None)
        window.stall("streaming", send, done=lambda: not workspace.chat.busy)
        window.stall("listing all facts", workspace.memory)
        workspace.session.app.runtime.encoders().entail([("I live in Leeds.", "I moved to Porto.")] * 4)
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        report("Memory of all processes (resident), MB", [round(each.memory_info().rss / 1e6) for each in processes])


def main(data, stores, part=None):
    parts = {each.__name__: each for each in (recall, forgetting, chat)}
    if part:
        parts[part](data, stores)
        return
    for size in SIZES:
        kept(data, stores, size)
    for name in parts:  # Each in a process of its own, so that nothing else counts towards its memory.
        subprocess.run([sys.executable, "-m", __spec__.name, data, stores, name], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
