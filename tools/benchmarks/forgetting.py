"""What Forget offers and ticks, with each case's sentences in chats of their own among everyday ones.

python -m tools.benchmarks.forgetting (tuning | test) [smollm3]
"""

import sys
from collections import Counter
from pathlib import Path

from assistant.types import ErasureRequest
from models import catalogue
from tests.support import SharedRuntime
from tools.benchmarks.common import fresh_app, read_cases, read_tsv, report

HERE = Path(__file__).parent
EVERYDAY = [row[-1] for row in read_tsv(HERE / "waiting.tsv")]


def measure(runtime, half):
    counts = Counter()
    for case in read_cases(HERE / f"forgetting_{half}.tsv"):
        said = [(each.text, each.by_user) for each in case.sentences] + [(text, True) for text in EVERYDAY]
        rows = [{"chat": text, "role": "user" if by_user else "assistant", "text": text} for text, by_user in said]
        with fresh_app(runtime, rows) as app:
            fact = app.add_fact(case.fact, keep_secrets=True)
            app.index()
            passages = app.preview_erasure(ErasureRequest([fact.id])).passages
        offered = {cut.place.row for each in passages for cut in each.cuts if each.kind != "title"}
        ticked = {cut.place.row for each in passages for cut in each.cuts if each.kind != "title" and each.sure}
        counts["everyday ticked"] += sum(row > len(case.sentences) for row in ticked)
        for row, each in enumerate(case.sentences, 1):
            counts.update(
                {
                    (each.reveals, "all"): 1,
                    (each.reveals, "offered"): row in offered,
                    (each.reveals, "ticked"): row in ticked,
                }
            )
            if half == "tuning" and (row in ticked) != each.reveals:
                print(
                    "offered" if row in offered else "missed",
                    each.reveals,
                    case.fact,
                    each.text,
                    sep=" | ",
                    file=sys.stderr,
                )
    for reveals, name in ((True, "Revealing passages"), (False, "Look-alikes")):
        for what in ("offered", "ticked"):
            report(f"{name} {what}, of {counts[reveals, 'all']}", counts[reveals, what] / counts[reveals, "all"])
    report("Everyday messages ticked", counts["everyday ticked"])


if __name__ == "__main__":
    measure(SharedRuntime(model=catalogue.SMOLLM3 if sys.argv[2:] else catalogue.STARTER), sys.argv[1])
