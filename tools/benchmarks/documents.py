"""Finding the page, and what documents cost.

python -m tools.benchmarks.documents DATA_FOLDER (tuning | test) [PART]...

The parts are pages, library, unrelated, speed, scale and rescan.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from threading import Event

import numpy as np
import psutil
import pypdfium2 as pdfium

from assistant.documents import indexer
from assistant.documents.reading import Reader
from assistant.store.records import page_hit
from tests.assistant.documents.files import add, index, sync, write
from tests.support import SharedRuntime
from tools.benchmarks.common import fresh_app, read_jsonl, report
from tools.benchmarks.memory import half_of, in_own_chats, miss


def questions(data, half):
    return half_of(read_jsonl(data / "document_questions.jsonl"), half)


def finds_a_page(app, row):
    pages = list(dict.fromkeys((Path(hit.file).name, hit.page) for hit in app.recall(row["question"], 10, "documents")))
    return any((row["file"], page) in pages[:5] for page in row["pages"])


def pages(runtime, data, half):
    rows, alone = questions(data, half), []
    for name in sorted({row["file"] for row in rows}):
        with fresh_app(runtime) as app:
            add(app, data / "documents" / name)
            for row in (row for row in rows if row["file"] == name):
                alone.append(finds_a_page(app, row))
                if not alone[-1]:
                    miss(half, row["question"].strip(), row["pages"])
    report(f"An evidence page among the first five, one document a store, of {len(rows)}", np.mean(alone))


def library(runtime, data, half):
    rows = questions(data, half)
    with fresh_app(runtime) as app:
        add(app, data / "documents")
        report("The same, with all in one store", np.mean([finds_a_page(app, row) for row in rows]))


def unrelated(runtime, data, half):
    requests = half_of([row["text"] for row in read_jsonl(data / "requests.jsonl") if row["split"] == "val"], half)[::8]
    with fresh_app(runtime) as app:
        add(app, data / "documents")
        given = [any(hit.file for hit in app.recall_for_reply(text)) for text in requests]
        miss(half, *(text[:80] for text, has_one in zip(requests, given, strict=True) if has_one))
        report(f"One-off requests that get a passage, of {len(requests)}", np.mean(given))
        asked = [any(hit.file for hit in app.recall_for_reply(row["question"])) for row in questions(data, half)]
        report("Questions about the documents that get one", np.mean(asked))


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def speed(runtime, data, half):
    with tempfile.TemporaryDirectory() as folder, fresh_app(runtime) as app, closing(Reader()) as reader:
        path, document = Path(folder, "hundred.pdf"), pdfium.PdfDocument.new()
        document.import_pages(pdfium.PdfDocument(data / "documents" / "NIKE_2021_10K.pdf"), list(range(100)))
        document.save(path)
        runtime.encoders().embed(["Ready?"], "query")
        bare = timed(lambda: [page.get_textpage().get_text_range() for page in pdfium.PdfDocument(path)])
        added = timed(lambda: app.add_documents([path], Event()))
        read = added + timed(lambda: list(indexer.read_whole(app.log, 1, reader, app.store.rulings, Event())))
        report("Searchable by keyword, against bare extraction", f"{read:.2f} s, {bare:.2f} s: {read / bare:.2f}")
        whole = read + timed(lambda: index(app))
        texts = [page_hit(page, span).with_heading for page in app.store.pages.of_document(1) for span in page.passages]
        bare = timed(lambda: runtime.encoders().embed(texts, "passage"))
        report("Fully indexed, against bare embedding", f"{whole:.1f} s, {bare:.1f} s: {whole / bare:.2f}")


def scale(runtime, data, half):
    """One report's pages are copied, each with a word of its own and slightly moved vectors."""
    said = [row["text"] for row in read_jsonl(data / "requests.jsonl") if row["split"] == "val"]
    asked, chance = [row["question"] for row in questions(data, half)] + said[:30], np.random.default_rng(0)
    with fresh_app(runtime, in_own_chats(said[100:600])) as app:
        app.index()

        def measure(size):
            app.recall("Ready?")
            p95 = np.percentile([timed(lambda text=text: app.recall(text)) for text in asked], 95)
            report(
                f"Recall p95 and memory, with {size:,} pages",
                f"{p95:.3f} s, {psutil.Process().memory_info().rss >> 20} MB",
            )

        measure(0)
        add(app, data / "documents" / "PIP_Seniors-and-Tech-Use_040314.pdf", data / "documents" / "STEPBACK.pdf")
        originals, held = (
            app.store.pages.of_document(1) + app.store.pages.of_document(2),
            app.store.pages.index,
        )
        for size in (1000, 10_000):
            while (count := len(app.store.pages.ids_in(app.store.documents.paths_for_all_chats()))) < size:
                copy_pages(app, originals, held, f"copy{count}", chance)
            measure(size)


def copy_pages(app, originals, held, name, chance):
    with app.store.transaction():
        document_id = app.store.documents.add(f"/{name}.pdf", state="read")
        app.store.pages.replace(document_id, [(page.number, name, page.text) for page in originals])
        for original, page in zip(originals, app.store.pages.of_document(document_id), strict=True):
            keys, stored = held.of_owners([original.id])
            vectors = stored / 300 + chance.normal(0, 0.004, stored.shape)
            spans = map(tuple, keys[:, 2:].tolist())
            app.store.pages.save_vectors(page.id, zip(spans, vectors, strict=True))


def rescan(runtime, data, half):
    with tempfile.TemporaryDirectory() as folder, fresh_app(runtime) as app:
        for number in range(5000):
            write(Path(folder, str(number % 50), f"{number}.txt"), f"Note {number % 10}.")
        add(app, Path(folder))
        seconds = timed(lambda: app.sync_documents(Event()))
        queued = sum(document.state == "unread" for document in app.list_documents().documents)
        report(f"Rescan of {len(sync(app)):,} files", f"{seconds:.2f} s, {queued} to parse again")


def main():
    folder, half, *chosen = sys.argv[1:]
    parts = {part.__name__: part for part in (pages, library, unrelated, speed, scale, rescan)}
    runtime = SharedRuntime()
    for name in chosen or parts:
        parts[name](runtime, Path(folder), half)


if __name__ == "__main__":
    main()
