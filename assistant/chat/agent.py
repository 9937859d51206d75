"""Writes the reply to one message: the tools that it needs, then the answer."""

import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from decimal import Decimal
from threading import Event as Flag

from assistant.chat import attachments, consulting, digest, evidence, prompt, table_questions, warning
from assistant.chat.checking import Checker
from assistant.chat.events import Checked, Event
from assistant.chat.planner import Draft, Planner, ReplyPlan
from assistant.chat.reply_sources import ReplySources
from assistant.chat.tool_loop import ToolLoop
from assistant.chat.uses import Use
from assistant.classifiers.request_kinds import FROM_MEMORY
from assistant.documents.tables import answers as tables
from assistant.errors import Cancelled, ModelError
from assistant.hazards.conflicts import Conflict
from assistant.language import english, reply_language
from assistant.language.text import escaped, storable
from assistant.language.words import numbers
from assistant.memory import topic_filter
from assistant.memory.learning.pipeline import Learner
from assistant.runtime.running import Runtime, encoders_if_present
from assistant.security.secret_formats import Secret
from assistant.store.log import Log
from assistant.store.records import Message, fact_hit
from assistant.store.store import Store
from assistant.store.visibility import OWN_CHAT
from assistant.tools import diary, router
from assistant.tools.outside.peers import Peers
from assistant.tools.registry import TOOLS
from assistant.tools.reminders import REMINDERS
from assistant.tools.search import SEARCH
from assistant.tools.tool import Request
from models.protocols import Ended, Options, PrefillProgress, Thought, Token

_MAX_REPLY_TOKENS = 4096
_MAX_SMALL_MODEL_TOKENS = 700  # Past this, a tiny model is nearly always going round in circles.


@dataclass(frozen=True)
class Services:
    store: Store
    runtime: Runtime
    planner: Planner
    learner: Learner
    peers: Peers


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    tokens: int = 0
    first_token_at: float | None = None
    context_share: float | None = None
    complete: bool = False
    is_unchecked: bool = False  # The models that check it could not run.
    uses: list[Use] = field(default_factory=list)
    counted: list[int] = field(default_factory=list)  # Ids of the logged events that its totals count.


