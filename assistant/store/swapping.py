"""Replaces the store and its key file together, so that a kill at any moment leaves one pair that opens.

The new pair is made in `restoring/`. Renaming that folder to `switching/` commits the change. After a crash,
`settle` deletes the first folder, or finishes the change from the second. The caller holds the vault's "open" lock.
"""

import os
import secrets
import shutil
import time
from pathlib import Path

from assistant.security.files import replacing

STORE, KEYS = "memory.db", "keys.json"
STAGING, _COMMITTED = "restoring", "switching"
MOVED_ASIDE = "replaced-*"
_LOGS = (f"{STORE}-wal", f"{STORE}-shm")
_ASIDE = "aside"  # A folder that collects the old pair, where that is kept.


def is_unsettled(home: Path) -> bool:
    return (home / STAGING).exists() or (home / _COMMITTED).exists()


def commit(home: Path, *, keep_the_old: bool) -> None:
    """Puts the staged pair in place. Every connection to either store must be closed."""
    staging = home / STAGING
    if keep_the_old:
        (staging / _ASIDE).mkdir(mode=0o700)
        if (home / KEYS).exists():
            with replacing(staging / _ASIDE / KEYS) as copy:
                copy.write((home / KEYS).read_bytes())
    _sync(staging)
    staging.replace(home / _COMMITTED)
    _sync(home)
    settle(home)


def settle(home: Path) -> None:
    """Undoes a change that was not committed, and finishes one that was. Every step can be run again."""
    shutil.rmtree(home / STAGING, ignore_errors=True)
    new, aside = home / _COMMITTED, home / _COMMITTED / _ASIDE
    if not new.exists():
        return
    if (new / STORE).exists():
        for old in (home / name for name in (*_LOGS, STORE) if (home / name).exists()):
            if aside.exists():
                old.replace(aside / old.name)
            else:
                old.unlink()
        (new / STORE).replace(home / STORE)
    if (new / KEYS).exists():
        (new / KEYS).replace(home / KEYS)
    if aside.exists():
        aside.replace(home / f"replaced-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}")
    _sync(home)
    shutil.rmtree(new)


def _sync(folder: Path) -> None:
    """Fsyncs a folder, so that a power cut cannot reorder the renames. Skipped on Windows, which cannot open one."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
