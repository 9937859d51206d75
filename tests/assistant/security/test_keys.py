import os
import shutil
import subprocess
import sys

import pytest

from assistant.app import Assistant
from assistant.errors import Locked, StoreError
from assistant.store import migrations
from assistant.store.database import Database
from assistant.store.vault import Vault
from tests.support import new_vault, say


@pytest.mark.linux
def test_nothing_is_readable_on_disk_and_only_the_owner_may_look(app):
    say(app, "I live on Quillfen Lane.")
    files = list(app.vault.home.iterdir())
    assert not any(b"Quillfen" in path.read_bytes() or b"SQLite format" in path.read_bytes() for path in files)
    assert all(path.stat().st_mode & 0o077 == 0 for path in [app.vault.home, *files])


@pytest.mark.parametrize("backend", ["fail", "null"])
def test_without_a_working_keyring_nothing_is_created(tmp_path, backend):
    environment = os.environ | {
        "TUCKAWAY_HOME": str(tmp_path),
        "PYTHON_KEYRING_BACKEND": f"keyring.backends.{backend}.Keyring",
    }
    run = subprocess.run(
        [sys.executable, "-m", "ui", "facts"], env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert run.returncode == 1
    assert "passphrase" in run.stderr
    assert not Vault(tmp_path).exists


def test_a_wrong_passphrase_leads_to_recovery_and_never_to_a_reset(tmp_path):
    vault = Vault(tmp_path)
    created = vault.unlock("right")
    before = vault.store_path.read_bytes(), vault.keys.path.read_bytes()
    with pytest.raises(Locked, match="recovery code"):
        vault.unlock("wrong")
    with pytest.raises(Locked, match="code is wrong"):
        vault.recover("AAAA-BBBB", "new")
    assert (vault.store_path.read_bytes(), vault.keys.path.read_bytes()) == before
    recovered = vault.recover(created.recovery_code.lower().replace("-", " ").replace("o", "0"), "new")
    assert vault.unlock("new").key == recovered.key == vault.keys.recover(created.recovery_code) != created.key


def test_a_store_without_its_key_file_gets_no_new_key(tmp_path):
    vault, _ = new_vault(tmp_path)
    with pytest.raises(StoreError, match="missing or damaged"):
        vault.unlock("x")
    assert not vault.keys.path.exists()


def test_a_file_from_a_newer_version_is_refused_untouched(tmp_path):
    vault, key = new_vault(tmp_path)
    db = Database(vault.store_path, key)
    db.write(f"PRAGMA user_version = {len(migrations.SCRIPTS) + 1}")
    db.close()
    before = vault.store_path.read_bytes()
    with pytest.raises(StoreError, match="newer"):
        Assistant(vault, key)
    assert vault.store_path.read_bytes() == before


@pytest.mark.parametrize("version", range(1, len(migrations.SCRIPTS) + 1))
def test_each_earlier_format_opens_whole(tmp_path, monkeypatch, runtime, version):
    with monkeypatch.context() as earlier:
        earlier.setattr(migrations, "SCRIPTS", migrations.SCRIPTS[:version])
        vault, key = new_vault(tmp_path)
        db = Database(vault.store_path, key)
        db.insert(
            "messages",
            chat_id=db.insert("chats", title="Bees", updated_at=1e9),
            role="user",
            at=1e9,
            text="I keep bees.",
        )
        db.close()
    app = Assistant(vault, key, runtime=runtime)
    assert app.store.db.value("PRAGMA user_version") == len(migrations.SCRIPTS)
    assert [hit.text for hit in app.recall("bees")] == ["I keep bees."]
    app.close()


KEYRING_SCRIPT = """
set -e
printf pw | gnome-keyring-daemon --unlock --components=secrets >/dev/null
tuckaway() { "$PYTHON" -m ui "$@"; }
tuckaway facts add "I keep bees." 2>first-run
tuckaway facts
"$PYTHON" -c "
import secretstorage
for item in secretstorage.get_default_collection(secretstorage.dbus_init()).get_all_items(): item.delete()"
if tuckaway facts; then exit 9; fi
grep -oE '([A-Z2-7]{4}-){7}[A-Z2-7]{4}' first-run | tuckaway recover --keyring
tuckaway facts
tuckaway erase-everything --yes
"$PYTHON" -c "
import secretstorage
print('left:', len(list(secretstorage.get_default_collection(secretstorage.dbus_init()).get_all_items())))"
"""


@pytest.mark.linux
@pytest.mark.skipif(not shutil.which("gnome-keyring-daemon"), reason="needs gnome-keyring")
def test_a_real_keyring_holds_the_key_and_an_emptied_one_leads_to_recovery(tmp_path):
    folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(tmp_path))
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHON": sys.executable,
        "TUCKAWAY_HOME": str(tmp_path / "home"),
    } | folders
    run = subprocess.run(
        ["dbus-run-session", "--", "bash", "-c", KEYRING_SCRIPT],
        env=environment,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        timeout=120,
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("I keep bees.") == 3
    assert "no longer has the key" in run.stderr
    assert "left: 0" in run.stdout
    assert not Vault(tmp_path / "home").exists
