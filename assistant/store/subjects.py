"""Subjects: the people and pets that facts are about. Each one's name and relation are derived from their facts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from assistant.attributes import OPEN_RELATIONS, RELATION
from assistant.errors import InputError
from assistant.store.database import IN, Database, id_list
from assistant.store.visibility import SCREEN, Scope


@dataclass(frozen=True)
class Subject:
    id: int
    name: str  # Empty if the user has never said it.
    spellings: tuple[str, ...]  # Every name that they have gone by.
    relation: str  # One of RELATIONS, or empty.
    word: str  # The user's own word for the relation.
    owner_id: int | None  # The subject whose relative or pet they are; None for the user's own.
    owner: str
    said_at: float  # When the user last told of them.

    @property
    def role(self) -> str:
        """The subject's relation in words, such as "sister", "plumber" or "Nia's dog"."""
        role = self.word if self.relation in OPEN_RELATIONS and self.word else self.relation
        return f"{self.owner}'s {role}" if self.owner and role else role

    @property
    def label(self) -> str:
        return self.name or (self.role[:1].upper() + self.role[1:])

    @property
    def described(self) -> str:
        return f"{self.name} ({self.role})" if self.name and self.role else self.label


class _Mention(NamedTuple):
    subject_id: int
    subject: str
    named: bool
    relation: str
    owner_id: int | None
    attribute: str
    value: str
    said_at: float


class Subjects:
    def __init__(self, db: Database, scope: Scope) -> None:
        self._db, self._scope = db, scope

    def by_id(self) -> dict[int, Subject]:
        """Every subject that has a fact in this scope, by id."""
        rows = self._db.rows(
            f"SELECT {', '.join(_Mention._fields)} FROM facts INDEXED BY facts_by_subject"
            f" WHERE subject_id IS NOT NULL AND {self._scope.fact_rows(SCREEN)}"
            " ORDER BY status != 'current', said_at DESC, id DESC"
        )
        mentions: dict[int, list[_Mention]] = defaultdict(list)
        for row in rows:
            mentions[row[0]].append(_Mention(*row))
        return {subject_id: _subject(theirs, mentions) for subject_id, theirs in mentions.items()}

    def get(self, subject_id: int) -> Subject:
        if not (subject := self.by_id().get(subject_id)):
            raise InputError(f"There is no person {subject_id}; run `tuckaway people` to list them.")
        return subject

    def add(self) -> int:
        return self._db.write("INSERT INTO subjects DEFAULT VALUES RETURNING id")

    def merge(self, dropped_id: int, kept_id: int) -> None:
        with self._db.transaction("facts"):
            for column in ("subject_id", "owner_id"):
                self._db.write(f"UPDATE facts SET {column} = ? WHERE {column} = ?", kept_id, dropped_id)
            self._db.write("UPDATE facts SET owner_id = NULL WHERE subject_id = ?1 AND owner_id = ?1", kept_id)
            self.remove_unused([dropped_id])

    def remove_unused(self, ids: Iterable[int]) -> None:
        used = "SELECT 1 FROM facts WHERE subject_id = subjects.id OR owner_id = subjects.id"
        self._db.write(f"DELETE FROM subjects WHERE id {IN} AND NOT EXISTS ({used})", id_list(ids))


def _subject(theirs: list[_Mention], everyone: dict[int, list[_Mention]]) -> Subject:
    """Builds a subject from its mentions. `theirs` must have the current facts first, and then go by newest."""
    spellings, related = _spellings(theirs), _relation(theirs)
    owners = everyone.get(related.owner_id or 0, [])
    owner = (_spellings(owners) or [_relation(owners).relation])[0] if owners else ""
    return Subject(
        related.subject_id,
        spellings[0] if spellings else "",
        tuple(spellings),
        related.relation,
        related.value if related.attribute == RELATION else "" if related.named else related.subject,
        related.owner_id,
        owner or ("someone" if related.owner_id else ""),
        max(each.said_at for each in theirs),
    )


def _spellings(theirs: list[_Mention]) -> list[str]:
    """The names used for a subject, the most frequent first."""
    return [name for name, _ in Counter(each.subject for each in theirs if each.named).most_common()]


def _relation(theirs: list[_Mention]) -> _Mention:
    """The mention that best gives the subject's relation."""
    return min(theirs, key=lambda each: (not each.relation, each.attribute != RELATION))
