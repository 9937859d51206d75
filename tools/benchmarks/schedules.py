"""Hard schedules: whether each is set rightly, gets a question, or is silently wrong.

python -m tools.benchmarks.schedules test|tuning

A row has a request, its first rings, and whether those are all. On the tuning set, each miss is listed.
"""

import os
import sys
import time
from collections import Counter
from pathlib import Path

from assistant.types import moment_of, next_rings
from tests.fakes import ScriptedRuntime
from tests.support import Clock, SharedRuntime
from tools.benchmarks.common import fresh_app, read_tsv, report

NOW, ZONE = "2026-03-11T10:00", "Europe/London"


def outcome(read, rings, ends):
    if not read:
        return "not taken for a reminder", []
    if any(question for _, question in read):
        return "a question", []
    times = sorted(each for reminder, _ in read for each in next_rings(reminder, len(rings) + 1))
    found = [f"{moment_of(each):%Y-%m-%dT%H:%M}" for each in times]
    is_right = found[: len(rings)] == rings and (len(found) == len(rings)) == ends
    return "right" if is_right else "silently wrong", found


def main():
    os.environ["TZ"], half = ZONE, sys.argv[1]
    time.tzset()
    real, outcomes = SharedRuntime(), Counter()
    with fresh_app(ScriptedRuntime(real.encoders()), clock=Clock(NOW)) as app:
        for request, rings, ending in read_tsv(Path(__file__).with_name(f"schedules_{half}.tsv")):
            read = app.read_reminder_request(request, save=False)
            name, found = outcome(read, rings.split(), ending == "ends")
            outcomes[name] += 1
            if half == "tuning" and name != "right":
                print(
                    name,
                    request,
                    *(question or (each.repeat, each.skips) for each, question in read),
                    *found[:3],
                    sep=" | ",
                )
    report(f"Of {outcomes.total()} schedules", ", ".join(f"{count} {name}" for name, count in outcomes.most_common()))
    real.stop()


if __name__ == "__main__":
    main()
