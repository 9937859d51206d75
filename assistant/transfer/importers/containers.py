"""Chooses the files that hold chats in a folder or a ZIP, by the same rules for both."""

import os
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from assistant.errors import InputError

MAX_FILES = 200_000

# ChatGPT's and Claude's export files. Any other file beside or below them is a chat attachment.
_EXPORTED = re.compile(r"(?i)(?:^|/)conversations(?:[-_ ]*\(?\d+\)?)*\.json$")
_PART = re.compile(r"(?i)(?:^|/)(?:(?:conversations|memories)(?:[-_ ]*\(?\d+\)?)*\.(?:json|zip)|memories/[^/]+\.json)$")
_LIKELY = re.compile(
    r"(?i)(?:conversation|memories|chat)[^/]*\.json$|\.jsonl$|\.zip$|gemini[^/]*/[^/]+\.(?:json|html)$"
)
_HOLDS_NO_CHATS = re.compile(r"(?i)(?:projects|frames|feedback|light_metadata)-\d+[^/]*\.zip|manifest[^/]*\.json")
_SETTINGS_OF_GEMINI = re.compile(r"(?i)/gemini_\w+_data\.html$")


@dataclass(frozen=True)
class Member:
    path: PurePosixPath  # Within its container.
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def holds_no_chats(self) -> bool:
        """True for the parts of Claude's export that have no chats, such as projects and feedback."""
        return bool(_HOLDS_NO_CHATS.fullmatch(self.path.name))


def on_disk(path: Path, shown_as: Path | None = None) -> Member:
    return Member(PurePosixPath((shown_as or path).as_posix()), path.stat().st_size, lambda: path.open("rb"))


def in_folder(folder: Path) -> list[Member]:
    members, seen = [], 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        seen += len(names) + len(folders)
        if seen > MAX_FILES:
            raise InputError(f"{folder.name} has over {MAX_FILES:,} files; choose the export's own folder.")
        files = (Path(parent, name) for name in names if name.lower().endswith((".json", ".jsonl", ".zip", ".html")))
        members += [on_disk(file, folder.name / file.relative_to(folder)) for file in files if file.is_file()]
    return members


def in_archive(archive: zipfile.ZipFile) -> list[Member]:
    if "backup.json" in archive.namelist():
        raise InputError("That is a backup; restore it with `tuckaway restore`, or from the welcome screen.")

    def opened(info: zipfile.ZipInfo) -> IO[bytes]:
        if info.flag_bits & 1:
            raise InputError("The ZIP file has a password; unpack it and choose the folder.")
        return archive.open(info)

    return [
        Member(PurePosixPath(info.filename.replace("\\", "/")), info.file_size, partial(opened, info))
        for info in archive.infolist()
    ]


def choose(members: Sequence[Member]) -> tuple[list[Member], int]:
    """Returns the members to read, in order, and how many were skipped as attachments."""
    members = sorted((each for each in members if not each.path.name.startswith("._")), key=lambda each: each.path)
    exports = {each.path.parent for each in members if _EXPORTED.search(str(each.path))}
    chosen, attachments = [], 0
    for member in members:
        name = str(member.path)
        if member.holds_no_chats or _SETTINGS_OF_GEMINI.search(name):
            continue
        if _PART.search(name) or (_LIKELY.search(name) and exports.isdisjoint(member.path.parents)):
            chosen.append(member)
        elif name.lower().endswith(".jsonl"):
            attachments += 1
    # If no name matched, try every JSON file, as the export may have been renamed.
    return chosen or [each for each in members if each.path.suffix.lower() == ".json"], attachments
