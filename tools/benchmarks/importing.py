"""Time and memory to import a 300 MB ChatGPT export, made of MSC's turns.

python -m tools.benchmarks.importing DATA_FOLDER [MEGABYTES [CHECKOUT]]

CHECKOUT is another copy of the code to import with, for comparison.
"""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tests.assistant.transfer.exports import chatgpt_chat
from tools.benchmarks.common import read_jsonl, report

MEGABYTES = 300


def write_export(data, path, size):
    texts = [turn["text"] for row in read_jsonl(Path(data) / "msc_valid.jsonl") for turn in row["dialog"]]
    rng, written = random.Random(0), 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w") as stream,
    ):
        while written < size:
            # A short question and an answer of about 2,500 characters, ten times.
            turns = [" ".join(rng.choices(texts, k=(2, 25)[position % 2])) for position in range(20)]
            written += stream.write(
                (b"," if written else b"[") + json.dumps(chatgpt_chat(str(written), turns)).encode()
            )
        stream.write(b"]")


def main(data, megabytes=MEGABYTES, checkout="."):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.zip")
        write_export(data, path, int(megabytes) * 1_000_000)
        environment = os.environ | {"TUCKAWAY_HOME": f"{folder}/home", "TUCKAWAY_PASSPHRASE": "benchmark"}
        command, started = [sys.executable, "-m", "ui", "import", path, "--json"], time.perf_counter()
        run = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=True)
        report("Seconds until searchable by keyword", time.perf_counter() - started)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        report("Seconds of processor time", used.ru_utime + used.ru_stime)
        report("Messages", json.loads(run.stdout)["messages"])
        report("Peak memory, MB", used.ru_maxrss / 1000)


if __name__ == "__main__":
    main(*sys.argv[1:])
