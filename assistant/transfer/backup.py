"""An encrypted backup: the store's own file, with the recovery code's key slot."""

import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assistant.errors import InputError, Locked, StoreError
from assistant.memory.forgetting import returning
from assistant.security.files import replacing
from assistant.security.keys import Keys, new_keys, unwrap_recovery
from assistant.store import kv_cache
from assistant.store.dump import is_readable
from assistant.store.store import Store
from assistant.store.vault import Unlocked, Vault

_VERSION = 2
_MANIFEST, _STORE = "backup.json", "memory.db"


def create(vault: Vault, store: Store, key: bytes, path: Path) -> None:
    """Writes a backup to `path`. Take the vault's "backup" lock before reading `key`, so that it cannot change."""
    snapshot = vault.store_path.with_suffix(".db.snapshot")
    try:
        snapshot.unlink(missing_ok=True)
        store.copy_to(snapshot, key)
        with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.writestr(_MANIFEST, json.dumps({"version": _VERSION, "recovery": vault.keys.read()["recovery"]}))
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
    kept_the_code: bool  # True if the replaced store's recovery code stays valid, instead of the backup's.


def restore(
    vault: Vault, path: Path, code: str, passphrase: str | None, *, bring_back: bool = False, present: str | None = None
) -> Restored:
    """Restores a backup, which `passphrase` then opens (None: the keyring). `present` is the current passphrase.

    An existing store, damaged or not, is moved aside. If it can be unlocked, its recovery code stays valid,
    and what was erased in it is erased in the restored store too, unless `bring_back` is set.
    """
    backup_key = unlock(path, code)
    with vault.alone(), _opened(path) as (archive, _):
        keys, present_key = _keys_afterwards(vault, code, passphrase, present)
        with vault.staging(keys) as staged:
            unpacked = staged.with_name("backup.db")
            with archive.open(_STORE) as source, replacing(unpacked) as target:
                shutil.copyfileobj(source, target)
            if not is_readable(unpacked, backup_key):
                raise StoreError(f"{path.name} is damaged; use another backup.")
            with closing(Store.at(unpacked, backup_key)) as backup:
                forgotten = _forget_again(vault, present_key or backup_key, backup, apply=not bring_back)
                backup.copy_to(staged, keys.key)
            unpacked.unlink()
            kv_cache.remove_files(vault.home)
            vault.switch(keep_the_old=vault.exists)
    return Restored(Unlocked(keys.key), forgotten, kept_the_code=bool(present_key))


def _keys_afterwards(vault: Vault, code: str, passphrase: str | None, present: str | None) -> tuple[Keys, bytes | None]:
    """Returns the keys for the restored store, and the current store's data key if anything given unlocks it."""
    by_code = None
    with suppress(Locked, StoreError):  # Try this first, as it adds a key pair to an older recovery slot.
        by_code = vault.keys.recover(code)
    if key := vault.key_from(passphrase):
        return Keys(key, vault.keys.read()), key
    if key := by_code or vault.key_from(present) or vault.key_from(None):
        return vault.keys.with_passphrase(key, passphrase), key
    return new_keys(code, passphrase), None


def _forget_again(vault: Vault, key: bytes, backup: Store, *, apply: bool) -> int:
    try:
        if not is_readable(vault.store_path, key):
            return 0
    except StoreError:  # It is missing or damaged, or has another key.
        return 0
    with closing(Store.at(vault.store_path, key)) as present:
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
