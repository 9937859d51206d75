"""Every change to a list. assistant/diary/lists.py derives the lists from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from assistant.language.text import Span
from assistant.store.database import IN, Database, id_list
from assistant.store.spaces import home_of
from assistant.store.visibility import MEMORY, SCREEN, Audience, Scope


@dataclass(frozen=True)
class ListNote:
    """One list change as a span of a message tells it, before it is stored."""

    span: Span
    action: str  # add, done, drop, reopen or clear
    list: str  # Empty if it names none.
    item: str
    is_task: bool = False
    due: str | None = None  # ISO 8601
    is_doubtful: bool = False


class ListChange(NamedTuple):
    id: int
    message_id: int | None
    start: int
    stop: int
    at: float
    action: str
    list: str
    item: str
    is_task: bool
    due: str | None
    target_id: int | None  # The item's id, for a change that has no text to match it by.


class ListChanges:
    def __init__(self, db: Database, scope: Scope) -> None:
        self._db, self._scope = db, scope

    def add(self, note: ListNote, at: float, message_id: int | None = None, target_id: int | None = None) -> int:
        values = {name: value for name, value in vars(note).items() if name not in ("span", "is_doubtful")}
        source = {"message_id": message_id, "start": note.span[0], "stop": note.span[1], "at": at}
        with self._db.transaction("diary"):
            space_id = home_of(self._db, self._scope)
            return self._db.insert("list_changes", space_id=space_id, target_id=target_id, **source, **values)

    def everything(self, audience: Audience) -> list[ListChange]:
        return self._select("1", audience=audience)

    def told_in(self, message_ids: Iterable[int]) -> list[ListChange]:
        return self._select(f"message_id {IN}", id_list(message_ids), audience=SCREEN)

    def update(self, change_id: int, **values: Any) -> None:
        with self._db.transaction("diary"):
            self._db.set_columns("list_changes", change_id, **values)

    def delete(self, ids: Iterable[int]) -> None:
        with self._db.transaction("diary"):
            self._db.write(f"DELETE FROM list_changes WHERE id {IN}", id_list(ids))

    def outlive(self, message_ids: Iterable[int]) -> None:
        """Detaches list changes from messages that are about to expire, so that the changes are kept."""
        kept = f"message_id {IN} AND {self._scope.told_rows('list_changes', MEMORY)}"
        self._db.write(f"UPDATE list_changes SET message_id = NULL WHERE {kept}", id_list(message_ids))

    def _select(self, where: str, *parameters: Any, audience: Audience) -> list[ListChange]:
        """The visible list changes that match `where`, in the order in which they were made."""
        visible = self._scope.told_rows("list_changes", audience)
        listed = f"SELECT {', '.join(ListChange._fields)} FROM list_changes WHERE {visible} AND {where}"
        return list(map(ListChange._make, self._db.rows(f"{listed} ORDER BY at, start, id", *parameters)))
