"""How fast the engine reads and writes, 1,024 tokens into a chat, under each set-up, and which one `setup` picks.

python -m tools.benchmarks.speed (smollm3-3b | smollm2-360m)
"""

import sys
import time
from dataclasses import replace
from threading import Event

from models import catalogue
from models.backends.llama.tuner import Tuner
from models.folder import ModelFolder
from models.tuning import Tuning
from tools.benchmarks.common import report

CHANGES = [
    {},
    {"repack": True},
    {"flash_attention": True},
    {"batch": 16},
    {"reading_threads": 1, "writing_threads": 1},
]


def main():
    path = ModelFolder().path(catalogue.CHAT_MODELS[sys.argv[1]])
    tuner = Tuner(Event(), path)
    speeds = tuner.measure(*(replace(Tuning(), **change) for change in CHANGES), tokens_read=64)
    for change, speed in zip(CHANGES, speeds, strict=True):
        report(change or "The defaults", f"reads {1 / speed.reading:.1f}, writes {1 / speed.writing:.1f} a second")
    started = time.perf_counter()
    *_, (_, _, chosen) = Tuner(Event(), path).tune()
    report(f"Chosen in {time.perf_counter() - started:.0f} s", chosen)


if __name__ == "__main__":
    main()
