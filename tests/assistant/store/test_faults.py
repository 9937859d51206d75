import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from assistant.app import Assistant
from assistant.errors import InputError, ModelError, StoreError
from assistant.store.visibility import SCREEN
from models.backends import clients
from tests import crashes
from tests.support import current, say

ROOT = Path(__file__).parents[3]


@pytest.mark.linux
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", crashes.KINDS)
def test_a_kill_at_a_random_moment_loses_and_doubles_nothing(tmp_path, kind, seed):
    crashes.kill_once(kind, tmp_path, random.Random(f"{kind}{seed}"))


def test_a_full_disk_is_named_and_nothing_is_lost(app):
    say(app, "I keep bees.")
    app.store.db.write("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError, match="disk is full"):
        say(app, "word " * 100_000)
    assert current(app) == ["I keep bees."] and len(app.log.chats()) == 1


def command(home, *arguments, prefix=(), **options):
    environment = os.environ | {"TUCKAWAY_HOME": str(home), "TUCKAWAY_PASSPHRASE": "x"}
    return subprocess.run(
        [*prefix, sys.executable, "-m", "ui", *arguments], env=environment, capture_output=True, text=True, **options
    )


@pytest.mark.linux
def test_a_disk_that_refuses_writes_gets_one_sentence(tmp_path):
    resource = pytest.importorskip("resource")
    command(tmp_path, "facts", "add", "I keep bees.")
    run = command(
        tmp_path, "facts", "add", "I sail.", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    )
    assert run.returncode == 1 and "free some space" in run.stderr and run.stderr.count("\n") == 1
    assert command(tmp_path, "facts").stdout.split(None, 1)[1] == "I keep bees.\n"


@pytest.mark.linux
@pytest.mark.skipif(
    sys.platform == "linux" and os.geteuid() == 0 and not shutil.which("setpriv"), reason="root ignores permissions"
)
def test_a_read_only_folder_gets_one_sentence(tmp_path):
    command(tmp_path / "home", "facts")
    (tmp_path / "home").chmod(0o500)
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    run = command(tmp_path / "home", "facts", "add", "I sail.", prefix=bound)
    (tmp_path / "home").chmod(0o700)
    assert run.returncode == 1 and "permissions" in run.stderr and run.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:5000], lambda data: data[:100] + bytes(50) + data[150:]],
    ids=["emptied", "cut", "overwritten"],
)
def test_a_damaged_store_is_never_overwritten(app, damage):
    app.close()
    path = app.vault.store_path
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(StoreError, match="restore a backup"):
        Assistant(app.vault, app.key)
    assert path.read_bytes() == damaged


def test_a_missing_model_is_named_and_the_message_kept(app, tmp_path):
    bare = Assistant(app.vault, app.key, models=tmp_path / "none")
    with pytest.raises(ModelError, match="tuckaway setup"):
        say(bare, "Hello")
    assert bare.log.message(1, SCREEN).text == "Hello"
    bare.close()


def test_a_model_larger_than_memory_is_refused_before_it_loads(tmp_path, monkeypatch):
    (tmp_path / "big.gguf").write_bytes(b"GGUF" + bytes(2000))
    monkeypatch.setattr(clients, "total_ram", lambda: 1000)
    with pytest.raises(ModelError, match="smaller model"):
        clients.LlamaChat(tmp_path / "big.gguf", 512)


@pytest.mark.parametrize(
    "text",
    ["x" * 30_000, "a\0b", "bad \ud83d surrogate", "I love 🐢👨‍👩‍👧", "أنا أعيش في \u202eالقاهرة", "word" * 250_000],
    ids=range(6),
)
def test_awkward_text_crashes_nothing_with_the_real_models(real, text):
    try:
        say(real, text)
    except InputError as error:
        assert "too long" in str(error)
    (chat,) = real.log.chats()
    real.index()
    real.learn()
    assert real.recall(text[:50], 1)
    assert "Paris" in say(real, "Name the capital of France.", chat.id).reply
    assert len(real.log.messages(chat.id, audience=SCREEN)[0].text) == len(text.strip())
