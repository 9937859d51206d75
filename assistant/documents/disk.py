"""Looks at files and folders. Nothing here ever writes to them."""

import hashlib
import os
import stat
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import NamedTuple

from assistant.documents.readers.formats import is_readable
from assistant.errors import Cancelled, InputError

MOST_FILES = 100_000
_NOT_FOR_READING = (".", "~$")  # Hidden files, and Office's lock files.
_WINDOWS_PLACEHOLDER = 0x1000 | 0x40000 | 0x400000  # OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS
_MACOS_PLACEHOLDER = 0x40000000  # SF_DATALESS


class Seen(NamedTuple):
    stamp: str  # Size and modification time. It changes when the file is edited, but not when it is moved.
    device: str


@dataclass
class Listing:
    files: dict[str, Seen] = field(default_factory=dict)
    closed: set[str] = field(default_factory=set)  # Unreadable folders and cloud-only files. None counts as deleted.
    is_empty: bool = True


def seen(path: Path | os.DirEntry[str]) -> Seen:
    status = path.stat()
    device = status.st_dev or os.stat(path).st_dev  # On Windows, a directory entry's is always 0.
    return Seen(f"{status.st_size}:{status.st_mtime_ns}", str(device))


def identity_of(folder: Path) -> str:
    status = folder.stat()
    return f"{status.st_dev}:{status.st_ino}"


def checksum_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_within(path: Path | str, places: Collection[Path | str]) -> bool:
    return any(each in places or str(each) in places for each in (Path(path), *Path(path).parents))


def is_hidden_in(root: Path, path: Path) -> bool:
    return any(part.startswith(_NOT_FOR_READING) for part in path.relative_to(root).parts)


def has_a_storable_name(path: str) -> bool:
    """False if the path has surrogates, which stand for the undecodable bytes of a name in a legacy encoding."""
    return not any("\ud800" <= character <= "\udfff" for character in path)


def listing(root: Path, own_data: Sequence[Path], cancel: Event) -> Listing:
    """Lists the documents under `root`. No link is followed: one that stays inside leads to what is listed anyway."""
    found, folders, skipped = Listing(), [str(root)], set(map(str, own_data))
    while folders:
        if cancel.is_set():
            raise Cancelled
        folder = folders.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    found.is_empty = False
                    if entry.path in skipped or _is_passed_over(entry):
                        continue
                    if entry.is_dir():
                        folders.append(entry.path)
                    elif entry.is_file() and is_readable(entry.name):
                        if _is_placeholder(entry.stat()):
                            found.closed.add(entry.path)
                        else:
                            found.files[entry.path] = seen(entry)
        except OSError:
            found.closed.add(folder)
        if len(found.files) > MOST_FILES:
            raise InputError(f"{root} has over {MOST_FILES:,} documents; add the folders in it that you need.")
    return found


def _is_placeholder(status: os.stat_result) -> bool:
    """Returns whether the file is only in the cloud, so that opening it would download it."""
    attributes, flags = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return bool(attributes & _WINDOWS_PLACEHOLDER or flags & _MACOS_PLACEHOLDER)


def _is_passed_over(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(_NOT_FOR_READING) or entry.is_symlink() or not has_a_storable_name(entry.name):
        return True
    # Windows hides a file by an attribute, and its junctions are links that `is_symlink` does not see.
    attributes = getattr(entry.stat(), "st_file_attributes", 0) if os.name == "nt" else 0
    leads_away = attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT and os.path.realpath(entry.path) != entry.path
    return bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN or leads_away)
