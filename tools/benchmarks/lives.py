"""What learning makes of whole lives, told message by message.

python -m tools.benchmarks.lives test|tuning [MODEL]

With no MODEL the tagger works alone. On the tuning lives, each miss is listed.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from models import catalogue
from tests.support import Clock, SharedRuntime
from tools.benchmarks.common import fresh_app, report
from tools.benchmarks.life_scores import Remembered, read_life, score


def live(messages, runtime):
    clock = Clock()
    with fresh_app(runtime, clock=clock) as app:
        return remembered(app, tell(app, clock, messages))


def tell(app, clock, messages):
    """Stores each message at its time, and learns from it. Returns their positions, by id."""
    chats, positions = {}, {}
    for position, said in enumerate(messages):
        clock.now = said.at
        chat = chats[said.chat] = chats.get(said.chat) or app.chats.new()
        message_id = app.log.add(chat, "user", said.text, learn=True)
        positions[message_id] = position
        app.learn_from(message_id)
        if said.reply:
            app.log.add(chat, "assistant", said.reply)
    return positions


def remembered(app, positions):
    people = app.store.subjects.by_id()
    return [
        Remembered(
            fact.text,
            " ".join([fact.subject, *people[fact.subject_id].spellings, people[fact.subject_id].described])
            if fact.subject_id
            else "",
            fact.status == "current",
            fact.is_vital,
            [positions[source.message_id] for source in app.list_sources(fact.id)],
        )
        for fact in app.list_facts()
    ]


def main():
    half, *model = sys.argv[1:]
    runtime, tally = SharedRuntime(model=catalogue.CHAT_MODELS[model[0]] if model else catalogue.STARTER), Counter()
    for path in sorted(Path(__file__).with_name("lives").glob(f"{half}/*.txt")):
        messages, details = read_life(path)

        def show(measure, about, messages=messages):
            if isinstance(about, Remembered):
                print(f"  junk: {about.text!r} [{about.person}] from {messages[about.messages[0]].text!r}")
            else:
                print(f"  {measure[:7]}: {about.words!r} from {messages[about.ended_in or about.message].text!r}")

        began = time.monotonic()
        tally += score(details, live(messages, runtime), *[show] * (half == "tuning"))
        report(path.stem, f"{time.monotonic() - began:.0f} s")
    for measure in sorted({measure for measure, _ in tally}):
        count, total = tally[measure, True], tally[measure, True] + tally[measure, False]
        report(measure, f"{count / total:.1%} ({count} of {total})")
    runtime.stop()


if __name__ == "__main__":
    main()
