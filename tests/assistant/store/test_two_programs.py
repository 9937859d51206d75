"""One store, used by a window and a command at once; restoring over it; and children that hang."""

import os
import signal
import threading
from contextlib import closing

import pytest

from assistant.app import Assistant, Vault, restore_backup
from assistant.errors import StoreError
from assistant.transfer import export
from assistant.types import ErasureRequest, events
from tests.assistant.store.test_faults import command
from tests.support import current, forget, readable_bytes, say, texts, wal_size


@pytest.fixture
def window(tmp_path, runtime):
    """With a backup made after three chats."""
    vault = Vault(tmp_path / "home")
    unlocked = vault.unlock("x")
    with closing(Assistant(vault, unlocked.key, runtime=runtime)) as app:
        for text in ("I live on Quillfen Lane.", "I keep bees.", "Does the bus stop at the end of the road?"):
            say(app, text)
        app.back_up(tmp_path / "backup.zip")
        app.code, app.backup = unlocked.recovery_code, tmp_path / "backup.zip"
        yield app


def test_restore_and_erase_everything_refuse_while_it_is_open_elsewhere(window):
    for arguments in (["restore", str(window.backup), "--replace"], ["erase-everything", "--yes"]):
        run = command(window.vault.home, *arguments, input=window.code)
        assert run.returncode == 1 and "close it" in run.stderr
    say(window, "I grow quinces.")
    assert "quinces" in command(window.vault.home, "facts").stdout
    window.close()
    assert command(window.vault.home, "erase-everything", "--yes").returncode == 0 and not window.vault.exists


def test_the_lock_of_a_program_that_was_killed_stops_nothing(window):
    window.close()
    (window.vault.home / "in-use-0.lock").touch()
    window.vault.destroy()
    assert not list(window.vault.home.glob("in-use-*"))


def test_the_window_cannot_erase_everything_under_a_command(window, runtime):
    with closing(Assistant(window.vault, window.key, runtime=runtime)) as other:
        with pytest.raises(StoreError, match="close it"):
            window.erase_everything()
        assert len(current(other)) == 2


@pytest.mark.parametrize("bring_back", [False, True])
def test_a_restore_counts_what_was_forgotten_and_keeps_it_forgotten(window, runtime, bring_back):
    forget(window, "Quillfen")
    window.erase_now(window.preview_erasure(ErasureRequest(exact=["end of the road"])).plan)
    assert b"uillfen" not in readable_bytes(window)
    window.close()
    run = command(
        window.vault.home, "restore", str(window.backup), "--replace", *["--bring-back"] * bring_back, input=window.code
    )
    assert run.returncode == 0 and "1 fact that you" in run.stderr
    with closing(Assistant(window.vault, window.key, runtime=runtime)) as app:
        assert (b"uillfen" in readable_bytes(app)) == ("road" in str(texts(app))) == bring_back
        assert "I keep bees." in current(app)
    # The restored store still knows, and a second restore in the same second has its own folder.
    assert restore_backup(window.vault, window.backup, window.code, "x").forgotten == (not bring_back)


def test_chat_and_forgetting_go_on_during_an_export_which_then_lacks_the_forgotten(window, tmp_path, monkeypatch):
    reading, go_on, readable = threading.Event(), threading.Event(), export._readable

    def slowly(name, value):
        reading.set()
        assert go_on.wait(60)
        return readable(name, value)

    monkeypatch.setattr(export, "_readable", slowly)
    exporting = threading.Thread(target=window.export_everything, args=[tmp_path / "all.json"])
    exporting.start()
    assert reading.wait(60)
    window.begin_erasure(window.preview_erasure(ErasureRequest([1])).plan)
    assert say(window, "I grow quinces.").learned
    assert window.store.erasures.scrub() and window.store.state("scrub_pending")  # It does not claim to be done.
    go_on.set()
    exporting.join()
    window.finish_erasures()
    assert "Quillfen" not in (tmp_path / "all.json").read_text("utf-8") and wal_size(window) == 0


@pytest.mark.linux
@pytest.mark.parametrize("child", ["chat", "encoders"])
def test_stop_and_quit_do_not_wait_for_a_child_that_hangs(tmp_path, real_models, child):
    vault, cancel = Vault(tmp_path), threading.Event()
    app = Assistant(vault, vault.unlock("x").key)
    app.warm_up()
    pid = getattr(app.runtime, child)().worker.pid
    os.kill(pid, signal.SIGSTOP)
    stream = app.ask("Is this long? " * 4000, cancel=cancel)  # More than a pipe holds.
    assert isinstance(next(stream), events.Saved)
    threading.Timer(0.5, cancel.set).start()
    assert isinstance(list(stream)[-1], events.Finished)
    app.start_upkeep()
    app.close()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
