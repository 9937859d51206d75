"""The episodic log: chats and every message in them. Whatever it is given must have its secrets masked already."""

import json
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any

from assistant.errors import InputError
from assistant.language.sentences import title_from
from assistant.language.text import readable, shortened
from assistant.store.database import IN, Database, id_list
from assistant.store.documents import Documents
from assistant.store.held import HeldSecrets
from assistant.store.keywords import typed_search
from assistant.store.pages import Pages
from assistant.store.records import Change, Chat, Clock, Message, columns
from assistant.store.spaces import home_of
from assistant.store.visibility import EVERYTHING, OWN_CHAT, SCREEN, Audience, Scope, as_seen_by

MAX_MESSAGE = 2_000_000
_NEWEST = 1 << 62
_FIRST_TEMPORARY_ID = 1 << 40  # Far above any stored row's id, so that temporary and stored ids never collide.


class Log:
    def __init__(self, db: Database, clock: Clock, scope: Scope = EVERYTHING) -> None:
        self.db, self.scope, self._clock = db, scope, clock
        self.transaction, self.close = db.transaction, db.close
        self.documents, self.pages = Documents(db, clock, scope), Pages(db, scope)
        self.held = HeldSecrets(db)
        self._chats = f"SELECT {columns(Chat, 'chats')} FROM chats WHERE {scope.chat_rows()}"

    @classmethod
    def in_memory(cls, clock: Clock) -> "Log":
        log = cls(Database(None), clock)
        for table in ("messages", "documents", "pages"):
            log.db.write("INSERT INTO sqlite_sequence VALUES (?, ?)", table, _FIRST_TEMPORARY_ID)
        return log

    @property
    def is_temporary(self) -> bool:
        return self.db.path is None

    def pass_changes_to(self, announce: Callable[[Change], None]) -> None:
        """Forwards document changes to `announce`, so that the window sees a temporary chat's background indexing."""
        self.db.listeners.append(lambda change: announce(change) if change == "documents" else None)

    def new_chat(self, **values: Any) -> int:
        with self.db.transaction("chats"):
            return self.db.insert(
                "chats", space_id=home_of(self.db, self.scope), **{"updated_at": self._clock()} | values
            )

    def chat(self, chat_id: int) -> Chat:
        for row in self.db.rows(f"{self._chats} AND id = ?", chat_id):
            return Chat(*row)
        raise InputError(f"There is no chat {chat_id}; run `tuckaway chats` to list them.")

    def chats(self, search: str = "", limit: int = -1) -> list[Chat]:
        """The chats, pinned first and then newest first. `search` looks in titles and in messages."""
        order = "ORDER BY pinned DESC, updated_at DESC LIMIT ?"
        if not search.strip():
            return [Chat(*row) for row in self.db.rows(f"{self._chats} {order}", limit)]
        mentioning = (
            "SELECT chat_id FROM message_words JOIN messages ON messages.id = message_words.rowid"
            f" WHERE message_words MATCH ? AND {self.scope.message_rows(OWN_CHAT)}"
        )
        found = f"{self._chats} AND (id IN ({mentioning}) OR instr(casefold(title), ?)) {order}"
        return [Chat(*row) for row in self.db.rows(found, typed_search(search), search.strip().casefold(), limit)]

    def rename(self, chat_id: int, title: str) -> None:
        if not title.strip():
            raise InputError("A title cannot be empty; type a few words.")
        self.db.update("chats", chat_id, title=shortened(title, 200), titled_to=0, model_titled=False)

    def awaiting_title(self, limit: int) -> list[int]:
        """The latest chats that are still named after their opening words."""
        waiting = f"{self._chats} AND titled_to AND NOT model_titled"
        return self.db.column(f"{waiting} ORDER BY updated_at DESC LIMIT ?", limit)

    def set_model_title(self, chat_id: int, title: str, sources: list[Message]) -> None:
        """Saves a title that the model wrote, unless the chat was renamed or a source message changed meanwhile."""
        with self.db.transaction("chats"):
            if all(map(self.is_unchanged, sources)):
                self.db.write(
                    "UPDATE chats SET title = ?, titled_to = ?, model_titled = 1 WHERE id = ? AND titled_to",
                    title,
                    sources[-1].id,
                    chat_id,
                )

    def restore_titles(self) -> None:
        """Retitles chats from their opening words, where the title was cleared because a source message changed."""
        for chat_id in self.db.column("SELECT id FROM chats WHERE titled_to AND title = ''"):
            for first in self.opening(chat_id, 1):
                self.db.update("chats", chat_id, title=title_from(readable(first.text)), titled_to=first.id)

    def opening(self, chat_id: int, count: int) -> list[Message]:
        """The user's first messages in a chat."""
        return self.select("chat_id = ? AND role = 'user' ORDER BY id LIMIT ?", chat_id, count, audience=OWN_CHAT)

    def update_chat(self, chat_id: int, **values: Any) -> None:
        self.db.update("chats", chat_id, **values)

    def delete(self, *, chats: Iterable[int] = (), messages: Iterable[int] = ()) -> None:
        self.db.write(f"DELETE FROM messages WHERE id {IN}", id_list(messages))
        self.db.write(f"DELETE FROM chats WHERE id {IN}", id_list(chats))

    def start_window(self, chat_id: int, message_id: int) -> None:
        self.db.write("UPDATE chats SET window_start = ?, summary = NULL WHERE id = ?", message_id, chat_id)

    def window_summary(self, chat_id: int) -> str | None:
        return self.db.value("SELECT summary FROM chats WHERE id = ?", chat_id)

    def save_window_summary(self, chat_id: int, summary: str) -> None:
        self.db.write("UPDATE chats SET summary = ? WHERE id = ?", summary, chat_id)

    def set_typist(self, message_id: int, typist: str) -> None:
        self.db.write("UPDATE messages SET typist = ? WHERE id = ?", typist, message_id)

    def typist_before(self, message: Message) -> str:
        """Who was last known to be typing in its chat: "user" or "guest"."""
        known = (
            "SELECT typist FROM messages WHERE chat_id = ? AND id < ? AND typist IS NOT NULL ORDER BY id DESC LIMIT 1"
        )
        return self.db.value(known, message.chat_id, message.id) or "user"

    def is_imported(self, message: Message) -> bool:
        return bool(self.db.value("SELECT origin IS NOT NULL FROM chats WHERE id = ?", message.chat_id))

    def set_memory(self, chat_id: int, on: bool) -> None:
        with self.db.transaction():
            self.db.update("chats", chat_id, memory_on=on)
            if not on:
                self.db.write(
                    "DELETE FROM jobs WHERE kind != 'index'"
                    " AND message_id IN (SELECT id FROM messages WHERE chat_id = ?)",
                    chat_id,
                )

    def draft(self, chat_id: int | None) -> str:
        if chat_id:
            return self.chat(chat_id).draft
        return self.db.value("SELECT draft FROM spaces WHERE id = ?", self.scope.home) or ""

    def save_draft(self, chat_id: int | None, text: str) -> None:
        """Saves a chat's draft, or with no `chat_id` the draft for the next new chat."""
        if chat_id:
            self.db.write("UPDATE chats SET draft = ? WHERE id = ? AND draft != ?", text, chat_id, text)
        elif text != self.draft(None):
            self.db.write("UPDATE spaces SET draft = ? WHERE id = ?", text, self.scope.home)

    def add(self, chat_id: int | None, role: str, text: str, *, learn: bool = False, **values: Any) -> int:
        at = values.setdefault("at", self._clock())
        with self.db.transaction("chats", "messages"):
            if chat_id is None:
                values["space_id"] = home_of(self.db, self.scope)
            message_id = self.db.insert("messages", chat_id=chat_id, role=role, text=text, **values)
            self.db.write("UPDATE chats SET updated_at = max(updated_at, ?) WHERE id = ?", at, chat_id)
            if role == "user" and chat_id and not self.db.value("SELECT title FROM chats WHERE id = ?", chat_id):
                self.db.update("chats", chat_id, title=title_from(text), titled_to=message_id)
            if role in ("user", "assistant", "summary"):
                self.db.insert("jobs", kind="index", message_id=message_id, at=at)
            if learn:
                self.db.insert("jobs", kind="learn", message_id=message_id, at=at)
        return message_id

    def add_spoken(self, chat_id: int, messages: Sequence[dict[str, Any]], *, learn: bool) -> list[int]:
        """Like `add`, but faster for many. All must be user or assistant messages, with the same columns."""
        with self.db.transaction("chats", "messages"):
            ids = self.db.insert_many("messages", [{"chat_id": chat_id} | message for message in messages])
            latest, jobs = max(message["at"] for message in messages), []
            self.db.write("UPDATE chats SET updated_at = max(updated_at, ?) WHERE id = ?", latest, chat_id)
            titled = self.db.value("SELECT title FROM chats WHERE id = ?", chat_id)
            for message_id, message in zip(ids, messages, strict=True):
                by_user = message["role"] == "user"
                if by_user and not titled:
                    titled = title_from(message["text"])
                    self.db.update("chats", chat_id, title=titled, titled_to=message_id)
                kinds = ("index", "learn") if learn and by_user else ("index",)
                jobs += [{"kind": kind, "message_id": message_id, "at": message["at"]} for kind in kinds]
            self.db.insert_many("jobs", jobs)
        return ids

    def set_outcome(self, reply_id: int, outcome: str | None, reason: str = "") -> None:
        self.db.update("messages", reply_id, outcome=outcome, feedback=shortened(reason, 300))

    def update_message(self, message_id: int, **values: Any) -> None:
        self.db.update("messages", message_id, **values)

    def reword(self, message: Message, text: str) -> None:
        """Replaces a message's text, and moves every span into it to their new offsets."""
        blocks = SequenceMatcher(None, message.text, text, autojunk=False).get_matching_blocks()

        def moved(position: int) -> int:
            return next(block.b + max(0, position - block.a) for block in blocks if position <= block.a + block.size)

        with self.transaction("chats"):
            withheld = json.dumps([list(map(moved, span)) for span in json.loads(message.withheld)])
            self.update_message(message.id, text=text, withheld=withheld, barred=None)
            for table in ("fact_sources", "events", "list_changes"):
                for row, *span in self.db.rows(
                    f"SELECT rowid, start, stop FROM {table} WHERE message_id = ?", message.id
                ):
                    self.db.write(f"UPDATE {table} SET start = ?, stop = ? WHERE rowid = ?", *map(moved, span), row)
            for table, column in (("uses", "spans"), ("jobs", "skipped")):
                for row, spans in self.db.rows(f"SELECT rowid, {column} FROM {table} WHERE message_id = ?", message.id):
                    spans = json.dumps([list(map(moved, span)) for span in json.loads(spans or "[]")])
                    self.db.write(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", spans, row)
            self.restore_titles()

    def annotate(self, message_id: int, entities: str, sentiment: str | None) -> None:
        self.db.write("UPDATE messages SET entities = ?, sentiment = ? WHERE id = ?", entities, sentiment, message_id)

    def reopen_last_turn(self, chat_id: int) -> Message | None:
        """Marks the replies to the user's last message as replaced, and returns that message."""
        with self.transaction("messages"):
            for last in self.select("chat_id = ? AND role = 'user' ORDER BY id DESC LIMIT 1", chat_id, audience=SCREEN):
                replace = "UPDATE messages SET state = 'replaced', outcome = coalesce(outcome, 'retried')"
                self.db.write(f"{replace} WHERE chat_id = ? AND id > ? AND role != 'summary'", chat_id, last.id)
                self.update_message(last.id, state="complete")
                return last
        return None

    def delete_from(self, chat_id: int, message_id: int) -> None:
        """Deletes that message and all later ones in its chat."""
        self.db.write("DELETE FROM messages WHERE chat_id = ? AND id >= ?", chat_id, message_id)
        if self.chat(chat_id).window_start > message_id:
            self.start_window(chat_id, 0)
        if not self.messages(chat_id, limit=1, audience=SCREEN):
            self.update_chat(chat_id, title="")

    def message(self, message_id: int, audience: Audience) -> Message | None:
        return self.by_id([message_id], audience).get(message_id)

    def is_unchanged(self, message: Message) -> bool:
        """True if the message is still visible with the same text, so that work begun on it may be saved."""
        now = self.message(message.id, OWN_CHAT)
        return now is not None and now.text == message.text

    def by_id(self, ids: Iterable[int], audience: Audience) -> dict[int, Message]:
        return {message.id: message for message in self.select(f"id {IN}", id_list(ids), audience=audience)}

    def newest_id(self) -> int:
        """The highest message id in any space, or 0."""
        return self.db.value("SELECT max(id) FROM messages") or 0

    def ids_in(self, chat_ids: Iterable[int]) -> list[int]:
        return self.db.column(f"SELECT id FROM messages WHERE chat_id {IN} ORDER BY id", id_list(chat_ids))

    def spoken_in(self, chat_id: int) -> list[int]:
        """The ids of a chat's messages, without its summary."""
        return self.db.column("SELECT id FROM messages WHERE chat_id = ? AND role != 'summary'", chat_id)

    def messages(
        self, chat_id: int, *, since: int = 0, before: int | None = None, limit: int = -1, audience: Audience
    ) -> list[Message]:
        """The last `limit` messages with `since` <= id < `before`, oldest first, without replaced replies."""
        where = "chat_id = ? AND id >= ? AND id < ? AND state != 'replaced' AND role != 'summary' ORDER BY id DESC"
        return self.select(f"{where} LIMIT ?", chat_id, since, before or _NEWEST, limit, audience=audience)[::-1]

    def before(self, message: Message, audience: Audience) -> list[Message]:
        return self.messages(message.chat_id or 0, before=message.id, limit=4, audience=audience)

    def previous(self, message: Message, role: str, audience: Audience) -> Message | None:
        earlier = self.before(message, audience)
        return next((candidate for candidate in reversed(earlier) if candidate.role == role), None)

    def question_of(self, answer: Message) -> Message | None:
        """The user's message that a reply or a tool's step followed, however many retries lie between."""
        asked = "chat_id = ? AND id < ? AND role = 'user' ORDER BY id DESC LIMIT 1"
        return next(iter(self.select(asked, answer.chat_id, answer.id, audience=SCREEN)), None)

    def select(self, where: str, *parameters: Any, audience: Audience) -> list[Message]:
        visible = f"SELECT {columns(Message, 'messages')} FROM messages WHERE {self.scope.message_rows(audience)}"
        return [as_seen_by(audience, Message(*row)) for row in self.db.rows(f"{visible} AND {where}", *parameters)]
