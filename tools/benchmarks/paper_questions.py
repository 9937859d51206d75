"""Whether a question gets its passage: in one language, across two, and after an earlier question.

python -m tools.benchmarks.paper_questions test|tuning
"""

import sys
from collections import defaultdict
from pathlib import Path

from tests.assistant.documents.files import add
from tests.fakes import ScriptedRuntime
from tests.support import SharedRuntime, planned
from tools.benchmarks.common import fresh_app, read_tsv, report


def main():
    half, real, marks = sys.argv[1], SharedRuntime(), defaultdict(list)
    folder, runtime = Path(__file__).with_name("papers") / half, ScriptedRuntime(real.encoders())
    runtime.model.parameters = 3_000_000_000
    with fresh_app(runtime) as app:
        add(app, *folder.glob("*.md"))
        for kind, earlier, question, name, words in read_tsv(folder / "questions.tsv"):
            chat = None
            if earlier:  # Its reply repeats the best passage, as a model's would.
                given = planned(app, None, earlier).consulted.passages
                runtime.model.reply = lambda _, given=given: given[0].text if given else "I do not know."
                chat = list(app.ask(earlier))[0].chat_id
            given = planned(app, chat, question).consulted.passages
            right = any(words in hit.text for hit in given) if name != "-" else not given
            if kind == "follow-up":  # Another paper's passage beside it could be taken for the answer.
                right = right and all(Path(hit.file).name == name for hit in given)
            marks[kind].append(right)
            if half == "tuning" and not right:
                print(f"{kind}: {earlier} / {question} [{words}]", [hit.with_heading[:50] for hit in given])
    for kind, each in marks.items():
        report(kind, f"{sum(each)} of {len(each)}")
    real.stop()


if __name__ == "__main__":
    main()
