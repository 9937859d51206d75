"""Following a folder, with directory entries as Windows and macOS give them."""

import os
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from assistant.documents import disk
from tests.assistant.documents.files import add, sync, write


@pytest.fixture
def statuses(monkeypatch):
    """By file name, the fields in which a directory entry's status differs from this system's."""
    changes = {}

    class Entry:
        def __init__(self, entry):
            self._entry = entry

        def __getattr__(self, name):
            return getattr(self._entry, name)

        def __fspath__(self):
            return self.path

        def stat(self):
            real = self._entry.stat()
            fields = {name: getattr(real, name) for name in dir(real) if name.startswith("st_")}
            return SimpleNamespace(**fields | changes.get(self.name, {}))

    @contextmanager
    def scandir(folder):
        with os.scandir(folder) as entries:
            yield map(Entry, entries)

    monkeypatch.setattr(disk, "os", SimpleNamespace(**vars(os) | {"scandir": scandir}))
    return changes


@pytest.mark.parametrize("placeholder", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000020}])
def test_a_file_is_read_once_it_is_downloaded_and_stays_when_it_is_evicted(app, tmp_path, statuses, placeholder):
    write(tmp_path / "notes/boiler.txt", "The boiler is a Vaillant.")
    statuses["boiler.txt"] = placeholder
    add(app, tmp_path / "notes")
    assert not sync(app)
    statuses.clear()
    assert sync(app)["boiler.txt"].status == "ready"
    statuses["boiler.txt"] = placeholder
    assert sync(app)["boiler.txt"].status == "ready" and app.recall("boiler", only="documents")


def test_on_windows_an_emptied_folder_is_not_an_unplugged_drive(app, tmp_path, statuses):
    path = write(tmp_path / "notes/boiler.txt", "The boiler is a Vaillant.")
    statuses["boiler.txt"] = {"st_dev": 0}
    add(app, path.parent)
    assert list(sync(app)) == ["boiler.txt"]
    path.unlink()
    assert not sync(app)
