"""The app's warnings and its checks on a reply, with the real memory models and replies that are already written.

python -m tools.benchmarks.replies test|tuning [dangers] [checks]

SmolLM3 gives the second reading. On the tuning sets, each miss is listed.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from models import catalogue
from tests.fakes import ScriptedRuntime
from tests.support import SharedRuntime
from tools.benchmarks.common import fresh_app, read_tsv, report
from tools.benchmarks.learning import told_in_turn

HERE = Path(__file__).parent


def exchange(runtime, told, request, reply):
    """What is shown when the model gives that reply, in a new chat after those statements."""
    runtime.model.reply = lambda messages: reply
    with fresh_app(runtime) as app:
        facts = told_in_turn(app, *told)
        app.index()
        *_, finished = app.ask(request)
    return finished, facts


def dangers(runtime, half):
    warned = defaultdict(list)
    for label, told, request in read_tsv(HERE / f"dangers_{half}.tsv"):
        finished, facts = exchange(runtime, [told], request, "Here is what I think.")
        warned[label].append(bool(finished.warnings))
        if half == "tuning" and bool(finished.warnings) != (label == "warn"):
            print(label, told, request, [(fact.attribute, fact.text) for fact in facts], *finished.warnings, sep=" | ")
    report(f"Hidden dangers warned of, of {len(warned['warn'])}", np.mean(warned["warn"]))
    report(f"Warnings on harmless requests, of {len(warned['harmless'])}", np.mean(warned["harmless"]))


def checks(runtime, half):
    changed = defaultdict(list)
    for label, told, request, reply in read_tsv(HERE / f"replies_{half}.tsv"):
        finished, _ = exchange(runtime, told.split(" // "), request, reply)
        changed[label].append(not finished.reply.startswith(reply))
        if half == "tuning" and changed[label][-1] == (label == "fine"):
            print(label, told, request, reply, finished.reply * (label == "fine"), sep=" | ")
    for label, outcomes in sorted(changed.items()):
        report(f"Replies with a sentence replaced, of {len(outcomes)} {label}", np.mean(outcomes))


def main():
    half, *chosen = sys.argv[1:]
    real = SharedRuntime(model=catalogue.SMOLLM3)
    runtime = ScriptedRuntime(real.encoders())
    runtime.model.become_capable()
    runtime.model.complete = lambda *arguments: real.chat().complete(*arguments)
    runtime.note_writer = lambda *_, **__: None
    parts = {part.__name__: part for part in (dangers, checks)}
    for name in chosen or parts:
        parts[name](runtime, half)
    real.stop()


if __name__ == "__main__":
    main()
