"""Failures that a user can act on. Each message names the cause and the remedy."""

import errno

from models.errors import Cancelled, ModelError, TuckawayError

__all__ = ["Cancelled", "InputError", "Locked", "LooksSecret", "ModelError", "StoreError", "TuckawayError", "explain"]

DISK_FULL = "The disk is full, so nothing more can be saved; free some space and try again."


class InputError(TuckawayError):
    pass


class LooksSecret(InputError):
    """The input looks like a password or another secret. The user may overrule this."""


class NeedsConsent(InputError):
    pass


class ServerFailed(TuckawayError):
    """An MCP server could not be started or used."""


class StoreError(TuckawayError):
    pass


class Locked(TuckawayError):
    """The store cannot be opened or created without a passphrase or the recovery code."""


def explain(error: BaseException) -> str:
    """Returns one sentence for the user. An unknown error is named only by its type, as its text can be private."""
    if isinstance(error, TuckawayError):
        return str(error)
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return DISK_FULL
        if error.filename:
            return f"Cannot use {error.filename} ({error.strerror}); check the location and its permissions."
    return f"Something unexpected went wrong ({type(error).__name__}); try again, or run `tuckaway doctor`."
