"""Encrypted files that hold KV caches, so that a chat need not be prefilled again.

A file is a series of AES-GCM blocks: first its tokens, then llama.cpp's state for them.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO
from uuid import uuid4

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from models.protocols import KvCacheWriteKey

_BLOCK = 1 << 20
_HEAD = struct.Struct("<I12s")  # A block's length, and its nonce.
_MOST_FILES = 24
_UNREADABLE = (InvalidTag, struct.error, ValueError)


class KvCacheFiles:
    """The KV cache files of one `kind`, which names the model and its cache layout. Other kinds are not read."""

    def __init__(self, write_key: KvCacheWriteKey, kind: str) -> None:
        self._folder, self._limit, self._kind = write_key.folder, write_key.most_bytes, kind
        self._cipher = AESGCM(write_key.key)

    def contents(self) -> dict[Path, list[int]]:
        """Each file's tokens."""
        found = {}
        for path in self._folder.glob(f"{self._kind}-*.state"):
            with suppress(OSError):  # Another process may have removed it.
                try:
                    with path.open("rb") as stream:
                        found[path] = np.frombuffer(next(self._blocks(stream, path), b""), np.int32).tolist()
                except _UNREADABLE:  # It is damaged, or its key has been erased.
                    path.unlink()
        return found

    def take(self, path: Path) -> bytearray | None:
        state = bytearray()
        try:
            with path.open("rb") as stream:
                blocks = self._blocks(stream, path)
                next(blocks, None)
                for block in blocks:
                    state += block
            os.utime(path)  # Marks it as used: the least recently used file is evicted first.
        except (OSError, *_UNREADABLE):
            self.remove(path)
            return None
        return state

    def put(self, tokens: list[int], state: bytearray) -> None:
        """Saves a KV cache, replacing those that are its prefixes. Disk errors are ignored: they only cost time."""
        if len(state) > self._limit:
            return
        for path, older in self.contents().items():
            if tokens[: len(older)] == older:
                self.remove(path)
        path = self._folder / f"{self._kind}-{uuid4().hex}.state"
        partial, view = path.with_suffix(".part"), memoryview(state)
        blocks: list[bytes | memoryview] = [
            np.array(tokens, np.int32).tobytes(),
            *(view[at : at + _BLOCK] for at in range(0, len(view), _BLOCK)),
        ]
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
                for number, block in enumerate(blocks):
                    nonce = os.urandom(12)
                    sealed = self._cipher.encrypt(nonce, block, _place(path, number))
                    stream.writelines([_HEAD.pack(len(sealed), nonce), sealed])
            partial.replace(path)
            self._keep_within_the_limit()
        except OSError:
            self.remove(partial)

    def remove(self, path: Path) -> None:
        with suppress(OSError):
            path.unlink()

    def _blocks(self, stream: IO[bytes], path: Path) -> Iterator[bytes]:
        for number, head in enumerate(iter(lambda: stream.read(_HEAD.size), b"")):
            length, nonce = _HEAD.unpack(head)
            yield self._cipher.decrypt(nonce, stream.read(min(length, 2 * _BLOCK)), _place(path, number))

    def _keep_within_the_limit(self) -> None:
        newest_first = sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime_ns, reverse=True)
        total = 0
        for number, path in enumerate(newest_first):
            total += path.stat().st_size
            if total > self._limit or number >= _MOST_FILES:
                self.remove(path)


def _place(path: Path, number: int) -> bytes:
    """The associated data for a block's encryption, which ties it to its file and position."""
    return f"{path.stem} {number}".encode()
