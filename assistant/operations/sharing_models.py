"""One set of loaded models for the window and for `ask`."""

from contextlib import suppress

from assistant.operations.core import Core
from models.backends.lending import Borrower, Lender


def lend_models(core: Core) -> None:
    """Until the store is closed."""
    if not core.lender:
        with suppress(OSError):  # A command then loads its own.
            core.lender = Lender(core.vault.models_address_path, core.key, lambda *call: core.upkeep.serve(*call))


def borrow_models(core: Core) -> None:
    """From the window, if it is open and unlocked. Call it before any model is used."""
    core.runtime.borrower = Borrower(core.vault.models_address_path, core.key)
