"""Stored chats and temporary ones, behind one set of ids."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count

from assistant.chat import uses, warning
from assistant.chat.masked import Masked
from assistant.diary import lists
from assistant.diary import log as event_log
from assistant.errors import InputError
from assistant.language.text import is_damaged
from assistant.language.words import words
from assistant.memory import standing
from assistant.memory.editing import Editor, Question
from assistant.reminders import agenda
from assistant.store.erased import DROPPED
from assistant.store.events import LoggedEvent
from assistant.store.log import Log
from assistant.store.records import Chat, Fact, Hit, Message
from assistant.store.reminders import ReminderChange
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from assistant.tools.diary import is_a_diary_step
from assistant.tools.remember import REMEMBER, UPDATE
from assistant.tools.reminders import is_its_step


@dataclass(frozen=True)
class Learned:
    fact: Fact
    message_id: int  # The message that taught it.
    replaced: Fact | None
    repeated: bool
    question: Question | None  # Set while the fact waits in Review.
    offer: datetime | None = None  # For a dated plan, the time to suggest for a reminder.


@dataclass
class Entry:
    """A message as the transcript shows it."""

    message: Message
    used: list[Hit] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    learned: list[Learned] = field(default_factory=list)
    reminder_changes: list[ReminderChange] = field(default_factory=list)  # What it did to reminders.
    # The events that the message logged, or for a reply those that it counted.
    events: list[LoggedEvent] = field(default_factory=list)
    changed_a_list: bool = False
    can_be_remembered: bool = False  # It taught nothing, and the user may ask to keep it all the same.
    answered: bool = False  # It asked to remember something, and the note of what was learned is answer enough.
    can_be_unmasked: bool = False  # The user may still say that what was masked in it is no secret.
    taken_back: bool = False  # It ends an exchange that saved a fact, and that fact has since been removed.


@dataclass(frozen=True)
class MessageRange:
    """Some consecutive messages of a chat."""

    chat: Chat
    entries: list[Entry]
    has_earlier: bool


class Chats:
    """Opens chats and builds their transcripts. A temporary chat has a negative id and an in-memory database."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._temporary: dict[int, Log] = {}
        self._temporary_ids = count(-1, -1)
        self.masked = Masked()
        store.on_change(lambda change: self.masked.clear() if change == "erased" else None)

    def new(self, *, temporary: bool = False) -> int:
        if not temporary:
            return self._store.log.new_chat()
        log = Log.in_memory(self._store.clock)
        log.pass_changes_to(self._store.announce)
        chat_id = log.new_chat(id=next(self._temporary_ids))
        self._temporary[chat_id] = log
        return chat_id

    def log(self, chat_id: int | None) -> Log:
        if chat_id is None or chat_id >= 0:
            return self._store.log
        if chat_id not in self._temporary:
            raise InputError("That temporary chat has ended; start a new one.")
        return self._temporary[chat_id]

    def temporary_logs(self) -> list[Log]:
        return list(self._temporary.values())

    def end_temporary(self, chat_id: int) -> None:
        self._temporary.pop(chat_id).close()

    def find(self, chat_id: int) -> Chat | None:
        """Returns the chat, or None if it was deleted or was temporary and has ended."""
        try:
            return self.log(chat_id).chat(chat_id)
        except InputError:
            return None

    def stretch(self, chat_id: int, count: int, before: int | None = None) -> MessageRange | None:
        """Returns the last `count` messages, extended to a whole exchange, or None if the chat no longer exists."""
        chat = self.find(chat_id)
        if not chat:
            return None
        log = self.log(chat_id)
        messages = log.messages(chat_id, before=before, limit=count, audience=SCREEN)
        if not messages:
            return MessageRange(chat, [], has_earlier=False)
        first = messages[0]
        if first.role != "user":  # How a reply shows depends on the rest of its exchange.
            first = log.previous(first, "user", SCREEN) or first
        entries = self.transcript(chat_id, since=first.id, before=before)
        return MessageRange(
            chat, entries, has_earlier=bool(log.messages(chat_id, before=first.id, limit=1, audience=SCREEN))
        )

    def transcript(self, chat_id: int, *, since: int = 0, before: int | None = None) -> list[Entry]:
        log, chat = self.log(chat_id), self.find(chat_id)
        messages = log.messages(chat_id, since=since, before=before, audience=SCREEN)
        used = uses.of_replies(self._store, log, (message.id for message in messages))
        entries = {
            message.id: Entry(message, uses.drawn_on(message.text, used.get(message.id, []))) for message in messages
        }
        for request, *answers in _exchanges(list(entries.values())):
            for reply in (each for each in answers if each.message.role == "assistant"):
                recalled = uses.facts_at_risk(used.get(reply.message.id, []))
                reply.warnings = warning.under(self._store, request.message, reply.message.text, recalled)
        for learned in self._learned_from(list(entries)):
            entries[learned.message_id].learned.append(learned)
        for change in self._store.reminders.changes_of(entries):
            entries[change.message_id].reminder_changes.append(change)
        if chat and not chat.temporary:
            self._add_diary_notes(entries)
        if chat and chat.memory_on and not chat.temporary:
            for entry in entries.values():
                entry.can_be_remembered = self._taught_nothing(entry)
        holding = {each.row_id for each in log.held.of("message", entries)}
        for message_id, entry in entries.items() if log is self._store.log else ():
            entry.can_be_unmasked = message_id in holding or self.masked.original(message_id) is not None
        shown: list[Entry] = []
        for exchange in _exchanges(list(entries.values())):
            shown += self._confirmed_once(exchange, shown)
        # Reminder and diary steps are hidden, as the reply says the same.
        return [entry for entry in shown if not is_its_step(entry.message) and not is_a_diary_step(entry.message)]

    def rewind(self, chat_id: int, message_id: int) -> None:
        """Removes a message and all after it, with the facts that only they taught."""
        log = self.log(chat_id)
        with log.transaction("chats", "messages", "diary"):
            if not log.message(message_id, SCREEN):  # An earlier edit removed it, and what replaced it must stay.
                return
            later = [each for each in log.ids_in([chat_id]) if each >= message_id]
            self._store.reminders.undo(later)
            for message in reversed(later):
                for fact in self._store.facts.taught_by([message]):
                    if not self._store.undoing.rests_on(fact, message):
                        self._store.undoing.take_back_repeat(fact, message)
                    elif not fact.is_protected:
                        self._store.erased.note(DROPPED, [fact.id])
                        standing.unlearn(self._store, fact)
            log.delete_from(chat_id, message_id)

    def _add_diary_notes(self, entries: dict[int, Entry]) -> None:
        store = self._store
        told = [(row.message_id or 0, row.target_id or row.id) for row in store.events.told_in(entries)]
        pairs = {*told, *store.events.counted_by(entries)}
        owners = defaultdict(list)
        for message_id, event_id in pairs:
            owners[event_id].append(entries[message_id])
        for event in event_log.events_with(store, owners):
            for entry in owners[event.id]:
                entry.events.append(event)
        changes = store.lists.told_in(entries)
        effective = (
            {change.message_id for item in lists.items(store, SCREEN) for change in item.changes} if changes else ()
        )
        for message_id in entries.keys() & effective:
            entries[message_id].changed_a_list = True

    def _learned_from(self, message_ids: list[int]) -> list[Learned]:
        facts = self._store.facts
        taught = facts.spans_in(message_ids)
        waiting = Editor(self._store).questions(among=[fact.id for _, _, fact in taught])
        questions = {question.fact.id: question for question in waiting}
        learned = []
        for message_id, _, fact in taught:
            if fact.ended and fact.replaced_by and facts.latest_version(fact).edited:
                continue  # An earlier wording of a fact that the user has edited.
            repeated = facts.sources(fact.id)[0].message_id != message_id
            replaced = None if repeated else next(iter(facts.history(fact.id)), None)
            learned.append(
                Learned(
                    fact, message_id, replaced, repeated, questions.get(fact.id), agenda.offer_for(self._store, fact)
                )
            )
        return learned

    def _taught_nothing(self, entry: Entry) -> bool:
        message = entry.message
        if (
            message.role != "user"
            or entry.learned
            or entry.reminder_changes
            or entry.events
            or entry.changed_a_list
            or message.hidden
            or is_damaged(message.text)
        ):
            return False
        return not self._store.jobs.is_queued("learn", message.id)

    def _confirmed_once(self, exchange: list[Entry], earlier: list[Entry]) -> list[Entry]:
        """Returns the exchange without the entries that confirm a saved fact, as the request's note does that."""
        request = exchange[0]
        saves = [entry for entry in exchange if _is_saved_fact(entry.message)]
        if not saves or request.message.role != "user":
            return exchange
        results = [entry.message.text.partition("\n")[2].strip() for entry in saves]
        replies = [entry for entry in exchange if entry.message.role == "assistant"]
        repeats = [entry for entry in replies if entry.message.text.strip() in results]
        shown = [entry for entry in exchange if entry not in saves and entry not in repeats]
        request.answered = bool(replies)
        if not request.learned:
            request.learned = self._kept_from_previous(request.message, " ".join(results))
            for entry in earlier:
                entry.learned = [learned for learned in entry.learned if learned not in request.learned]
        if request.learned:
            request.can_be_remembered = False
        else:
            shown[-1].taken_back = True
        return shown

    def _kept_from_previous(self, request: Message, result: str) -> list[Learned]:
        """Returns the previous message's facts that `result` quotes, as a bare "Remember that." saves those."""
        previous = self.log(request.chat_id).previous(request, "user", SCREEN)
        candidates = self._learned_from([previous.id]) if previous else []
        quoted = set(words(result))

        def was_quoted(fact: Fact) -> bool:
            wordings = [fact, *self._store.facts.history(fact.id)] if fact.edited else [fact]
            return any(set(words(wording.text)) <= quoted for wording in wordings)

        return [learned for learned in candidates if not learned.fact.ended and was_quoted(learned.fact)]


def _is_saved_fact(message: Message) -> bool:
    """Whether this is the tool row of a "remember" or an "update" that worked."""
    title = message.text.partition("\n")[0]
    return message.role == "tool" and message.outcome != "failed" and title in (REMEMBER.title, UPDATE.title)


def _exchanges(entries: list[Entry]) -> list[list[Entry]]:
    """Groups entries into exchanges: one message from the user, and all up to the next."""
    exchanges: list[list[Entry]] = []
    for entry in entries:
        if entry.message.role == "user" or not exchanges:
            exchanges.append([])
        exchanges[-1].append(entry)
    return exchanges
