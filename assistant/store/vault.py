"""The data folder: creating, unlocking and destroying the store and its keys."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from filelock import BaseFileLock, FileLock, Timeout

from assistant.errors import Locked, StoreError
from assistant.security.files import default_home, make_private_folder
from assistant.security.keys import KeyFile, Keys, drop_from_keyring, new_code, new_keys
from assistant.store import kv_cache, swapping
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
        self.store_path = self.home / swapping.STORE
        self.log_path = self.home / "failures.log"
        self.models_address_path = self.home / "models.address"
        self.keys = KeyFile(self.home / swapping.KEYS)
        self._is_staging = False

    @property
    def exists(self) -> bool:
        self._settle()
        return self.store_path.exists() or self.keys.path.exists()

    @property
    def has_passphrase(self) -> bool:
        return self.exists and self.keys.has_passphrase

    def check_code(self, code: str) -> None:
        with self.lock("open"):
            self._settle()
            self.keys.recover(code)

    def key_from(self, passphrase: str | None) -> bytes | None:
        """The data key, unlocked by the passphrase (None: the keyring), or None if that fails or there is no store."""
        with self.lock("open"), suppress(Locked, StoreError):
            return self.keys.unlock(passphrase) if self.exists else None
        return None

    def moved_aside(self) -> list[Path]:
        """The folders of old stores that restores have replaced. Erasure does not reach them."""
        return sorted(self.home.glob(swapping.MOVED_ASIDE))

    def delete_moved_aside(self) -> None:
        with self.lock("open"):
            for folder in self.moved_aside():
                with suppress(StoreError):
                    drop_from_keyring(KeyFile(folder / swapping.KEYS).read(), self.keys.read() if self.exists else {})
                shutil.rmtree(folder)

    def lock(self, name: str) -> FileLock:
        """A named file lock, which keeps the window and the command line from doing the same job at once."""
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
        """Unlocks the data key, and creates the store if there is none."""
        with self.lock("open"):
            if self.exists:
                unlocked = Unlocked(self.keys.unlock(passphrase))
            else:
                keys = new_keys(code := new_code(), passphrase)
                self.keys.write(keys.slots)
                unlocked = Unlocked(keys.key, code)
            if not self.store_path.exists():
                Database.create(self.store_path, unlocked.key)
            return unlocked

    def open(self, key: bytes, clock: Clock) -> Store:
        """Opens the store. Until it is closed, no process can replace or destroy it."""
        with self.lock("open"):
            self._settle()
            self._count_users()
            in_use = FileLock(self.home / f"in-use-{uuid4().hex}.lock", mode=0o600, thread_local=False)
            in_use.acquire()
            try:
                return Store(Database(self.store_path, key, on_close=lambda: _give_up(in_use)), clock)
            except BaseException:
                _give_up(in_use)
                raise

    @contextmanager
    def alone(self, *, but: int = 0) -> Iterator[None]:
        """Keeps other processes from opening the store. Raises StoreError if it is open more than `but` times."""
        with self.lock("open"):
            self._settle()
            if self._count_users() > but:
                raise StoreError(IN_USE)
            yield

    @contextmanager
    def staging(self, keys: Keys) -> Iterator[Path]:
        """Yields the path for a new store under those keys, which `switch` puts in place. Call it while `alone`."""
        folder = self.home / swapping.STAGING
        folder.mkdir(mode=0o700)
        self._is_staging = True
        try:
            KeyFile(folder / swapping.KEYS).write(keys.slots)
            yield folder / swapping.STORE
        finally:
            self._is_staging = False
            self._settle()

    def switch(self, *, keep_the_old: bool) -> None:
        swapping.commit(self.home, keep_the_old=keep_the_old)

    def change_keys(self, store: Store, key: bytes, make: Callable[[], Keys]) -> bytes:
        """Saves the keys that `make` returns, and re-encrypts the store if the data key is new. Returns that key."""
        with self.lock("backup"), self.alone(but=1):
            old, keys = self.keys.read(), make()
            if keys.key == key:
                self.keys.write(keys.slots)
            else:
                kv_cache.destroy(store.db)  # An old copy of the store has the key to those files.
                with self.staging(keys) as staged:
                    store.db.move_to(staged, keys.key, lambda: self.switch(keep_the_old=False))
            drop_from_keyring(old, keys.slots)
            return keys.key

    def _settle(self) -> None:
        if not self._is_staging and swapping.is_unsettled(self.home):
            with self.lock("open"):
                swapping.settle(self.home)

    def _count_users(self) -> int:
        """Counts how many times the store is open, and removes the lock files of processes that were killed."""
        users = 0
        for path in self.home.glob("in-use-*.lock"):
            try:
                _give_up(FileLock(path, mode=0o600).acquire(timeout=0).lock)
            except Timeout:
                users += 1
        return users

    def recover(self, code: str, new_passphrase: str | None) -> Unlocked:
        """Unlocks with the recovery code, and sets up the keyring or a new passphrase for next time."""
        with self.lock("backup"), self.lock("open"):
            self._settle()
            key, old = self.keys.recover(code), self.keys.read()
            try:
                with closing(self.open(key, time.time)) as store:
                    key = self.change_keys(store, key, lambda: self.keys.with_passphrase(key, new_passphrase))
            except StoreError:  # A damaged or busy store cannot be re-encrypted, so keep its key: access matters more.
                self.keys.write(self.keys.with_passphrase(self.keys.recover(code), new_passphrase, keep_key=True).slots)
                drop_from_keyring(old, {})
            return Unlocked(self.keys.recover(code))

    def destroy(self) -> None:
        with self.alone():
            for name in (self.store_path.name, self.log_path.name):
                for path in sorted(self.home.glob(f"{name}*"), reverse=True):
                    path.unlink(missing_ok=True)
            self.delete_moved_aside()
            self.keys.destroy()
            kv_cache.remove_files(self.home)


def _give_up(lock: BaseFileLock) -> None:
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
