"""The semantic store: facts, their sources and their history."""

import json
from collections.abc import Iterable
from datetime import date
from typing import Any

from assistant.categories import CATEGORIES, UNSORTED
from assistant.errors import InputError
from assistant.language.text import Span
from assistant.store.database import IN, Database, id_list
from assistant.store.keywords import bm25, match_query, typed_search
from assistant.store.records import Clock, Fact, Message, Source, Taught, columns
from assistant.store.spaces import home_of, is_crowded
from assistant.store.visibility import CURRENT, MEMORY, OWN_CHAT, SCREEN, STATUS, Audience, Scope

_COLUMNS = columns(Fact, "facts").replace("facts.status", STATUS)
_MATCHING = "id IN (SELECT rowid FROM fact_words WHERE fact_words MATCH ?)"  # Takes an FTS5 query.


class Facts:
    def __init__(self, db: Database, clock: Clock, scope: Scope) -> None:
        self._db, self._clock, self._scope = db, clock, scope

    def select(self, where: str, *parameters: Any, audience: Audience) -> list[Fact]:
        visible = f"SELECT {_COLUMNS} FROM facts WHERE {self._scope.fact_rows(audience)}"
        return [Fact(*row) for row in self._db.rows(f"{visible} AND {where}", self._clock(), *parameters)]

    def by_id(self, ids: Iterable[int], audience: Audience) -> dict[int, Fact]:
        return {fact.id: fact for fact in self.select(f"id {IN}", id_list(ids), audience=audience)}

    def get(self, fact_id: int) -> Fact:
        for fact in self.select("id = ?", fact_id, audience=SCREEN):
            return fact
        raise InputError(f"There is no fact {fact_id}; run `tuckaway facts --all` to list them.")

    def current(self, audience: Audience) -> list[Fact]:
        return self.select(f"{CURRENT} ORDER BY id", audience=audience)

    def everything(self, search: str = "") -> list[Fact]:
        if search.strip():
            return self.select(_MATCHING, typed_search(search), audience=SCREEN)
        return self.select("1 ORDER BY id", audience=SCREEN)

    def standing(self) -> list[Fact]:
        """Pinned facts and standing instructions."""
        always = "id IN (SELECT id FROM facts WHERE pinned UNION SELECT id FROM facts WHERE category = 'instruction')"
        return self.select(f"{always} ORDER BY pinned DESC, id", audience=MEMORY)

    def in_category(self, category: str) -> list[Fact]:
        return self.select("category = ?", category, audience=MEMORY)

    def of_kinds(self, kinds: Iterable[str]) -> list[Fact]:
        """The facts in these categories, including those that have ended or wait in Review."""
        return self.select(f"category {IN}", json.dumps(list(kinds)), audience=SCREEN)

    def with_any_phrase(self, phrases: Iterable[str], limit: int = -1) -> list[Fact]:
        return self.select(f"{_MATCHING} LIMIT ?", match_query(phrases), limit, audience=MEMORY)

    def keyword_scores(self, words: list[str], count: int) -> dict[int, float]:
        own = f"SELECT id FROM facts WHERE {self._scope.facts_in_space()}"
        return bm25(self._db, "fact_words", words, count, own if is_crowded(self._db, self._scope) else "")

    def derived(self) -> list[Fact]:
        return self.select("derived", audience=SCREEN)

    def dated(self, first: date, last: date) -> list[Fact]:
        """Facts dated `first` to `last` that were told by their day and not replaced since, even if expired."""
        foretold = "date(said_at, 'unixepoch', 'localtime') <= event_date AND facts.status = 'current'"
        where = f"event_date BETWEEN ? AND ? AND {foretold} ORDER BY event_date"
        return self.select(where, first.isoformat(), last.isoformat(), audience=OWN_CHAT)

    def about_days(self, first: date, last: date) -> list[Fact]:
        """The facts about something that happened on those days, without birthdays."""
        where = "event_date BETWEEN ? AND ? AND attribute != 'birthday' AND facts.status = 'current'"
        return self.select(f"{where} ORDER BY event_date", first.isoformat(), last.isoformat(), audience=OWN_CHAT)

    def unembedded(self, limit: int) -> list[Fact]:
        return self.select("NOT embedded LIMIT ?", limit, audience=SCREEN)

    def untagged(self, limit: int) -> list[Fact]:
        return self.select("NOT tagged ORDER BY id DESC LIMIT ?", limit, audience=SCREEN)

    def with_attribute(self, subject_id: int | None, attribute: str, limit: int) -> list[Fact]:
        """A subject's facts with that attribute, newest first."""
        return self.select(
            "subject_id IS ? AND attribute = ? ORDER BY id DESC LIMIT ?", subject_id, attribute, limit, audience=SCREEN
        )

    def with_attributes(self, attributes: Iterable[str], audience: Audience) -> list[Fact]:
        return self.select(f"tagged AND attribute {IN}", json.dumps(list(attributes)), audience=audience)

    def untagged_dangers(self) -> list[Fact]:
        """Safety facts that are not yet tagged: just typed or edited, or saved by an earlier version."""
        return self.select("NOT tagged AND category = 'safety'", audience=MEMORY)

    def about(self, subject_id: int) -> list[Fact]:
        return self.select("subject_id = ? ORDER BY id", subject_id, audience=SCREEN)

    def unscreened(self, limit: int) -> list[Fact]:
        return self.select("barred IS NULL LIMIT ?", limit, audience=SCREEN)

    def embedded_after(self, fact_id: int) -> list[Fact]:
        return self.select("id > ? AND embedded ORDER BY id", fact_id, audience=MEMORY)

    def newest_id(self) -> int:
        return self._db.value("SELECT max(id) FROM facts") or 0

    def are_several(self) -> bool:
        return len(self.select("1 LIMIT 2", audience=SCREEN)) > 1

    def awaiting_review(self, among: Iterable[int] | None = None) -> list[Fact]:
        """The facts in Review, newest first: those that need consent, and current ones that conflict with another."""
        if among is None:
            return self.select(f"{self._waiting} ORDER BY said_at DESC, id", audience=SCREEN)
        return self.select(f"{self._waiting} AND id {IN} ORDER BY said_at DESC, id", id_list(among), audience=SCREEN)

    def ids_awaiting_review(self) -> list[int]:
        rows = f"facts WHERE {self._scope.fact_rows(SCREEN)} AND {self._waiting} ORDER BY said_at DESC, id"
        return self._db.id_array(f"(SELECT id FROM {rows})", self._clock()).tolist()

    def beside_a_rival(self) -> list[Fact]:
        """The current facts that conflict with another. Every reply calls this, so it reads no other facts."""
        rivalling = "SELECT id FROM facts INDEXED BY facts_by_conflict WHERE conflicts_with IS NOT NULL"
        return [fact for fact in self.awaiting_review(self._db.column(rivalling)) if fact.status == "current"]

    @property
    def _waiting(self) -> str:
        holds = f"SELECT id FROM facts WHERE {self._scope.fact_rows(MEMORY)}"
        rivals = "SELECT conflicts_with FROM facts WHERE conflicts_with IS NOT NULL"
        return f"({STATUS} = 'review' OR ({CURRENT} AND conflicts_with IN ({holds} AND id IN ({rivals}))))"

    def from_imports(self, after: int) -> list[Fact]:
        """Facts with an id above `after` that only imported chats taught, or another assistant's notes proposed."""
        chats = "SELECT chats.origin FROM fact_sources JOIN messages ON messages.id = message_id"
        chats += " JOIN chats ON chats.id = chat_id WHERE fact_id = facts.id"
        taught = f"NOT by_hand AND EXISTS ({chats}) AND NOT EXISTS ({chats} AND chats.origin IS NULL)"
        proposed = "by_hand AND facts.status = 'review' AND coalesce(added_by, '') = ''"
        return self.select(f"id > ? AND (({taught}) OR ({proposed}))", after, audience=SCREEN)

    def used_by(self, reply_id: int) -> list[Fact]:
        return self.select("id IN (SELECT fact_id FROM uses WHERE reply_id = ?)", reply_id, audience=SCREEN)

    def taught_by(self, message_ids: Iterable[int]) -> list[Fact]:
        return self.select(
            f"id IN (SELECT fact_id FROM fact_sources WHERE message_id {IN})", id_list(message_ids), audience=SCREEN
        )

    def taught_only_by(self, message_ids: Iterable[int]) -> list[Fact]:
        ids = list(message_ids)
        elsewhere = f"SELECT 1 FROM fact_sources WHERE fact_id = facts.id AND NOT coalesce(message_id, 0) {IN}"
        taught = [fact.id for fact in self.taught_by(ids)]
        return self.select(
            f"id {IN} AND NOT by_hand AND NOT EXISTS ({elsewhere})", id_list(taught), id_list(ids), audience=SCREEN
        )

    def sources(self, fact_id: int) -> list[Source]:
        rows = self._db.rows(
            "SELECT id, chat_id, ref, fact_sources.at, start, stop, substr(text, start + 1, stop - start)"
            f" FROM fact_sources LEFT JOIN messages ON id = message_id AND {self._scope.message_rows(SCREEN)}"
            " WHERE fact_id = ? ORDER BY fact_sources.at",
            fact_id,
        )
        return [
            Source(message, chat, ref, at, (start, stop), quote or "")
            for message, chat, ref, at, start, stop, quote in rows
        ]

    def spans_in(self, message_ids: Iterable[int]) -> list[Taught]:
        rows = self._db.rows(
            f"SELECT message_id, start, stop, fact_id FROM fact_sources WHERE message_id {IN}", id_list(message_ids)
        )
        facts = self.by_id((row[3] for row in rows), SCREEN)
        return [Taught(message, (start, stop), facts[fact]) for message, start, stop, fact in rows if fact in facts]

    def history(self, fact_id: int) -> list[Fact]:
        """The earlier versions of a fact, newest first."""
        return self.select(
            "id IN (WITH RECURSIVE earlier(id) AS (SELECT id FROM facts WHERE replaced_by = ?"
            " UNION SELECT facts.id FROM facts JOIN earlier ON replaced_by = earlier.id) SELECT id FROM earlier)"
            " ORDER BY valid_from DESC",
            fact_id,
            audience=SCREEN,
        )

    def latest_version(self, fact: Fact) -> Fact:
        seen = {fact.id}
        while fact.replaced_by and fact.replaced_by not in seen and (later := self.by_id([fact.replaced_by], SCREEN)):
            fact = later[fact.replaced_by]
            seen.add(fact.id)
        return fact

    def insert(self, text: str, category: str, said_at: float, **values: Any) -> int:
        defaults = {
            "status": "current",
            "subject": "",
            "importance": CATEGORIES.get(category, 0.5),
            "learned_at": self._clock(),
        }
        dates = dict.fromkeys(("valid_from", "said_at", "touched_at"), said_at)
        with self._db.transaction("facts"):
            defaults["space_id"] = home_of(self._db, self._scope)
            return self._db.insert("facts", text=text, category=category, **defaults | dates | values)

    def update(self, fact_id: int, **values: Any) -> None:
        self._db.update("facts", fact_id, **values)

    def delete(self, fact_ids: Iterable[int]) -> None:
        self._db.write(f"DELETE FROM facts WHERE id {IN}", id_list(fact_ids))

    def copy_as_it_is(self, fact: Fact) -> int:
        """Copies a fact with its text and sources, to serve as an entry in its history. Returns the copy's id."""
        copy = self.insert(fact.text, fact.category, fact.said_at, **_of(fact, "subject", "valid_from", "space_id"))
        self._copy_sources(fact.id, copy)
        return copy

    def copy_with_text(self, fact: Fact, text: str, **values: Any) -> int:
        """Copies a fact with new text, keeping its dates, status and sources. Returns the copy's id."""
        kept = ("status", "pinned", "edited", "by_hand", "valid_from", "touched_at", "reinforced", "replaced_by")
        standing = _of(fact, *kept, "space_id", "everywhere", "off_card")
        copy = self.insert(text, UNSORTED, fact.said_at, **standing | values)
        self._copy_sources(fact.id, copy)
        onward = "SELECT ?, later_id, kind, decided_by, certainty, at FROM fact_links WHERE earlier_id = ?"
        self._db.write(f"INSERT INTO fact_links {onward}", copy, fact.id)
        return copy

    def move_source(self, taught: Taught, message_id: int, span: Span) -> None:
        self._db.write(
            "UPDATE OR IGNORE fact_sources SET message_id = ?, start = ?, stop = ?"
            " WHERE fact_id = ? AND message_id = ? AND start = ?",
            *(message_id, *span),
            *(taught.fact.id, taught.message_id, taught.span[0]),
        )

    def _copy_sources(self, original: int, copy: int) -> None:
        copied = "SELECT ?, message_id, start, stop, at, before_repeat FROM fact_sources WHERE fact_id = ?"
        self._db.write(f"INSERT INTO fact_sources {copied}", copy, original)

    def absorb(self, kept: Fact, dropped: Fact) -> None:
        self._db.write("UPDATE OR IGNORE fact_sources SET fact_id = ? WHERE fact_id = ?", kept.id, dropped.id)
        self._db.write("UPDATE uses SET fact_id = ? WHERE fact_id = ?", kept.id, dropped.id)
        self._db.write("UPDATE facts SET replaced_by = ? WHERE replaced_by = ?", kept.id, dropped.id)
        for end, other in (("earlier_id", "later_id"), ("later_id", "earlier_id")):
            moved = f"UPDATE OR IGNORE fact_links SET {end} = ?1 WHERE {end} = ?2 AND {other} IS NOT ?1"
            self._db.write(moved, kept.id, dropped.id)
        self._db.write("DELETE FROM fact_links WHERE later_id = ?", dropped.id)
        self.update(kept.id, pinned=kept.pinned or dropped.pinned, by_hand=kept.by_hand or dropped.by_hand)
        self.repeat(kept.id, dropped.said_at)
        self.delete([dropped.id])

    def add_evidence(self, fact_id: int, message: Message, span: Span) -> None:
        """Adds a source to a proposed fact, and marks the message spent, so a discarded proposal does not return."""
        self.add_source(fact_id, message.id, span, message.at)
        self._db.write("INSERT OR IGNORE INTO spent_evidence VALUES (?)", message.id)

    def add_source(self, fact_id: int, message_id: int, span: Span, at: float, before: str | None = None) -> None:
        added = "INSERT OR IGNORE INTO fact_sources VALUES (?, ?, ?, ?, ?, ?)"
        self._db.write(added, fact_id, message_id, *span, at, before)

    def repeat_in(self, fact: Fact, message: Message, span: Span) -> None:
        before = _of(fact, "said_at", "valid_from", "touched_at")
        self.add_source(fact.id, message.id, span, message.at, json.dumps(before))
        self.repeat(fact.id, message.at)

    def repeat(self, fact_id: int, at: float) -> None:
        with self._db.transaction("facts"):
            dates = "said_at = max(said_at, ?1), valid_from = min(valid_from, ?1)"
            self._db.write(f"UPDATE facts SET {dates} WHERE id = ?2", at, fact_id)
            self.strengthen([fact_id], at)

    def strengthen(self, fact_ids: Iterable[int], at: float) -> None:
        self._db.write(
            f"UPDATE facts SET reinforced = reinforced + 1, touched_at = max(touched_at, ?) WHERE id {IN}",
            at,
            id_list(fact_ids),
        )

    def pin(self, fact_id: int, pinned: bool = True) -> Fact:
        fact = self.get(fact_id)
        self.update(fact.id, pinned=pinned, touched_at=self._clock(), barred=False if pinned else fact.barred)
        return self.get(fact_id)


def _of(fact: Fact, *names: str) -> dict[str, Any]:
    return {name: getattr(fact, name) for name in names}
