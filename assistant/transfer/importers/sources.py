"""Reads everything in the chosen files and folders. A bad file is skipped, and the rest are still read."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from assistant.errors import InputError
from assistant.transfer.importers import containers, files, streaming
from assistant.transfer.importers.containers import Member
from assistant.transfer.importers.records import Item, Json, Skipped

MAX_UNPACKED = 4_000_000_000
MAX_ZIP_DEPTH = 3
_MOST_OF_A_THREAD = 1_000_000  # characters of Jan's thread.json

Trail = tuple[PurePosixPath, ...]  # The paths of the enclosing ZIPs, then the file's own path.


class TooLarge(InputError):
    """The files unpack to more than `MAX_UNPACKED`. Unlike other faults, this ends the whole import."""


@contextmanager
def naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{name} is not UTF-8 text; save it as UTF-8 and import it again.") from error
    except streaming.TooDeep as error:
        raise InputError(f"{name} nests brackets that it never closes, which no export does; check it.") from error
    except streaming.Malformed as error:
        raise InputError(f"{name} is cut short or is not valid JSON; download or export it again.") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError) as error:
        raise InputError(f"{name} is a damaged or unfinished ZIP file; download it again.") from error
    except OSError as error:
        raise InputError(f"{name} is damaged or cannot be opened; check it and its permissions.") from error


class Source:
    """The files of one import. Run `check` to its end before `items`, so that a truncated file adds nothing."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._name = ", ".join(path.resolve().name for path in paths[:3])
        self._members: list[Member] = []
        self._threads: dict[PurePosixPath, Member] = {}
        self._attachments = 0
        for path in paths:
            if path.is_dir():
                chosen, attachments = self._choose(containers.in_folder(path.resolve()))
                self._members, self._attachments = self._members + chosen, self._attachments + attachments
            else:
                self._members.append(containers.on_disk(path))
        self.size, self.position = sum(member.size for member in self._members), 0
        self._faults: dict[Trail, InputError] = {}
        self._unpacked = 0
        self._position_in_file: Callable[[], int] = int

    def check(self) -> Iterator[None]:
        """Reads every file, yielding often for progress and Stop. Raises with the cause if nothing can be imported."""
        with_chats: set[Trail] = set()
        first_skipped = None
        for trail, item in self._all():
            if not isinstance(item, Skipped):
                with_chats.add(trail)
            elif not first_skipped or (item.detail and not first_skipped.detail):
                first_skipped = item
            yield
        only_other_parts = self._members and all(each.holds_no_chats and _is_zip(each) for each in self._members)
        if with_chats - set(self._faults) or only_other_parts:
            return
        if self._faults:
            raise next(iter(self._faults.values()))
        if first_skipped and first_skipped.detail:
            raise InputError(first_skipped.detail)
        only = f" (only {first_skipped.reason})" if first_skipped else ""
        raise InputError(f"{self._name} holds no chats{only}, or {files.UNKNOWN}")

    def items(self) -> Iterator[Item]:
        return (item for _, item in self._all())

    def _all(self) -> Iterator[tuple[Trail, Item]]:
        self._unpacked = done = 0
        if self._attachments:
            yield (), _attached(self._attachments)
        for member in self._members:
            if member.holds_no_chats and (len(self._members) > 1 or _is_zip(member)):
                yield (), Skipped("parts of Claude's export that hold no chats")
                continue
            for found in self._guarded(member, (member.path,)):
                self.position = done + self._position_in_file()
                yield found
            done += member.size

    def _guarded(self, member: Member, trail: Trail) -> Iterator[tuple[Trail, Item]]:
        try:
            if trail not in self._faults:
                with naming_faults(member.path.name), member.open() as stream:
                    if len(trail) == 1:
                        self._position_in_file = lambda: member.size if stream.closed else stream.tell()
                    yield from self._read(member, stream, trail)
        except TooLarge:
            raise
        except InputError as fault:
            self._faults[trail] = fault
        if trail in self._faults:
            yield trail, Skipped(f"a whole file: {str(self._faults[trail]).removesuffix('.')}")

    def _read(self, member: Member, stream: IO[bytes], trail: Trail) -> Iterator[tuple[Trail, Item]]:
        is_archive = stream.read(2) == b"PK"
        stream.seek(0)
        if not is_archive:
            self._unpacked += member.size
            self._refuse_if_over(self._unpacked)
            yield from ((trail, item) for item in files.read(stream, member.path.name, self._thread_of(member)))
            return
        if len(trail) > MAX_ZIP_DEPTH:
            raise InputError(f"The file has ZIPs more than {MAX_ZIP_DEPTH} deep; unpack it and choose the folder.")
        self._unpacked += member.size * (len(trail) > 1)
        with zipfile.ZipFile(stream) as archive:
            chosen, attachments = self._choose(containers.in_archive(archive))
            self._refuse_if_over(self._unpacked + sum(each.size for each in chosen))
            if attachments:
                yield trail, _attached(attachments)
            for inner in chosen:
                yield from self._guarded(inner, (*trail, inner.path))

    def _choose(self, members: list[Member]) -> tuple[list[Member], int]:
        self._threads |= {each.path.parent: each for each in members if each.path.name == "thread.json"}
        return containers.choose(members)

    def _thread_of(self, member: Member) -> Json:
        """Returns the thread.json beside Jan's messages, which has the chat's title and its active branch."""
        if member.path.name == "messages.jsonl" and (thread := self._threads.get(member.path.parent)):
            with suppress(InputError), naming_faults(thread.path.name), thread.open() as stream:
                about = streaming.parsed(files.as_text(stream).read(_MOST_OF_A_THREAD))
                return about if isinstance(about, dict) else {}
        return {}

    def _refuse_if_over(self, size: int) -> None:
        if size > MAX_UNPACKED:
            raise TooLarge(f"{self._name} has over {MAX_UNPACKED // 10**9} GB of chats; import the parts one by one.")


def _is_zip(member: Member) -> bool:
    return member.path.suffix.lower() == ".zip"


def _attached(count: int) -> Skipped:
    return Skipped("files that were attached to chats", count)
