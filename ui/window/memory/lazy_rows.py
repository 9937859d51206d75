"""A list that knows all of its ids, and reads a row only when it comes into view."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ui.window.memory.reloading import Reloader
from ui.window.memory.rows import Row, RowList
from ui.window.tasks import Queue

_AHEAD = 80  # rows on each side: more than a tall screen shows
_MOST_KEPT = 1000


class LazyRowList(RowList):
    """A RowList whose items are ids. `read` loads their rows off the GUI thread, and omits ids that no longer exist."""

    def __init__(
        self, name: str, queue: Queue, read: Callable[[list[int]], dict[int, Any]], describe: Callable[[Any], Row]
    ) -> None:
        super().__init__(name, describe)
        self._read, self._reloader = read, Reloader(self, queue)
        self._loaded: dict[int, Any] = {}
        self._asked: set[int] = set()

    def show_items(self, items: Sequence[int], select: set[int] | None = None) -> None:
        # What is still listed stays in view until it has been read again, so that nothing flickers.
        self._loaded = {key: self._loaded[key] for key in self._loaded.keys() & items}
        self._asked = set()
        super().show_items(items, select)

    def keys_of(self, items: Sequence[int]) -> Sequence[int]:
        return items

    def row_at(self, position: int) -> Row:
        key = self.items[position]
        if key not in self._asked:
            ids = list(self.items[max(0, position - _AHEAD) : position + _AHEAD])
            self._asked = set(ids)
            self._reloader.run(partial(self._read, ids), partial(self._take, ids))
        return self._describe(self._loaded[key]) if key in self._loaded else Row("")

    def _take(self, ids: list[int], found: dict[int, Any]) -> None:
        if len(self._loaded) > _MOST_KEPT:
            self._loaded.clear()
        for key in ids:
            self._loaded.pop(key, None)
        self._loaded |= found
        self.viewport().update()
        if (current := self.currentIndex()).isValid():
            self.model().dataChanged.emit(current, current)  # So that a screen reader says it.
