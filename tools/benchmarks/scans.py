"""Text recognition, beside Tesseract on the same pictures.

python -m tools.benchmarks.scans DATA_FOLDER [receipts | pages | memory]...
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

import psutil

from assistant.documents.reading import Reader
from assistant.language.words import words
from tests.assistant.documents import files
from tools.benchmarks.common import read_jsonl, report


def tesseract(path, mode):
    """Mode 3 is its default, and mode 1 also finds which way up a page is. Its own threads only slow it down."""
    command, one_thread = ["tesseract", path, "-", "--psm", mode], os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(command, capture_output=True, text=True, check=True, env=one_thread).stdout


def word_errors(truth, text):
    changes = SequenceMatcher(None, words(truth), words(text), autojunk=False).get_opcodes()
    return sum(max(b - a, d - c) for kind, a, b, c, d in changes if kind != "equal")


def receipts(readers, folder):
    rows = read_jsonl(folder / "receipts.jsonl")
    for name, read in readers.items():
        texts = [read(folder / row["file"]) for row in rows]
        found = sum(
            row["date"] in text and row["total"].lstrip("RM$ ") in text for row, text in zip(rows, texts, strict=True)
        )
        report(f"Receipts with their date and total, {name}", f"{found} of {len(rows)}")


def pages(readers, folder):
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".tif", ".png"))
    truths = [(folder / f"{path.stem.partition('-')[0]}.txt").read_text("utf-8") for path in paths]
    for name, read in readers.items():
        read(paths[-1])
        started, texts = time.perf_counter(), list(map(read, paths))
        errors, seconds = list(map(word_errors, truths, texts)), (time.perf_counter() - started) / len(paths)
        report(
            name,
            f"{sum(errors)} word errors in {sum(len(words(each)) for each in truths)} {errors}, {seconds:.2f} s a page",
        )


def memory(readers, folder):
    for count in (20, 200):
        with tempfile.TemporaryDirectory() as temporary, closing(Reader()) as reader:
            path = files.scanned_pdf(
                Path(temporary, "scan.pdf"), [f"Sheet {n}\n{files.LEASE[n % 3]}" for n in range(count)]
            )
            before, peak = set(psutil.Process().children()), 0
            (work := threading.Thread(target=files.text_of, args=(reader, path))).start()
            while work.is_alive():
                peak = max(peak, sum(each.memory_info().rss for each in set(psutil.Process().children()) - before))
                work.join(0.02)
        report(f"Peak memory of the reader, on {count} pages", f"{peak >> 20} MB")


def main():
    folder, *chosen = sys.argv[1:]
    parts = {part.__name__: part for part in (receipts, pages, memory)}
    with closing(Reader()) as reader:
        readers = {f"Tesseract in mode {mode}": partial(tesseract, mode=mode) for mode in "134"}
        for name in chosen or parts:
            parts[name]({"Tuckaway": partial(files.text_of, reader)} | readers, Path(folder, "scans"))


if __name__ == "__main__":
    main()
