"""Fits the small models in assistant/classifiers/weights. Its manifest names the data of each.

python -m tools.training.fit DATA_FOLDER [relevance] [reminders] [reveals] [situations] [topics]
"""

import sys
from contextlib import closing
from pathlib import Path

from models.backends.clients import SentenceEncoders
from models.folder import ModelFolder
from tools.training.for_recall import fit_relevance, fit_reveals, fit_situations, fit_topics
from tools.training.for_requests import fit_reminders


def main():
    parts = {
        "relevance": fit_relevance,
        "reveals": fit_reveals,
        "topics": fit_topics,
        "situations": fit_situations,
        "reminders": lambda encoders: fit_reminders(Path(sys.argv[1])),
    }
    with closing(SentenceEncoders(ModelFolder())) as encoders:
        for name in sys.argv[2:] or parts:
            parts[name](encoders)


if __name__ == "__main__":
    main()
