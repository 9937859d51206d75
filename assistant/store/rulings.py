"""The user's rulings on words in documents: that they stay blanked, or that they are not a secret.

Only a salted hash and a length are kept, which is enough to recognise the words when any file is read again.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable

from assistant.language.text import Span
from assistant.language.words import UNSPACED
from assistant.store.database import Database

BLANKED, NO_SECRET = "blank", "no secret"
_START = re.compile(rf"(?<!\w)\S|[{UNSPACED}]")


class Rulings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, ruling: str, words: str) -> None:
        self.copy([(ruling, len(words), _checksum(_evened(words), self._db.state("salt")))])

    def rows(self) -> list[tuple[str, int, str]]:
        return self._db.rows("SELECT ruling, length, checksum FROM passage_rulings")

    def copy(self, rows: Iterable[tuple[str, int, str]]) -> None:
        for row in rows:
            self._db.write("INSERT INTO passage_rulings VALUES (?, ?, ?)", *row)

    def found_in(self, ruling: str, text: str) -> list[Span]:
        """The spans of `text` whose words have that ruling."""
        by_length = defaultdict(set)
        for length, checksum in self._db.rows("SELECT length, checksum FROM passage_rulings WHERE ruling = ?", ruling):
            by_length[length].add(checksum)
        if not by_length:
            return []
        salt, even = self._db.state("salt"), _evened(text)
        return [
            (start, start + length)
            for start in (match.start() for match in _START.finditer(text))
            for length, checksums in by_length.items()
            if _checksum(even[start : start + length], salt) in checksums
        ]


def _evened(text: str) -> str:
    """Turns each whitespace character into a space, as lines may break elsewhere when a file is read again."""
    return re.sub(r"\s", " ", text)


def _checksum(words: str, salt: bytes) -> str:
    return hashlib.blake2b(words.encode(), key=salt, digest_size=8).hexdigest()
