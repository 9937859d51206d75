"""Imports another assistant's notes about the user. They are not the user's own words, so they wait in Review."""

import re

from assistant.errors import InputError
from assistant.language.sentences import sentences
from assistant.language.text import storable
from assistant.language.words import words
from assistant.memory.editing import MAX_FACT, Editor
from assistant.secrets import mask
from assistant.store.store import Store
from assistant.transfer.importers.writer import ChatWriter, Report

MAX_CHARACTERS = 500_000
_HEADING = re.compile(r"#+\s.*|\*+[^*]+\*+:?|[-=*_\s]*|```\w*")
_MARKER = re.compile(r"(?:[-*•–]|\d+[.)])\s+")


def propose(store: Store, text: str, report: Report | None = None) -> Report:
    """Adds each note in `text` to Review. With `report` (a file import), skips any imported before, even if erased."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"That list is over {MAX_CHARACTERS:,} characters; bring it in a part at a time.")
    writer = ChatWriter(store, report) if report else None
    report = report or Report()
    with store.transaction():
        for memory in _split(storable(text).lstrip("\ufeff")):
            if len(memory) > MAX_FACT or mask(memory)[1]:
                report.skipped["too long, or holds a secret"] += 1
            elif (writer and not writer.is_new("memory", words(memory))) or Editor(store).same_as(memory):
                report.skipped["already imported"] += 1
            else:
                Editor(store).add(memory, status="review")
                report.proposed += 1
    return report


def _split(text: str) -> list[str]:
    lines = (line.strip() for line in text.splitlines())
    plain = (
        line[marker.end() :] if (marker := _MARKER.match(line)) else line
        for line in lines
        if not _HEADING.fullmatch(line)
    )
    return [
        line[start:stop].replace("**", "")
        for line in plain
        for start, stop in (sentences(line) if len(line) > 200 else [(0, len(line))])
    ]
