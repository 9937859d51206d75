"""The key file: the random data key, in one slot for the recovery code and one for the passphrase or the keyring."""

import base64
import json
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from assistant.errors import InputError, Locked, StoreError
from assistant.security import system_keyring
from assistant.security.files import replacing
from assistant.security.slots import Slot, can_follow, new_slot, open_slot, with_key

_VERSION = 2
_PASSPHRASE_COST = 17  # scrypt's N, as a power of two
_RANDOM_SECRET_COST = 4  # Random secrets cannot be guessed, so they need no slow hash.
_RECOVER = "use your recovery code (`tuckaway recover`)"
_WRONG_CODE = "That recovery code is wrong; check it and try again."


@dataclass(frozen=True)
class Keys:
    """A data key, and the slots that hold it."""

    key: bytes
    slots: dict[str, Slot]


class KeyFile:
    """Reads and writes the key slots. A passphrase replaces the keyring slot, which would otherwise bypass it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def has_passphrase(self) -> bool:
        return "passphrase" in self.read()

    def unlock(self, passphrase: str | None) -> bytes:
        slots = self.read()
        if passphrase:
            if "passphrase" not in slots:
                raise Locked(f"This store has no passphrase; open it without one, or {_RECOVER}.")
            return self._open("passphrase", passphrase, f"That passphrase is wrong; try again, or {_RECOVER}.")
        if "keyring" not in slots:
            raise Locked(f"This store needs its passphrase; enter it, set TUCKAWAY_PASSPHRASE, or {_RECOVER}.")
        try:
            secret = system_keyring.read(slots["keyring"]["name"])
        except Locked as error:
            raise Locked(f"The system keyring is locked or unavailable; unlock it, or {_RECOVER}.") from error
        return self._open("keyring", secret or "", f"The system keyring no longer has the key; {_RECOVER}.")

    def recover(self, code: str) -> bytes:
        return self._open("recovery", _plain_code(code), _WRONG_CODE)

    def with_passphrase(self, key: bytes, passphrase: str | None, *, keep_key: bool = False) -> Keys:
        """Keys for a new passphrase, or the keyring if None. Rotates the data key if the recovery slot `can_follow`."""
        recovery = self.read()["recovery"]
        if can_follow(recovery, key) and not keep_key:
            key = secrets.token_bytes(32)
            recovery = with_key(recovery, key)
        return Keys(key, {"recovery": recovery, **_everyday_slot(key, passphrase)})

    def with_code(self, key: bytes, code: str) -> Keys:
        """Keys for a new recovery code. Rotates the data key if the other slot `can_follow`."""
        others = {name: slot for name, slot in self.read().items() if name != "recovery"}
        if all(can_follow(slot, key) for slot in others.values()):
            key = secrets.token_bytes(32)
            others = {name: with_key(slot, key) for name, slot in others.items()}
        return Keys(key, {"recovery": _recovery_slot(key, code), **others})

    def destroy(self) -> None:
        slots = self.read()
        with self.path.open("r+b") as stream:
            stream.write(bytes(self.path.stat().st_size))
        self.path.unlink()
        drop_from_keyring(slots, {})

    def read(self) -> dict[str, Slot]:
        try:
            content = json.loads(self.path.read_bytes())
            if content["version"] > _VERSION:
                raise StoreError("This data was saved by a newer Tuckaway; update the app to open it.")
            return dict(content["slots"])
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise StoreError(f"{self.path} is missing or damaged; put back a copy, or restore a backup.") from error

    def write(self, slots: dict[str, Slot]) -> None:
        with replacing(self.path) as stream:
            stream.write(json.dumps({"version": _VERSION, "slots": slots}, indent=1).encode())

    def _open(self, name: str, secret: str, refusal: str) -> bytes:
        """Returns the data key from a slot. An old slot gets its key pair now, as that needs its secret."""
        slots = self.read()
        key = open_slot(slots[name], secret, refusal)
        if not can_follow(slots[name], key):
            with suppress(OSError):  # A full disk must not lock the user out.
                self.write(slots | {name: slots[name] | new_slot(key, secret, int(slots[name]["cost"]))})
        return key


def new_keys(code: str, passphrase: str | None) -> Keys:
    key = secrets.token_bytes(32)
    return Keys(key, {"recovery": _recovery_slot(key, code), **_everyday_slot(key, passphrase)})


def new_code() -> str:
    return "-".join(re.findall("....", base64.b32encode(secrets.token_bytes(20)).decode()))


def unwrap_recovery(slot: Slot, code: str) -> bytes:
    return open_slot(slot, _plain_code(code), _WRONG_CODE)


def drop_from_keyring(old: dict[str, Slot], new: dict[str, Slot]) -> None:
    """Deletes the old slots' secret from the keyring, unless the new ones use it."""
    if "keyring" in old and old["keyring"]["name"] != new.get("keyring", {}).get("name"):
        with suppress(Locked):  # Without its slot, the secret unlocks nothing.
            system_keyring.delete(old["keyring"]["name"])


def _everyday_slot(key: bytes, passphrase: str | None) -> dict[str, Slot]:
    if passphrase is not None:
        if not passphrase:
            raise InputError("The passphrase is empty; choose one that you will remember.")
        return {"passphrase": new_slot(key, passphrase, _PASSPHRASE_COST)}
    name, secret = secrets.token_hex(8), secrets.token_hex(32)
    try:
        system_keyring.write(name, secret)
    except Locked as error:
        raise Locked("There is no usable system keyring; choose a passphrase, or set TUCKAWAY_PASSPHRASE.") from error
    return {"keyring": new_slot(key, secret, _RANDOM_SECRET_COST) | {"name": name}}


def _recovery_slot(key: bytes, code: str) -> Slot:
    return new_slot(key, _plain_code(code), _RANDOM_SECRET_COST)


def _plain_code(code: str) -> str:
    # Base 32 has no 0, 1 or 8, so these can only be misread letters.
    return re.sub("[^A-Z2-7]", "", code.upper().translate(str.maketrans("018", "OIB")))
