"""A doubtful secret is held back, and the user can keep or erase it at any time."""

import json
from threading import Event

import pytest

from assistant.app import Assistant
from assistant.types import ErasureRequest
from tests.support import import_path, import_rows, new_vault, planned, readable_bytes, say, texts

SAID = "The wifi password is tulip88! and the door code is 4471"


def add_file(app, path, text):
    path.write_text(text)
    app.add_documents([path], Event())
    app.index_documents(lambda *_: None, Event())


def pages(app):
    return [page.text for each in app.store.documents.everything() for page in app.store.pages.of_document(each.id)]


@pytest.fixture(params=["message", "import", "reminder", "reminder in a chat", "document"])
def shown(request, app, tmp_path):
    """Stores two secrets in one way, and gives a function that reads that text."""
    if request.param == "document":
        add_file(app, tmp_path / "house.txt", SAID)
        return lambda: pages(app)[0]
    if request.param.startswith("reminder"):
        asked = f"Remind me at 5pm to text Jo that {SAID.lower()}"
        app.read_reminder_request(asked, save=True) if request.param == "reminder" else say(app, asked)
        return lambda: app.list_reminders()[0].text
    say(app, SAID) if request.param == "message" else import_rows(app, [{"chat": "a", "role": "user", "text": SAID}])
    return lambda: texts(app)[0]


def held(app, value):
    return next(each.id for each in app.list_held_back() if value in each.value)


def test_it_is_in_no_prompt_or_search_until_it_is_kept(app, shown):
    app.index()
    seen = str([planned(app, None, "What is the wifi password?").prompt, app.recall("tulip88 wifi"), shown()])
    assert "tulip88" not in seen and "4471" not in seen
    app.keep_held_back(held(app, "tulip88"))
    assert "tulip88" in shown() and "4471" not in shown()
    app.keep_held_back(held(app, "4471"))
    assert shown().endswith("tulip88! and the door code is 4471") and not app.list_held_back()


@pytest.mark.parametrize("way", ["erase", "forget"])
def test_erasing_it_leaves_no_byte(app, shown, way):
    (value,) = (each.value for each in app.list_held_back() if "tulip88" in each.value)
    if way == "erase":
        app.erase_held_back(held(app, value))
    else:
        app.begin_erasure(app.preview_erasure(ErasureRequest(exact=[value])).plan)
    app.finish_erasures()
    assert b"tulip88" not in readable_bytes(app) and "[password not saved]" in shown()
    app.keep_held_back(held(app, "4471"))
    assert shown().endswith("code is 4471")


def test_it_goes_with_its_message(app):
    app.erase_now(app.preview_erasure(ErasureRequest(chats=[say(app, SAID).chat])).plan)
    assert b"tulip88" not in readable_bytes(app)


@pytest.mark.parametrize("with_secrets", [False, True])
def test_an_export_counts_what_it_leaves_out_or_includes_it(app, runtime, tmp_path, with_secrets):
    say(app, SAID)
    path = tmp_path / "all.json"
    left_out = app.export_everything(path, with_secrets=with_secrets)
    assert left_out == json.loads(path.read_text("utf-8"))["secrets_left_out"] == (0 if with_secrets else 2)
    assert ("tulip88" in path.read_text("utf-8")) == with_secrets
    other = Assistant(*new_vault(tmp_path / "other"), runtime=runtime)
    import_path(other, path)
    assert len(other.list_held_back()) == (2 if with_secrets else 0)
    other.close()


def test_a_card_number_is_destroyed_but_a_long_decimal_is_not(app):
    say(app, "Pay with 4532 0151 1283 0366. The ratio is 0.4532015112830366")
    assert "[card number not saved]" in texts(app)[0] and b"4532 0151" not in readable_bytes(app)
    assert b"4532015112830366" in readable_bytes(app)


@pytest.mark.parametrize("decision", ["keep", "erase"])
def test_the_users_word_holds_when_the_file_is_read_again(app, tmp_path, decision):
    add_file(app, tmp_path / "house.txt", SAID)
    (app.keep_held_back if decision == "keep" else app.erase_held_back)(held(app, "tulip88"))
    add_file(app, tmp_path / "house.txt", f"Welcome. {SAID}")
    assert ("tulip88" in pages(app)[0]) == (decision == "keep")
    assert [each.value for each in app.list_held_back()] == ["4471"]


def test_a_blanked_passage_stays_blank_when_its_file_is_changed_and_renamed(app, tmp_path):
    add_file(app, tmp_path / "letter.txt", "The rent is due. Odile lives on Quillfen Lane. Bins go out on Monday.")
    preview = app.preview_erasure(ErasureRequest(statements=["Odile lives on Quillfen Lane."]))
    assert preview.still_in == ["letter.txt"]
    app.erase_now(preview.plan_with(range(len(preview.passages))))
    add_file(app, tmp_path / "renamed.txt", "Dear all. Odile lives on Quillfen Lane. Bins go out on Friday.")
    assert b"uillfen" not in readable_bytes(app) and all("Bins go out" in text for text in pages(app))
