"""Each kind of write meets a disk that takes no more, at several points on its way."""

import shutil
import signal
from contextlib import closing, contextmanager

import pytest

from assistant.app import Assistant, Vault, restore_backup
from assistant.errors import explain
from assistant.security import keys
from assistant.types import ErasureRequest
from tests.assistant.store.test_released_data import RELEASED
from tests.support import current, import_path, readable_bytes, say, texts

resource = pytest.importorskip("resource")
LIMITS = (100, 5000, 20_000, 60_000, 150_000)  # bytes in any one file
WRITES = {
    "message": lambda app: say(app, "I grow quinces."),
    "draft": lambda app: app.save_draft(None, "some words"),
    "title": lambda app: app.rename_chat(1, "Hives"),
    "fact": lambda app: app.add_fact("I row."),
    "edit": lambda app: app.edit_fact(2, "I live near Quillfen."),
    "undo": lambda app: app.undo_learning(2, 3),
    "setting": lambda app: app.change_setting("appearance.theme", "dark"),
    "forget": lambda app: app.erase_now(app.preview_erasure(ErasureRequest([2])).plan),
    "import": lambda app: import_path(app, app.vault.home.parent / "chats.jsonl"),
    "export": lambda app: app.export_everything(app.vault.home.parent / "out"),
    "backup": lambda app: app.back_up(app.vault.home.parent / "out"),
    "passphrase": lambda app: app.set_passphrase("x"),
}


@contextmanager
def room_for(size):
    before, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


def fails_clearly(size, write):
    try:
        with room_for(size):
            write()
    except Exception as error:  # noqa: BLE001 - what matters is what the user is told
        assert "free some space" in explain(error)
        return True
    return False


@pytest.fixture
def vault(tmp_path, runtime, monkeypatch):
    monkeypatch.setattr(keys, "_PASSPHRASE_COST", 4)
    vault = Vault(tmp_path / "home")
    vault.code = vault.unlock("x").recovery_code
    with closing(opened(vault, runtime)) as app:
        say(app, "I keep bees.")
        say(app, "I live on Quillfen Lane.")
        app.back_up(tmp_path / "backup.zip")
    (tmp_path / "chats.jsonl").write_text('{"chat": "old", "role": "user", "text": "Hello"}')
    return vault


def opened(vault, runtime):
    return Assistant(vault, vault.unlock("x").key, runtime=runtime)


def assert_whole(vault, runtime):
    with closing(opened(vault, runtime)) as app:
        app.resume_erasures()
        app.store.dump.check()
        assert current(app)[0] == texts(app)[0] == "I keep bees."
        return current(app)


@pytest.mark.parametrize("kind", WRITES)
def test_a_write_that_does_not_fit_says_so_and_the_store_opens_whole(vault, runtime, kind):
    for size in LIMITS:
        with closing(opened(vault, runtime)) as app:
            failed = fails_clearly(size, lambda app=app: WRITES[kind](app))
        assert failed or size > LIMITS[0]
        assert not (failed and (vault.home.parent / "out").exists())
        facts = assert_whole(vault, runtime)
        if kind == "forget" and len(facts) == 1:  # Once begun, it is finished as soon as there is room.
            with closing(opened(vault, runtime)) as app:
                app.finish_erasures()
                assert b"uillfen" not in readable_bytes(app)
            break
        if not failed:
            break


@pytest.mark.parametrize("size", LIMITS)
def test_a_restore_that_does_not_fit_leaves_the_present_store(vault, runtime, size):
    assert fails_clearly(size, lambda: restore_backup(vault, vault.home.parent / "backup.zip", vault.code, "x"))
    assert_whole(vault, runtime)


@pytest.mark.parametrize("size", LIMITS[:3])
def test_a_migration_that_does_not_fit_is_run_again(tmp_path, runtime, size):
    vault = Vault(shutil.copytree(RELEASED / "store", tmp_path / "home"))
    key = vault.unlock("released").key
    assert fails_clearly(size, lambda: Assistant(vault, key, runtime=runtime))
    with closing(Assistant(vault, key, runtime=runtime)) as app:
        app.store.dump.check()
        assert "Biscuit" in str(current(app))
