"""Time to the first token deep in a chat, beside llama-server with no memory and no tools.

    python -m tools.benchmarks.waiting (smollm3-3b | smollm2-360m) LLAMA_SERVER
    python -m tools.benchmarks.waiting (smollm3-3b | smollm2-360m) erasure

After 20 turns, messages are typed at 40 words a minute or sent at once, by turns. The peer gets the same chat, has
read all of it but the new message, and is timed straight after each of Tuckaway's turns, so both see the same machine.
Last come a few paragraphs, each pasted under a request and sent at once.

`erasure` times a new chat's first token just before an erasure, and 30 idle seconds after it.
"""

import sys
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from threading import Event

import numpy as np

from assistant.app import Assistant
from assistant.chat.events import Finished, Token
from assistant.store.visibility import SCREEN
from assistant.types import ErasureRequest
from models import catalogue
from tests.support import SharedRuntime
from tools.benchmarks.common import fresh_app, read_tsv, report, spread
from tools.benchmarks.generation import TASKS
from tools.benchmarks.peer import running

UNTIMED, REPLY_TOKENS = 20, 20
SECONDS_A_KEY = 60 / (40 * 5)
READING_S = 2
SYSTEM = {"role": "system", "content": "You are a friendly assistant."}


def script():
    """What the user said before, and messages that each have a memory to recall. Every fourth teaches one instead."""
    pairs = read_tsv(Path(__file__).with_name("waiting.tsv"))
    facts = [memory for number, (_, memory) in enumerate(pairs) if number % 4]
    return facts, [message if number % 4 else memory for number, (message, memory) in enumerate(pairs)]


def send(app, text, chat):
    """Seconds to the first token, or None for a reply that needed no model."""
    cancel, tokens = Event(), 0
    for event in app.ask(text, chat, cancel=cancel):
        tokens += isinstance(event, Token)
        if tokens == REPLY_TOKENS:
            cancel.set()
        if isinstance(event, Finished):
            return event.first_token_s if tokens > 1 else None
    return None


def settle(app, chat):
    """The user reads the reply, and the background learns from the turn."""
    app.read_ahead(chat, "")
    time.sleep(READING_S)
    while app.store.jobs.waiting("learn") or not app.upkeep.idle:
        time.sleep(0.05)


def type_out(app, text, chat):
    for length in range(1, len(text) + 1):
        app.read_ahead(chat, text[:length])
        time.sleep(SECONDS_A_KEY)


def time_the_peer(peer, app, chat):
    """On the chat's latest message."""
    turns = [message for message in app.log.messages(chat, audience=SCREEN) if message.role in ("user", "assistant")]
    *history, asked, _ = [SYSTEM, *({"role": turn.role, "content": turn.text} for turn in turns)]
    list(peer.stream([*history, {"role": "user", "content": ""}], 1))
    started = time.perf_counter()
    return [time.perf_counter() - started for _ in peer.stream([*history, asked], 2)][0]


def measure(app, peer, messages):
    times, chat = defaultdict(list), app.chats.new()
    for text in messages[:UNTIMED]:
        send(app, text, chat)
    app.start_upkeep()
    settle(app, chat)
    timed = [("sent at once" if number % 3 == 2 else "typed", text) for number, text in enumerate(messages[UNTIMED:])]
    for way, text in timed + [("a pasted paragraph", text) for text in TASKS["quoting or editing"]]:
        if way == "typed":
            type_out(app, text, chat)
        seconds = send(app, text, chat)
        settle(app, chat)
        if seconds:
            times[way].append((seconds, time_the_peer(peer, app, chat)))
            print(
                f"  {way}: {seconds:.2f} s, peer {times[way][-1][1]:.2f} s: {text[:60]!r}", file=sys.stderr, flush=True
            )
    return times


def around_an_erasure(app, messages):
    def first_token(text):
        seconds = send(app, text, None)
        settle(app, None)
        return seconds

    app.start_upkeep()
    settle(app, None)
    for text, fact in zip(messages[1:4], app.read_card(), strict=False):
        before = first_token(text)
        app.erase_now(app.preview_erasure(ErasureRequest([fact.id], chats=[app.list_chats()[0].id])).plan)
        time.sleep(30)
        report("First token before and after an erasure", f"{before:.2f} s, {first_token(text):.2f} s")


def main():
    model = catalogue.CHAT_MODELS[sys.argv[1]]
    facts, messages = script()
    runtime = SharedRuntime()
    with fresh_app(runtime, [{"chat": text, "role": "user", "text": text} for text in facts]) as seed:
        seed.index()
        seed.learn()
        runtime.encoders().close()
        seed.settings.set("model.chat", model.id)
        seed.settings.set("model.temperature", 0)
        if sys.argv[2] == "erasure":
            with closing(Assistant(seed.vault, seed.key)) as app:
                return around_an_erasure(app, messages)
        with (
            closing(Assistant(seed.vault, seed.key)) as app,
            running(sys.argv[2], SharedRuntime(model=model).path) as peer,
        ):
            times = measure(app, peer, messages)
    for way, pairs in times.items():
        ours, theirs = zip(*pairs, strict=True)
        report(f"First token, {way} ({len(pairs)} turns)", f"{spread(ours, 's')}; peer {spread(theirs, 's')}")
        report("  as a multiple of the peer", float(np.median(ours) / np.median(theirs)))
    return None


if __name__ == "__main__":
    main()
