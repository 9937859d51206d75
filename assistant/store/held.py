"""Suspected secrets, stored apart from their text, where a marker replaces each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from assistant.language.text import MASK
from assistant.security.secret_formats import Secret
from assistant.store.database import IN, Database, id_list

Holder = Literal["message", "reminder", "page"]
HOLDERS: tuple[Holder, ...] = ("message", "reminder", "page")


@dataclass(frozen=True)
class Held:
    id: int
    holder: Holder
    row_id: int
    start: int  # The offset of its marker.
    secret: Secret

    @property
    def stop(self) -> int:
        return self.start + len(self.secret.marker)


class HeldSecrets:
    """The held secrets' table. Only the screen, erasure, and an export that asks for them may read it."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, holder: Holder, row_id: int, placed: Iterable[tuple[int, Secret]]) -> None:
        for start, secret in placed:
            self._db.insert(
                "held_secrets", **{f"{holder}_id": row_id}, start=start, kind=secret.kind, value=secret.value
            )

    def everything(self) -> list[Held]:
        return self._select("1")

    def of(self, holder: Holder, row_ids: Iterable[int]) -> list[Held]:
        return self._select(f"{holder}_id {IN}", id_list(row_ids))

    def delete(self, ids: Iterable[int]) -> None:
        self._db.write(f"DELETE FROM held_secrets WHERE id {IN}", id_list(ids))

    def release(self, held: Held) -> None:
        """Deletes a held secret, and shifts later markers' offsets. Call it just before the value is put back."""
        self.delete([held.id])
        moved = f"UPDATE held_secrets SET start = start + ? WHERE {held.holder}_id = ? AND start > ?"
        self._db.write(moved, len(held.secret.value) - len(held.secret.marker), held.row_id, held.start)

    def _select(self, where: str, *parameters: object) -> list[Held]:
        listed = f"SELECT id, start, kind, value, message_id, reminder_id, page_id FROM held_secrets WHERE {where}"
        return [
            Held(held_id, holder, row_id, start, Secret(kind, value, is_held=True))
            for held_id, start, kind, value, *row_ids in self._db.rows(f"{listed} ORDER BY start", *parameters)
            for holder, row_id in zip(HOLDERS, row_ids, strict=True)
            if row_id
        ]


def carried_over(copy: str, held: Iterable[Secret]) -> list[tuple[int, Secret]]:
    """Pairs each marker's offset in `copy`, an excerpt such as a reminder's text, with its held secret, in order."""
    waiting, found = list(held), []
    for marker in MASK.finditer(copy):
        if secret := next((each for each in waiting if each.marker == marker[0]), None):
            found.append((marker.start(), secret))
            waiting.remove(secret)
    return found
