"""The child's side of a model process: builds the engine, and answers the parent's calls to it."""

import os
import pickle
import pkgutil
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from models.backends.family import kill_descendants
from models.errors import ModelError, TuckawayError


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold the prompt.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, loading a library such as NumPy hangs while another thread waits on standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Libraries print; that must not reach the pipe.

    def send(kind: str, value: object = None) -> None:
        pickle.dump((kind, value), outbox)
        outbox.flush()

    engine_name, engine_arguments = pickle.load(inbox)
    requests: queue.Queue[Any] = queue.Queue()
    cancel = threading.Event()
    threading.Thread(target=_listen, args=(inbox, requests, cancel), daemon=True).start()
    engine = None
    while True:
        method, arguments = requests.get()
        try:
            engine = engine or pkgutil.resolve_name(engine_name)(cancel, *engine_arguments)
            result = getattr(engine, method)(*arguments)
            for item in result if isinstance(result, Iterator) else [result]:
                send("item", item)
            send("end")
        except TuckawayError as error:
            send("error", error)
        except Exception as error:  # noqa: BLE001 - reported to the parent, by type only: the text can be private
            cause = type(error).__name__
            send("error", ModelError(f"A model failed ({cause}); run `tuckaway doctor` to check the model files."))


def _listen(inbox: IO[bytes], requests: queue.Queue[Any], cancel: threading.Event) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            request = pickle.load(inbox)
            if request is None:
                cancel.set()
            else:
                cancel.clear()
                requests.put(request)
    kill_descendants(os.getpid())
    os._exit(0)  # The parent is gone.


if __name__ == "__main__":
    main()
