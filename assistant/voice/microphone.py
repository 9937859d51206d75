"""Records from the system's default microphone."""

import time
from array import array
from collections.abc import Generator
from queue import SimpleQueue
from threading import Event, Thread

import numpy as np

from models.protocols import SAMPLE_RATE, Samples

NO_MICROPHONE = "No microphone could be opened; plug one in, and allow Tuckaway to use it in your privacy settings."
UNPLUGGED = "The microphone stopped, perhaps as it was unplugged. What you had said is kept; check it and start again."
NO_SOUND = "No sound came from the microphone; unmute it, and allow Tuckaway to use it in your privacy settings."
_BLOCK_MS, _WAIT_S, _STALLED_S = 50, 0.2, 3
_QUIETEST_DB = -60


class Microphone:
    """Records from `open` until `close`. It has its own thread, so that closing never waits for the speech model."""

    def __init__(self) -> None:
        self.level = 0.0  # The loudness of the latest block, from 0 to 1.
        self.failure = ""
        self._blocks: SimpleQueue[Samples] = SimpleQueue()
        self._closing, self._closed = Event(), Event()
        self._last_block_at, self._peak, self._samples = 0.0, 0.0, 0

    def open(self) -> None:
        Thread(target=self._record, name="microphone", daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    def take(self) -> tuple[Samples, bool]:
        """Waits a moment. Returns the sound since the last call, and whether it is the last."""
        is_last, blocks = self._closed.wait(_WAIT_S), [np.zeros(0, np.float32)]
        while not self._blocks.empty():
            blocks.append(self._blocks.get())
        return np.concatenate(blocks), is_last

    def _record(self) -> None:
        import miniaudio  # Late: most starts never need it.

        # Without a list, the library falls back on a device that records silence.
        backends = [each for each in miniaudio.Backend if each.name not in ("NULL", "CUSTOM")]
        try:
            kind = miniaudio.SampleFormat.FLOAT32
            with miniaudio.CaptureDevice(
                kind, 1, SAMPLE_RATE, _BLOCK_MS, backends=backends, app_name="Tuckaway"
            ) as device:
                next(receiver := self._receiver())
                device.start(receiver)
                self._last_block_at = time.monotonic()
                while not self.failure and not self._closing.wait(_WAIT_S):
                    if not device.running or time.monotonic() - self._last_block_at > _STALLED_S:
                        self.failure = UNPLUGGED
            # macOS answers a refused permission with perfect silence, which no room has.
            self.failure = self.failure or (NO_SOUND if self._samples > SAMPLE_RATE and not self._peak else "")
        except miniaudio.MiniaudioError:
            self.failure = NO_MICROPHONE
        finally:
            self.level = 0
            self._closed.set()

    def _receiver(self) -> Generator[None, array | bytes, None]:
        while True:
            block = np.frombuffer((yield), np.float32)
            self._blocks.put(block)
            peak = float(np.abs(block).max(initial=0))
            self._last_block_at, self._peak, self._samples = (
                time.monotonic(),
                max(self._peak, peak),
                self._samples + len(block),
            )
            self.level = float(np.clip(1 - 20 * np.log10(peak + 1e-9) / _QUIETEST_DB, 0, 1))
