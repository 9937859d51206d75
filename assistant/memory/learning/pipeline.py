"""Works through learning's three durable queues, one message at a time.

learn    the tagger reads a new message
refine   a capable chat model reads it too, and checks the links that it led to
diary    the tagger reads an old message only for its events and list changes
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from threading import Event

from assistant.classifiers.fitted import likeliest
from assistant.classifiers.tagger import Claim, Tags
from assistant.classifiers.tagger_heads import EVENT
from assistant.classifiers.tagger_people import UNKNOWN
from assistant.errors import Cancelled, InputError, ModelError, StoreError, explain
from assistant.language.text import Span, overlaps
from assistant.memory import standing, topic_filter
from assistant.memory.indexing import embed_pending_facts
from assistant.memory.learning import compare, diary_notes, notes, read, saving, written
from assistant.memory.learning.describing import tag_pending_facts
from assistant.memory.learning.notes import FactNote
from assistant.runtime.running import Runtime
from assistant.store.records import Fact, Message
from assistant.store.store import Store
from assistant.store.visibility import OWN_CHAT, SCREEN
from models.protocols import ChatModel, Encoders

_NEEDS_NO_SECOND_OPINION = 0.9


class Learner:
    def __init__(self, store: Store, runtime: Runtime) -> None:
        self._store, self._runtime = store, runtime

    def work_on_next(self, queue: str, cancel: Event) -> list[int] | None:
        """Processes the queue's next message. Returns the ids of the facts it taught, or None if nothing can run."""
        for space in self._store.each_space():
            for message in space.jobs.next(queue, 1):
                first = space.jobs.first_in_chat(queue, message)
                return Learner(space, self._runtime).work_on(queue, first, cancel)
        return None

    def learn_from(self, message: Message, cancel: Event) -> None:
        """Runs one message's queued jobs now, skipping the backlog except for earlier messages of its chat."""
        jobs = self._store.jobs
        while jobs.is_queued("learn", message.id) and (now := self._store.log.message(message.id, OWN_CHAT)):
            if self.work_on("learn", jobs.first_in_chat("learn", now), cancel) is None:
                return
        if jobs.is_queued("refine", message.id):
            self.work_on("refine", message, cancel)

    def work_on(self, queue: str, message: Message, cancel: Event) -> list[int] | None:
        """Runs one job and returns its fact ids, or None if the tagger cannot run. A failed job stays queued."""
        store, encoders = self._store, self._runtime.encoders()
        if not encoders.is_complete:
            return None
        steps: dict[str, Callable[[Message, Encoders, Event], list[int]]]
        steps = {"learn": self._learn, "refine": self._refine, "diary": self._read_for_diary}
        try:
            self._catch_up(encoders, cancel)
            topic_filter.screen_messages(
                store, encoders, [message.id, *(each.id for each in store.log.before(message, SCREEN))]
            )
            current = store.log.message(message.id, OWN_CHAT)
            return steps[queue](current, encoders, cancel) if current else []
        except (Cancelled, StoreError):
            raise
        except Exception as error:
            store.jobs.fail(queue, message.id, explain(error))
            raise ModelError(f"Learning failed. {explain(error)}") from error

    def keep(
        self, message: Message, cancel: Event, *, chosen: tuple[str, Span] | None = None, changes: bool = False
    ) -> list[Fact]:
        """Saves and returns the facts that the user asked to have remembered, however unsure the tagger is.

        `chosen` is the text that the user picked, with its source span. `changes` means they asked to change a fact.
        """
        store, encoders = self._store, self._runtime.encoders()
        # A reply is waiting, so any backlog of facts to tag is left for later.
        embed_pending_facts(store, encoders)
        tag_pending_facts(store, encoders)
        said = replace(message, text=chosen[0]) if chosen else message
        tags = read.tags_of(store.log, said, encoders)
        if not chosen and self._typist(message, tags) == "guest":
            raise InputError("Someone else is typing in this chat, so nothing is remembered; start a new chat.")
        claims = [replace(each, attribute="history") if each.attribute == EVENT else each for each in tags.claims]
        tags = replace(tags, claims=[replace(each, person=None) if each.person == UNKNOWN else each for each in claims])
        found = read.by_tagger(tags, said).facts or read.by_tagger(tags, said, 0).facts
        if chosen:
            whole = Claim((0, len(said.text)), 1, "note")
            found = [replace((found or [notes.fact_note(whole, tags, said)])[-1], text=chosen[0], span=chosen[1])]
        found = [replace(note, change="changes") if changes and note.change == "states" else note for note in found]
        candidates = saving.compared(store, found, message, encoders) if found else []
        with store.transaction():
            now = store.log.message(message.id, SCREEN)
            if not now or now.hidden or now.text != message.text:
                raise Cancelled
            for note in found:  # An explicit request overrides the topic filter and an earlier Undo.
                if (now := store.log.message(message.id, SCREEN)) and now.blocked_spans:
                    store.blocked_spans.release(now, note.span)
            fact_ids = saving.save(store, candidates, message, ask_first=False)
            for fact_id in fact_ids:
                store.blocked_spans.bar_fact(fact_id, False)
            return [store.facts.get(fact_id) for fact_id in dict.fromkeys(fact_ids)]

    def note_diary(self, message: Message) -> None:
        """Saves a new message's events and list changes at once, so that its reply can report them."""
        store, encoders = self._store, self._runtime.encoders()
        topic_filter.screen_messages(store, encoders, [message.id])
        if not (seen := store.log.message(message.id, OWN_CHAT)):
            return
        tags = read.tags_of(store.log, seen, encoders)
        with store.transaction("messages"):
            if self._typist(seen, tags) == "user" and store.log.is_unchanged(seen):
                diary_notes.save(store, seen, read.by_tagger(tags, seen).diary, store.jobs.skipped(message.id))

    def _learn(self, message: Message, encoders: Encoders, cancel: Event) -> list[int]:
        tags = read.tags_of(self._store.log, message, encoders)
        typist = self._typist(message, tags)
        if typist == "guest" or self._store.settings["learning.mode"] == "off":
            return self._finish("learn", message, read.Notes(), encoders, typist=typist)
        has_a_chat_model = read.has_something_to_note(tags) and self._may_have_a_writer(message)
        found = (read.before_the_chat_model if has_a_chat_model else read.by_tagger)(tags, message)
        return self._finish("learn", message, found, encoders, typist=typist, then_refine=has_a_chat_model)

    def _refine(self, message: Message, encoders: Encoders, cancel: Event) -> list[int]:
        store = self._store
        if store.settings["learning.mode"] == "off":
            return self._finish("refine", message, read.Notes(), encoders)
        tags = read.tags_of(store.log, message, encoders)
        try:
            model = self._writer(message)
            turn = read.turn_of(store.log, message)
            # A model server costs this computer nothing, and may still find an event or a list change.
            is_worth_asking = read.leaves_a_doubt(tags) or store.settings.model_server()
            answer = written.ask(model, turn, tags, cancel) if model and is_worth_asking else ""
        except ModelError:  # Fall back on the tagger's notes; the next reply will report the fault.
            model, answer = None, ""
        checked = written.checked(answer, message, tags)
        found = read.by_both(tags, checked, message) if checked else read.by_tagger(tags, message)
        taught = self._finish("refine", message, found, encoders, keep_queued=True)
        if model:
            self._check_links(message, model, cancel)
        with store.transaction("jobs"):
            store.jobs.finish("refine", message)
        return taught

    def _read_for_diary(self, message: Message, encoders: Encoders, cancel: Event) -> list[int]:
        tags = read.tags_of(self._store.log, message, encoders)
        typist = self._typist(message, tags)
        is_wanted = typist == "user" and self._store.settings["learning.mode"] != "off"
        diary = read.by_tagger(tags, message).diary if is_wanted else []
        return self._finish("diary", message, read.Notes(diary=diary), encoders, typist=typist)

    def _finish(
        self,
        queue: str,
        message: Message,
        found: read.Notes,
        encoders: Encoders,
        *,
        typist: str = "user",
        then_refine: bool = False,
        keep_queued: bool = False,
    ) -> list[int]:
        """Saves the notes and takes the message off the queue, unless it has changed meanwhile."""
        store = self._store
        skipped = store.jobs.skipped(message.id, queue)
        facts = self._not_yet_saved(found.facts, message, skipped)
        candidates = saving.compared(store, facts, message, encoders) if facts else []
        with store.transaction():
            if skipped != store.jobs.skipped(message.id, queue) or not store.jobs.finish(queue, message):
                return []
            if then_refine or keep_queued:
                store.jobs.add("refine", message, skipped)
            store.log.set_typist(message.id, typist)
            diary_notes.save(store, message, found.diary, skipped)
            return saving.save(store, candidates, message, ask_first=store.settings["learning.mode"] == "ask")

    def _not_yet_saved(self, found: list[FactNote], message: Message, skipped: Sequence[Span]) -> list[FactNote]:
        """The notes whose spans are not skipped or already saved. A vital note is kept over a non-vital fact."""
        taught = self._store.facts.spans_in([message.id])

        def is_saved(note: FactNote) -> bool:
            same_words = [each.fact for each in taught if overlaps(each.span, [note.span])]
            if note.attribute == "relation":
                return any(
                    fact.attribute == "relation" and fact.subject == (note.person and note.person.name)
                    for fact in same_words
                )
            return any(fact.attribute != "relation" and (fact.is_vital or not note.is_vital) for fact in same_words)

        return [note for note in found if not overlaps(note.span, skipped) and not is_saved(note)]

    def _check_links(self, message: Message, model: ChatModel, cancel: Event) -> None:
        """Asks the chat model about each of the tagger's less certain links to or from this message's facts."""
        store = self._store
        links = store.links.touching(fact.id for fact in store.facts.taught_only_by([message.id]))
        checked = {(link.earlier_id, link.later_id) for link in links if link.decided_by != "tagger"}
        for link in links:
            ids = link.earlier_id, link.later_id or 0
            pair = store.facts.by_id(ids, OWN_CHAT)
            if ids in checked or len(pair) < 2 or link.certainty >= _NEEDS_NO_SECOND_OPINION:
                continue
            opinion = compare.second_opinion(link, pair[ids[0]], pair[ids[1]], model, cancel)
            with store.transaction():
                now = store.facts.by_id(ids, SCREEN)
                if opinion and all(each in now and now[each].text == pair[each].text for each in ids):
                    standing.link(store, [opinion])

    def _typist(self, message: Message, tags: Tags) -> str:
        """Who typed the message: "guest" from when a guest says so until the user says they are back, or "user"."""
        if tags.intents.get("guest", 0) >= read.LIKELY:
            return "guest"
        is_back = bool(tags.intents) and likeliest(tags.intents) == "back"
        return "user" if is_back else self._store.log.typist_before(message)

    def _writer(self, message: Message) -> ChatModel | None:
        return self._runtime.note_writer(message.id, imported=self._store.log.is_imported(message))

    def _may_have_a_writer(self, message: Message) -> bool:
        try:
            return self._writer(message) is not None
        except ModelError:
            return False

    def _catch_up(self, encoders: Encoders, cancel: Event) -> None:
        """Embeds and tags all pending facts, since comparing one needs its embedding, subject and attribute."""
        while not cancel.is_set():
            if not (embed_pending_facts(self._store, encoders) or tag_pending_facts(self._store, encoders)):
                return
        raise Cancelled
