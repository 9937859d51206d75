"""Real files, through the real child process."""

from contextlib import closing
from threading import Event

import psutil
import pytest

from assistant.documents.readers import formats
from assistant.documents.readers.formats import Unreadable
from assistant.documents.reading import Reader
from assistant.errors import Cancelled
from tests.assistant.documents import files
from tests.assistant.documents.files import LEASE, TABLE, add, write
from tests.assistant.documents.fuzzing import fuzz

MAKERS = {
    "docx": files.docx,
    "odt": files.odt,
    "pptx": files.slides,
    "xlsx": files.xlsx,
    "html": files.html,
    "epub": files.epub,
    "md": files.markdown,
}
CSV = 'Room,Paint,Litres\nKüche,"Sage, matt",5\nHall,Chalk,2.5\n'
SAVED_ON_WINDOWS = {
    "Item,Price\nRent,£935\nGas,£41.20": "cp1252",
    "Paid £20": "cp1252",
    "Deposit: £1,400. It’s due on Friday – thanks.": "cp1252",
    "Artikel;Preis\nMiete;840 €\nGebühr;12,50 €": "cp1252",
    "Name,Cost\nTea,€3\nCake,€4": "cp1252",
    "Le loyer s'élève à 700 € par mois, charges comprises.": "cp1252",
    "El niño pagó 5 € por el menú.": "cp1252",
    "Czynsz wynosi 900 zł miesięcznie i jest płatny do piątego dnia każdego miesiąca.": "cp1250",
    "Арендная плата вносится ежемесячно до пятого числа.": "cp1251",
    "租金每月三千元，押金为两个月的租金。": "gbk",
}


@pytest.fixture
def read(reader):
    return lambda path: files.sections_of(reader, path)


@pytest.mark.parametrize("suffix", MAKERS)
def test_headings_and_table_rows_are_kept(read, tmp_path, suffix):
    (section,) = read(MAKERS[suffix](tmp_path / f"paint.{suffix}"))
    prose = "" if suffix in ("pptx", "xlsx") else "Buy on Monday.\n"
    assert section == (2 if suffix == "pptx" else None, "Decorating", f"Decorating\n{prose}{TABLE}")


def test_a_pdf_keeps_its_page_numbers_past_a_blank_page(read, tmp_path):
    sections = read(files.pdf(tmp_path / "lease.PDF", [LEASE[0], "", LEASE[1]]))
    assert [(number, text) for number, _, text in sections] == [(1, LEASE[0]), (3, LEASE[1])]


@pytest.mark.parametrize(
    "data",
    [
        CSV.encode(),
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace("\n", "\r").encode("utf-16"),
        CSV.encode("cp1252"),
        "Room;Paint;Litres;;\n;;;;\nKüche;Sage, matt;5;;\nHall; Chalk ;2.5;;".encode(),
        f"sep=,\r\n{CSV}".encode("utf-8-sig"),
        "Room\tPaint\tLitres\nKüche\tSage, matt\t5\nHall\tChalk\t2.5".encode(),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(read, tmp_path, data):
    (tmp_path / "paint.csv").write_bytes(data)
    assert [section.text for section in read(tmp_path / "paint.csv")] == [TABLE]


@pytest.mark.parametrize("text", SAVED_ON_WINDOWS)
def test_text_that_windows_saved_keeps_its_signs_and_letters(read, tmp_path, text):
    (tmp_path / "note.txt").write_bytes(text.encode(SAVED_ON_WINDOWS[text]))
    assert read(tmp_path / "note.txt")[0].text == text


def test_a_title_above_the_header_does_not_hide_the_delimiter(read, tmp_path):
    path = write(tmp_path / "paint.csv", "Paint, as of May\n\nRoom;Litres\nHall;2,5\nLoft;4,0\n")
    assert read(path)[0].text == "Paint, as of May\nRoom | Litres\nHall | 2,5\nLoft | 4,0"


def test_every_part_of_a_long_table_has_the_names_of_its_columns(read, tmp_path):
    rows = [["Stock list"], ["Item", "Shelf"], *([f"Widget {number}", f"S{number}"] for number in range(900))]
    sections = read(files.xlsx(tmp_path / "stock.xlsx", rows))
    assert len(sections) > 3 and {section.heading for section in sections} == {"Decorating › Item | Shelf"}
    assert "\n".join(section.text for section in sections).splitlines()[1:] == list(map(" | ".join, rows))


def test_each_bad_file_is_listed_with_its_reason_and_the_rest_go_on(app, tmp_path, monkeypatch):
    folder = tmp_path / "papers"
    write(folder / "empty.txt", "")
    write(folder / "huge.txt", "word " * 30_000)
    write(folder / "fake.docx", "Not a Word file.")
    (folder / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    whole = files.pdf(folder / "z-good.pdf").read_bytes()
    (folder / "cut.pdf").write_bytes(whole[: len(whole) * 2 // 3])
    files.scanned_pdf(folder / "blank.pdf", [""])
    files.locked_pdf(folder / "locked.pdf")
    files.epub(folder / "drm.epub", {"META-INF/encryption.xml": '<e><c URI="OPS/one%20.xhtml"/></e>'})
    monkeypatch.setattr(formats, "LARGEST_FILE", 100_000)
    listed = add(app, folder, write(tmp_path / "song.mp3", "la"))
    assert {name: document.reason for name, document in listed.items()} == {
        "empty.txt": formats.EMPTY,
        "huge.txt": formats.TOO_LARGE,
        **dict.fromkeys(("fake.docx", "cut.pdf"), formats.DAMAGED),
        **dict.fromkeys(("locked.docx", "locked.pdf", "drm.epub"), formats.LOCKED),
        "blank.pdf": formats.EMPTY,
        "song.mp3": formats.UNKNOWN_KIND,
        "z-good.pdf": "",
    }
    assert [name for name, document in listed.items() if document.status != "failed"] == ["z-good.pdf"]


@pytest.mark.parametrize(
    ("cap", "value", "reason"),
    [("MOST_MEMORY", 120_000_000, formats.TOO_HUNGRY), ("MOST_SECONDS", 0, formats.TOO_SLOW)],
)
def test_a_file_past_a_cap_ends_its_process_and_the_next_is_read(tmp_path, monkeypatch, cap, value, reason):
    bomb, before = files.docx(tmp_path / "bomb.docx", "<w:p/>" * 3_000_000), psutil.Process().children()
    with closing(Reader()) as reader:
        with monkeypatch.context() as patch, pytest.raises(Unreadable) as refusal:
            patch.setattr(formats, cap, value)
            files.sections_of(reader, bomb)
        assert str(refusal.value) == reason and set(psutil.Process().children()) <= set(before)
        assert files.text_of(reader, write(tmp_path / "note.txt", "Fine.")) == "Fine."


def test_stop_is_no_fault_of_the_file(tmp_path):
    cancel = Event()
    cancel.set()
    with closing(Reader()) as reader, pytest.raises(Cancelled):
        reader.read_on(write(tmp_path / "note.txt", "Fine."), "note", cancel)


def test_a_damaged_file_gives_text_or_a_reason(tmp_path):
    outcomes = fuzz(tmp_path, rounds=3, seed=0)
    assert len(outcomes) > 1 and outcomes["read"] and not outcomes[formats.TOO_SLOW] + outcomes[formats.TOO_HUNGRY]
