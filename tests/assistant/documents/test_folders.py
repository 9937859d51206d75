import os
import shutil
import time
from contextlib import closing
from threading import Event

import pytest

from assistant.app import Assistant
from assistant.documents import indexer
from assistant.documents.reading import Reader
from assistant.errors import Cancelled, InputError
from tests.assistant.documents.files import add, index, sync, write
from tests.support import readable_bytes


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "notes" / "boiler.txt", "The boiler is a Vaillant.")
    write(tmp_path / "notes" / "garden" / "beds.md", "The leeks are in the north bed.")
    return tmp_path / "notes"


@pytest.fixture
def parsed(monkeypatch):
    names, read = [], Reader.read_on
    monkeypatch.setattr(Reader, "read_on", lambda self, path, *rest: names.append(path.name) or read(self, path, *rest))
    return names


def found(app, words):
    return {hit.citation: hit.text for hit in app.recall(words, only="documents")}


def test_new_changed_renamed_and_deleted_files_are_followed(app, folder, parsed):
    add(app, folder, write(folder / "touched.txt", "Still the same."))
    write(folder / "new.txt", "The code for the shed is by the door.")
    write(folder / "boiler.txt", "The boiler is a Worcester now.")
    (folder / "garden").rename(folder / "allotment")
    os.utime(folder / "touched.txt", (1, 1))
    parsed.clear()
    listed = sync(app)
    assert sorted(parsed) == ["boiler.txt", "new.txt"] and listed["beds.md"].path == str(folder / "allotment/beds.md")
    assert found(app, "boiler")["boiler.txt"] == "The boiler is a Worcester now."
    shutil.rmtree(folder / "allotment")
    assert "beds.md" not in sync(app) and len(parsed) == 2
    app.finish_erasures()
    assert b"leek" not in readable_bytes(app) and b"aillant" not in readable_bytes(app)


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_an_unplugged_drive_is_not_a_deletion(app, folder, parsed, leaves_a_mount_point):
    add(app, folder)
    away = folder.rename(folder.with_name("away"))
    if leaves_a_mount_point:
        folder.mkdir()
    assert len(sync(app)) == 2 and not app.list_documents().folders[0].reachable and found(app, "leeks")
    away.replace(folder)
    assert len(sync(app)) == len(parsed) == 2 and app.list_documents().folders[0].reachable


def test_emptying_a_folder_is_a_deletion(app, folder):
    add(app, folder)
    (folder / "boiler.txt").unlink()
    shutil.rmtree(folder / "garden")
    assert sync(app) == {}


@pytest.mark.linux
def test_hidden_files_links_and_the_apps_own_data_are_skipped(app, folder, tmp_path, tmp_path_factory):
    outside = write(tmp_path_factory.mktemp("elsewhere") / "private.txt", "Not for Tuckaway.")
    for name in (".secret.txt", ".git/log.txt", "~$open.docx", "song.ogg"):
        write(folder / name, "Skip me.")
    write(app.vault.home / "stray.txt", "Skip me.")
    (folder / "link.txt").symlink_to(outside)
    (folder / "door").symlink_to(outside.parent)
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    assert set(add(app, tmp_path)) == {"boiler.txt", "beds.md"}
    with pytest.raises(InputError, match="own data"):
        add(app, app.vault.home)


def test_a_file_is_listed_once_however_it_was_added(app, folder):
    for path in (folder / "boiler.txt", folder / "garden", folder, folder / "garden", folder / "boiler.txt"):
        add(app, path)
    shelved = app.list_documents()
    assert (len(shelved.folders), len(shelved.documents)) == (1, 2)


def test_one_wrong_path_adds_nothing(app, folder):
    with pytest.raises(InputError, match="no file or folder"):
        add(app, folder, folder / "missing.pdf")
    assert app.list_documents() == ([], [])


def test_a_file_removed_from_a_followed_folder_stays_out_until_it_is_added_again(app, folder):
    add(app, folder)
    app.erase_now(app.preview_erasure(app.select_documents(folder / "boiler.txt")).plan)
    assert set(sync(app)) == {"beds.md"} and b"boiler" not in readable_bytes(app).lower()
    assert "boiler.txt" in add(app, folder / "boiler.txt") and len(sync(app)) == 2


def test_keywords_work_before_the_vectors_and_indexing_resumes_after_a_restart(app, folder, runtime, parsed):
    app.add_documents([folder], Event())
    with closing(Reader()) as reader:
        indexer.read_step(app.log, app.store.documents.next_unread(), reader, app.store.rulings, Event())
    stop = Event()
    stop.set()
    with pytest.raises(Cancelled):
        indexer.embed_next(app.log, runtime.encoders(), stop)
    assert found(app, "Vaillant") and {each.status for each in app.list_documents().documents} == {"waiting"}
    with closing(Assistant(app.vault, app.key, runtime=runtime)) as again:
        assert {each.status for each in index(again).values()} == {"ready"} and len(parsed) == 2


def test_the_background_hears_of_a_new_file(app, folder, monkeypatch):
    monkeypatch.setattr(app.models, "ready", lambda: True)

    def wait_until_ready(count):
        for _ in range(1200):
            if [each.status for each in app.list_documents().documents] == ["ready"] * count:
                return True
            time.sleep(0.05)
        return False

    app.add_documents([folder], Event())
    app.start_upkeep()
    assert wait_until_ready(2)
    write(folder / "garden" / "shed.txt", "The mower needs oil.")
    assert wait_until_ready(3)
