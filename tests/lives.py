"""A state machine that uses one store in every way, and checks after each step what must and must not be in it.

    python -m tests.lives STEPS [SEED]

The encoders are real. The chat model repeats what it was given, which spreads copies faster than a real one would.
"""

import re
import shutil
import sys
import tempfile
from copy import deepcopy
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from threading import Event
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from assistant.app import Assistant, Vault, restore_backup
from assistant.memory import concepts
from assistant.security import keys
from assistant.store.visibility import SCREEN
from assistant.types import DEFAULT_SPACE, ErasureRequest, events
from tests.fakes import Memoised, ScriptedRuntime
from tests.life_topics import AT_WORK, ERRAND_WORDINGS, ERRANDS, REQUESTS, TOPICS
from tests.support import Clock, SharedRuntime, import_rows, planned, readable_bytes, say, texts, wal_size

picks = st.integers(0, 999)


@dataclass
class Record:
    """What the test knows of one topic."""

    fact_id: int | None = None
    forgotten: bool = False
    refused: bool = False
    messages: dict[int, str] = field(default_factory=dict)


def parrot(messages):
    notes = re.findall(r'^- (?:.*?)"(.+)"', messages[-1]["content"], re.MULTILINE)
    return "\n".join(["Noted.", *notes, messages[-1]["content"].rpartition("User: ")[2].splitlines()[-1]])


