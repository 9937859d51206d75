"""The `tuckaway` command."""

import io
import os
import sys
from collections.abc import Sequence

from assistant.errors import explain


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Leave the cores to the models: NumPy's own threads would only busy-wait and compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        # Each front end imports only what it needs, which keeps both quick to start.
        if list(arguments) in ([], ["--tray"], ["--quick"]):
            from ui.window.launch import launch

            return launch(*arguments)
        from ui.cli.parser import run

        return run(arguments)
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        return 141
    except Exception as error:  # noqa: BLE001 - a traceback helps no user, and could quote private text
        print(explain(error), file=sys.stderr)
        return 1
