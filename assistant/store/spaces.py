"""The spaces themselves, and what may pass from one to another."""

from collections.abc import Iterable

from assistant.errors import InputError
from assistant.store.database import IN, Database, id_list
from assistant.store.records import DEFAULT_SPACE, Space
from assistant.store.visibility import Scope

_LONGEST_NAME = 60
_OF_THE_CHAT = "message_id IN (SELECT id FROM messages WHERE chat_id = ?1)"


def home_of(db: Database, scope: Scope) -> int:
    """The id of the space for a new row. Call it in the row's transaction: another process may delete the space."""
    if not db.value("SELECT 1 FROM spaces WHERE id = ?", scope.home):
        raise InputError("This space has been deleted; choose another one.")
    return scope.home


def is_crowded(db: Database, scope: Scope) -> bool:
    """True if other spaces share the indexes, so that their rows could crowd this one's out of a search."""
    return scope.space is not None and db.value("SELECT count(*) FROM spaces") > 1


class Spaces:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Space]:
        return [Space(*row) for row in self._db.rows("SELECT id, name FROM spaces ORDER BY id")]

    def named(self, name: str) -> Space:
        if not (space := self._find(name)):
            raise InputError(f"There is no space called “{name[:_LONGEST_NAME]}”; run `tuckaway spaces` to list them.")
        return space

    def add(self, name: str) -> Space:
        with self._db.transaction("spaces"):
            name = self._checked(name)
            return Space(self._db.insert("spaces", name=name), name)

    def rename(self, space_id: int, name: str) -> None:
        with self._db.transaction():
            self._db.update("spaces", space_id, name=self._checked(name, space_id))

    def delete(self, ids: Iterable[int]) -> None:
        """Deletes spaces. A fact that is shared with every space moves to the default one, without its sources."""
        listed = id_list(each for each in ids if each != DEFAULT_SPACE)
        with self._db.transaction("spaces", "reminders"):
            kept = f"UPDATE facts SET space_id = {DEFAULT_SPACE}, by_hand = 1 WHERE everywhere AND space_id {IN}"
            self._db.write(kept, listed)
            self._db.write(f"DELETE FROM spaces WHERE id {IN}", listed)

    def move_chat(self, chat_id: int, origin: int, target: int) -> None:
        """Moves a chat to another space, with its attachments, reminders, events, list changes and facts."""
        db = self._db
        with db.transaction("chats", "messages", "facts", "documents", "reminders", "diary"):
            home_of(db, Scope(space=target))
            for table, rows in (
                ("chats", "id = ?1"),
                ("documents", "chat_id = ?1"),
                ("events", _OF_THE_CHAT),
                ("list_changes", _OF_THE_CHAT),
                (
                    "reminders",
                    f"id IN (SELECT reminder_id FROM reminder_sources WHERE {_OF_THE_CHAT} AND before IS NULL)",
                ),
            ):
                db.write(f"UPDATE {table} SET space_id = ?2 WHERE {rows}", chat_id, target)
            for table in ("events", "list_changes"):  # A tick or a correction moves with the row that it targets.
                of_its_row = f"SELECT space_id FROM {table} target WHERE target.id = {table}.target_id"
                db.write(f"UPDATE {table} SET space_id = ({of_its_row}) WHERE target_id AND message_id IS NULL")
                db.write(f"UPDATE {table} SET target_id = NULL WHERE target_id AND space_id != ({of_its_row})")
            taught = f"id IN (SELECT fact_id FROM fact_sources WHERE {_OF_THE_CHAT})"
            for fact_id in db.column(f"SELECT id FROM facts WHERE space_id = ?2 AND {taught}", chat_id, origin):
                self._move_fact(fact_id, chat_id, target)
            # Unlink the chat from monthly summaries, so that they are made again without it.
            of_a_month = "summary_id IN (SELECT id FROM messages WHERE chat_id IS NULL)"
            db.write(f"DELETE FROM summary_sources WHERE {_OF_THE_CHAT} AND {of_a_month}", chat_id)
            # What has ended stays ended, but nothing links one space to another.
            pair = "SELECT 1 FROM facts a, facts b WHERE a.id = earlier_id AND b.id = later_id"
            parted = f"{pair} AND a.space_id != b.space_id AND NOT a.everywhere AND NOT b.everywhere"
            db.write(f"UPDATE fact_links SET later_id = NULL WHERE EXISTS ({parted})")
            for link in ("replaced_by", "conflicts_with"):
                apart = f"other.id = facts.{link} AND other.space_id != facts.space_id AND NOT other.everywhere"
                db.write(
                    f"UPDATE facts SET {link} = NULL WHERE {link} AND EXISTS (SELECT 1 FROM facts other WHERE {apart})"
                )

    def _move_fact(self, fact_id: int, chat_id: int, target: int) -> None:
        """Moves a fact with its chat. One also told elsewhere is split: a copy in each space, with its own sources."""
        db = self._db
        by_hand, derived, everywhere = db.rows("SELECT by_hand, derived, everywhere FROM facts WHERE id = ?", fact_id)[
            0
        ]
        elsewhere = f"SELECT 1 FROM fact_sources WHERE fact_id = ?2 AND NOT coalesce({_OF_THE_CHAT}, 0)"
        if not by_hand and not db.value(elsewhere, chat_id, fact_id):
            db.write("UPDATE facts SET space_id = ? WHERE id = ?", target, fact_id)
        elif derived:
            db.write(f"DELETE FROM fact_sources WHERE {_OF_THE_CHAT} AND fact_id = ?2", chat_id, fact_id)
        elif not everywhere:
            copy = self._copy_as_told(fact_id, chat_id, target)
            db.write(
                f"UPDATE fact_sources SET fact_id = ?3 WHERE {_OF_THE_CHAT} AND fact_id = ?2", chat_id, fact_id, copy
            )
            own_replies = "reply_id IN (SELECT id FROM messages WHERE chat_id = ?1)"
            db.write(f"UPDATE uses SET fact_id = ?3 WHERE {own_replies} AND fact_id = ?2", chat_id, fact_id, copy)

    def _copy_as_told(self, fact_id: int, chat_id: int, target: int) -> int:
        """Copies a fact to `target` in the chat's own words, as its text may have details from the other space."""
        quote = (
            "SELECT substr(text, start + 1, stop - start) FROM fact_sources JOIN messages ON messages.id = message_id"
            " WHERE chat_id = ?1 AND fact_id = ?2 ORDER BY stop - start DESC LIMIT 1"
        )
        kept = (
            "status, category, importance, learned_at, valid_from, valid_until, said_at,"
            " touched_at, event_date, subject"
        )
        copied = f"INSERT INTO facts (space_id, text, {kept}) SELECT ?3, ({quote}), {kept} FROM facts WHERE id = ?2"
        return self._db.write(f"{copied} RETURNING id", chat_id, fact_id, target)

    def _find(self, name: str) -> Space | None:
        wanted = " ".join(name.split()).casefold()
        return next((space for space in self.all() if space.name.casefold() == wanted), None)

    def _checked(self, name: str, own_id: int = 0) -> str:
        name = " ".join(name.split())
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"Give the space a name of 1 to {_LONGEST_NAME} characters.")
        if (other := self._find(name)) and other.id != own_id:
            raise InputError(f"There is already a space called “{other.name}”; choose another name.")
        return name
