"""Has a child process read files, under a cap on time and memory."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from threading import Event, Lock
from typing import Any

import psutil

from assistant.documents.readers import formats
from assistant.documents.readers.formats import Advance, Picture, Section, Unread, Unreadable
from assistant.errors import Cancelled, ModelError
from assistant.runtime.deadline import Deadline
from models.backends.worker import Worker


@dataclass
class Extraction:
    """What has been read of one file so far."""

    sections: list[Section] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    pages: Advance = Advance(0, 0)

    @property
    def is_finished(self) -> bool:
        return self.pages.done == self.pages.total

    @property
    def omissions(self) -> str:
        """Names what could not be read, by page. Empty if everything was."""
        numbers: dict[str, list[int]] = defaultdict(list)
        for each in self.unread:
            numbers[each.what] += [each.number] if each.number else []
        return " ".join(f"{what} on {page_ranges(pages)}." if pages else f"{what}." for what, pages in numbers.items())


def page_ranges(numbers: Iterable[int], most: int = 12) -> str:
    """Returns text such as "pages 2–4, 7", with up to `most` ranges."""
    pages = sorted(set(numbers))
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda each: each[1] - each[0])]
    ranges = [f"{run[0]}–{run[-1]}" if run[1:] else f"{run[0]}" for run in runs]
    more = f" and {sum(map(len, runs[most:]))} more" if runs[most:] else ""
    return f"{'pages' if pages[1:] else 'page'} {', '.join(ranges[:most])}{more}"


class Reader:
    """Reads files in a child process, which starts with the first file and runs until `close`."""

    step_seconds = 3.0  # Then more urgent work gets its turn, and the memory of the pages so far is given back.

    def __init__(self) -> None:
        self._lock = Lock()
        self._worker: Worker | None = None
        self._unfinished: dict[str, Extraction] = {}

    def read_on(self, source: Path | bytes, checksum: str, cancel: Event) -> Extraction:
        """Reads a file, or the next few pages of a slow one. The pages so far are kept, also if it is cancelled."""
        so_far = self._unfinished.get(checksum, Extraction())
        parts = self._call(cancel, "read", source, so_far.pages.done, self.step_seconds)
        self._unfinished.pop(checksum, None)
        for part in parts:
            if isinstance(part, Advance):
                so_far.pages = part
            else:
                (so_far.sections if isinstance(part, Section) else so_far.unread).append(part)
        if sum(len(section.text) for section in so_far.sections) > formats.MOST_CHARACTERS:
            raise Unreadable(formats.TOO_LONG)
        if not so_far.is_finished:
            self._unfinished[checksum] = so_far
        elif not so_far.sections:
            is_a_picture = isinstance(source, bytes) or formats.is_a_picture(source)
            raise Unreadable(formats.NO_TEXT_FOUND if is_a_picture or so_far.unread else formats.EMPTY)
        return so_far

    def picture(self, path: Path, number: int | None, passage: str, width: int, cancel: Event) -> Picture:
        return self._call(cancel, "picture", path, number, passage, width)[0]

    def close(self) -> None:
        self._unfinished.clear()
        self._end_process()

    def _end_process(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _call(self, cancel: Event, method: str, *arguments: object) -> list[Any]:
        with self._lock:
            worker = self._worker = self._worker or Worker("reader", "assistant.documents.readers.engine:Engine")
            deadline = Deadline(cancel, formats.MOST_SECONDS, lambda: _uses_too_much_memory(worker))
            try:
                return list(worker.stream(method, *arguments, cancel=deadline))
            except Cancelled:
                self._end_process()  # A parser cannot be interrupted in the middle of a file.
                if deadline.was_too_large or deadline.has_passed():
                    raise Unreadable(formats.TOO_HUNGRY if deadline.was_too_large else formats.TOO_SLOW) from None
                raise
            except ModelError:  # The library has crashed its process.
                raise Unreadable(formats.DAMAGED) from None


def _uses_too_much_memory(worker: Worker) -> bool:
    with suppress(psutil.Error):
        return bool((pid := worker.pid) and psutil.Process(pid).memory_info().rss > formats.MOST_MEMORY)
    return False
