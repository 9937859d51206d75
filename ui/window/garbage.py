"""Keeps Python's collector from stalling the window."""

import gc


def set_aside_the_program() -> None:
    """A full collection stops every thread, and most of it would go on modules, classes and functions, which stay.

    Call it before a store is open: what exists by then is never collected.
    """
    gc.collect()
    gc.freeze()
