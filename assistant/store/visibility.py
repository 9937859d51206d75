"""The one rule for which chats, messages, facts, documents and reminders may be seen, and by whom.

Every query that returns text applies it. The keyword and vector indexes return only ids, which are then looked up.
Blocked spans (undone, or on a never-topic) show on the screen, and are blanked for every other audience.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

from assistant.categories import CATEGORIES
from assistant.language.text import blanked
from assistant.store.records import DEFAULT_SPACE, Message

# A temporary fact expires by comparison with the clock, so no job has to run. The first parameter is the current time.
_HAS_LAPSED = (
    "valid_until <= ?1 AND NOT facts.pinned AND NOT (facts.category = 'safety' OR facts.attribute = 'medicine')"
)
STATUS = f"iif(facts.status IN ('current', 'review') AND {_HAS_LAPSED}, 'outdated', facts.status)"
CURRENT = f"{STATUS} = 'current'"


class Audience(Enum):
    SCREEN = auto()  # The user. A message whose words are about to be blanked stays in view until then.
    OWN_CHAT = auto()  # The prompt of the chat that a message is in, and whatever is made from that message.
    MEMORY = auto()  # Recall, summaries, other chats' prompts and other apps. Sees only current facts.


@dataclass(frozen=True)
class Scope:
    """The part of a store that may be seen at all. None means no limit."""

    space: int | None = None  # Also includes the facts that the user has shared with every space.
    chats: frozenset[int] | None = None  # Their messages, and the facts that they taught.
    categories: frozenset[str] | None = None  # Limits facts. A message that taught another category is left out too.

    @property
    def home(self) -> int:
        """The space that new rows go into."""
        return self.space or DEFAULT_SPACE

    def in_space(self, column: str) -> str:
        return "1" if self.space is None else f"{column} = {self.space:d}"

    def messages_in_space(self) -> str:
        of_its_chat = "(SELECT space_id FROM chats WHERE chats.id = messages.chat_id)"
        return self.in_space(f"coalesce({of_its_chat}, messages.space_id)")

    def facts_in_space(self) -> str:
        return f"({self.in_space('facts.space_id')} OR facts.everywhere)"

    def chat_rows(self) -> str:
        return " AND ".join(["NOT chats.hidden", self.in_space("chats.space_id"), *self._in_chats("chats.id")])

    def message_rows(self, audience: Audience) -> str:
        conditions = ["messages.hidden < 2" if audience is Audience.SCREEN else "NOT messages.hidden"]
        if audience is Audience.MEMORY:  # A summary that has outlived its chat has no `memory_on`.
            conditions.append("coalesce((SELECT memory_on FROM chats WHERE chats.id = messages.chat_id), 1)")
            conditions.append("messages.typist IS NOT 'guest'")  # A guest's "I" is not the user.
        if self.categories is not None:
            conditions.append(
                "NOT EXISTS (SELECT 1 FROM fact_sources JOIN facts ON facts.id = fact_id"
                f" WHERE message_id = messages.id AND category NOT IN ({self._category_names()}))"
            )
        return " AND ".join([*conditions, self.messages_in_space(), *self._in_chats("messages.chat_id")])

    def fact_rows(self, audience: Audience) -> str:
        conditions = ["NOT facts.hidden", self.facts_in_space()]
        if audience is not Audience.SCREEN:
            conditions.append("facts.barred IS NOT 1")
        if audience is Audience.MEMORY:
            conditions.append(CURRENT)
        if self.categories is not None:
            conditions.append(f"facts.category IN ({self._category_names()})")
        for in_chats in self._in_chats("chat_id"):
            taught = f"SELECT fact_id FROM fact_sources JOIN messages ON messages.id = message_id WHERE {in_chats}"
            conditions.append(f"facts.id IN ({taught})")
        return " AND ".join(conditions)

    def folder_rows(self) -> str:
        return f"NOT folders.hidden AND {self._whole_space('folders')}"

    def reminder_rows(self) -> str:
        return self._whole_space("reminders")

    def calendar_rows(self) -> str:
        return self._whole_space("calendars")

    def told_rows(self, table: str, audience: Audience) -> str:
        """The SQL condition for visible events or list changes. Each is as visible as its source span, if any."""
        own = f"messages.id = {table}.message_id AND {self.message_rows(audience)}"
        for column in ("withheld", "barred") if audience is not SCREEN else ():
            over_it = (
                f"SELECT 1 FROM json_each({column}) WHERE value ->> 0 < {table}.stop AND {table}.start < value ->> 1"
            )
            own += f" AND (coalesce({column}, '[]') = '[]' OR NOT EXISTS ({over_it}))"
        told = f"({table}.message_id IS NULL OR EXISTS (SELECT 1 FROM messages WHERE {own}))"
        return f"{self._whole_space(table)} AND {told}"

    def document_rows(self) -> str:
        """The SQL condition for visible documents. They have no category, so a limit on categories excludes all."""
        in_view = f"SELECT 1 FROM chats WHERE chats.id = documents.chat_id AND {self.chat_rows()}"
        conditions = ["NOT documents.hidden", f"(documents.chat_id IS NULL OR EXISTS ({in_view}))"]
        conditions.append(self.in_space("documents.space_id"))
        return " AND ".join([*conditions, *self._in_chats("documents.chat_id")]) if self.categories is None else "0"

    def _whole_space(self, table: str) -> str:
        return self.in_space(f"{table}.space_id") if self.chats is self.categories is None else "0"

    def _in_chats(self, column: str) -> list[str]:
        return [] if self.chats is None else [f"{column} IN ({', '.join(f'{chat:d}' for chat in self.chats)})"]

    def _category_names(self) -> str:
        return ", ".join(f"'{name}'" for name in CATEGORIES if name in (self.categories or ()))


def as_seen_by(audience: Audience, message: Message) -> Message:
    if audience is Audience.SCREEN or not message.blocked_spans:
        return message
    return replace(message, text=blanked(message.text, message.blocked_spans), thinking="", entities="")


SCREEN, OWN_CHAT, MEMORY = Audience
EVERYTHING = Scope()
