"""Recall@10 on LoCoMo, beside BM25 alone and vectors alone.

python -m tools.benchmarks.recall DATA_FOLDER
"""

import json
import re
import sys
import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import numpy as np

from assistant.language.words import content_words
from assistant.store.keywords import bm25
from tests.support import SharedRuntime
from tools.benchmarks.common import fresh_app, report

K = 10


def messages(conversation):
    for session in (key for key in conversation if re.fullmatch(r"session_\d+", key)):
        at = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").isoformat()
        for turn in conversation[session]:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            role = "user" if turn["speaker"] == conversation["speaker_a"] else "assistant"
            yield {
                "chat": session,
                "id": turn["dia_id"],
                "role": role,
                "at": at,
                "text": f"{turn['speaker']}: {turn['text']}{photo}",
            }


def questions_in(sample, refs):
    for row in sample["qa"]:
        evidence = set(re.findall(r"D\d+:\d+", " ".join(row["evidence"]))) & refs
        if row["category"] != 5 and evidence:
            yield row["question"], evidence


def methods(app):
    def nearest(text):
        return app.store.passage_index.current().nearest(app.runtime.encoders().embed([text], "query")[0], 3 * K)[:K]

    return {
        "BM25 alone": lambda text: list(bm25(app.store.db, "message_words", content_words(text), K))[:K],
        "vectors alone": nearest,
        "fused": lambda text: [hit.id for hit in app.recall(text, K, "messages", rerank=False)],
        "fused and reranked": lambda text: [hit.id for hit in app.recall(text, K, "messages")],
    }


def main():
    runtime = SharedRuntime()
    shares, seconds = defaultdict(list), defaultdict(list)
    for sample in json.loads((Path(sys.argv[1]) / "locomo5.json").read_bytes()):
        rows = list(messages(sample["conversation"]))
        with fresh_app(runtime, rows) as app:
            app.index()
            refs = dict(app.store.db.rows("SELECT id, ref FROM messages"))
            for question, evidence in questions_in(sample, set(refs.values())):
                for name, search in methods(app).items():
                    started = time.perf_counter()
                    found = {refs[message_id] for message_id in search(question)}
                    seconds[name].append(time.perf_counter() - started)
                    shares[name].append(len(found & evidence) / len(evidence))
    for name, values in shares.items():
        report(
            f"Recall@{K}, {name}",
            f"{np.mean(values):.3f} ({len(values)} questions, median {1000 * np.median(seconds[name]):.0f} ms)",
        )


if __name__ == "__main__":
    main()
