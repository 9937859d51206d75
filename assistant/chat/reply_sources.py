"""What a reply is being written from. If any of it is erased meanwhile, the reply is not kept."""

from collections.abc import Iterable

from assistant.store.log import Log
from assistant.store.records import Hit, Message
from assistant.store.store import Store
from assistant.store.visibility import SCREEN


class ReplySources:
    """Tracks a reply's sources. It checks the store itself, so it also sees what another process erases."""

    def __init__(self, store: Store, log: Log, question: Message) -> None:
        self._store, self._log = store, log
        self._facts: set[int] = set()
        self._documents: set[int] = set()
        self._messages = self._read([question.id])
        self._summary: str | None = None
        self._chat_id, self._erasures, self._lost = question.chat_id or 0, store.erasures.begun(), False

    def begin_gathering(self) -> None:
        self._erasures = self._store.erasures.begun()

    def add(self, hits: list[Hit], window: frozenset[int] = frozenset()) -> None:
        self.add_documents(hit.document_id for hit in hits if hit.document_id)
        self._facts.update(hit.id for hit in hits if hit.kind == "fact")
        ids = [*window, *(hit.id for hit in hits if hit.is_a_message)]
        self._messages = self._read(ids) | self._messages
        self._summary = self._log.window_summary(self._chat_id)
        # If an erasure began while these were being gathered, there is no telling what they held.
        self._lost |= self._erasures != self._store.erasures.begun()

    def add_documents(self, ids: Iterable[int]) -> None:
        self._documents.update(ids)

    def erased_since_last_check(self) -> bool:
        """True if an erasure begun since the last call has removed a source. Cheap enough to call for each token."""
        seen, self._erasures = self._erasures, self._store.erasures.begun()
        return seen != self._erasures and not self.are_intact()

    def are_intact(self) -> bool:
        now = self._read(list(self._messages))
        # Only an erasure or an Undo counts as a change. A newly blocked span hides the reply by itself.
        unchanged = all(
            each.id in now and (now[each.id].text, now[each.id].withheld) == (each.text, each.withheld)
            for each in self._messages.values()
        )
        if self._summary and self._summary != self._log.window_summary(self._chat_id):
            return False
        if self._documents - {
            *self._store.documents.by_id(self._documents),
            *self._log.documents.by_id(self._documents),
        }:
            return False
        return unchanged and not self._lost and len(self._store.facts.by_id(self._facts, SCREEN)) == len(self._facts)

    def _read(self, ids: list[int]) -> dict[int, Message]:
        found = self._store.log.by_id(ids, SCREEN) | self._log.by_id(ids, SCREEN)
        return {message_id: message for message_id, message in found.items() if not message.hidden}
