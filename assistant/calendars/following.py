"""Follows calendars: reads a file or a URL, and keeps the last good copy. Errors never quote the URL."""

import re
import time
from pathlib import Path
from urllib.parse import urlsplit

from assistant.calendars import occurrences
from assistant.documents.readers.plain import decoded
from assistant.errors import InputError
from assistant.language.days import day_of
from assistant.language.text import storable
from assistant.store.calendars import Calendar
from assistant.store.store import Store

LARGEST = 10_000_000  # bytes
_TOO_LARGE = f"That calendar is over {LARGEST // 1_000_000} MB; export a shorter stretch of it."
_NO_ADDRESS = "An export leaves a calendar's address out; add the calendar again."
_SCHEME = re.compile(r"(?i)^(?:webcals?|https?)://")
_SILENT_S, _IN_ALL_S = 10, 30
_LINE_END = re.compile(r"(?<![ \t])[ \t]*\r?\n")  # The parser does not recognise "END:VEVENT " with a space.
_FOLD = re.compile(rb"\r?\n[ \t]")  # A long line may be folded in the middle of a character.


def add(store: Store, given: str) -> None:
    """Follows the calendar at a path or URL. Reads it first, and adds nothing if that fails."""
    source, address = _located(given)
    content = _read(store, source, address)
    with store.transaction():
        known = [each for each in store.calendars.all() if each.source == source and each.address in (address, "")]
        if known:
            store.calendars.update(known[0], address=address, content=content, reason="")
        else:
            store.calendars.add(source, address, content)


def named(store: Store, given: str) -> Calendar:
    """Finds a calendar by its path, its URL, or the short form that the list shows."""
    source, address = _located(given)
    found = [each for each in store.calendars.all() if each.address == address and each.source == source]
    found = found or [each for each in store.calendars.all() if each.source == given.strip()]
    if len(found) != 1:
        remedy = "give its whole address" if found else "run `tuckaway calendars` to list them"
        raise InputError(f"{'Several calendars fit' if found else 'No calendar fits'} that; {remedy}.")
    return found[0]


def refresh(store: Store, *, addresses_older_than: float | None) -> None:
    """Rereads every file, and each URL last checked at least `addresses_older_than` seconds ago (None: no URL)."""
    for calendar in store.calendars.all():
        age = store.clock() - (calendar.checked_at or 0)
        if _SCHEME.match(calendar.source) and (addresses_older_than is None or 0 <= age < addresses_older_than):
            continue
        known = store.calendars.content_of(calendar)
        try:
            content, reason = _read(store, calendar.source, calendar.address, known), ""
        except InputError as error:
            content, reason = known, str(error)
        changed = {"content": content} if content != known else {}
        if changed or reason != calendar.reason or calendar.address:
            store.calendars.update(calendar, **changed, **({"reason": reason} if reason != calendar.reason else {}))


def _located(given: str) -> tuple[str, str]:
    """Returns the source to display (a path, or a URL cut after its host) and the full URL, or "" for a file."""
    given = given.strip()
    if not _SCHEME.match(given):
        if re.match(r"(?i)[a-z][a-z+]+://", given):
            raise InputError("A calendar's address starts with https, http or webcal; copy it again.")
        return str(Path(given).expanduser().resolve()), ""
    address = re.sub(r"(?i)^webcals?", "https", given)
    try:
        parts = urlsplit(address)
    except ValueError as error:
        raise InputError("That address is malformed; copy it again.") from error
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/…", address


def _read(store: Store, source: str, address: str, known: str = "") -> str:
    if _SCHEME.match(source) and not address:
        raise InputError(_NO_ADDRESS)
    data = _fetched(address) if address else _from_disk(Path(source))
    content = _LINE_END.sub("\n", storable(decoded(_FOLD.sub(b"", data)))).strip()
    if not content or content != known:
        occurrences.check(content, day_of(store.clock()))
    return content


def _from_disk(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"There is no file {path}; check its name, or follow it where it is now.")
        if path.stat().st_size > LARGEST:
            raise InputError(_TOO_LARGE)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path.name} cannot be read ({error.strerror}); check its permissions.") from error


def _fetched(address: str) -> bytes:
    import httpx2  # Late: it is slow to import.

    data, deadline = bytearray(), time.monotonic() + _IN_ALL_S
    try:
        with httpx2.stream("GET", address, timeout=_SILENT_S, follow_redirects=True) as response:
            if not response.is_success:
                raise InputError(
                    f"The calendar's server answered with error {response.status_code}; check the address."
                )
            for piece in response.iter_bytes():
                data += piece
                if len(data) > LARGEST:
                    raise InputError(_TOO_LARGE)
                if time.monotonic() > deadline:
                    raise InputError("The calendar's server is too slow; try again later.")
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise InputError("The calendar's server cannot be reached; check the address and your connection.") from None
    return bytes(data)
