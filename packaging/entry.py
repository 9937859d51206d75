"""The frozen app's entry point, for the window, the command line and the model processes."""

import multiprocessing
import os
import sys
from collections.abc import MutableMapping


def hide_the_bundle(environment: MutableMapping[str, str]) -> None:
    """A browser or an MCP server that Tuckaway starts must not load Tuckaway's libraries.

    This process has read the variables by now, and Tuckaway's own children set them afresh.
    """
    environment["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        environment.pop(name, None)
    if "LD_LIBRARY_PATH_ORIG" in environment:
        environment["LD_LIBRARY_PATH"] = environment.pop("LD_LIBRARY_PATH_ORIG")


def supply_streams() -> None:
    """Opens the null device for each standard stream that is missing, as all are with no console on Windows."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115


if __name__ == "__main__":
    supply_streams()
    multiprocessing.freeze_support()
    hide_the_bundle(os.environ)
    from models.backends.worker import WORKER_FLAG

    if sys.argv[1:] == [WORKER_FLAG]:
        from models.backends.child import main as serve

        serve()
    from ui.cli.main import main

    sys.exit(main())
