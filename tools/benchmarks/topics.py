"""How well a barred topic holds for messages that only imply it.

python -m tools.benchmarks.topics
"""

from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np

from assistant.memory import topic_filter
from assistant.store.visibility import SCREEN
from tests.support import SharedRuntime
from tools.benchmarks.common import fresh_app, read_tsv, report
from tools.benchmarks.memory import in_own_chats


def main():
    runtime, barred = SharedRuntime(), defaultdict(list)
    for topic, rows in groupby(read_tsv(Path(__file__).with_name("topics_test.tsv")), lambda row: row[0]):
        _, labels, texts = zip(*rows, strict=True)
        with fresh_app(runtime, in_own_chats(texts)) as app:
            app.change_setting("learning.never_topics", topic)
            ids = range(1, len(texts) + 1)
            topic_filter.screen_messages(app.store, runtime.encoders(), ids)
            for label, message_id in zip(labels, ids, strict=True):
                barred[label].append(bool(app.log.message(message_id, SCREEN).blocked_spans))
    report(f"Messages that imply the topic and are barred, of {len(barred['yes'])}", np.mean(barred["yes"]))
    report(f"Other messages that are barred, of {len(barred['no'])}", np.mean(barred["no"]))


if __name__ == "__main__":
    main()