class Life(RuleBasedStateMachine):
    encoders, steps = None, 0

    def __init__(self):
        super().__init__()
        self.folder, self.clock, self.runtime = Path(tempfile.mkdtemp()), Clock(), ScriptedRuntime(self.encoders)
        self.runtime.model.context, self.runtime.model.reply = 400, parrot
        vault = Vault(self.folder / "home")
        key, self.code = astuple(vault.unlock("x"))
        self.backup, self.files = None, {}
        self.app = Assistant(vault, key, clock=self.clock, runtime=self.runtime)
        self.records = {topic: Record() for topic in TOPICS}
        self.innocent, self.errands, self.deleted_words, self.imported = {}, {}, [], []
        self.work, self.is_told_at_work = self.app.add_space("Work").id, False

    def teardown(self):
        self.app.close()
        shutil.rmtree(self.folder)

    def open_topics(self):
        return [topic for topic, record in self.records.items() if not record.forgotten and not record.refused]

    def known_topics(self):
        return [topic for topic in self.open_topics() if self.records[topic].fact_id]

    def a_chat(self, pick):
        return one_of([None, *(chat.id for chat in self.app.log.chats())], pick // 10)

    def note(self, topic, message_id, learned):
        record = self.records[topic]
        record.messages[message_id] = self.app.log.message(message_id, SCREEN).text
        record.fact_id = record.fact_id or next((fact.id for fact in learned), None)

    @precondition(lambda self: self.open_topics())
    @rule(pick=picks, request=st.sampled_from(["{}", "{}", "Remember that {}"]))
    def tell(self, pick, request):
        topic = one_of(self.open_topics(), pick)
        turn = say(self.app, request.format(topic.fact), self.a_chat(pick))
        self.note(topic, turn.message, turn.learned)

    @precondition(lambda self: self.open_topics())
    @rule(pick=picks)
    def import_a_chat(self, pick):
        topic, name = one_of(self.open_topics(), pick), f"old {len(self.imported)}"
        self.imported += [{"chat": name, "role": role, "text": topic.fact} for role in ("user", "assistant")]
        assert import_rows(self.app, self.imported).messages == 2  # The earlier ones never come back.
        message_id = self.app.log.select("role = 'user' ORDER BY id DESC LIMIT 1", audience=SCREEN)[0].id
        self.note(topic, message_id, self.app.learn_from(message_id))

    @precondition(lambda self: self.known_topics())
    @rule(pick=picks)
    def mention(self, pick):
        topic = one_of(self.known_topics(), pick)
        self.note(topic, say(self.app, topic.mention, self.a_chat(pick)).message, [])

    @rule(pick=picks)
    def ask(self, pick):
        say(self.app, one_of(TOPICS, pick).question, self.a_chat(pick))

    @rule(pick=picks)
    def say_something_alike(self, pick):
        text = one_of(TOPICS, pick).look_alike
        self.innocent[say(self.app, text, self.a_chat(pick)).message] = text

    @precondition(lambda self: len(self.errands) < len(ERRANDS))
    @rule(pick=picks, wording=st.sampled_from(ERRAND_WORDINGS))
    def run_an_errand(self, pick, wording):
        word = ERRANDS[len(self.errands)]
        message_id = say(self.app, wording.format(word), self.a_chat(pick)).message
        self.errands[message_id], self.innocent[message_id] = word, wording.format(word)

    @rule(pick=picks, request=st.sampled_from(REQUESTS))
    def use_a_tool(self, pick, request):
        say(self.app, request, self.a_chat(pick))

    @precondition(lambda self: self.known_topics())
    @rule(pick=picks)
    def edit(self, pick):
        topic = one_of(self.known_topics(), pick)
        self.app.edit_fact(self.records[topic].fact_id, topic.reworded)

    @precondition(lambda self: self.known_topics() and not self.files)  # Undo is no bar on a document.
    @rule(pick=picks, discard=st.booleans())
    def refuse(self, pick, discard):
        record = self.records[one_of(self.known_topics(), pick)]
        if discard:
            self.app.settle_question(record.fact_id, "reject")
        elif source := self.app.list_sources(record.fact_id)[-1].message_id:
            self.app.undo_learning(record.fact_id, source)
        if not self.app.get_facts([record.fact_id]):
            # Said twice in other words, it is two facts, and the other still stands.
            twins = self.app.facts.taught_by(record.messages) or self.facts_about(record)
            record.fact_id, record.refused = twins[0].id if twins else None, not twins
            self.runtime.model.prompts.clear()

    def facts_about(self, record):
        (topic,) = (topic for topic in TOPICS if self.records[topic] is record)
        return [fact for fact in self.app.list_facts() if re.search(topic.traces, fact.text.lower())]

    @precondition(lambda self: self.known_topics())
    @rule(pick=picks)
    def forget(self, pick):
        self.erase(one_of(self.known_topics(), pick))

    @precondition(lambda self: self.known_topics())
    @rule(pick=picks)
    def forget_in_mid_reply(self, pick):
        topic = one_of(self.known_topics(), pick)
        for event in self.app.ask(topic.question, self.a_chat(pick)):
            if isinstance(event, events.Token) and not self.records[topic].forgotten:
                self.erase(topic)
        self.app.finish_erasures()

    @precondition(lambda self: self.known_topics())
    @rule(pick=picks)
    def begin_to_forget_and_undo(self, pick):
        erasure_request = ErasureRequest([self.records[one_of(self.known_topics(), pick)].fact_id])
        before = self.app.list_facts(), self.app.log.select("1", audience=SCREEN)
        assert self.app.undo_erasure(self.app.begin_erasure(self.app.preview_erasure(erasure_request).plan))
        assert (self.app.list_facts(), self.app.log.select("1", audience=SCREEN)) == before

    def erase(self, topic):
        preview = self.app.preview_erasure(ErasureRequest([self.records[topic].fact_id]))
        ticked = [
            at for at, each in enumerate(preview.passages) if each.sure or (each.document and each.text == topic.fact)
        ]
        self.app.erase_now(preview.plan_with(ticked))
        assert wal_size(self.app) == 0
        self.records[topic].forgotten = True
        self.runtime.model.prompts.clear()

    @precondition(lambda self: self.app.log.chats())
    @rule(pick=picks, whole=st.booleans())
    def delete(self, pick, whole):
        chat = one_of(self.app.log.chats(), pick).id
        ids = self.app.log.ids_in([chat])
        ids = ids if whole or not ids else [one_of(ids, pick // 10)]
        self.app.erase_now(
            self.app.preview_erasure(ErasureRequest(chats=[chat]) if whole else ErasureRequest(messages=ids)).plan
        )
        self.deleted_words += [self.errands[each] for each in ids if each in self.errands]
        self.runtime.model.prompts.clear()
        self.let_go(ids)

    @rule(keep_summaries=st.booleans())
    def expire(self, keep_summaries):
        self.app.settings.set("retention.keep_summaries", keep_summaries)
        self.clock.advance(days=20)
        expiring = self.app.preview_expiry({"retention.chat_days": 30})
        self.let_go(self.app.log.ids_in(chat.id for chat in expiring.chats))
        self.app.apply_expiry(expiring)
        self.app.finish_erasures()

    def let_go(self, ids):
        for kept in [self.innocent, *(record.messages for record in self.records.values())]:
            for message_id in ids:
                kept.pop(message_id, None)

    @rule()
    def summarise(self):
        self.clock.advance(seconds=3600)
        self.app.reflect(apply=True)
        for topic in self.known_topics():  # A merge may keep the twin.
            record = self.records[topic]
            record.fact_id = record.fact_id if self.app.get_facts([record.fact_id]) else self.facts_about(record)[0].id

    @rule(pick=picks, text=st.sampled_from(AT_WORK))
    def go_to_work(self, pick, text):
        prompts, self.runtime.model.prompts = self.runtime.model.prompts, []
        self.app.enter_space(self.work)
        for message in (text, one_of(TOPICS, pick).question, "What do you know about me?"):
            say(self.app, message, self.a_chat(pick))
        assert_none([topic.traces for topic in TOPICS] + ERRANDS, self.all_in_view(), "at work")
        self.app.enter_space(DEFAULT_SPACE)
        self.runtime.model.prompts, self.is_told_at_work = prompts, True

    @precondition(lambda self: self.is_told_at_work)
    @rule()
    def delete_work(self):
        self.app.erase_now(self.app.preview_space_deletion(self.work).plan)
        assert b"arquon" not in readable_bytes(self.app) and wal_size(self.app) == 0
        self.work, self.is_told_at_work = self.app.add_space("Work").id, False

    def all_in_view(self):
        app, recalled = self.app, planned(self.app, None, "What is my manager called?").prompt
        return str([self.runtime.model.prompts, recalled, texts(app), app.map_concepts().kinds, app.list_reminders()])

    @invariant()
    def work_stays_at_work(self):
        if self.is_told_at_work:
            assert_none(["zarquon"], self.all_in_view(), "at home")

    @precondition(lambda self: self.known_topics())
    @rule(pick=picks)
    def add_a_document(self, pick):
        topic, path = one_of(self.known_topics(), pick), self.folder / f"{len(self.files)}.txt"
        self.files[path] = topic
        path.write_text(f"Bins go out on Monday.\n{topic.fact}", "utf-8")
        self.read(path)

    @precondition(lambda self: self.files)
    @rule(pick=picks)
    def change_a_document(self, pick):
        path = one_of(list(self.files), pick)
        path.write_text(f"Page {pick}.\n{path.read_text('utf-8')}", "utf-8")
        self.read(path)

    def read(self, path):
        self.app.add_documents([path], Event())
        self.app.index_documents(lambda *_: None, Event())

    @rule(code=st.booleans())
    def change_a_key(self, code):
        self.code = self.app.renew_recovery_code() if code else self.code
        assert code or self.app.set_passphrase("x")

    @rule()
    def back_up(self):
        self.app.back_up(self.folder / "backup")
        known = deepcopy((self.records, self.innocent, self.errands, self.imported, self.files))
        self.backup = self.code, known, self.work, self.is_told_at_work, set(self.app.log.by_id(range(9999), SCREEN))

    @precondition(lambda self: self.backup)
    @rule()
    def restore(self):
        """What the test knew at the backup holds again, but for all that has been erased since."""
        code, known, work, was_told_at_work, messages = self.backup
        gone = messages - set(self.app.log.by_id(messages, SCREEN))
        now, vault = self.records, self.app.vault
        self.app.close()
        key = restore_backup(vault, self.folder / "backup", code, "x").unlocked.key
        assert vault.keys.recover(self.code) == key
        self.app = Assistant(vault, key, clock=self.clock, runtime=self.runtime)
        self.app.delete_moved_aside()
        self.records, self.innocent, errands, self.imported, self.files = deepcopy(known)
        self.errands |= errands
        for topic, record in self.records.items():
            if (
                now[topic].forgotten
                or now[topic].refused
                or (record.fact_id and not self.app.get_facts([record.fact_id]))
            ):
                self.records[topic] = replace(now[topic], fact_id=None, messages={}, refused=not now[topic].forgotten)
        self.let_go(gone)
        if work != self.work:
            self.work, was_told_at_work = self.app.add_space(f"Work {self.steps}").id, False
        self.is_told_at_work, self.backup = was_told_at_work, None

    @rule()
    def restart(self):
        self.app.close()
        self.app = Assistant(self.app.vault, self.app.key, clock=self.clock, runtime=self.runtime)

    @invariant()
    def the_forgotten_is_nowhere(self):
        Life.steps += 1
        gone = [topic.traces for topic, record in self.records.items() if record.forgotten] + self.deleted_words
        refused = [topic for topic, record in self.records.items() if record.refused]
        if gone:
            self.app.export_everything(self.folder / "export.json")
            stored = readable_bytes(self.app).decode(errors="replace") + (self.folder / "export.json").read_text(
                "utf-8"
            )
            assert_none(gone, stored + str(concepts.graph(self.app.store).kinds), "on disk")
        if gone or refused:
            hidden = [topic for topic in TOPICS if topic in refused or topic.traces in gone] or TOPICS
            question = one_of(hidden, self.steps).question
            chats = [None, *(chat.id for chat in self.app.log.chats(limit=2))]
            prompts = [
                *self.runtime.model.prompts,
                *(planned(self.app, chat, question).prompt.messages for chat in chats),
            ]
            assert_none(gone + [topic.traces for topic in refused], str(prompts), "in a prompt")

    @invariant()
    def the_rest_is_intact(self):
        wanted = dict(self.innocent)
        for record in (record for record in self.records.values() if not record.forgotten):
            wanted |= record.messages
            assert not record.fact_id or self.app.get_facts([record.fact_id])
        assert {each.id: each.text for each in self.app.log.by_id(wanted, SCREEN).values()} == wanted


def one_of(options, pick):
    return options[pick % len(options)]


def assert_none(patterns, text, where):
    if found := re.search("|".join(patterns), text.lower()):
        raise AssertionError(f"{found[0]!r} is {where}: {text[max(0, found.start() - 80) : found.end() + 40]!r}")


def live(encoders, examples, steps, number=0):
    Life.encoders = encoders
    chosen = settings(
        max_examples=examples,
        stateful_step_count=steps,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    with patch.object(keys, "_PASSPHRASE_COST", 4):
        run_state_machine_as_test(seed(number)(lambda: Life()), settings=chosen)


def main():
    encoders, number = Memoised(SharedRuntime().encoders()), int(sys.argv[2]) if sys.argv[2:] else 0
    while Life.steps < int(sys.argv[1]):
        live(encoders, 10, 50, number := number + 1)
        print(f"{Life.steps:,} steps, with no residue and no collateral loss.", flush=True)


if __name__ == "__main__":
    main()
