"""The background task that clears erased text from the disk and from the KV cache."""

from collections.abc import Callable
from threading import Event

from assistant.runtime.running import Runtime
from assistant.store.records import Change
from assistant.store.store import Store

_MOST_YIELDS = 2  # Times it may be interrupted. It then runs to the end, so steady chatting cannot starve it.


class Scrubber:
    def __init__(self, store: Store, runtime: Runtime, on_cache_dropped: Callable[[], None]) -> None:
        self._store, self._runtime, self._on_cache_dropped = store, runtime, on_cache_dropped
        self._attempts, self._cache_holds_erased_text = 0, False
        store.on_change(self._on_change)

    def step(self, cancel: Event) -> bool:
        if not self._store.state("scrub_pending"):
            return False
        if self._cache_holds_erased_text:
            self._runtime.drop_cache()
            self._cache_holds_erased_text = False
            self._on_cache_dropped()
        self._attempts += 1
        self._store.erasures.scrub(cancel if self._attempts <= _MOST_YIELDS else None)
        self._attempts = 0
        return True

    def _on_change(self, change: Change) -> None:
        self._cache_holds_erased_text |= change == "erased"
