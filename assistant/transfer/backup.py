"""An encrypted backup: the store's own file, with the key wrapped by the recovery code."""

import json
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assistant.errors import InputError, StoreError
from assistant.memory.forgetting import returning
from assistant.security.files import replacing
from assistant.security.keys import unwrap_recovery
from assistant.store import saved_reading
from assistant.store.dump import is_readable
from assistant.store.store import Store
from assistant.store.vault import Unlocked, Vault

_VERSION = 1
_MANIFEST, _STORE = "backup.json", "memory.db"


def create(vault: Vault, store: Store, key: bytes, path: Path) -> None:
    snapshot = vault.store_path.with_suffix(".db.snapshot")
    with vault.lock("backup"):
        try:
            snapshot.unlink(missing_ok=True)
            snapshot.touch(mode=0o600)
            store.dump.copy_to(snapshot, key)
            with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
                archive.writestr(_MANIFEST, json.dumps({"version": _VERSION, "recovery": vault.keys.recovery_slot()}))
                archive.write(snapshot, _STORE)
        finally:
            snapshot.unlink(missing_ok=True)


def unlock(path: Path, code: str) -> bytes:
    with _opened(path) as (_, manifest):
        return unwrap_recovery(manifest["recovery"], code)


@dataclass(frozen=True)
class Restored:
    unlocked: Unlocked
    forgotten: int  # How many of the backup's facts had been erased from the store that it replaced.


def restore(vault: Vault, path: Path, code: str, passphrase: str | None, *, bring_back: bool = False) -> Restored:
    """A store that is already there, damaged or not, is moved aside and never overwritten.

    What has been forgotten in that store is forgotten in the restored one too, unless `bring_back` is set.
    """
    key = unlock(path, code)
    with vault.alone(), _opened(path) as (archive, manifest):
        staged = Vault(vault.home / "restoring")
        shutil.rmtree(staged.home, ignore_errors=True)
        staged.home.mkdir(mode=0o700)
        try:
            with archive.open(_STORE) as source, replacing(staged.store_path) as target:
                shutil.copyfileobj(source, target)
            if not is_readable(staged.store_path, key):
                raise StoreError(f"{path.name} is damaged; use another backup.")
            forgotten = _forget_again(vault, staged, key, apply=not bring_back)
            staged.keys.set_passphrase(key, passphrase, manifest["recovery"])
            if vault.exists:
                aside = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y%m%d-%H%M%S-"), dir=vault.home))
                for file in [*vault.home.glob("memory.db*"), *vault.home.glob("keys.json")]:
                    file.replace(aside / file.name)
            saved_reading.remove_files(vault.home)
            staged.keys.path.replace(vault.keys.path)
            staged.store_path.replace(vault.store_path)
        finally:
            shutil.rmtree(staged.home)
    return Restored(Unlocked(key), forgotten)


def _forget_again(vault: Vault, staged: Vault, key: bytes, *, apply: bool) -> int:
    if not vault.store_path.exists():
        return 0
    with ExitStack() as stack:
        try:
            present = stack.enter_context(closing(vault.open(key, time.time)))
        except StoreError:  # It is damaged, or is another store with another key.
            return 0
        backup = stack.enter_context(closing(staged.open(key, time.time)))
        return returning.forget_again(present, backup, apply=apply)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["version"] > _VERSION:
                raise InputError(f"{path.name} was made by a newer Tuckaway; update the app to restore it.")
            yield archive, manifest
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path.name} is damaged or is not a Tuckaway backup; choose another file.") from error
