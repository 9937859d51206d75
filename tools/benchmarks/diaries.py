"""Totals and lists, from messages as hurried people type them, and from Memora.

python -m tools.benchmarks.diaries test|tuning                           the lives in diaries_*.tsv
python -m tools.benchmarks.diaries test|tuning DATA_FOLDER weekly|monthly   Memora, imported and read by the tagger
python -m tools.benchmarks.diaries scale                                 a total over 10,000 and 100,000 events

Code words these answers, whichever chat model there is. A question that it leaves to the model counts as a miss.
On the tuning sets, each miss is listed.
"""

import random
import re
import sys
import time
from collections import defaultdict
from datetime import date, datetime, timedelta
from itertools import groupby
from pathlib import Path

import numpy as np

from assistant.language.days import long_date
from assistant.language.words import terms
from assistant.store.events import EventNote
from assistant.store.visibility import SCREEN
from tests.fakes import ScriptedRuntime
from tests.support import Clock, SharedRuntime, say
from tools.benchmarks.common import fresh_app, read_jsonl, read_tsv, report

ONE_CHAT_S = 600
TOTALS = ("total_amount", "category_total", "total_steps")


def has_figure(reply, figure):
    """Only its answers count, which are the figures in bold and a count of days. Those of a date do not."""
    answers = " ".join([*re.findall(r"\*\*(.*?)\*\*", reply), *re.findall(r", on (\d+) days", reply)])
    return any(
        abs(float(each.replace(",", "")) - figure) < 0.005 for each in re.findall(r"\d[\d,]*(?:\.\d+)?", answers)
    )


def is_right(kind, reply, wanted):
    if kind == "figure":
        return has_figure(reply, float(wanted[0]))
    if kind == "date":
        return long_date(date.fromisoformat(wanted[0])) in reply
    items = "\n".join(line for line in reply.lower().splitlines() if line.startswith("- "))
    still_open, gone = ([word for word in cell.lower().split(";") if word] for cell in [*wanted, ""][:2])
    return all(word in items for word in still_open) and not any(
        re.search(rf"\b{re.escape(word)}", items) for word in gone
    )


def lives(encoders, half):
    people, right = [], defaultdict(list)
    for row in read_tsv(Path(__file__).with_name(f"diaries_{half}.tsv")):
        people.append([]) if row[0] == "person" else people[-1].append(row)
    for rows in people:
        clock, chat = Clock(), None
        with fresh_app(ScriptedRuntime(encoders), clock=clock) as app:
            for kind, at, text, *wanted in rows:
                last, clock.now = clock.now, datetime.fromisoformat(at).timestamp()
                turn = say(app, text, chat if 0 <= clock.now - last < ONE_CHAT_S else None)
                chat = turn.chat
                if kind != "say":
                    right[kind].append(is_right(kind, turn.reply, wanted))
                if half == "tuning" and (kind == "say" or not right[kind][-1]):
                    noted = [
                        (each.kind, each.what, each.amount, each.change)
                        for each in app.store.events.told_in([turn.message])
                    ]
                    print(kind, text, *wanted, " ".join(turn.reply.split()), *noted, sep=" | ")
    for kind, outcomes in right.items():
        report(f"Right, of {len(outcomes)} that ask for a {kind}", sum(outcomes))


def list_score(reply, question):
    """The share of open tasks that it names, less the share of finished ones."""
    lines = [terms(line) for line in reply.splitlines() if line.startswith("- ")]

    def is_named(task):
        return any(len(terms(task) & line) >= 0.66 * len(terms(task)) for line in lines)

    still_open = [each["value"] for each in question["evidence"]["remaining_tasks"]]
    finished = {each["value"] for each in (question["no_longer_true"] or {}).get("forgotten_items", [])} - set(
        still_open
    )
    return np.mean(list(map(is_named, still_open))) - (np.mean(list(map(is_named, finished))) if finished else 0)


