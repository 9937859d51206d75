"""Spoken requests that must set a reminder, and those that must not.

python -m tools.benchmarks.reminders DATA_FOLDER (tuning | test)

The labelled time is read here by code of its own, and not by the product's.
"""

import re
import sys
from datetime import datetime
from pathlib import Path

import numpy as np

from tests.fakes import Memoised, ScriptedRuntime
from tests.support import Clock, SharedRuntime
from tools.benchmarks.common import fresh_app, read_jsonl, report
from tools.benchmarks.memory import half_of, miss

HOURS = ["twelve", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"]
MINUTES = {"five": 5, "ten": 10, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}


def labelled_time(row):
    """The hours that it may mean and its minute, if the row has one time slot and that names an hour."""
    slots = re.findall(r"\[time : ([^\]]*)\]", row["slots"])
    words = slots[0].replace(".", "").split() if len(slots) == 1 else []
    if words in (["noon"], ["midnight"]):
        return {12 * (words == ["noon"])}, 0
    named = [position for position, word in enumerate(words) if word in HOURS]
    if not named or re.search(r"minute|hours? |hour$|day|week|second", slots[0] + " " * (" at " not in row["text"])):
        return None
    hour, rest = HOURS.index(words[named[0]]), words[named[0] + 1 :]
    half = re.search(r"\b([ap]) ?m\b", " ".join(words))
    return {hour + 12 * (half[1] == "p")} if half else {hour, hour + 12}, sum(MINUTES.get(word, 0) for word in rest)


def main():
    folder, half = sys.argv[1:]
    rows = half_of(read_jsonl(Path(folder, "spoken_requests.jsonl")), half)
    real = SharedRuntime()
    runtime = ScriptedRuntime(Memoised(real.encoders()))
    timed = [row for row in rows if row["intent"] in ("calendar_set", "alarm_set") and labelled_time(row)]
    others = [
        row for row in rows if not re.match("calendar|alarm|lists", row["intent"]) and "remind" not in row["text"]
    ]
    for now in ("2024-05-08T05:00", "2024-05-08T12:00", "2024-05-08T20:00"):
        with fresh_app(runtime, clock=Clock(now)) as app:
            right = []
            for row in timed:
                read, (hours, minute) = app.read_reminder_request(row["text"], save=False), labelled_time(row)
                due = datetime.fromtimestamp(read[0][0].due_at) if read and read[0][0].due_at else None
                right.append(bool(due and due.hour in hours and due.minute == minute))
                if not right[-1]:
                    miss(half, row["text"], read)
            report(f"Set at the time that was said, of {len(timed)}, asked at {now[-5:]}", np.mean(right))
    with fresh_app(runtime) as app:
        taken = [row["text"] for row in others if app.read_reminder_request(row["text"], save=False)]
        miss(half, *taken)
        report(f"Other requests taken for a reminder, of {len(others)}", len(taken) / len(others))
    real.stop()


if __name__ == "__main__":
    main()
