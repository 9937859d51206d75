"""Time to the first token in a 40-turn chat, and generation speed, beside llama.cpp's own programs.

    python -m tests.benchmarks.speed LLAMA_CPP_BIN [first] [generation] [engine] [settings]

LLAMA_CPP_BIN holds llama-server and llama-bench. Every peer gets the same model, threads and chat.
"""

import json
import random
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event

import llama_cpp
import numpy as np
import requests

from assistant import prompt
from assistant.app import Assistant
from assistant.events import Finished, Token
from models import catalogue, llama_engine
from models.folder import ModelFolder
from models.machine import physical_cores
from tests.benchmarks.common import fresh_app, read_tsv, report, spread
from tests.support import SharedRuntime, import_rows

MODEL = ModelFolder().path(catalogue.STARTER)
TURNS, TIMED, REPLY_TOKENS = 40, 12, 20
SECONDS_A_KEY = 60 / (40 * 5)  # 40 words a minute
READING_S = 2
PAIRS = [
    row[1:]
    for row in read_tsv(Path(__file__).parents[1] / "training/relevance.tsv")
    if row[0] == "yes" and row[1].isascii()
]


def script():
    """Messages that each have a memory to recall, except every fourth, which teaches one."""
    pairs = random.Random(0).sample(PAIRS, TURNS)
    facts = [memory for n, (_, memory) in enumerate(pairs) if n % 4]
    return facts, [message if n % 4 else memory for n, (message, memory) in enumerate(pairs)]


def turn(app, text, chat):
    cancel, tokens = Event(), 0
    for event in app.ask(text, chat, cancel=cancel):
        tokens += isinstance(event, Token)
        if tokens == REPLY_TOKENS:
            cancel.set()
        if isinstance(event, Finished):
            return event.first_token_s if tokens > 1 else None  # A reply that needed no model is not timed.
    return None


def settle(app):
    """The user reads the reply, and the background learns from the turn."""
    time.sleep(READING_S)
    while app.store.jobs.waiting("learn") or not app.upkeep.idle:
        time.sleep(0.05)


def ours(facts, messages):
    """The last turns are sent at once and typed, by turns. Also returns the chat, for the peers."""
    times = {False: [], True: []}
    with fresh_app(SharedRuntime()) as seed:
        import_rows(seed, [{"chat": text, "role": "user", "text": text} for text in facts])
        with closing(Assistant(seed.vault, seed.key)) as app:
            app.settings.set("model.chat", catalogue.STARTER.id)
            app.settings.set("model.temperature", 0)
            app.index()
            app.learn()
            chat = app.chats.new()
            for number, text in enumerate(messages):
                if number == TURNS - 2 * TIMED:
                    app.upkeep.background.start()
                if number < TURNS - 2 * TIMED:
                    turn(app, text, chat)
                    continue
                app.upkeep.typing(chat, "")
                settle(app)
                typed = number // 2 % 2 == 1
                for length in range(1, len(text) + 1) if typed else ():
                    app.upkeep.typing(chat, text[:length])
                    time.sleep(SECONDS_A_KEY)
                if seconds := turn(app, text, chat):
                    times[typed].append(seconds)
            history = [
                {"role": m.role, "content": m.text} for m in app.log.messages(chat) if m.role in ("user", "assistant")
            ]
            notes = [[hit.text for hit in app.recall(text, 5, "facts")] for text in messages]
    return times, history, notes


@contextmanager
def llama_server(binaries):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        binaries / "llama-server",
        "-m",
        MODEL,
        "-c",
        "4096",
        "-np",
        "1",
        "-t",
        str(physical_cores()),
        "--port",
        str(port),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(120):
                time.sleep(0.5)
                try:
                    if requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok:
                        break
                except requests.ConnectionError:
                    continue
            yield f"http://127.0.0.1:{port}/v1/chat/completions"
        finally:
            server.kill()


def server_first_token(url, messages):
    started = time.perf_counter()
    requests.post(
        url, json={"messages": messages, "max_tokens": 1, "cache_prompt": True}, timeout=300
    ).raise_for_status()
    return time.perf_counter() - started


def first(binaries):
    facts, messages = script()
    times, history, notes = ours(facts, messages)
    asks = [position for position, message in enumerate(history) if message["role"] == "user"]
    plain, in_system = [], []
    with llama_server(binaries) as url:
        system = [{"role": "system", "content": prompt.SYSTEM}]
        for position in asks[-2 * TIMED :]:
            # As if it had written the last reply itself: only the new message is left to read.
            server_first_token(url, [*system, *history[:position], {"role": "user", "content": ""}])
            plain.append(server_first_token(url, system + history[: position + 1]))
        for position, found in list(zip(asks, notes, strict=True))[-2 * TIMED + 2 :: 5]:
            changing = [{"role": "system", "content": "\n".join([prompt.SYSTEM, *found])}]
            in_system.append(server_first_token(url, changing + history[: position + 1]))
    for name, values in [
        ("Tuckaway, sent at once", times[False]),
        ("Tuckaway, typed", times[True]),
        ("llama-server, no memory", plain),
        ("llama-server, memories in the system prompt", in_system),
    ]:
        report(f"First token, {name} ({len(values)} turns)", spread(values, "s"))
    report("Sent at once, times faster than the system prompt", float(np.median(in_system) / np.median(times[False])))
    report("Typed, as a multiple of llama-server", float(np.median(times[True]) / np.median(plain)))


