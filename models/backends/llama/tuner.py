"""Times a model under a few set-ups and keeps the quickest, as it runs inside a child process."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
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
_SEED, _READ = 8, 16  # tokens
_TRY_FOR_S, _FEWEST_TRIES, _MOST_TRIES = 1.5, 2, 20
_TURN_READS, _TURN_WRITES = 100, 60  # The tokens that a usual turn prefills, and decodes.
_CLEARLY_QUICKER = 0.93  # A smaller gain may be noise.
_QUICK_BATCH_S = 1.0


@dataclass(frozen=True)
class Speed:
    """Prefill (`reading`) and decode (`writing`) times, in seconds a token."""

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
        changes, speed = self._changes(), Speed(math.inf, math.inf)
        for done, change in enumerate(changes):
            yield done, len(changes), best
            with suppress(ModelError):  # Not every model can have flash attention.
                speed, new = self.measure(best, replace(best, **change))
                best = _better_of(best, speed, change, new)
        # A larger batch prefills a little faster, but on a slow computer it delays progress reports and Stop.
        batch = next((size for size in (512, 256) if size * speed.reading < _QUICK_BATCH_S), best.batch)
        yield 1, 1, replace(best, batch=batch)

    def measure(self, *tunings: Tuning, tokens_read: int = _READ) -> list[Speed]:
        """Times each set-up. They take turns, and each one's best time counts, as other programs add noise."""
        with ExitStack() as stack:
            caches = [stack.enter_context(closing(self._filled_cache(tuning))) for tuning in tunings]
            reading, writing = _least_times(caches, tokens_read), _least_times(caches, 1)
        return [Speed(read / tokens_read, written) for read, written in zip(reading, writing, strict=True)]

    def _filled_cache(self, tuning: Tuning) -> Cache:
        if tuning.repack not in self._models:
            self._models[tuning.repack] = loading.load(self._path, tuning, gpu=False)
        cache = Cache(self._models[tuning.repack], 2 * _DEPTH, self._cancel, tuning, gpu=False, slots=2)
        _fill(cache)
        return cache

    def _changes(self) -> list[dict]:
        cores = physical_cores()
        # Decode is bound by memory more than by the CPU, and a laptop's slow cores can hold the others back.
        counts = sorted({max(1, cores // 2), max(1, cores * 3 // 4), logical_cores()} - {cores})
        changes: list[dict] = [{"flash_attention": True}]
        if os.path.getsize(self._path) * 3 < total_ram():  # For a moment, the weights are in memory twice.
            changes.insert(0, {"repack": not Tuning().repack})
        return changes + [{"reading_threads": count, "writing_threads": count} for count in counts]


def _better_of(best: Tuning, speed: Speed, change: dict, new: Speed) -> Tuning:
    if "reading_threads" not in change:
        return replace(best, **change) if new.turn < speed.turn * _CLEARLY_QUICKER else best
    if new.reading < speed.reading * _CLEARLY_QUICKER:
        best = replace(best, reading_threads=change["reading_threads"])
    if new.writing < speed.writing * _CLEARLY_QUICKER:
        best = replace(best, writing_threads=change["writing_threads"])
    return best


def _fill(cache: Cache) -> None:
    """Makes slot 0 as long as a real chat by copying a few tokens, as a real prefill would take a minute."""
    cache.append({0: [0] * _SEED})
    if not cache.can_rewind:
        return
    seed, memory = cache.state_of(0), llama.llama_get_memory(cache.handle)
    for _ in range(_DEPTH // _SEED - 1):
        cache.restore(1, seed, [0] * _SEED)
        llama.llama_memory_seq_cp(memory, 1, 0, -1, -1)
        cache.cut(1, 0)


def _least_times(caches: list[Cache], tokens: int) -> list[float]:
    least, deadline = [math.inf] * len(caches), time.monotonic() + _TRY_FOR_S
    for tries in range(1, _MOST_TRIES + 1):
        least = [min(so_far, _time_to_read(cache, tokens)) for so_far, cache in zip(least, caches, strict=True)]
        if tries >= _FEWEST_TRIES and time.monotonic() > deadline:
            break
    return least


def _time_to_read(cache: Cache, tokens: int) -> float:
    started = time.perf_counter()
    for start in range(0, tokens, cache.batch_size):
        cache.append({0: [0] * min(cache.batch_size, tokens - start)})
    seconds = time.perf_counter() - started
    cache.cut(0, _SEED)
    return seconds
