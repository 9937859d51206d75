"""Unlocking the store from a terminal, and the commands that manage its keys."""

import getpass
import os
import sys
from argparse import Namespace
from contextlib import suppress

from assistant.app import Assistant, Vault
from assistant.types import InputError, Locked, TuckawayError
from ui.cli.output import notice, result

MOVED_ASIDE = "The store that a restore replaced is still in {}; delete it with `tuckaway replaced --delete`."


def open_assistant() -> Assistant:
    vault, passphrase = Vault(), os.environ.get("TUCKAWAY_PASSPHRASE") or None
    try:
        unlocked = vault.unlock(passphrase)
    except Locked:
        if passphrase or not sys.stdin.isatty() or (vault.exists and not vault.has_passphrase):
            raise
        if not vault.exists:
            notice("There is no usable system keyring, so your data will be locked with a passphrase.")
        unlocked = vault.unlock(getpass.getpass("Passphrase: ") if vault.exists else _new_passphrase())
    if unlocked.recovery_code:
        notice(
            f"Your recovery code is {unlocked.recovery_code}\n"
            "Keep it safe: it is the only way back in if the key is lost."
        )
    return Assistant(vault, unlocked.key)


def recover(options: Namespace) -> None:
    vault = Vault()
    if not vault.exists:
        raise InputError(
            f"There is no store in {vault.home}; set TUCKAWAY_HOME, or use `tuckaway restore` for a backup."
        )
    code = secret("Recovery code: ")
    vault.check_code(code)
    vault.recover(code, next_passphrase(options.keyring))
    result(options.json, {"recovered": True}, "Recovered. Tuckaway will open as usual from now on.")


def change_passphrase(app: Assistant, options: Namespace) -> None:
    if not app.set_passphrase(None if options.remove else _new_passphrase()):
        notice(
            "This only rewraps the data key, so an old copy of keys.json still opens the store. "
            "To change the key, run `tuckaway recovery-code`."
        )
    result(
        options.json,
        {"passphrase": not options.remove},
        "The system keyring now holds the key." if options.remove else "Passphrase set.",
    )


def new_recovery_code(app: Assistant, options: Namespace) -> None:
    code = app.renew_recovery_code()
    notice("The old code no longer opens this store. Earlier backups still need it.")
    result(options.json, {"recovery_code": code}, code)


def replaced_stores(app: Assistant, options: Namespace) -> None:
    folders = list(map(str, app.list_moved_aside()))
    if options.delete:
        app.delete_moved_aside()
    result(options.json, folders, *(f"Deleted {each}" if options.delete else each for each in folders))


def erase_everything(app: Assistant, options: Namespace) -> None:
    if not options.yes:
        raise InputError("This destroys every chat and memory, and the keys; add --yes to go ahead.")
    app.erase_everything()
    result(options.json, {"erased": True}, "Everything was erased.")


def present_passphrase(vault: Vault) -> str | None:
    """Gets the passphrase of a store that is about to be replaced. None if it has none, or the user has lost it."""
    if given := os.environ.get("TUCKAWAY_PASSPHRASE"):
        return given
    with suppress(TuckawayError):  # Its key file may be damaged.
        if vault.has_passphrase and sys.stdin.isatty():
            return getpass.getpass("Present passphrase, or Enter if it is lost: ") or None
    return None


def next_passphrase(use_keyring: bool) -> str | None:
    return None if use_keyring else os.environ.get("TUCKAWAY_PASSPHRASE") or _new_passphrase()


def secret(label: str) -> str:
    """Reads a secret from the terminal or standard input. An argument would show in `ps` and the shell's history."""
    return getpass.getpass(label) if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")


def _new_passphrase() -> str:
    passphrase = secret("New passphrase: ")
    if sys.stdin.isatty() and secret("Once more: ") != passphrase:
        raise InputError("The two passphrases differ; try again.")
    return passphrase
