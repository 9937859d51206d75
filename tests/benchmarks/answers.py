"""Right answers from the starter on LongMemEval's single-session-user questions, with all evidence in one store.

python -m tests.benchmarks.answers DATA_FOLDER [memory] [none] [gold]
"""

import re
import sys
from pathlib import Path
from threading import Event

from assistant import prompt
from assistant.events import Token
from assistant.memory.records import Hit
from assistant.text.dates import NUMBER_WORDS
from tests.benchmarks.common import fresh_app, read_jsonl, report
from tests.benchmarks.learning import dated_turns
from tests.support import SharedRuntime

REPLY_TOKENS = 64


def normalised(text):
    """Lower case, without punctuation or articles, and with small numbers as digits."""
    words = re.findall(r"[a-z]+|\d+", text.lower().replace(",", ""))
    return " " + " ".join(str(NUMBER_WORDS.get(word, word)) for word in words if word not in ("a", "an", "the")) + " "


def with_memory(app, row):
    cancel, pieces = Event(), []
    for event in app.ask(row["question"], temporary=True, cancel=cancel):
        if isinstance(event, Token):
            pieces.append(event.text)
        if len(pieces) == REPLY_TOKENS:
            cancel.set()
    return "".join(pieces)


def with_notes(app, row, texts):
    content = prompt.user_content(
        row["question"], [Hit("message", 0, text, app.store.clock(), 0) for text in texts], None
    )
    messages = [prompt.system_message("", "", "", None), {"role": "user", "content": content}]
    return "".join(app.runtime.chat().generate(messages, REPLY_TOKENS, 0, Event()))


def main():
    rows = read_jsonl(Path(sys.argv[1]) / "longmemeval_evidence.jsonl")
    asked = [row for row in rows if row["question_type"] == "single-session-user"]
    ways = {
        "memory": with_memory,
        "none": lambda app, row: with_notes(app, row, []),
        "gold": lambda app, row: with_notes(app, row, [turn["text"] for turn in dated_turns(row)]),
    }
    chosen = sys.argv[2:] or list(ways)
    with fresh_app(SharedRuntime(), [turn for row in rows for turn in dated_turns(row)] * ("memory" in chosen)) as app:
        app.settings.set("model.temperature", 0)
        app.index()
        app.learn()
        for name in chosen:
            right = sum(normalised(str(row["answer"])) in normalised(ways[name](app, row)) for row in asked)
            report(f"Right answers of {len(asked)}, {name}", right / len(asked))


if __name__ == "__main__":
    main()
