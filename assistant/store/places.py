"""Every place in the store that can hold text, with how erasure reaches it and whether an export has it.

A test fails when a table, or a column that is not a number, is missing here.
"""

from enum import Enum, auto
from typing import NamedTuple

from assistant.language.text import BLANK, readable
from assistant.language.words import content_words
from assistant.store.log import Log
from assistant.store.records import Change


class Erasure(Enum):
    SEARCHED = auto()  # Erasure searches it, and lists what it finds.
    DERIVED = auto()  # It records its sources, and is deleted when one of them changes.
    NO_WORDS = auto()  # Names from a fixed list, dates, ids, offsets or salted hashes.
    DOCUMENT = auto()  # Deleted with its document. Erasure also offers the matching passages of its text.
    SETTING = auto()  # Such as the never-topics, or a connection. Only the user changes it.
    UNTIL_SCRUB = auto()  # An erasure's own plan, which is deleted as it is carried out.


class Rule(NamedTuple):
    erasure: Erasure
    exported: bool = True


SEARCHED, DERIVED, NO_WORDS, DOCUMENT, SETTING, UNTIL_SCRUB = Erasure
_BOOKKEEPING = Rule(NO_WORDS)
_PASSING = Rule(NO_WORDS, exported=False)
_MADE_AGAIN = Rule(DERIVED, exported=False)

# Exported tables, in the order that they must be restored. A column that is not listed is a number, and is exported.
TABLES: dict[str, dict[str, Rule]] = {
    "spaces": dict.fromkeys(("name", "instructions", "draft"), Rule(SEARCHED)),
    "chats": {
        "title": Rule(SEARCHED),  # An automatic one is also derived: see `titled_to`.
        "draft": Rule(SEARCHED),
        "summary": _MADE_AGAIN,
        "origin": _BOOKKEEPING,
        "hidden": _PASSING,
    },
    "messages": {
        **dict.fromkeys(("text", "thinking", "feedback"), Rule(SEARCHED)),
        "entities": Rule(DERIVED),
        **dict.fromkeys(("role", "state", "ref", "sentiment", "outcome", "withheld", "typist"), _BOOKKEEPING),
        **dict.fromkeys(("hidden", "barred"), _PASSING),
    },
    "subjects": {},
    "facts": {
        "text": Rule(SEARCHED),
        **dict.fromkeys(("subject", "attribute", "value", "relation", "event_date"), Rule(DERIVED)),
        "added_by": Rule(SETTING),
        **dict.fromkeys(("status", "category", "change", "before_end"), _BOOKKEEPING),
        **dict.fromkeys(("hidden", "embedded", "barred"), _PASSING),
    },
    "fact_sources": {"before_repeat": _BOOKKEEPING},
    "fact_links": dict.fromkeys(("kind", "decided_by"), _BOOKKEEPING),
    # Rows that have no message, or that the user has edited, are also searched. So are the names of lists.
    "events": {**dict.fromkeys(("day", "what", "unit"), Rule(DERIVED)), "kind": _BOOKKEEPING, "change": _BOOKKEEPING},
    "counted_events": {},
    "list_changes": {"action": _BOOKKEEPING, "list": Rule(SEARCHED), "item": Rule(DERIVED), "due": Rule(DERIVED)},
    "calendars": {
        **dict.fromkeys(("source", "content"), Rule(DOCUMENT)),
        "address": Rule(SETTING, exported=False),
        "reason": Rule(DOCUMENT, exported=False),
        "checked_at": _PASSING,
    },
    "uses": dict.fromkeys(("kind", "spans"), _BOOKKEEPING),
    "folders": {"path": Rule(DOCUMENT), "identity": _BOOKKEEPING, "hidden": _PASSING},
    "left_out": {"checksum": _BOOKKEEPING},
    "documents": {
        **dict.fromkeys(("path", "checksum"), Rule(DOCUMENT)),
        **dict.fromkeys(("state", "stamp", "device", "reason"), _BOOKKEEPING),
        "progress": _PASSING,
        "hidden": _PASSING,
    },
    "pages": {**dict.fromkeys(("heading", "text"), Rule(DOCUMENT)), "embedded": _PASSING},
    "citations": {},
    "reminders": {"text": Rule(SEARCHED), **dict.fromkeys(("wall", "repeat", "zone", "skips"), _BOOKKEEPING)},
    "reminder_sources": dict.fromkeys(("deed", "before"), _BOOKKEEPING),
    "apps": {"name": Rule(SETTING), "categories": _BOOKKEEPING, "active": _PASSING},
    "app_reads": {},
    "servers": {
        **dict.fromkeys(("name", "command"), Rule(SETTING)),
        "environment": Rule(SETTING, exported=False),
        "active": _PASSING,
    },
    "summary_sources": {},
    "spent_evidence": {},
    "jobs": {"kind": _BOOKKEEPING, "skipped": _BOOKKEEPING, "failure": _PASSING},
    "imported": {},
    "erased": {"kind": _BOOKKEEPING},
    "forgotten": {"rowid": _PASSING},  # A view of `erased`.
    "passage_rulings": dict.fromkeys(("ruling", "checksum"), _BOOKKEEPING),
    "held_secrets": {"kind": _BOOKKEEPING, "value": Rule(DERIVED)},  # Only in an export that asks for them.
}
# Tables that are not exported, except for the settings and the salt, which go in the export's header.
OTHER_TABLES: dict[str, dict[str, Rule]] = {
    "settings": {"key": _BOOKKEEPING, "value": Rule(SETTING)},
    "state": {"key": _PASSING, "value": Rule(SETTING, exported=False)},  # The model server, with its key.
    "erasures": {"plan": Rule(UNTIL_SCRUB, exported=False)},
    "server_tools": dict.fromkeys(("name", "description", "parameters"), _MADE_AGAIN),
    "passages": {"vector": _MADE_AGAIN},
    "page_passages": {"vector": _MADE_AGAIN},
    "page_words": {"text": _MADE_AGAIN},
    "fact_vectors": {"vector": _MADE_AGAIN},
    "fact_words": {"text": _MADE_AGAIN},
    "message_words": {"text": _MADE_AGAIN},
}