def bare_decoding(messages):
    """What llama-bench times, on the build that Tuckaway uses: no sampling, and no pipe."""
    bare, rates = llama_engine.LlamaEngine(Event(), MODEL, 4096), []
    for _ in range(5):
        next(bare.generate(messages, 1, 0))
        started = time.perf_counter()
        for token in range(1000, 1064):
            bare._chat.append([token])
        rates.append(64 / (time.perf_counter() - started))
    return float(np.mean(rates))


def generation(binaries):
    runtime = SharedRuntime()
    model = runtime.chat()
    messages = [
        {"role": "user", "content": "The lighthouse stood on the rock. " * 140 + "Write a very long story about it."}
    ]
    rates = []
    for _ in range(5):
        stamps = [time.perf_counter() for _ in model.generate(messages, 64, 0.3, Event())]
        rates.append((len(stamps) - 1) / (stamps[-1] - stamps[0]))
    depth = model.count(messages)
    runtime.stop()
    report(f"Generation at depth {depth}, Tuckaway, tokens a second", float(np.mean(rates)))
    report("Generation, a bare decoding loop on the same library", bare_decoding(messages))
    command = [
        binaries / "llama-bench",
        "-m",
        MODEL,
        "-t",
        str(physical_cores()),
        "-d",
        str(depth),
        "-p",
        "32",
        "-n",
        "64",
        "-r",
        "3",
        "-fa",
        "0,1",
        "-o",
        "json",
    ]
    for row in json.loads(subprocess.run(command, capture_output=True, check=True).stdout):
        report(
            f"llama-bench, {'generation' if row['n_gen'] else '32-token prompt'}, flash attention {row['flash_attn']}",
            row["avg_ts"],
        )


def engine(_):
    """The bare engine, with no memory: a stricter peer where llama-server is built for an older processor."""
    _, messages = script()
    reply = {
        "role": "assistant",
        "content": "That is a good question, and I will try to help you with it as well as I can.",
    }
    history = [message for text in messages for message in ({"role": "user", "content": text}, reply)]
    bare = llama_engine.LlamaEngine(Event(), MODEL, 4096)
    for flash in (llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED, llama_cpp.LLAMA_FLASH_ATTN_TYPE_ENABLED):
        llama_engine._FLASH_ON_CPU = flash
        bare._chat, times = llama_engine._Context(bare._model, 4096, Event(), gpu=False), []
        for position in range(2 * (TURNS - TIMED), 2 * TURNS, 2):
            bare.prefill([*history[:position], {"role": "user", "content": ""}])
            started = time.perf_counter()
            next(bare.generate(history[: position + 1], 1, 0))
            times.append(time.perf_counter() - started)
        stamps = [
            time.perf_counter()
            for _ in bare.generate([*history, {"role": "user", "content": "Write a long story."}], 48, 0)
        ]
        rate = (len(stamps) - 1) / (stamps[-1] - stamps[0])
        report(f"Bare engine, flash attention {flash}", f"first token {spread(times, 's')}; {rate:.1f} tokens a second")


def settings(_):
    """Reading and writing speed for each batch size and thread count."""
    messages = [{"role": "user", "content": "The lighthouse stood on the rock. " * 70 + "Write a long story."}]
    bare, cores = llama_engine.LlamaEngine(Event(), MODEL, 2048), physical_cores()
    for batch, threads in [(64, cores), (256, cores), (512, cores), (256, max(1, cores // 2)), (256, cores * 2)]:
        llama_engine._BATCH = batch
        bare._chat = llama_engine._Context(bare._model, 2048, Event(), gpu=False)
        llama_cpp.llama_set_n_threads(bare._chat.handle, threads, threads)
        started = time.perf_counter()
        stamps = [time.perf_counter() for _ in bare.generate(messages, 24, 0)]
        reads, writes = bare.count(messages) / (stamps[0] - started), (len(stamps) - 1) / (stamps[-1] - stamps[0])
        report(f"Batch {batch}, {threads} threads", f"reads {reads:.0f} and writes {writes:.1f} tokens a second")


def main():
    parts = {part.__name__: part for part in (first, generation, engine, settings)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))


if __name__ == "__main__":
    main()
