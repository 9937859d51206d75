"""Starts the window, or raises the one that is already open."""

import os
import signal
import sys
import time
from importlib.metadata import version
from pathlib import Path

from filelock import Timeout
from PySide6.QtCore import QFileSystemWatcher
from PySide6.QtWidgets import QApplication

from assistant.app import Vault
from assistant.types import TuckawayError
from ui.window import input_methods
from ui.window.garbage import set_aside_the_program
from ui.window.shell import Shell
from ui.window.theme import app_icon
from ui.window.translation import tr

TRAY, QUICK = "--tray", "--quick"


def launch(flag: str = "") -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise TuckawayError(
            tr("There is no display for the window; use a desktop, or see `tuckaway --help` for commands.")
        )
    if sys.platform == "linux":
        os.environ.update(input_methods.variables_for(os.environ))
    application = QApplication(["Tuckaway"])
    application.setApplicationName("Tuckaway")
    application.setApplicationVersion(version("tuckaway"))
    application.setDesktopFileName("tuckaway")
    application.setWindowIcon(app_icon())
    vault = Vault()
    # A second launch signals the first by writing to this file, so no socket is needed.
    bell = vault.home / "window.raise"
    try:
        lock = vault.lock("window")
        lock.acquire(timeout=0)
        bell.touch(mode=0o600)
    except Timeout:
        if flag != TRAY:
            bell.write_text(f"{time.time()} {flag}\n")
        return 0
    except OSError:
        pass  # The window opens all the same, and says what is wrong with the folder.
    set_aside_the_program()
    shell = Shell(vault, os.environ.get("TUCKAWAY_PASSPHRASE") or None)
    QFileSystemWatcher([str(bell)], shell).fileChanged.connect(lambda: _answer(bell, shell))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application.setQuitOnLastWindowClosed(False)  # It may be waiting in the tray.
    shell.ended.connect(application.exit)
    if flag == TRAY:
        shell.start_out_of_sight()
    elif flag == QUICK:
        shell.ask_quickly()
    else:
        shell.show()
    return application.exec()


def _answer(bell: Path, shell: Shell) -> None:
    request = bell.read_text() if bell.exists() else ""
    if QUICK in request:
        shell.ask_quickly()
    elif request:  # The file is empty for a moment while it is written.
        shell.come_forward()
