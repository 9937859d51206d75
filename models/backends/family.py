"""Kills the processes that a child process has started."""

import os
import signal
from contextlib import suppress

import psutil


def kill_descendants(pid: int) -> None:
    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error, OSError):
                # Kill a group leader's whole group, which may include orphaned processes.
                if hasattr(os, "killpg") and os.getpgid(descendant.pid) == descendant.pid:
                    os.killpg(descendant.pid, signal.SIGKILL)
                descendant.kill()
