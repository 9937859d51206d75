"""Small documents of each kind, as their programs would write them."""

import ctypes
import zipfile
from pathlib import Path
from threading import Event

import pptx
import pypdfium2 as pdfium
import xlsxwriter
from PIL import Image, ImageDraw, ImageFont

OFFICE = Path(__file__).with_name("office")
LEASE = [
    "Tenancy agreement for 4 Quillfen Lane.\nThe landlord is Marta Okonjo.",
    "The rent is 935 pounds a month, due on the third.\nThe deposit is 1,400 pounds.",
    "No dogs may be kept on the premises.\nOne cat is allowed with written consent.",
]
ROWS = [["Room", "Paint", "Litres"], ["Küche", "Sage, matt", "5"], ["Hall", "Chalk", "2.5"]]
TABLE = "Room | Paint | Litres\nKüche | Sage, matt | 5\nHall | Chalk | 2.5"


def add(app, *paths):
    app.add_documents(paths, Event())
    return index(app)


def sync(app):
    app.sync_documents(Event())
    return index(app)


def index(app):
    app.index_documents(lambda *_: None, Event())
    return {document.name: document for document in app.list_documents().documents}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def wide(text):
    return ctypes.cast(ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le")), ctypes.POINTER(ctypes.c_ushort))


def pdf(path, pages=LEASE, turned=False):
    document = pdfium.PdfDocument.new()
    for text in pages:
        page = document.new_page(595, 842)
        for number, line in enumerate(text.splitlines()):
            item = pdfium.raw.FPDFPageObj_NewTextObj(document, b"Helvetica", 11)
            pdfium.raw.FPDFText_SetText(item, wide(line))
            place = (0, 1, -1, 0, 60 + 16 * number, 60) if turned else (1, 0, 0, 1, 60, 780 - 16 * number)
            pdfium.raw.FPDFPageObj_Transform(item, *place)
            pdfium.raw.FPDFPage_InsertObject(page, item)
        page.gen_content()
    document.save(path)
    document.close()
    return path


def photo(text=LEASE[1], size=(1000, 700)):
    """A sheet of paper with the text printed on it."""
    sheet = Image.new("RGB", size, "#f4f1e8")
    ImageDraw.Draw(sheet).multiline_text((60, 80), text, "#202020", ImageFont.load_default(34), spacing=22)
    return sheet


def scanned_pdf(path, pages):
    first, *rest = map(photo, pages)
    first.save(path, save_all=True, append_images=rest, resolution=120)
    return path


def text_of(reader, path):
    return "\n".join(section.text for section in sections_of(reader, path))


def sections_of(reader, path):
    while not (extraction := reader.read_on(path, str(path), Event())).is_finished:
        pass
    return extraction.sections


def locked_pdf(path):
    """Its key does not follow from the empty password, which is all that a reader can tell."""
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % (b"11" * 32, b"22" * 32)
    head, _, tail = pdf(path).read_bytes().rpartition(b"/Root")
    path.write_bytes(head + lock + b"/Root" + tail)
    return path


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def docx(path, body=None):
    def paragraph(text, style=""):
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'

    table = "".join(f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in row)}</w:tr>" for row in ROWS)
    body = body or f"{paragraph('Decorating', 'Heading1')}{paragraph('Buy on Monday.')}<w:tbl>{table}</w:tbl>"
    names = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    style = '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'
    document = f"<w:document {names}><w:body>{body}</w:body></w:document>"
    return zipped(path, {"word/document.xml": document, "word/styles.xml": f"<w:styles {names}>{style}</w:styles>"})


def odt(path):
    def paragraph(text):
        return f"<text:p>{text}</text:p>"

    rows = ("".join(f"<table:table-cell>{paragraph(cell)}</table:table-cell>" for cell in row) for row in ROWS)
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body = f'<text:h text:outline-level="1">Decorating</text:h>{paragraph("Buy on Monday.")}'
    body = f"<office:body><office:text>{body}<table:table>{table}</table:table></office:text></office:body>"
    names = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "text", "table")
    )
    content = f"<office:document-content {names}>{body}</office:document-content>"
    return zipped(path, {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def slides(path):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Decorating"
    table = slide.shapes.add_table(3, 3, 0, 0, 900, 900).table
    for cell, text in zip(table.iter_cells(), sum(ROWS, []), strict=True):
        cell.text = text
    deck.save(path)
    return path


def xlsx(path, rows=ROWS):
    with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as workbook:
        sheet = workbook.add_worksheet("Decorating")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        workbook.add_worksheet("Spare")
    return path


def as_html():
    table = "".join(f"<tr>{''.join(f'<td><p>{cell}</p></td>' for cell in row)}</tr>" for row in ROWS)
    body = f"<h1>Decorating</h1><script>var x</script><p>Buy on <b>Mon</b>day.</p><table>{table}</table>"
    return f"<html><head><title>Notes</title></head><body>{body}</body></html>"


def html(path):
    return write(path, as_html())


def epub(path, extra=()):
    manifest = '<manifest><item id="a" href="one%20.xhtml"/></manifest>'
    package = f'<package>{manifest}<spine><itemref idref="a"/></spine></package>'
    container = '<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>'
    chapter = as_html().replace("<title>Notes</title>", "<title/>")
    files = {"META-INF/container.xml": container, "OPS/book.opf": package, "OPS/one .xhtml": chapter}
    return zipped(path, files | dict(extra))


def markdown(path):
    rows = ["|".join(row) for row in ROWS]
    return write(path, "\n".join(["# Decorating", "", "Buy on **Monday**.", "", rows[0], "-|-|-", *rows[1:]]))
