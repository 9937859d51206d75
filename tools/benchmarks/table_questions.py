"""Questions on an attached table. Code answers them, so no chat model runs.

python -m tools.benchmarks.table_questions test|tuning

A total must stand in bold. For a question on one row, the reply must give one row, which has the answer.
"""

import re
import sys
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

from tests.fakes import ScriptedRuntime
from tests.support import Clock, SharedRuntime
from tools.benchmarks.common import fresh_app, read_tsv, report


def is_right(kind, reply, answer):
    bold, rows = re.findall(r"\*\*(.*?)\*\*", reply), re.findall(r"(?m)^- (.*)", reply.replace("\\", ""))
    if kind in ("sum", "count", "average"):
        figures = [figure for each in bold for figure in re.findall(r"\d+(?:\.\d+)?", each.replace(",", ""))]
        return any(abs(Decimal(figure) - abs(Decimal(answer))) <= Decimal("0.01") for figure in figures[:1])
    return answer in bold or (len(rows) == 1 and f": {answer} · " in f"{rows[0]} · ")


def main():
    half, real, marks, chats = sys.argv[1], SharedRuntime(), defaultdict(list), {}
    folder = Path(__file__).with_name("tables") / half
    with fresh_app(ScriptedRuntime(real.encoders()), clock=Clock("2026-01-15T12:00:00")) as app:
        for name, kind, question, answer in read_tsv(folder / "questions.tsv"):
            chats[name] = chats.get(name) or app.attach_documents([folder / name], None)
            reply = list(app.ask(question, chats[name]))[-1].reply
            marks["One row" if kind == "row" else "One total"].append(right := is_right(kind, reply, answer))
            if half == "tuning" and not right:
                print(f"{question} [{kind}: {answer}]\n    {reply[:170]!r}")
    for kind, each in marks.items():
        report(kind, f"{sum(each)} of {len(each)}")
    real.stop()


if __name__ == "__main__":
    main()
