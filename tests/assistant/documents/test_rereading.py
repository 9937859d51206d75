"""Files that older readers read are read again."""

from assistant.documents import rereading
from assistant.store.pages import Content
from assistant.store.rulings import BLANKED
from tests.assistant.documents.files import add, index, sync, write
from tests.support import say

PAGE = "<p>The rent is <s>900</s>950 a month.</p><p>Zebulon owes 10<sup>3</sup>.</p>"
MISREAD = "The rent is 900950 a month.\nZebulon owes 103."


def misread(app, text=MISREAD):
    (document,) = app.list_documents().documents
    app.store.pages.replace(document.id, [Content(None, "", text)])
    app.store.documents.update(document.id, reader_version=0)
    index(app)


def stored(app):
    return [page.text for page in app.store.pages.of_document(1)]


def test_an_attachment_is_read_again_and_its_chat_keeps_the_citation(app, tmp_path):
    chat = say(app, "Hello", app.attach_documents([write(tmp_path / "rent.html", PAGE)], None)).chat
    misread(app)
    assert "900950" in say(app, "How much is the rent?", chat).used[0].text
    sync(app)
    assert app.read_chat(chat, 5).entries[-1].used[0].text.startswith("The rent is 950 a month.")


def test_a_file_that_has_gone_keeps_its_text_until_it_is_back(app, tmp_path):
    add(app, path := write(tmp_path / "rent.html", PAGE))
    misread(app)
    moved = path.rename(tmp_path / "away")
    assert sync(app)["rent.html"].status == "ready" and stored(app) == [MISREAD]
    moved.rename(path)
    assert sync(app)["rent.html"].status == "ready" and "rent is 950" in stored(app)[0]


def test_a_better_reading_never_brings_back_forgotten_words(app, tmp_path):
    add(app, write(tmp_path / "rent.html", PAGE))
    app.store.rulings.add(BLANKED, "Zebulon owes 103.")
    misread(app, MISREAD.replace("Zebulon owes 103.", "█" * 17))
    assert sync(app)["rent.html"].reason == rereading.NOT_REREAD and "Zebulon" not in stored(app)[0]