def memora(encoders, half, folder, period):
    sessions, questions = (
        [row for row in read_jsonl(Path(folder, name)) if (row["half"], row["period"]) == (half, period)]
        for name in ("memora.jsonl", "memora_questions.jsonl")
    )
    totals, lists = [], []
    for persona, own in groupby(sessions, lambda row: row["persona"]):
        rows = [
            {
                "chat": str(session["session"]),
                "role": "user",
                "text": turn["text"],
                "at": (
                    datetime.fromisoformat(session["date"])
                    + timedelta(hours=6, minutes=session["session"], seconds=position)
                ).isoformat(),
            }
            for session in own
            for position, turn in enumerate(session["turns"])
        ]
        asked = [each for each in questions if each["persona"] == persona]
        with fresh_app(ScriptedRuntime(encoders), rows, Clock(f"{asked[0]['date']}T22:00")) as app:
            app.learn()
            for question in asked:
                evidence = question["evidence"]
                total = next((evidence[name] for name in TOTALS if name in evidence), None)
                if total is None and "remaining_tasks" not in evidence:
                    continue
                *_, finished = app.ask(question["question"])
                score = list_score(finished.reply, question) if total is None else has_figure(finished.reply, total)
                (lists if total is None else totals).append(score)
                if half == "tuning" and score < 1:
                    show_miss(app, question, finished.reply, total)
    report(f"Totals to the cent, of {len(totals)}", sum(totals))
    report(f"To-do lists, the mean of {len(lists)}", float(np.mean(lists)))


def show_miss(app, question, reply, total):
    print(question["question"], total or question["evidence"], " ".join(reply.split()), sep=" | ")
    wanted = [
        each.get("amount") or each["step_count"]
        for rows in question["evidence"].values()
        if total and isinstance(rows, list)
        for each in rows
    ]
    counted = app.read_chat(app.list_chats()[0].id, 2).entries[-1].events
    messages = app.log.select("role = 'user'", audience=SCREEN)
    for figure in set(wanted) - {each.amount for each in counted}:
        told = [each for each in messages if f"{figure:,}" in each.text or str(figure) in each.text]
        print("  missed", figure, *((each.text, app.store.events.told_in([each.id])) for each in told))
    for event in (each for each in counted if each.amount not in wanted):
        print("  extra", event.amount, event.kind, app.log.message(event.message_id, SCREEN).text)


def scale(encoders):
    seconds, rng = [], random.Random(0)
    for count in (10_000, 100_000):
        clock = Clock()
        with fresh_app(ScriptedRuntime(encoders), clock=clock) as app:
            with app.store.transaction():
                chat = app.chats.new()
                ids = app.log.add_spoken(chat, [{"role": "user", "text": "Spent", "at": clock()}] * count, learn=False)
                for message in app.log.by_id(ids, SCREEN).values():
                    day = (date(2024, 5, 8) - timedelta(days=rng.randrange(3000))).isoformat()
                    kind = rng.choice(["groceries", "fuel", "coffee"])
                    app.store.events.add(
                        message,
                        EventNote((0, 5), day, f"{kind} {rng.randrange(50)}", rng.randrange(9000) / 100, "£", kind),
                    )
            times = []
            for _ in range(5):
                started = time.perf_counter()
                *_, finished = app.ask("how much have i spent on groceries in total?")
                times.append(time.perf_counter() - started)
            seconds.append(float(np.median(times)))
            report(f"Seconds for a total over {count:,} events ({finished.reply[:60]})", seconds[-1])
    report("Ratio", seconds[1] / seconds[0])


def main():
    real, (half, *rest) = SharedRuntime(), sys.argv[1:]
    if half == "scale":
        scale(real.encoders())
    elif rest:
        memora(real.encoders(), half, *rest)
    else:
        lives(real.encoders(), half)
    real.stop()


if __name__ == "__main__":
    main()
