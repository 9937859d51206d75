"""Large encrypted stores, which are built once and kept, each with its key beside it.

They are synthetic. 2,000 of MSC's turns and 2,000 of its persona notes are embedded. Each message or fact is one of
them with a made-up name added, and its vector plus noise. There is one fact for every ten messages.
"""

import json
import random
import shutil
import tempfile
import time
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from assistant.store.binary_index import quantised
from assistant.store.vault import Vault
from models import catalogue
from tests.support import SharedRuntime, new_vault
from tools.benchmarks.common import read_jsonl, report

EMBEDDED = 2000
LONG_CHAT = 5000
BATCH = 5000
CHAT = 40


@cache
def texts_in(data):
    turns = [turn for row in read_jsonl(Path(data) / "msc_valid.jsonl") for turn in row["dialog"]]
    return {
        "messages": [turn["text"] for turn in turns],
        "facts": [turn["persona_text"] for turn in turns if turn["persona_text"]],
    }


def kept(data, folder, messages):
    """The vault and its key. The key is written last, so a store that was cut short is built again."""
    home, key_file = Path(folder, f"messages-{messages}"), Path(folder, f"messages-{messages}.key")
    if not key_file.exists():
        shutil.rmtree(home, ignore_errors=True)
        Path(folder).mkdir(parents=True, exist_ok=True)
        vectors, started = _vectors(data, Path(folder, "vectors.npz")), time.perf_counter()
        vault, key = new_vault(home)
        with closing(vault.open(key, time.time)) as store:
            _fill(store, messages, texts_in(data), vectors)
        key_file.write_text(key.hex())
        report(f"Building a store of {messages} messages, s", time.perf_counter() - started)
    return Vault(home), bytes.fromhex(key_file.read_text())


@contextmanager
def copy_of(vault):
    """For a benchmark that changes the store."""
    with tempfile.TemporaryDirectory() as folder:
        yield Vault(shutil.copytree(vault.home, Path(folder, "home")))


def _vectors(data, path):
    if not path.exists():
        with closing(SharedRuntime().encoders()) as encoders:
            np.savez(
                path, **{kind: encoders.embed(each[:EMBEDDED], "passage") for kind, each in texts_in(data).items()}
            )
    return dict(np.load(path))


def _fill(store, messages, texts, vectors):
    rng, noise, db, now = random.Random(0), np.random.default_rng(0), store.db, time.time()

    def samples(kind, count):
        rows = rng.choices(range(EMBEDDED), k=count)
        moved = vectors[kind][rows] + 0.008 * noise.standard_normal((count, vectors[kind].shape[1]), np.float32)
        names = ("".join(rng.choices("bcdfglmnprstvz", k=3)).title() + rng.choice(["ana", "iro", "eth"]) for _ in rows)
        named = [f"{texts[kind][row]} With {name}." for row, name in zip(rows, names, strict=True)]
        return named, moved / np.linalg.norm(moved, axis=1, keepdims=True)

    store.settings.set("model.chat", catalogue.STARTER.id)
    with db.transaction():
        store.fact_index.reset(vectors["facts"].shape[1])
    for first in range(0, messages, BATCH):
        (said, said_vectors), rows = samples("messages", BATCH), []
        with db.transaction():
            for number, text in enumerate(said, first):
                at = now - (messages - number) * 300
                if number == 0 or (number >= LONG_CHAT and number % CHAT == 0):
                    chat = store.log.new_chat(updated_at=at, title=text[:48])
                rows.append((number + 1, chat, ("user", "assistant")[number % 2], at, text))
            db.write(
                "INSERT INTO messages (id, chat_id, role, at, text) SELECT"
                " value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4 FROM json_each(?)",
                json.dumps(rows),
            )
            with db.exclusive() as connection:
                connection.executemany(
                    "INSERT INTO passages (message_id, start, stop, vector) VALUES (?, 0, ?, ?)",
                    zip(
                        range(first + 1, first + BATCH + 1),
                        map(len, said),
                        map(bytes, quantised(said_vectors)),
                        strict=True,
                    ),
                )
    for _ in range(0, messages, BATCH):
        with db.transaction():
            for text, vector in zip(*samples("facts", BATCH // 10), strict=True):
                fact = store.facts.insert(text, "preference", now, barred=False)
                store.fact_index.add(fact, vector)
                store.facts.add_source(fact, rng.randrange(LONG_CHAT, messages) | 1, (0, 12), now)
