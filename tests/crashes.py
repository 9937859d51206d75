"""Kills a process at random moments of real work on a real store, and checks what is left.

python -m tests.crashes COUNT [real]
"""

import multiprocessing
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import astuple
from itertools import count
from pathlib import Path

import pytest

from assistant.app import Assistant, restore_backup
from assistant.errors import Locked
from assistant.security import keys
from assistant.store import migrations, swapping
from assistant.store.vault import Vault
from assistant.store.visibility import SCREEN
from assistant.transfer.importers import run
from assistant.types import ErasureRequest
from tests.fakes import Memoised, ScriptedRuntime, script_learning
from tests.support import SharedRuntime, import_rows, readable_bytes, say


def name_of(number):
    return "Zq" + "".join(random.Random(number).choices("bcdfghjkmpvwx", k=7))


KINDS = ("chat", "learning", "import", "forgetting", "migration", "passphrase", "code", "restore")
HISTORY = [
    {"chat": f"old {n // 5}", "id": f"m{n}", "role": "user", "text": f"I own a goat called {name_of(1000 + n)}."}
    for n in range(60)
]


def prepare(patch, real=False):
    if not real:
        script_learning(patch)
    patch.setattr(keys, "_PASSPHRASE_COST", 4)  # So that the kill lands in the writing, not in the hashing.
    patch.setattr(run, "_BATCH_CHARACTERS", 1)


def work(kind, home, key, code, pipe, real):
    """Tells the parent of each thing as soon as it has been acknowledged."""
    prepare(pytest.MonkeyPatch(), real)
    vault = Vault(home)
    if kind == "migration":
        pipe.send(("ready", None))
    app = Assistant(vault, key, runtime=None if real else ScriptedRuntime())
    app.warm_up() if real else say(app, "Hello", temporary=True)
    if kind == "learning":
        import_rows(app, HISTORY)
    pipe.send(("ready", None))
    if kind in ("import", "learning"):
        app.learn() if kind == "learning" else import_rows(app, HISTORY)
    for number in count():
        if kind == "passphrase":
            app.set_passphrase(str(number + 1))
            pipe.send(("passphrase", number + 1))
        elif kind == "code":
            code = app.renew_recovery_code()
        elif kind == "restore":
            app.back_up(home.parent / "backup")
            app.close()
            app = Assistant(
                vault, restore_backup(vault, home.parent / "backup", code, "0").unlocked.key, runtime=app.runtime
            )
        text = f"My friend is called {name_of(number)}."
        for event in app.ask(text):
            if type(event).__name__ in ("Saved", "Finished"):
                pipe.send((type(event).__name__, text))
        learned = app.learn()[1]
        if kind == "forgetting":
            pipe.send(("forgetting", text))
            app.begin_erasure(app.preview_erasure(ErasureRequest([fact.id for fact in learned])).plan)
            pipe.send(("forgotten", name_of(number)[1:]))
            app.finish_erasures()


def kill_once(kind, folder, rng, real=None):
    """`real` is a running set of real models, which checks a store whose writer had real models of its own."""
    vault = Vault(folder / "home")
    with pytest.MonkeyPatch.context() as patch:
        prepare(patch)
        if kind == "migration":
            patch.setattr(migrations, "SCRIPTS", migrations.SCRIPTS[:1])
        key, code = astuple(vault.unlock("0"))
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["assistant.app", "tests.fakes", "tests.support", "tests.warmed", "pytest"])
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=work, args=(kind, vault.home, key, code, theirs, bool(real)))
    child.start()
    theirs.close()
    ours.recv()
    time.sleep(rng.uniform(0, 0.02 if kind == "migration" else 3 if real else 0.3))
    assert child.is_alive()
    child.kill()
    child.join()
    heard = []
    with suppress(EOFError):
        while True:
            heard.append(ours.recv())
    with pytest.MonkeyPatch.context() as patch:
        prepare(patch, real)
        check(vault, heard, kind in ("import", "learning"), real)


def check(vault, heard, was_importing, real):
    def told(kind):
        return [value for each, value in heard if each == kind]

    latest = max(told("passphrase"), default=0)
    try:
        key = vault.unlock(str(latest)).key
    except Locked:  # The change after the last one acknowledged may have gone through.
        key = vault.unlock(str(latest + 1)).key
    with closing(Assistant(vault, key, runtime=ScriptedRuntime(real))) as app:
        assert not swapping.is_unsettled(vault.home)
        app.delete_moved_aside()
        assert app.store.db.column("PRAGMA integrity_check") == ["ok"]
        if was_importing:
            import_rows(app, HISTORY)
        app.learn()
        app.finish_erasures()
        said = Counter(message.text for message in app.log.select("role = 'user'", audience=SCREEN))
        # Real models may fold one fact into another, so it is sources that are counted.
        learned = Counter(source.quote for fact in app.facts.everything() for source in app.facts.sources(fact.id))
        for text in {*told("Saved"), *(row["text"] for row in HISTORY if was_importing)} - set(told("forgetting")):
            assert (said[text], learned[text]) == (1, 1), text
        assert (
            len(told("Finished"))
            <= len(app.log.select("role = 'assistant'", audience=SCREEN))
            <= len(told("Finished")) + 1
        )
        assert real or not any(fact.reinforced for fact in app.facts.everything("goat"))
        content = readable_bytes(app).lower()
        assert not [word for word in told("forgotten") if word.encode() in content]


def main():
    real = Memoised(SharedRuntime().encoders()) if sys.argv[2:] == ["real"] else None
    kinds = KINDS[:4] if real else KINDS
    for number in range(int(sys.argv[1])):
        with tempfile.TemporaryDirectory() as folder:
            kill_once(kinds[number % len(kinds)], Path(folder), random.Random(), real)
    print(f"The store came through {sys.argv[1]} kills.")


if __name__ == "__main__":
    main()
