"""Applies the numbered scripts in schema/. A released script never changes; add the next one."""

from collections.abc import Callable
from importlib import resources

import apsw

from assistant.errors import StoreError

_FILES = sorted(resources.files("assistant.store").joinpath("schema").iterdir(), key=lambda file: file.name)
SCRIPTS = [file.read_text("utf-8") for file in _FILES]
_OLD_NOTES = 12  # The script that gives links to facts from before there were any.


def convert_old_notes(execute: Callable[[str], object]) -> None:
    """Does for the rows of an older export what that migration does for an older store."""
    execute(SCRIPTS[_OLD_NOTES - 1])


def check_version(connection: apsw.Connection) -> int:
    version = connection.pragma("user_version")
    if version > len(SCRIPTS):
        raise StoreError("This data was saved by a newer Tuckaway and was left untouched; update the app to open it.")
    return version


def migrate(connection: apsw.Connection) -> None:
    if check_version(connection) == len(SCRIPTS):
        return
    connection.execute("BEGIN IMMEDIATE")
    # Read again under the lock: another process may have migrated meanwhile.
    for script in SCRIPTS[check_version(connection) :]:
        connection.execute(script).fetchall()
    connection.pragma("user_version", len(SCRIPTS))
    connection.execute("COMMIT")
