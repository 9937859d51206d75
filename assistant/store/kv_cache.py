"""The encryption key and the folder for the saved KV caches of recent chats.

The key is random and lives in the store. Every scrub destroys it, so a file that a model process writes too late to
be deleted can never be opened.
"""

import secrets
import shutil
from pathlib import Path

from assistant.store.database import Database
from models.protocols import KvCacheWriteKey

FOLDER = "reading"
_KEY = "reading_key"


def write_key(db: Database, megabytes: int) -> KvCacheWriteKey | None:
    """The key for saving KV caches, or None. Get it before reading a prompt's text, or it may outlive an erasure."""
    if not db.path or not megabytes:
        return None
    if not db.state(_KEY):
        db.write("INSERT OR IGNORE INTO state VALUES (?, ?)", _KEY, secrets.token_bytes(32))
    key = db.state(_KEY)
    return KvCacheWriteKey(db.path.with_name(FOLDER), key, megabytes * 10**6) if key else None


def destroy(db: Database) -> None:
    db.write("DELETE FROM state WHERE key = ?", _KEY)
    if db.path:
        remove_files(db.path.parent)


def remove_if_keyless(db: Database) -> None:
    """Deletes the KV cache files if their key is gone. The model saves as it closes, perhaps just after a scrub."""
    if db.path and not db.state(_KEY):
        remove_files(db.path.parent)


def remove_files(home: Path) -> None:
    shutil.rmtree(home / FOLDER, ignore_errors=True)
