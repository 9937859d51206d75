"""Speaks replies, one sentence after another."""

import re
from functools import partial
from threading import Event

from markdown_it import MarkdownIt
from PySide6.QtCore import QObject, Signal

from assistant.app import speak
from assistant.types import sentences
from ui.window.tasks import Queue

_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_STRAY_MARKUP = re.compile(r"\*{2,}|~~|`|(?<!\S)[*_](?=\w)|(?<=[\w.!?])[*_](?!\S)")  # Unpaired in its sentence.


class Reader(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, queue: Queue) -> None:
        super().__init__(queue)
        self._queue, self._cancel, self._waiting = queue, Event(), 0

    @property
    def is_speaking(self) -> bool:
        return self._waiting > 0

    def say(self, markdown: str) -> None:
        """Speaks the text after whatever is being spoken."""
        text = without_markup(markdown)
        for sentence in (text[slice(*span)] for span in sentences(text)):
            self._waiting += 1
            self._queue.run(self, partial(speak, sentence, self._cancel), lambda _: self._spoken(), self._fail)
        self.changed.emit()

    def stop(self) -> None:
        self._cancel.set()
        self._cancel = Event()

    def _spoken(self) -> None:
        self._waiting -= 1
        self.changed.emit()

    def _fail(self, reason: str) -> None:
        self.stop()
        self.failed.emit(reason)
        self._spoken()


def without_markup(markdown: str) -> str:
    """Returns the prose as plain text, one block a line. Code blocks and the addresses of links are left out."""
    blocks = [token.children or [] for token in _parser.parse(markdown) if token.type == "inline"]
    lines = ["".join(" " if "break" in each.type else each.content for each in block) for block in blocks]
    return _STRAY_MARKUP.sub("", "\n".join(lines))
