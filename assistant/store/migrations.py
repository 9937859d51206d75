"""Applies the numbered scripts in schema/. A released script never changes; add the next one."""

import json
from collections.abc import Callable
from importlib import resources

import apsw

from assistant.errors import StoreError
from assistant.language.likeness import sentences_repeating
from assistant.language.sentences import title_from

_FILES = sorted(resources.files("assistant.store").joinpath("schema").iterdir(), key=lambda file: file.name)
SCRIPTS = [file.read_text("utf-8") for file in _FILES]
OLD_NOTES, OLD_SOURCES = SCRIPTS[12 - 1], SCRIPTS[17 - 1]  # These convert the rows of a restored export too.
FUNCTIONS: dict[str, Callable[..., str]] = {  # For those scripts to call.
    "title_from": title_from,
    "sentences_repeating": lambda text, source: json.dumps(sentences_repeating(text, source)),
}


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
