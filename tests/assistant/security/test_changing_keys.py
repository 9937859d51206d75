"""A new passphrase or recovery code changes the data key, and a restore keeps the keys that held before it."""

import json
import shutil
from contextlib import closing, suppress
from pathlib import Path

import pytest

from assistant.app import Assistant, restore_backup
from assistant.errors import Locked, StoreError
from assistant.security import keys
from assistant.store import swapping
from assistant.store.database import Database
from assistant.store.vault import Vault
from tests.support import current, say


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(keys, "_PASSPHRASE_COST", 4)


@pytest.fixture
def vault(tmp_path):
    return Vault(tmp_path / "home")


@pytest.fixture
def opened(vault, runtime):
    return lambda passphrase: closing(Assistant(vault, vault.unlock(passphrase).key, runtime=runtime))


@pytest.fixture
def code(vault, opened):
    code = vault.unlock("first").recovery_code
    with opened("first") as app:
        say(app, "I keep bees.")
    return code


@pytest.mark.parametrize("changed", ["passphrase", "code"])
def test_an_old_key_file_opens_nothing_written_since_and_the_other_secret_still_holds(vault, opened, code, changed):
    old_key = vault.keys.recover(code)
    with opened("first") as app:
        passphrase = "second" if changed == "passphrase" and app.set_passphrase("second") else "first"
        code = app.renew_recovery_code() if changed == "code" else code
        say(app, "I row on Mondays.")
    with pytest.raises(StoreError):
        Database(vault.store_path, old_key)
    assert vault.keys.recover(code) == vault.unlock(passphrase).key != old_key
    with opened(passphrase) as app:
        assert current(app) == ["I keep bees.", "I row on Mondays."]


def test_a_public_key_that_was_swapped_gets_no_new_data_key(vault, opened, code):
    content = json.loads(vault.keys.path.read_text())
    content["slots"]["recovery"]["public"] = content["slots"]["passphrase"]["public"]
    vault.keys.path.write_text(json.dumps(content))
    with opened("first") as app:
        assert not app.set_passphrase("second")
    assert vault.keys.recover(code) == vault.unlock("second").key


def test_a_change_of_key_is_refused_while_another_program_has_the_store_open(vault, opened, code):
    with opened("first") as app, opened("first"), pytest.raises(StoreError, match="close it"):
        app.set_passphrase("second")
    assert vault.unlock("first")


def test_a_restore_keeps_the_present_code_and_passphrase(vault, opened, code, tmp_path):
    with opened("first") as app:
        app.back_up(tmp_path / "backup")
        new_code = app.renew_recovery_code()
        app.set_passphrase("second")
    assert restore_backup(vault, tmp_path / "backup", code, "second").kept_the_code
    with pytest.raises(Locked):
        vault.check_code(code)
    assert vault.keys.recover(new_code) == vault.unlock("second").key
    with opened("second") as app:
        assert current(app) == ["I keep bees."] and app.list_moved_aside()
        app.delete_moved_aside()
        assert not list(vault.home.glob("replaced-*"))


def test_a_restore_over_a_store_that_does_not_unlock_takes_the_backups_code(vault, opened, code, tmp_path):
    with opened("first") as app:
        app.back_up(tmp_path / "backup")
    shutil.rmtree(vault.home)
    vault.unlock("lost")
    assert not restore_backup(vault, tmp_path / "backup", code, "new").kept_the_code
    assert vault.keys.recover(code) == vault.unlock("new").key


class Killed(BaseException):
    pass


@pytest.mark.parametrize("renames", range(9))
def test_a_restore_that_stops_at_any_rename_leaves_one_store_that_opens(vault, opened, code, tmp_path, renames):
    with opened("first") as app:
        app.back_up(tmp_path / "backup")
        say(app, "I row on Mondays.")
    rename, left = Path.replace, [renames]

    def rename_until_killed(path, target):
        left[0] -= 1
        if left[0] < 0:
            raise Killed
        return rename(path, target)

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        patch.setattr(Path, "replace", rename_until_killed)
        patch.setattr(vault, "_settle", lambda: None)  # A killed program clears nothing away.
        restore_backup(vault, tmp_path / "backup", code, "first")
    with opened("first") as app:
        assert current(app) == ["I keep bees."] + ["I row on Mondays."] * (not app.list_moved_aside())
    assert not swapping.is_unsettled(vault.home)
