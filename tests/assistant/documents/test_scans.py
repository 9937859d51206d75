"""Scans and photos, with the real recogniser."""

import io
from threading import Event

import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw

from assistant.documents import indexer
from assistant.documents.readers import formats
from assistant.documents.reading import page_ranges
from assistant.errors import Cancelled
from assistant.types import ErasureRequest, events
from tests.assistant.documents import files
from tests.assistant.documents.files import LEASE, add, photo, text_of
from tests.support import readable_bytes, say

RENT = "How much is the rent?"


@pytest.mark.parametrize(("suffix", "angle"), [("jpg", 4), ("png", 90), ("webp", 180), ("tif", 267)])
def test_a_photo_is_read_whichever_way_it_is_turned(reader, tmp_path, suffix, angle):
    photo().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="grey").save(
        path := tmp_path / f"a.{suffix}"
    )
    assert text_of(reader, path) == LEASE[1]


def test_an_iphone_photo_is_read(reader):
    assert text_of(reader, files.OFFICE.with_name("photo.heic")) == LEASE[1]


def test_scanned_pages_are_read_among_others_and_one_with_no_words_is_named(app, tmp_path):
    drawing = photo("")
    ImageDraw.Draw(drawing).ellipse((200, 100, 800, 600), "navy")
    drawing.save(tmp_path / "drawing.pdf")
    document = pdfium.PdfDocument(files.pdf(tmp_path / "text.pdf", LEASE[:1]))
    for scan in (files.scanned_pdf(tmp_path / "scan.pdf", LEASE[1:2]), tmp_path / "drawing.pdf"):
        document.import_pages(pdfium.PdfDocument(scan))
    document.save(tmp_path / "lease.pdf")
    lease = add(app, tmp_path / "lease.pdf")["lease.pdf"]
    assert (lease.status, lease.reason) == ("ready", "No words were found on page 3.")
    assert [(page.number, page.text) for page in app.store.pages.of_document(lease.id)] == [
        (1, LEASE[0]),
        (2, LEASE[1]),
    ]


def test_a_long_scan_shows_its_progress_and_goes_on_after_making_way(app, reader, tmp_path):
    pages = [f"Sheet number {number}\n{LEASE[1]}" for number in range(1, 4)]
    app.add_documents([files.scanned_pdf(tmp_path / "scan.pdf", pages)], Event())
    stopped, progress = Event(), []
    stopped.set()
    reader.step_seconds = 0
    for document in indexer.read_whole(app.log, 1, reader, app.store.rulings, Event()):
        progress.append(round(3 * document.progress))
        if len(progress) == 2:
            with pytest.raises(Cancelled):
                indexer.read_step(app.log, document, reader, app.store.rulings, stopped)
    del reader.step_seconds
    assert progress == [0, 1, 2] and [page.text for page in app.store.pages.of_document(1)] == pages


def test_the_viewer_marks_the_cited_words_on_the_upright_photo(app, tmp_path):
    photo().rotate(180).save(path := tmp_path / "rent.jpg")
    add(app, path)
    hit = app.recall(RENT, only="documents")[0]
    picture = app.draw_page(hit, 500, Event())
    assert (picture.width, len(picture.marks)) == (500, 2) and all(35 < top < 100 for _, top, _, _ in picture.marks)


def test_a_pasted_picture_leaves_only_its_words_and_they_can_be_erased(app, model):
    photo().save(pasted := io.BytesIO(), "png")
    chat = app.attach_picture(pasted.getvalue(), None, Event())
    turn = say(app, RENT, chat)
    assert "935 pounds" in model.last_prompt and b"\x89PNG" not in readable_bytes(app)
    assert any(isinstance(each, events.Caveat) and formats.WORDS_ONLY in each.text for each in turn.events)
    app.keep_document(document_id := app.list_attachments(chat)[0].id)
    assert files.sync(app).popitem()[1].status == "ready"
    app.erase_now(app.preview_erasure(ErasureRequest(documents=[document_id])).plan)
    assert b"935 pounds" not in readable_bytes(app)


def test_a_picture_with_no_words_says_that_it_is_not_seen(app, tmp_path):
    photo("").save(tmp_path / "wall.png")
    assert add(app, tmp_path / "wall.png")["wall.png"].reason == formats.NO_TEXT_FOUND


def test_pages_are_named_in_ranges():
    assert page_ranges([7, 2, 3, 4]) == "pages 2–4, 7" and page_ranges([1, 3, 5, 6], most=2) == "pages 1, 3 and 2 more"
