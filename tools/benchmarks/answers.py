"""Answers to LongMemEval, with all of its evidence in one store, beside the bare model given the gold evidence.

python -m tools.benchmarks.answers DATA_FOLDER test|tuning MODEL [memory] [gold]

It asks a fixed ten questions of each kind, or for tuning three others. Each line has a question, its answer and a
reply, for a model to mark. The last lines count the replies that have the answer's words, which is a rougher guide.
"""

import random
import re
import sys
from datetime import datetime
from pathlib import Path
from threading import Event

from assistant.chat.events import Token
from assistant.language.english.dates import NUMBER_WORDS
from assistant.language.words import terms
from models import catalogue
from models.protocols import Options, Prompt
from tests.fakes import ScriptedRuntime
from tests.support import Clock, SharedRuntime
from tools.benchmarks.common import fresh_app, read_jsonl, report
from tools.benchmarks.learning import dated_turns

REPLY_TOKENS = 80


def normalised(text):
    """Lower case, without punctuation or articles, and with small numbers as digits."""
    words = re.findall(r"[a-z]+|\d+", text.lower().replace(",", ""))
    return " " + " ".join(str(NUMBER_WORDS.get(word, word)) for word in words if word not in ("a", "an", "the")) + " "


def has_the_answer(row, reply):
    """Many answers are sentences, so three quarters of the words that they add to the question will do."""
    added = terms(normalised(re.sub(r"\(.*?\)", "", str(row["answer"])))) - terms(normalised(row["question"]))
    has_most = bool(added) and len(added & terms(normalised(reply))) >= 0.75 * len(added)
    return has_most or normalised(str(row["answer"])) in normalised(reply)


def sample(rows, half):
    chosen = []
    for kind in sorted({row["question_type"] for row in rows}):
        of_kind = [row for row in rows if row["question_type"] == kind]
        random.Random(12).shuffle(of_kind)
        chosen += of_kind[:10] if half == "test" else of_kind[10:13]
    # There are only nine questions with no answer, so one more of the largest kind makes 70.
    return chosen + [row for row in rows if row["question_type"] == "temporal-reasoning" and row not in chosen][-1:]


def with_memory(app, row):
    cancel, tokens = Event(), 0
    for event in app.ask(row["question"], temporary=True, cancel=cancel):
        tokens += isinstance(event, Token)
        if tokens == REPLY_TOKENS:
            cancel.set()
    return event.reply


def with_gold(app, row):
    history = "\n".join(f"[{turn['at'][:10]}] {turn['role']}: {turn['text']}" for turn in dated_turns(row))
    content = f"Our earlier chats:\n{history}\n\nToday is {row['question_date']}. Answer briefly: {row['question']}"
    messages = [{"role": "system", "content": "You are a helpful assistant."}, {"role": "user", "content": content}]
    pieces = app.runtime.chat().generate(Prompt(messages), Options(REPLY_TOKENS, temperature=0), Event())
    return "".join(piece.text for piece in pieces if isinstance(piece, Token))


def main():
    folder, half, model, *ways = sys.argv[1:]
    rows, ways = read_jsonl(Path(folder) / "longmemeval_evidence.jsonl"), ways or ["memory", "gold"]
    real, clock = SharedRuntime(model=catalogue.CHAT_MODELS[model]), Clock()
    runtime = ScriptedRuntime(real.encoders())  # The tagger learns alone: the chat model would take hours.
    with fresh_app(runtime, [turn for row in rows for turn in dated_turns(row) if "memory" in ways], clock) as app:
        app.index()
        app.learn()
        runtime.model = real.chat()
        app.settings.set("model.temperature", 0)
        for way in ways:
            right = []
            for row in sample(rows, half):
                clock.now = datetime.strptime(row["question_date"], "%Y/%m/%d (%a) %H:%M").timestamp()
                reply = {"memory": with_memory, "gold": with_gold}[way](app, row)
                right.append(has_the_answer(row, reply))
                cells = way, row["question_id"], row["question_type"], row["question"], row["answer"], reply
                print(*(" ".join(str(cell).split()) for cell in cells), sep="\t", flush=True)
            report(f"Replies with the answer's words, {way}", f"{sum(right)} of {len(right)}")
    real.stop()


if __name__ == "__main__":
    main()
