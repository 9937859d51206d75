"""The data folder: creating, unlocking and destroying the store and its keys."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from filelock import BaseFileLock, FileLock, Timeout

from assistant.errors import StoreError
from assistant.security.files import default_home, make_private_folder
from assistant.security.keys import KeyFile
from assistant.store import saved_reading
from assistant.store.database import Database
from assistant.store.records import Clock
from assistant.store.store import Store

IN_USE = "Tuckaway is open in a window or another command, so nothing was changed; close it, and try again."


@dataclass(frozen=True)
class Unlocked:
    key: bytes
    recovery_code: str | None = None  # Known only when the store is new.


class Vault:
    def __init__(self, home: Path | None = None) -> None:
        self.home = home or default_home()
        self.store_path = self.home / "memory.db"
        self.log_path = self.home / "failures.log"
        self.models_address_path = self.home / "models.address"
        self.keys = KeyFile(self.home / "keys.json")

    @property
    def exists(self) -> bool:
        return self.store_path.exists() or self.keys.path.exists()

    @property
    def has_passphrase(self) -> bool:
        return self.exists and self.keys.has_passphrase

    def check_code(self, code: str) -> None:
        self.keys.recover(code)

    def lock(self, name: str) -> FileLock:
        """Keeps the window and the command line from doing the same job at once."""
        make_private_folder(self.home)
        return FileLock(self.home / f"{name}.lock", mode=0o600, is_singleton=True)  # One thread may take it twice.

    def is_held(self, name: str) -> bool:
        """Whether another program has that lock."""
        try:
            with self.lock(name).acquire(timeout=0):
                return False
        except Timeout:
            return True

    def unlock(self, passphrase: str | None) -> Unlocked:
        """Creates the store if there is none."""
        with self.lock("open"):
            unlocked = (
                Unlocked(self.keys.unlock(passphrase)) if self.exists else Unlocked(*self.keys.create(passphrase))
            )
            if not self.store_path.exists():
                Database.create(self.store_path, unlocked.key)
            return unlocked

    def open(self, key: bytes, clock: Clock) -> Store:
        """Until it is closed, no program can replace or destroy the store."""
        with self.lock("open"):
            self._count_users()
            in_use = FileLock(self.home / f"in-use-{uuid4().hex}.lock", mode=0o600, thread_local=False)
            in_use.acquire()
            try:
                return Store(Database(self.store_path, key, on_close=lambda: _give_up(in_use)), clock)
            except BaseException:
                _give_up(in_use)
                raise

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Refuses if any program has the store open, and keeps them all from opening it meanwhile."""
        with self.lock("open"):
            if self._count_users():
                raise StoreError(IN_USE)
            yield

    def _count_users(self) -> int:
        """Also clears away the locks of programs that were killed."""
        users = 0
        for path in self.home.glob("in-use-*.lock"):
            try:
                _give_up(FileLock(path, mode=0o600).acquire(timeout=0).lock)
            except Timeout:
                users += 1
        return users

    def recover(self, code: str, new_passphrase: str | None) -> Unlocked:
        """Unlocks with the recovery code, and sets up the keyring or a new passphrase for next time."""
        key = self.keys.recover(code)
        self.keys.set_passphrase(key, new_passphrase)
        return Unlocked(key)

    def destroy(self) -> None:
        with self.alone():
            for name in (self.store_path.name, self.log_path.name):
                for path in sorted(self.home.glob(f"{name}*"), reverse=True):
                    path.unlink(missing_ok=True)
            self.keys.destroy()
            saved_reading.remove_files(self.home)
            for folder in [*self.home.glob("replaced-*"), *self.home.glob("restoring")]:  # What a restore left.
                shutil.rmtree(folder)


def _give_up(lock: BaseFileLock) -> None:
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
