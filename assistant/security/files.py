"""Where the data lives, and writing files that only their owner can read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import platformdirs


def default_home() -> Path:
    home = os.environ.get("TUCKAWAY_HOME") or platformdirs.user_data_path("tuckaway", False)
    return Path(home).expanduser().absolute()


def make_private_folder(path: Path) -> None:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(path.stat().st_mode & 0o700)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yields a stream that replaces `path` atomically: the file is written whole or not at all."""
    partial = path.with_name(f".{path.name}.part")
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
