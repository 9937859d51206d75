from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QTableView

from assistant.classifiers import tagger
from tests.assistant.documents import files
from tests.support import readable_bytes
from tests.ui.window.driver import PATIENCE_MS
from ui.window.memory.rows import RowList


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    event = QDropEvent(
        QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    )
    user.workspace.dropEvent(event)


def test_a_dropped_pdf_is_cited_and_a_click_shows_its_page_highlighted(user, model, tmp_path):
    model.reply = lambda messages: "The rent is 935 a month."
    drop(user, files.pdf(tmp_path / "lease.pdf"))
    user.see("Ready", PATIENCE_MS)
    user.send("How much is the rent?")
    user.click("lease.pdf, page 2")
    user.wait(lambda: any(area.accessibleName() == "The page" for area in user.visible(QScrollArea)), PATIENCE_MS)
    (area,) = (area for area in user.visible(QScrollArea) if area.accessibleName() == "The page")
    image = area.widget().pixmap().toImage()
    marked = [y for y in range(image.height()) if image.pixelColor(150, y).name() == "#ffec8c"]
    assert marked and max(marked) < image.height() / 5


def test_a_pasted_picture_is_attached_by_its_words(user, model):
    data, sheet = QMimeData(), files.photo()
    data.setImageData(QImage(sheet.tobytes(), *sheet.size, 3 * sheet.width, QImage.Format.Format_RGB888).copy())
    user.box.insertFromMimeData(data)
    user.see("reads only the words", PATIENCE_MS)
    user.send("How much is the rent?")
    assert "935 pounds" in model.last_prompt


def test_an_answer_from_a_table_opens_to_its_rows(user, tmp_path, monkeypatch):
    monkeypatch.setattr(tagger, "judge", lambda head, turns, _: [{"none": 0, "sum": 1} for _ in turns])
    drop(user, files.write(tmp_path / "bills.csv", "Payee,Kind,Cost\nFlux,Gas,£40\nDrip,Water,£9\nFlux,Gas,£2\n"))
    user.see("Ready", PATIENCE_MS)
    user.send("total cost of gas")
    user.see("£42")
    user.click("Show the rows of bills.csv")
    rows = user.find(QTableView, "The rows").model()
    assert [rows.index(row, 2).data() for row in range(rows.rowCount())] == ["£40", "£2"]


def test_a_folder_is_added_cited_and_removed(user, model, tmp_path):
    model.reply = lambda messages: "It is the boiler in your heating notes."
    note = files.write(tmp_path / "notes" / "boiler.md", "# 🔥 Heating\n\nThe boiler is a Vaillant.")
    user.click("Documents")
    user.see("No documents yet")
    drop(user, note.parent)
    user.wait(lambda: [each.status for each in user.app.list_documents().documents] == ["ready"], PATIENCE_MS)
    user.click("New chat")
    user.send("Which boiler is it?")
    user.click("boiler.md")
    user.wait(lambda: any(box.isReadOnly() for box in user.visible(QPlainTextEdit)))
    (box,) = (box for box in user.visible(QPlainTextEdit) if box.isReadOnly())
    assert box.extraSelections()[0].cursor.selectedText().endswith("Vaillant.")
    user.click("Close")
    user.click("Documents")
    (listed,) = user.visible(RowList)
    user.wait(lambda: len(listed.items) == 2)
    listed.selectAll()
    user.click("Remove…")
    user.click("Remove")
    user.see("No documents yet")
    user.app.finish_erasures()
    assert b"aillant" not in readable_bytes(user.app) and note.exists()
