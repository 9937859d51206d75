"""What is stored is what a person sees in the file."""

import re
from threading import Event

import pypdfium2 as pdfium
import pytest
import xlsxwriter

from assistant.documents.readers import formats
from tests.assistant.documents import files
from tests.assistant.documents.files import OFFICE, add, text_of, write

IN_THE_LETTER = [
    "Harbour Lettings, reference HL-2291",  # a header
    "The rent is 725 a month.",  # beside a figure that is struck out
    "Notice is sixty days.",  # a tracked change
    "Cover is 10⁶ pounds, for 2¹/₄ years.",
    "Pets: ☐ Yes ☒ No",
    "Tenant: Oona Brandt",  # a field
    "Registered in Fife",  # a footer
    "Held by the scheme.",  # a footnote
]


@pytest.mark.parametrize("suffix", ["docx", "odt", "pdf"])
def test_a_letter_reads_as_libreoffice_shows_it(reader, suffix):
    text = text_of(reader, OFFICE / f"letter.{suffix}")
    assert [line for line in IN_THE_LETTER if line not in text] == []
    assert re.search(r"deposit is 840(?!\d)", text) and re.search(r"4\.2 ?The tenant mends:\n\(a\) ?fuses", text)


@pytest.mark.parametrize("suffix", ["docx", "odt"])
def test_comments_and_merged_cells_are_kept(reader, suffix):
    text = text_of(reader, OFFICE / f"letter.{suffix}")
    assert "[Comment: Ask for the certificate.]" in text and "Cellar | Gas | 311\nCellar | Water | 87" in text


@pytest.mark.parametrize("suffix", ["odt", "pdf"])
def test_a_filled_form_has_its_values(reader, suffix):
    assert re.search(r"Phone: 01632 960 441\s+☒ Keys received", text_of(reader, OFFICE / f"letter.{suffix}"))


def test_what_cannot_be_read_is_named(app):
    letter = add(app, OFFICE / "letter.docx")["letter.docx"]  # LibreOffice saves its form as ActiveX controls.
    assert (letter.status, letter.reason) == ("ready", f"{formats.OBJECTS}.")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_cells_have_their_number_formats(reader, suffix):
    cells = dict(line.split(" | ") for line in text_of(reader, OFFICE / f"figures.{suffix}").splitlines())
    shown = {"Rate": "3.75%", "Share": "100%", "Price": "£2,300.50", "Double": "£4,601.00", "Zip": "01867"}
    assert shown.items() <= cells.items() and cells["Hours"].startswith("41:15") and cells["Cellar"] == "Water"


def test_slides_leave_out_what_is_struck_through(reader):
    assert text_of(reader, OFFICE / "talk.pptx") == "The rent is 725 a month.\nCover is 10⁶ pounds"


@pytest.mark.parametrize(
    ("html", "seen"),
    [
        ("Pay <s>900</s>950 or <del>8</del><ins>7</ins>", "Pay 950 or 7"),
        ('Pay <span style="text-decoration: line-through">900</span>950<i hidden>!</i>', "Pay 950"),
        ("10<sup>6</sup> litres of H<sub>2</sub>O", "10⁶ litres of H₂O"),
        ('<input type="checkbox"> Yes <input type="checkbox" checked> No', "☐ Yes ☒ No"),
        ('<ol start="4" type="a"><li>Keys</li><li>Bins</li></ol>', "d. Keys\ne. Bins"),
        ('<table><tr><td rowspan="2">Loft<td>Gas<tr><td>Water</table>', "Loft | Gas\nLoft | Water"),
    ],
)
def test_a_web_page(reader, tmp_path, html, seen):
    assert text_of(reader, write(tmp_path / "page.html", html)) == seen


def test_a_word_equation_is_kept(reader, tmp_path):
    names = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    half = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
    body = f"<w:p><w:r><w:t>Take 1</w:t></w:r><m:oMath {names}>{half}</m:oMath></w:p>"
    assert text_of(reader, files.docx(tmp_path / "dose.docx", body)) == "Take 1 (1/2)"


def test_a_page_on_its_side_keeps_the_order_of_its_lines(reader, tmp_path):
    lines = "First comes the rent.\nSecond is the deposit, which is longer.\nThird, keys."
    assert text_of(reader, files.pdf(tmp_path / "side.pdf", [lines], turned=True)) == lines


def test_a_hyphen_at_the_end_of_a_line_stays_only_in_a_compound(reader, tmp_path):
    path = files.pdf(tmp_path / "a.pdf", ["You have twenty-\neight days to sign the agree-\nment."])
    assert text_of(reader, path) == "You have twenty-eight days to sign the agreement."


def test_text_that_was_typed_onto_a_pdf_is_read(reader, tmp_path):
    document = pdfium.PdfDocument(files.pdf(tmp_path / "blank.pdf", ["Name:"]))
    note = pdfium.raw.FPDFPage_CreateAnnot(page := document[0], pdfium.raw.FPDF_ANNOT_FREETEXT)
    pdfium.raw.FPDFAnnot_SetRect(note, pdfium.raw.FS_RECTF(100, 792, 200, 776))
    pdfium.raw.FPDFAnnot_SetStringValue(note, b"Contents", files.wide("Oona Brandt"))
    pdfium.raw.FPDFPage_CloseAnnot(note)
    page.close()
    document.save(tmp_path / "filled.pdf")
    assert text_of(reader, tmp_path / "filled.pdf") == "Name: Oona Brandt"


def test_valid_files_that_look_odd_are_not_refused(reader, tmp_path):
    padded = files.pdf(tmp_path / "padded.pdf")
    padded.write_bytes(padded.read_bytes() + bytes(5000))
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Rent", 725])
        sheet.write("XFD1048576", "stray")
    assert "935" in text_of(reader, padded)
    assert re.fullmatch(r"Rent \| 725\n[ |]*stray", text_of(reader, tmp_path / "far.xlsx"))


def test_a_file_past_a_limit_is_refused_by_its_name(reader, tmp_path):
    cells = f"<worksheet>{'<c></c>' * (formats.MOST_CELLS + 1)}</worksheet>"
    huge = files.Image.new("1", (20_000, 13_000))
    huge.save(tmp_path / "huge.png")
    limits = {
        files.zipped(tmp_path / "cells.xlsx", {"xl/worksheets/sheet1.xml": cells}): formats.TOO_MANY_CELLS,
        tmp_path / "huge.png": formats.TOO_MANY_PIXELS,
    }
    for path, reason in limits.items():
        with pytest.raises(formats.Unreadable, match=reason):
            reader.read_on(path, path.name, Event())
