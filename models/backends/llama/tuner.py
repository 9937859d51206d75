"""Times a model under a few set-ups and keeps the quickest, as it runs inside a child process."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

import llama_cpp as llama

from models.backends.llama import loading
from models.backends.llama.cache import Cache
from models.errors import ModelError
from models.machine import logical_cores, physical_cores, total_ram
from models.tuning import Tuning

_DEPTH = 1024  # Attention is what differs between set-ups, and it costs nothing in an empty chat.
_SEED, _READ = 8, 24  # tokens
_TRY_FOR_S, _MOST_TRIES = 1.2, 40
_TURN_READS, _TURN_WRITES = 100, 60  # A usual turn, in tokens.
_CLEARLY_QUICKER = 0.9  # A smaller gain may be noise.
_QUICK_BATCH_S = 1.0


@dataclass(frozen=True)
class Speed:
    """In seconds a token."""

    reading: float
    writing: float

    @property
    def turn(self) -> float:
        return _TURN_READS * self.reading + _TURN_WRITES * self.writing


class Tuner:
    def __init__(self, cancel: Event, path: Path) -> None:
        self._cancel, self._path, self._gpu = cancel, path, loading.start()
        self._models: dict[bool, llama.llama_model_p] = {}  # By whether it is repacked.

    def tune(self) -> Iterator[tuple[int, int, Tuning]]:
        """Yields the trials done, the trials in all, and the best set-up so far."""
        best = Tuning()
        if self._gpu:  # llama.cpp's own choices stand.
            yield 1, 1, best
            return
        changes = self._changes()
        speed = self.measure(best)
        for done, change in enumerate(changes, 1):
            yield done, len(changes) + 1, best
            best, speed = self._better_of(best, speed, replace(best, **change))
        # A longer batch reads a little faster, but only a quick computer can afford to report and stop so seldom.
        batch = next((size for size in (512, 256) if size * speed.reading < _QUICK_BATCH_S), best.batch)
        yield 1, 1, replace(best, batch=batch)

    def measure(self, tuning: Tuning, tokens_read: int = _READ) -> Speed:
        if tuning.repack not in self._models:
            self._models[tuning.repack] = loading.load(self._path, tuning, gpu=False)
        model = self._models[tuning.repack]
        with closing(Cache(model, 2 * _DEPTH, self._cancel, tuning, gpu=False, slots=2)) as cache:
            _fill(cache)
            reading = _least_time(cache, tokens_read) / tokens_read
            return Speed(reading, _least_time(cache, 1))

    def _changes(self) -> list[dict]:
        cores = physical_cores()
        # Writing waits for memory more than for the processor, and a laptop's slow cores can hold the others back.
        counts = sorted({max(1, cores // 2), max(1, cores * 3 // 4), logical_cores()} - {cores})
        changes: list[dict] = [{"flash_attention": True}, {"flash_attention": True, "small_cache": True}]
        if os.path.getsize(self._path) * 3 < total_ram():  # For a moment, the weights are in memory twice.
            changes.insert(0, {"repack": not Tuning().repack})
        return changes + [{"reading_threads": count, "writing_threads": count} for count in counts]

    def _better_of(self, best: Tuning, speed: Speed, tried: Tuning) -> tuple[Tuning, Speed]:
        try:
            new = self.measure(tried)
        except ModelError:  # Not every model can have every kind of cache.
            return best, speed
        if min(new.reading / speed.reading, new.writing / speed.writing) < _CLEARLY_QUICKER:
            again = self.measure(best)  # Something else may have been running, the first time.
            speed = Speed(min(speed.reading, again.reading), min(speed.writing, again.writing))
        if tried.reading_threads == best.reading_threads:
            return (tried, new) if new.turn < speed.turn * _CLEARLY_QUICKER else (best, speed)
        if new.reading < speed.reading * _CLEARLY_QUICKER:
            best, speed = replace(best, reading_threads=tried.reading_threads), replace(speed, reading=new.reading)
        if new.writing < speed.writing * _CLEARLY_QUICKER:
            best, speed = replace(best, writing_threads=tried.writing_threads), replace(speed, writing=new.writing)
        return best, speed


def _fill(cache: Cache) -> None:
    """Makes slot 0 as long as a real chat by copying a few tokens, as reading so many would take a minute."""
    cache.append({0: [0] * _SEED})
    if not cache.can_rewind:
        return
    seed, memory = cache.state_of(0), llama.llama_get_memory(cache.handle)
    for _ in range(_DEPTH // _SEED - 1):
        cache.restore(1, seed, [0] * _SEED)
        llama.llama_memory_seq_cp(memory, 1, 0, -1, -1)
        cache.cut(1, 0)


def _least_time(cache: Cache, tokens: int) -> float:
    """To read that many. For a moment, other programs can hold up a core, so it is tried again for a while."""
    times: list[float] = []
    while sum(times) < _TRY_FOR_S and len(times) < _MOST_TRIES:
        started = time.perf_counter()
        for start in range(0, tokens, cache.batch_size):
            cache.append({0: [0] * min(cache.batch_size, tokens - start)})
        times.append(time.perf_counter() - started)
        cache.cut(0, _SEED)
    return min(times)
