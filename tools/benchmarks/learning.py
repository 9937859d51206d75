"""Fact detection, junk, grounding, updates and backlog speed, through the real learning queue.

python -m tools.benchmarks.learning DATA_FOLDER [msc] [junk] [decode] [updates] [pairs]
"""

import os
import sys
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from assistant.language.words import names, numbers, terms, words
from assistant.store.visibility import MEMORY, SCREEN
from tests.support import SharedRuntime, import_rows
from tools.benchmarks.common import fresh_app, read_jsonl, read_tsv, report

MSC_DIALOGUES = int(os.environ.get("MSC_DIALOGUES", "1000"))


def ungrounded(app):
    """Facts with a name or number that is neither in their source nor in the turns just before it."""
    count = 0
    for fact in app.facts.everything():
        sources = [(source.chat_id, source.message_id) for source in app.facts.sources(fact.id)]
        context = " ".join(
            m.text for chat, last in sources for m in app.log.messages(chat, before=last + 1, limit=5, audience=SCREEN)
        )
        known_names = set(words(" ".join(names(fact.text)))) <= set(words(context))
        count += not known_names or not set(numbers(fact.text)) <= set(numbers(context))
    return count


def detected_refs(app):
    return {source.ref for fact in app.facts.everything() for source in app.facts.sources(fact.id)}


def msc(runtime, data):
    """Each speaker is the user once, in a store of their own."""
    counts, seconds = Counter(), 0.0
    for row in read_jsonl(data / "msc_valid.jsonl")[:: 1000 // MSC_DIALOGUES]:
        for speaker in ("bot_0", "bot_1"):
            turns = list(enumerate(row["dialog"]))
            rows = [
                {
                    "chat": "c",
                    "id": str(n),
                    "role": "user" if turn["id"] == speaker else "assistant",
                    "text": turn["text"],
                }
                for n, turn in turns
            ]
            with fresh_app(runtime, rows) as app:
                started = time.perf_counter()
                counts["messages"] += app.learn()[0]
                seconds += time.perf_counter() - started
                detected = detected_refs(app)
                counts["ungrounded"] += ungrounded(app)
            counts.update(
                (str(n) in detected, bool(turn["persona_text"])) for n, turn in turns if turn["id"] == speaker
            )
    report("MSC turns", counts["messages"])
    report("MSC precision", counts[True, True] / (counts[True, True] + counts[True, False]))
    report("MSC recall", counts[True, True] / (counts[True, True] + counts[False, True]))
    report("Ungrounded facts", counts["ungrounded"])
    report("Backlog, messages a second", counts["messages"] / seconds)


def junk(runtime, data):
    requests = [row for row in read_jsonl(data / "requests.jsonl") if row["split"] == "val"]
    for source in sorted({row["source"] for row in requests}):
        texts = [row["text"] for row in requests if row["source"] == source]
        with fresh_app(
            runtime, [{"chat": str(n), "id": str(n), "role": "user", "text": text} for n, text in enumerate(texts)]
        ) as app:
            app.learn()
            report(f"Junk rate, {source}", len(detected_refs(app)) / len(texts))


def told_in_turn(app, *texts):
    for day, text in enumerate(texts, 1):
        import_rows(
            app,
            [
                {
                    "chat": str(day),
                    "id": str(day),
                    "role": "user",
                    "at": (datetime(2024, 1, 1) + timedelta(days=day)).isoformat(),
                    "text": text,
                }
            ],
        )
        app.learn()
    return app.facts.everything()


def decode(runtime, data):
    rows = [row for row in read_jsonl(data / "decode_pairs.jsonl") if not row["contradiction"]]
    outdated = 0
    for row in rows:
        with fresh_app(runtime) as app:
            outdated += any(fact.replaced_by for fact in told_in_turn(app, row["earlier"], row["later"]))
    report(f"DECODE non-contradictions that outdate a fact, of {len(rows)}", outdated / len(rows))


def dated_turns(row):
    for number, session in enumerate(row["evidence_sessions"]):
        at = datetime.strptime(session["date"], "%Y/%m/%d (%a) %H:%M").isoformat()
        for position, turn in enumerate(session["turns"]):
            chat = f"{row['question_id']}-{number}"
            yield {"chat": chat, "id": f"{chat}-{position}", "role": turn["role"], "at": at, "text": turn["content"]}


def updates(runtime, data):
    """The newer value is the answer's words that the newest session has. Yes-or-no answers have none."""
    scored = kept = superseded = 0
    for row in read_jsonl(data / "longmemeval_evidence.jsonl"):
        if row["question_type"] != "knowledge-update":
            continue
        turns = list(dated_turns(row))
        newest = [
            turn for turn in turns if turn["at"] == max(other["at"] for other in turns) and turn["role"] == "user"
        ]
        value = terms(str(row["answer"])) & terms(" ".join(turn["text"] for turn in newest))
        value = value - terms(row["question"]) or value
        if value:
            with fresh_app(runtime, turns) as app:
                app.learn()
                current = app.facts.current(MEMORY)
                scored += 1
                kept += any(len(value & terms(fact.text)) > len(value) / 2 for fact in current)
                superseded += any(fact.replaced_by for fact in app.facts.everything())
    report(f"Knowledge updates with the newer value in a current fact, of {scored}", kept / scored)
    report("Of the same, those that also outdated a fact", superseded / scored)


def pairs(runtime, data):
    """Right means the whole outcome: one fact with two sources, the earlier one replaced, or both current."""
    outcomes = Counter()
    for label, earlier, later in read_tsv(Path(__file__).with_name("update_pairs.tsv")):
        with fresh_app(runtime) as app:
            facts = told_in_turn(app, earlier, later)
            refs = [{source.ref for source in app.facts.sources(fact.id)} for fact in facts]
            outcome = "new"
            if set().union(*refs) != {"1", "2"}:
                outcome = "not learned"
            elif any(fact.replaced_by for fact in facts):
                outcome = "update"
            elif {"1", "2"} in refs:
                outcome = "duplicate"
            outcomes[label, outcome] += 1
    report(
        f"Update pairs right, of {outcomes.total()}",
        sum(n for (label, got), n in outcomes.items() if label == got) / outcomes.total(),
    )
    report("Wanted and got", dict(outcomes))


def main():
    runtime = SharedRuntime()
    parts = {part.__name__: part for part in (msc, junk, decode, updates, pairs)}
    for name in sys.argv[2:] or parts:
        parts[name](runtime, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