class Agent:
    """Answers one message. `reply` grows as events are yielded, so a partial reply can be saved after a failure."""

    def __init__(self, services: Services, log: Log, message: Message, secrets: list[Secret], cancel: Flag) -> None:
        self._store, self._runtime, self._planner = services.store, services.runtime, services.planner
        self._log, self._message, self._secrets, self._cancel = log, message, secrets, cancel
        self._chat = chat = log.chat(message.chat_id or 0)
        self._request = Request(
            message, log, bool(chat.memory_on), self._store, self._runtime, services.learner, cancel
        )
        self.reply, self.sources = Reply(), ReplySources(self._store, log, message)
        self._tools = ToolLoop(self._request, log, self._planner, services.peers, self.sources, secrets)
        self._steps = self._tools.steps

    def answer(self, text: str) -> Iterator[Event]:
        """Yields the reply's events. `text` still has the secrets that were never stored; only the model sees them."""
        draft = Draft(
            self._chat.id,
            text,
            bool(self._chat.thinks),
            stored_as=self._message.id,
            write_key=self._store.kv_cache_write_key(),
            has_secrets=bool(self._secrets),
        )
        yield from self._tools.call(REMINDERS.call())
        if not self._steps:
            yield from self._read_attachments()
            if not (yield from self._answer_from_a_table(text, of_any=False)):
                yield from self._answer_from_the_diary(draft)
            self._note_conflicts()
            if english.promises_a_reminder(self.reply.text):  # Only the tool can set one, and it did not.
                yield from self._say(prompt.NO_REMINDER)
            return
        # Code states the reminder's exact time. The model answers only the other questions.
        yield from self._say(self._steps.pop().result.text)
        self.reply.complete = True
        self._note_conflicts()
        if other := router.other_questions(text, self._request.now.date(), encoders_if_present(self._runtime)):
            yield from self._say("\n\n")
            yield from self._write(replace(draft, text=other))

    def _read_attachments(self) -> Iterator[Event]:
        if self._log.documents.attached_to(self._chat.id):
            encoders = self._runtime.encoders()
            yield from attachments.make_ready(self._log, self._chat.id, self._store.rulings, encoders, self._cancel)

    def _answer_from_a_table(self, text: str, *, of_any: bool) -> Generator[Event, None, bool]:
        """Answers a question on a table by code, with no chat model. Returns False if it is no such question."""
        document_sets = consulting.document_sets_for(self._store, self._log, self._chat.id)
        if not document_sets or self._request.tags.spans_of("add", "done", "drop"):
            return False
        encoders = self._runtime.encoders()
        self.sources.begin_gathering()
        today, before = (
            self._request.now.date(),
            self._log.messages(self._chat.id, before=self._message.id, limit=8, audience=OWN_CHAT),
        )
        earlier = [
            each.text for each in sorted(before, key=lambda each: -each.id) if each.role == "user" and not of_any
        ]
        query = table_questions.follow_up_in(text, earlier, document_sets, today, encoders)
        if not (query := query or table_questions.query_in(text, document_sets, today, encoders, of_any=of_any)):
            return False
        answer = tables.answer(query)
        if len(topic_filter.off_barred_topics(self._store, None, answer.rows)) < len(answer.rows):
            return False
        self.sources.add(answer.rows)
        self.reply.uses, self.reply.complete = [Use(hit, False) for hit in answer.rows], True
        yield from self._say(answer.text)
        return True

    def _answer_from_the_diary(self, draft: Draft) -> Iterator[Event]:
        """Runs the diary tools and states their results, then has the model answer whatever else was asked."""
        for tool in diary.calls_for(self._request):
            yield from self._tools.call(tool.call())
        results = [step.result for step in self._steps]
        if not results:
            yield from self._answer_with_the_model(draft)
            return
        self.reply.counted = [each for result in results for each in result.counted]
        uses, text = (
            [Use(hit, False) for result in results for hit in result.used],
            "\n\n".join(each.text for each in results),
        )
        self._tools.set_aside()
        if results[-1].has_saved and not diary.says_nothing_more(self._request):
            is_a_change = any(row.target_id for row in self._store.events.told_in([self._message.id]))
            if is_a_change or any(step.call == diary.LIST_CHANGES.call() for step in self._tools.stated):
                yield from self._say(f"{text}\n\n")
            yield from self._answer_with_the_model(draft)
        elif reply_language.request_for(draft.text) and self._runtime.chat().info().capable:
            yield from self._write(replace(draft, aside=prompt.IN_THEIR_LANGUAGE.format(text)))
            if not set(numbers(" ".join(re.findall(r"\*\*(.*?)\*\*", text)))) <= set(numbers(self.reply.text)):
                yield from self._say(f"\n\n{text}")
        else:
            self.reply.complete = True
            yield from self._say(text)
        self.reply.uses += uses

    def _note_conflicts(self) -> None:
        """Marks the facts that the request or the reply conflicts with as `at_risk`. Warnings are made from them."""
        if not self._chat.memory_on or any(step.changes_memory for step in self._steps):
            return
        earlier, reply = self._log.previous(self._message, "user", OWN_CHAT), self.reply
        texts = self._message.text, earlier.text if earlier else "", reply.text
        uses = {use.hit.key: use for use in reply.uses}
        for hit in (fact_hit(each.fact) for each in warning.found_in(self._store, self._runtime.encoders(), *texts)):
            uses[hit.key] = replace(uses.get(hit.key, Use(hit, False)), from_card=False, at_risk=True)
        reply.uses = list(uses.values())

    def _answer_with_the_model(self, draft: Draft) -> Iterator[Event]:
        text, model, encoders = draft.text, self._runtime.chat(), self._runtime.encoders()
        if (yield from self._answer_from_a_table(text, of_any=True)):
            return
        document_sets = consulting.document_sets_for(self._store, self._log, self._chat.id)
        if chosen := digest.documents_to_read_whole(text, document_sets, encoders):
            self.sources.add_documents(document.id for _, document in chosen)
            reading = digest.Digest(self._store, model, encoders, self._cancel)
            notes = yield from reading.notes(text, chosen)
            yield from self._write(replace(draft, digest=tuple(notes)))
            for sentence in reading.coverage + [f"{each.name}: {each.reason}" for _, each in chosen if each.reason]:
                yield from self._say(f"\n\n{escaped(sentence)}")
        elif model.info().uses_tools:
            yield from self._answer_with_native_tools(draft)
        else:
            yield from self._answer_with_the_router(draft)

    def _answer_with_native_tools(self, draft: Draft) -> Iterator[Event]:
        yield from self._tools.run(draft)
        if len(self._steps) == 1 and self._steps[0].result.approval and not router.asks_more(draft.text):
            self.reply.complete = True
            yield from self._say(self._steps[0].result.text)  # A model would repeat what is to be erased.
            return
        is_unused = self._tools.outside.has_offered and not any(step.is_outside for step in self._steps)
        yield from self._write(replace(draft, tools_unused=is_unused))
        for step in self._steps:
            if step.result.figure and not _states(self.reply.text, step.result.figure):  # A model can garble a number.
                yield from self._say(f"\n\n{step.result.text}")

    def _answer_with_the_router(self, draft: Draft) -> Iterator[Event]:
        call = router.route(self._message.text, self._request.date_answer, self._runtime.encoders())
        # "What do my notes say about the boiler?" reads like a search of memory.
        consulted = self._planner.plan(draft).consulted if call and TOOLS[call.name] is SEARCH else None
        if call and not (consulted and (consulted.passages or consulted.were_asked)):
            yield from self._tools.call(call)
        if self._steps:
            result = self._steps[0].result
            self.reply.uses = [Use(hit, False) for hit in result.used]
            self.reply.complete = True
            yield from self._say(result.text)
            return
        plan = self._plan(draft)
        not_found = plan.consulted.were_asked and not plan.consulted.passages
        if (plan.knows_nothing or not_found) and not self._runtime.chat().info().capable:  # It would make something up.
            self.reply.uses, self.reply.complete = plan.uses, True
            yield from self._say(prompt.NOT_IN_THE_DOCUMENTS if not_found else prompt.DONT_KNOW)
        else:
            yield from self._write(draft, plan)

    def _plan(self, draft: Draft) -> ReplyPlan:
        self.sources.begin_gathering()
        plan = self._planner.plan(draft, self._steps)
        self.sources.add([use.hit for use in plan.uses], plan.window)
        return plan

    def _say(self, text: str) -> Iterator[Event]:
        """Streams text that code wrote, and marks it as checked."""
        start = len(self.reply.text)
        yield from self._stream(text)
        yield Checked(start, start + len(text), text)

    def _stream(self, text: str) -> Iterator[Event]:
        if self.sources.erased_since_last_check():
            raise Cancelled
        self.reply.first_token_at = self.reply.first_token_at or time.perf_counter()
        self.reply.text += text
        yield Token(text)

    def _write(self, draft: Draft, plan: ReplyPlan | None = None) -> Iterator[Event]:
        """Has the model reply. If its first suggestion is unsafe, it gets one more try."""
        plan, start = plan or self._plan(draft), len(self.reply.text)
        if unsafe := (yield from self._generate(plan, may_start_again=True)):
            yield from self._generate(self._plan(replace(draft, aside=draft.aside + prompt.ruled_out(unsafe))))
        figures = numbers(re.sub(r"“.*?” \(.*?\)", "", plan.worked_out))  # The result's figures, not its dates'.
        if figures and not set(figures) & set(numbers(english.in_digits(self.reply.text[start:].lower()))):
            yield from self._say(f"\n\n{escaped(plan.worked_out)}")

    def _generate(self, plan: ReplyPlan, *, may_start_again: bool = False) -> Generator[Event, None, list[Conflict]]:
        """Streams and checks the model's reply. Returns the conflicts that made it withdraw the reply, if any."""
        model, reply = self._runtime.chat(), self.reply
        checker = Checker(
            evidence.gather(self._request, plan, [*self._tools.stated, *self._steps]),
            self._runtime.encoders(),
            len(reply.text),
        )
        reply.uses = plan.uses
        with closing(model.generate(plan.prompt, self._options(plan), self._cancel)) as pieces:
            for piece in pieces:
                if isinstance(piece, PrefillProgress):
                    yield piece
                elif isinstance(piece, Token):
                    yield from self._stream(storable(piece.text))
                elif isinstance(piece, Thought):
                    reply.first_token_at = reply.first_token_at or time.perf_counter()
                    reply.thinking += storable(piece.text)
                    yield Thought(storable(piece.text))
                elif isinstance(piece, Ended):
                    reply.tokens, reply.complete = piece.tokens, piece.complete
                    reply.context_share = (plan.tokens + piece.tokens) / model.info().context
                # An answer from memory is checked only once it is whole: it is short, and the check needs the model.
                if plan.kind not in FROM_MEMORY and (yield from self._check(checker, may_start_again, is_whole=False)):
                    return checker.unsafe_opening
        if (yield from self._check(checker, may_start_again, is_whole=True)):
            return checker.unsafe_opening
        if not reply.text.strip():
            reply.complete = False
            raise ModelError("The model stopped before it gave an answer; try again, or raise the context length.")
        return []

    def _check(self, checker: Checker, may_start_again: bool, *, is_whole: bool) -> Generator[Event, None, bool]:
        """Applies the verdicts on the sentences that have ended. Returns True if the reply must start again."""
        reply = self.reply
        while verdict := checker.next_of(reply.text, is_whole=is_whole):
            starts_again = may_start_again and bool(checker.unsafe_opening)
            if starts_again:  # The second try follows the sentences that have passed.
                verdict = Checked(verdict.start, len(reply.text), " " if reply.text[: verdict.start].strip() else "")
            reply.text, reply.is_unchecked = verdict.applied_to(reply.text), checker.has_failed
            yield verdict
            if starts_again:
                return True
        return False

    def _options(self, plan: ReplyPlan) -> Options:
        settings = self._store.settings
        advised = 0 if plan.kind in FROM_MEMORY and not plan.prompt.think else None  # Greedy: recall has one answer.
        return Options(
            max_tokens=_MAX_REPLY_TOKENS if self._runtime.chat().info().capable else _MAX_SMALL_MODEL_TOKENS,
            temperature=advised if settings["model.follow_advice"] else settings["model.temperature"],
            thinking_tokens=settings["model.thinking_tokens"],
        )


def _states(reply: str, figure: str) -> bool:
    """Whether the reply has the figure, however it groups the digits, or has it rounded to two places or more."""
    exact = abs(Decimal(figure))
    for written in re.findall(r"\d+(?:[.,\u202f\xa0]\d+)*", reply):
        digits = re.sub("[\u202f\xa0]", "", written)
        for reading in (digits.replace(",", ""), digits.replace(".", "").replace(",", ".")):  # 1,200.5 or 1.200,5
            places = len(reading.partition(".")[2])
            if reading.count(".") <= 1 and abs(Decimal(reading) - exact) * 10 ** max(places, 2) <= Decimal("0.5"):
                return True
    return False