class Place(NamedTuple):
    """One cell that erasure searches: a column and a row id."""

    column: str  # One of the names below.
    row: int = 0


TEXT, THINKING, FEEDBACK = IN_A_MESSAGE = ("messages.text", "messages.thinking", "messages.feedback")
TITLE, DRAFT, REMINDER = "chats.title", "chats.draft", "reminders.text"
EVENT, ITEM, LIST_NAME = "events.what", "list_changes.item", "list_changes.list"
IN_A_PAGE = PAGE, HEADING = ("pages.text", "pages.heading")
SPACE_NAME, NEW_DRAFT, INSTRUCTIONS = "spaces.name", "spaces.draft", "spaces.instructions"

# Maps each column to the change that listeners are notified of when it is rewritten.
_OUTSIDE_MESSAGES: dict[str, Change] = {
    **dict.fromkeys((TITLE, DRAFT, NEW_DRAFT), "chats"),
    REMINDER: "reminders",
    SPACE_NAME: "spaces",
    INSTRUCTIONS: "settings",
    **dict.fromkeys((EVENT, ITEM, LIST_NAME), "diary"),
}
_ONLY = {
    TITLE: "NOT titled_to",
    SPACE_NAME: "name != 'Default'",
    EVENT: "(message_id IS NULL OR edited_at)",
    ITEM: "(message_id IS NULL OR edited)",
    LIST_NAME: "list NOT IN ('shopping', 'to-do') AND id IN (SELECT min(id) FROM list_changes GROUP BY space_id, list)",
}


def outside_messages(log: Log) -> dict[Place, str]:
    """Every searchable text outside messages, by place. These are few and short, so all are read."""
    found: dict[Place, str] = {}
    for column in _OUTSIDE_MESSAGES:
        table = column.partition(".")[0]
        where = log.scope.in_space("id" if table == "spaces" else "space_id")
        rows = log.db.rows(f"SELECT id, {column} FROM {table} WHERE {where} AND {_ONLY.get(column, 1)}")
        found |= {Place(column, row): text for row, text in rows if text}
    return found


def was_blanked(text: str) -> bool:
    """True if `rewrite` has blanked words in the text."""
    return readable(BLANK) in text


def rewrite(log: Log, place: Place, blanked: str) -> None:
    table, _, column = place.column.partition(".")
    with log.transaction(_OUTSIDE_MESSAGES[place.column]):
        # Delete the whole row, as a reminder's time or an event's amount would still reveal something.
        if place.column in (EVENT, ITEM) or (place.column == REMINDER and not content_words(blanked)):
            log.db.write(f"DELETE FROM {table} WHERE id = ?", place.row)
        elif place.column == LIST_NAME:
            same_list = "(space_id, list) = (SELECT space_id, list FROM list_changes WHERE id = ?)"
            log.db.write(f"UPDATE list_changes SET list = ? WHERE {same_list}", readable(blanked), place.row)
        else:
            log.db.write(f"UPDATE {table} SET {column} = ? WHERE id = ?", readable(blanked), place.row)
