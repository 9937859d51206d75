"""Keeps Python's garbage collector from stalling the window."""

import gc


def set_aside_the_program() -> None:
    """Exempts all existing objects, mostly modules, classes and functions, from collections, which stop all threads.

    Call it before a store is open: what exists by then is never collected.
    """
    gc.collect()
    gc.freeze()
