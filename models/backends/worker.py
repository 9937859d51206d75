"""The parent's side of a model process: pickled calls over pipes, restarted after a crash."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from typing import IO, Any

from models.backends.family import kill_descendants
from models.backends.model_ipc import ModelIpcClient, stream_over
from models.cancelling import current_flag
from models.errors import Cancelled, ModelError

WORKER_FLAG = "--model-process"
_POLL_S = 0.01
_CANCEL_GRACE_S = 10
_LAST_CALL_S = 1.5
_SILENCE_S = 300  # A child that has sent nothing for this long counts as hung.
_OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "TOKENIZERS_PARALLELISM": "false",
}

Reply = tuple[str, Any]


class Worker:
    """Runs `engine(*arguments)` ("module:Class") in a child and calls its methods, one call at a time."""

    def __init__(self, label: str, engine: str, *arguments: object) -> None:
        self.ipc_client: ModelIpcClient | None = None  # If it connects, the window serves the calls over IPC.
        self._label = label
        self._start_request = (engine, arguments)
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: queue.Queue[Reply] = queue.Queue()
        self._requests: queue.Queue[bytes] = queue.Queue()
        self._closed = False

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process and self._process.poll() is None else None

    def call(self, method: str, *arguments: object, cancel: threading.Event | None = None) -> Any:
        (result,) = self.stream(method, *arguments, cancel=cancel)
        return result

    def stream(
        self, method: str, *arguments: object, cancel: threading.Event | None = None
    ) -> Generator[Any, None, None]:
        cancel = cancel or current_flag()
        if self.ipc_client and not self._closed and (connection := self.ipc_client.connect()):
            yield from stream_over(connection, (self._label, method, arguments), cancel)
            return
        while not self._lock.acquire(timeout=_POLL_S):
            if cancel.is_set() or self._closed:
                raise Cancelled
        kind = "end"
        try:
            self._ensure_started()
            self._send((method, arguments))
            kind = "item"
            while True:
                kind, value = self._receive(cancel)
                if kind != "item":
                    break
                yield value
            if kind == "error":
                raise value
            if kind == "died":
                self._stop()
                raise ModelError(
                    f"The {self._label} stopped unexpectedly, perhaps for lack of memory; try again to restart it."
                )
        finally:
            if kind == "item" and not self._closed:
                # The caller need not wait while the child winds down.
                threading.Thread(target=self._abandon_call, daemon=True).start()
            else:
                self._lock.release()

    def unload(self, last_call: str | None = None) -> None:
        """Ends the child, unless it stays busy. The next call starts another."""
        deadline = time.monotonic() + _LAST_CALL_S
        if not self.pid or not self._lock.acquire(timeout=_LAST_CALL_S):
            return
        try:
            if last_call:
                self._send((last_call, ()))
                with suppress(queue.Empty):
                    self._replies.get(timeout=max(0, deadline - time.monotonic()))
            self._stop()
        finally:
            self._lock.release()

    def close(self, last_call: str | None = None) -> None:
        """Ends the child for good, and cancels running calls. `last_call` is made first, if the child is idle."""
        is_free = not self._lock.locked()
        self._closed = True
        if last_call and is_free:
            self.unload(last_call)
        self._stop()

    def _ensure_started(self) -> None:
        if self._closed:
            raise Cancelled
        if self.pid:
            return
        self._stop()
        frozen = getattr(sys, "frozen", False)
        self._process = subprocess.Popen(
            [sys.executable, WORKER_FLAG] if frozen else [sys.executable, "-P", "-m", "models.backends.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Library warnings can quote the user's text.
            env=os.environ | _OFFLINE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._replies, self._requests = queue.Queue(), queue.Queue()
        # A child that hangs stops reading, and a write to it would then block past any Stop.
        threading.Thread(target=_write_requests, args=(self._process.stdin, self._requests), daemon=True).start()
        threading.Thread(target=_read_replies, args=(self._process.stdout, self._replies), daemon=True).start()
        self._send(self._start_request)
        if self._closed:  # By another thread, while it was starting.
            self._stop()

    def _send(self, request: object) -> None:
        self._requests.put(pickle.dumps(request))

    def _receive(self, cancel: threading.Event) -> Reply:
        for _ in range(int(_SILENCE_S / _POLL_S)):  # Counts polls, not time, so system sleep is no timeout.
            if cancel.is_set() or self._closed:
                raise Cancelled
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=_POLL_S)
                if not self._closed:
                    return reply
        return "died", None

    def _abandon_call(self) -> None:
        try:
            self._send(None)
            while self._replies.get(timeout=_CANCEL_GRACE_S)[0] == "item":
                pass
        except queue.Empty:
            self._stop()
        finally:
            self._lock.release()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            if process.poll() is None:
                kill_descendants(process.pid)
            process.kill()
            process.wait()
            self._requests.put(b"")


def _write_requests(pipe: IO[bytes], requests: queue.Queue[bytes]) -> None:
    with suppress(OSError), pipe:  # A dead child is reported by the reader.
        while pipe.write(requests.get()):
            pipe.flush()


def _read_replies(pipe: IO[bytes], replies: queue.Queue[Reply]) -> None:
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(("died", None))
