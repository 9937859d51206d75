"""The router's choice of tools, needless changes to memory, and two-step recall.

python -m tools.benchmarks.tools DATA_FOLDER
"""

import sys
from datetime import datetime
from pathlib import Path

from assistant.language import english
from assistant.tools.registry import TOOLS
from assistant.tools.router import route
from tests.support import SharedRuntime, planned
from tools.benchmarks.common import fresh_app, read_jsonl, read_tsv, report

HERE = Path(__file__).parent
CHANGES_MEMORY = [tool.name for tool in TOOLS.values() if tool.changes_memory]


def main():
    runtime = SharedRuntime()

    def tool(text):
        call = route(text, english.date_answer(text, datetime.now()), runtime.encoders())
        return TOOLS[call.name].name if call else "none"

    rows = read_tsv(HERE / "tool_requests.tsv")
    report(f"Right tool, of {len(rows)}", sum(tool(text) == wanted for wanted, text in rows) / len(rows))
    requests = [row["text"] for row in read_jsonl(Path(sys.argv[1]) / "requests.jsonl") if row["split"] == "val"]
    report(
        f"Needless changes to memory, of {len(requests)}",
        sum(tool(text) in CHANGES_MEMORY for text in requests) / len(requests),
    )
    rows = read_tsv(HERE / "two_step.tsv")
    told = [{"chat": fact, "id": fact, "role": "user", "text": fact} for _, *facts in rows for fact in facts]
    with fresh_app(runtime, told) as app:
        app.index()
        app.learn()
        both = 0
        for question, *facts in rows:
            hits = [use.hit for use in planned(app, None, question).uses]
            refs = {hit.ref for hit in hits} | {
                s.ref for hit in hits if hit.kind == "fact" for s in app.facts.sources(hit.id)
            }
            both += set(facts) <= refs
    report(f"Both facts in the prompt, of {len(rows)}", both / len(rows))


if __name__ == "__main__":
    main()
