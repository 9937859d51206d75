"""Whole conversations with SmolLM3, a few days after each life in lives/.

python -m tools.benchmarks.conversation test|tuning [LIFE...]    prints the transcript, for a model to mark
python -m tools.benchmarks.conversation recall [LIFE...]         the tuning questions that have key words
python -m tools.benchmarks.conversation score MARKS_FILE         counts the marks, as lives/README.md describes
"""

import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from assistant.chat.events import Token
from models import catalogue
from tests.fakes import ScriptedRuntime
from tests.support import Clock, SharedRuntime, say
from tools.benchmarks.common import fresh_app, read_tsv, report
from tools.benchmarks.life_scores import read_life
from tools.benchmarks.lives import tell

LIVES = Path(__file__).with_name("lives")
DAYS_LATER = 3


@contextmanager
def lived(real, half, name):
    """The app, a few days after a life."""
    clock, runtime = Clock(), ScriptedRuntime(real.encoders())
    with fresh_app(runtime, clock=clock) as app:
        tell(app, clock, read_life(LIVES / half / f"{name}.txt")[0])  # The tagger learns alone, which is quick.
        app.index()
        clock.advance(days=DAYS_LATER)
        runtime.model, runtime.note_writer = real.chat(), lambda *_, **__: None
        yield app


def converse(real, half, name):
    chats = {}
    with lived(real, half, name) as app:
        for number, (chat, kind, text) in enumerate(read_tsv(LIVES / "questions" / half / f"{name}.tsv"), 1):
            turn = say(app, text, chats.get(chat))
            chats[chat] = turn.chat
            show(f"{name}.{number} {kind}, chat {chat}", text, turn.events, explain=half == "tuning")


def recall(real, name):
    with lived(real, "tuning", name) as app:
        for number, (text, keys) in enumerate(read_tsv(LIVES / "recall" / f"{name}.tsv"), 1):
            show(f"{name}.{number} answer: {keys}", text, list(app.ask(text, temporary=True)), explain=True)


def show(title, text, events, *, explain):
    finished = events[-1]
    print(f"\n## {title}\nUser: {text}\nAssistant: {finished.reply}")
    print(*(f"The app's warning: {each}\n" for each in finished.warnings), sep="", end="", flush=True)
    if explain:
        written = "".join(event.text for event in events if isinstance(event, Token))
        print(*(f"  (given: {hit.text})\n" for hit in finished.used), sep="", end="")
        print(f"  (written: {written})\n" * (written.strip() != finished.reply), end="", flush=True)


def score(path):
    rows = read_tsv(path)
    marks = Counter(mark for _, _, mark, _ in rows)
    report(f"Of {len(rows)} turns", ", ".join(f"{marks[mark]} {mark}" for mark in ("good", "weak", "wrong")))
    for kind, fault in (("unknown", "invented"), ("known", "denied")):
        faults = [each for _, of_kind, _, each in rows if of_kind == kind]
        report(f"Questions that are {kind}, marked as {fault}", f"{faults.count(fault)} of {len(faults)}")


def main():
    half, *chosen = sys.argv[1:]
    if half == "score":
        return score(chosen[0])
    real = SharedRuntime(model=catalogue.SMOLLM3)
    folder = LIVES / "recall" if half == "recall" else LIVES / "questions" / half
    for name in chosen or sorted(path.stem for path in folder.iterdir()):
        recall(real, name) if half == "recall" else converse(real, half, name)
    return real.stop()


if __name__ == "__main__":
    main()
