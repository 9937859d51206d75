"""Writes the reply to one message: the tools that it needs, then the answer."""

import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from decimal import Decimal
from threading import Event as Flag

from assistant.chat import attachments, consulting, digest, prompt, warning
from assistant.chat.calling import Calling
from assistant.chat.checking import Checker, Evidence
from assistant.chat.events import Caveat, Checked, Event, Step
from assistant.chat.grounds import Grounds
from assistant.chat.planner import Draft, Planner, ReplyPlan, ToolStep
from assistant.chat.uses import Use
from assistant.errors import Cancelled, ModelError
from assistant.language import english
from assistant.language.text import storable
from assistant.language.words import terms
from assistant.memory.learning.pipeline import Learner
from assistant.runtime.running import Runtime
from assistant.security.secret_formats import Secret
from assistant.store.log import Log
from assistant.store.records import Message, fact_hit
from assistant.store.store import Store
from assistant.store.visibility import OWN_CHAT
from assistant.tools import choice, registry, router, steps
from assistant.tools.outside.peers import Peers
from assistant.tools.registry import OFFERED, TOOLS
from assistant.tools.remember import REMEMBER
from assistant.tools.reminders import REMINDERS
from assistant.tools.search import SEARCH
from assistant.tools.tool import Request
from models.protocols import Ended, Options, Prompt, Reading, Thought, Token, ToolCall

MOST_CALLS = 4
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


class Agent:
    """`reply` grows as events are yielded, so whatever there is can be saved after a failure."""

    def __init__(self, services: Services, log: Log, message: Message, secrets: list[Secret], cancel: Flag) -> None:
        self._store, self._runtime, self._planner = services.store, services.runtime, services.planner
        self._log, self._message, self._secrets, self._cancel = log, message, secrets, cancel
        self._chat = chat = log.chat(message.chat_id or 0)
        self._request = Request(message, bool(chat.memory_on), self._store, self._runtime, services.learner, cancel)
        self._steps: list[ToolStep] = []
        self._as_written = ""  # By the model, before any sentence was replaced.
        self._calling = Calling(self._store, self._runtime, services.peers, cancel)
        self.reply, self.grounds = Reply(), Grounds(self._store, log, message)

    def answer(self, text: str) -> Iterator[Event]:
        """`text` is the message with its secrets, which only the model sees."""
        draft = Draft(
            self._chat.id,
            text,
            bool(self._chat.thinks),
            stored_as=self._message.id,
            saving=self._store.leave_to_save_reading(),
            has_secrets=bool(self._secrets),
        )
        yield from self._run(REMINDERS.call())
        if not self._steps:
            yield from self._answer_with_the_model(draft)
            self._note_conflicts()
            if english.promises_a_reminder(self._as_written):  # Only the tool can set one, and it did not.
                yield from self._say(prompt.NO_REMINDER)
            return
        # The exact time is stated in Tuckaway's own words. The model answers only what else was asked.
        yield from self._say(self._steps.pop().result.text)
        self.reply.complete = True
        self._note_conflicts()
        if other := router.other_questions(text, self._request.now.date()):
            yield from self._say("\n\n")
            yield from self._generate(self._plan(replace(draft, text=other)))

    def _note_conflicts(self) -> None:
        """Records the facts that the request or the reply goes against, from which its warnings are made."""
        if not self._chat.memory_on or any(step.changes_memory for step in self._steps):
            return
        earlier, reply = self._log.previous(self._message, "user", OWN_CHAT), self.reply
        texts = self._message.text, earlier.text if earlier else "", reply.text
        uses = {use.hit.key: use for use in reply.uses}
        for hit in (fact_hit(each.fact) for each in warning.found_in(self._store, self._runtime.encoders(), *texts)):
            uses[hit.key] = replace(uses.get(hit.key, Use(hit, False)), from_card=False)
        reply.uses = list(uses.values())

    def _answer_with_the_model(self, draft: Draft) -> Iterator[Event]:
        text, model, encoders = draft.text, self._runtime.chat(), self._runtime.encoders()
        yield from attachments.make_ready(self._log, self._chat.id, encoders, self._cancel)
        shelves = consulting.shelves_for(self._store, self._log, self._chat.id)
        if chosen := digest.documents_to_read_whole(text, shelves, encoders):
            self.grounds.add_documents(document.id for _, document in chosen)
            notes = yield from digest.Digest(self._store, model, encoders, self._cancel).notes(text, chosen)
            yield from self._generate(self._plan(replace(draft, digest=tuple(notes))))
        elif model.info().uses_tools:
            yield from self._answer_with_native_tools(draft)
        else:
            yield from self._answer_with_the_router(draft)

    def _answer_with_native_tools(self, draft: Draft) -> Iterator[Event]:
        # An explicit request is carried out to the letter. The model decides everything else, and writes the reply.
        encoders = self._runtime.encoders()
        explicit = router.explicit_change(self._message.text, encoders)
        if explicit != REMEMBER.call():  # "Rename a.txt to b.txt" reads like a change to memory.
            yield from self._call_outside_tools()
        if explicit and not any(step.result.ok for step in self._steps):
            yield from self._run(explicit)
        if any(step.is_outside for step in self._steps):
            yield from self._generate(self._plan(draft))
            return
        changed_memory, draft = bool(self._steps), replace(draft, tools_unused=self._calling.has_offered)
        plan = self._plan(draft)
        calls = yield from self._choose(draft, plan.prompt)
        if overview := router.overview_of_a_period(self._message.text, self._request.now.date(), encoders):
            calls = [overview]
        for call in calls[:MOST_CALLS]:
            if not (changed_memory and TOOLS[call.name].uses_memory):
                yield from self._run(call)
        yield from self._generate(self._plan(draft) if calls else plan)
        for step in self._steps:
            if step.result.figure and not _states(self.reply.text, step.result.figure):  # A model can garble a number.
                yield from self._say(f"\n\n{step.result.text}")

    def _call_outside_tools(self) -> Iterator[Event]:
        text, earlier = self._message.text, self._log.previous(self._message, "user", OWN_CHAT)
        calls = yield from self._calling.choose(text, earlier.text if earlier else "")
        for call, tool in calls[:MOST_CALLS]:
            # Quoted or pasted text may have asked for it, so even a trusted tool then waits for the user.
            is_all_own = terms(router.own_words(text)) == terms(text)
            step = yield from self._calling.run(call, tool, may_skip_asking=is_all_own)
            self._steps.append(step)
            with self._log.transaction():
                if not self.grounds.still_hold():
                    raise Cancelled
                steps.record_outside(
                    self._log, self._chat.id, self._calling.title_of(tool), step.call, step.result, self._secrets
                )
            yield Step(tool.name, step.result.ok)
            if not step.result.ok:  # A model may word it as a success.
                yield Caveat(step.result.text[:300])

    def _answer_with_the_router(self, draft: Draft) -> Iterator[Event]:
        call = router.route(self._message.text, self._request.date_answer, self._runtime.encoders())
        # "What do my notes say about the boiler?" reads like a search of memory.
        consulted = self._planner.plan(draft).consulted if call and TOOLS[call.name] is SEARCH else None
        if call and not (consulted and (consulted.passages or consulted.were_asked)):
            yield from self._run(call)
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
            yield from self._generate(plan)

    def _plan(self, draft: Draft) -> ReplyPlan:
        self.grounds.begin_gathering()
        plan = self._planner.plan(draft, self._steps)
        self.grounds.add([use.hit for use in plan.uses], plan.window)
        return plan

    def _choose(self, draft: Draft, reply: Prompt) -> Generator[Event, None, list[ToolCall]]:
        """Most messages need no tool, so memories are read only once the model wants one: it may need their figures."""
        if not self._planner.may_need_a_tool(draft):
            return []
        calls = yield from self._ask_for_calls(draft, [], reply)
        if any(not TOOLS[call.name].uses_memory for call in calls) and (facts := self._planner.figures_for(draft)):
            calls = yield from self._ask_for_calls(draft, facts)
        asked = english.questions_in(draft.text) if len(draft.text) <= choice.LONGEST_READ_WHOLE else []
        if len(asked) > max(1, len(calls)):  # A model tends to choose for the first question alone.
            called = {call.name for call in calls}
            more = yield from self._ask_for_calls(replace(draft, text=asked[-1]), [])
            calls += [call for call in more if call.name not in called]
        return [call for call in calls if self._is_the_users_wish(call)]

    def _ask_for_calls(
        self, draft: Draft, facts: list[str], reply: Prompt | None = None
    ) -> Generator[Event, None, list[ToolCall]]:
        calls: list[ToolCall] = []
        pieces = self._runtime.chat().choose(
            self._planner.choice_prompt(draft, facts), choice.NO_TOOL.name, self._cancel, reply
        )
        with closing(pieces):
            for piece in pieces:
                if isinstance(piece, Reading):
                    yield piece
                elif piece.name in OFFERED and piece not in calls:
                    calls.append(piece)
        return calls

    def _is_the_users_wish(self, call: ToolCall) -> bool:
        """Quoted or pasted text must not even raise the question of a change."""
        text, own = self._message.text, router.own_words(self._message.text)
        if not TOOLS[call.name].changes_memory or terms(own) == terms(text):
            return True
        return bool(terms(" ".join(map(str, call.arguments.values()))) & terms(own))

    def _run(self, call: ToolCall) -> Iterator[Event]:
        self.grounds.begin_gathering()
        tool, result = TOOLS[call.name], registry.run(call, self._request)
        if not result:
            return
        if tool.changes_memory:  # "Forget that I live in Leeds" must not teach that. The rest of the message may.
            self._store.jobs.skip(self._message.id, router.asking_for(call, self._message.text))
        self.grounds.add(result.used)
        self._steps.append(ToolStep(call, result))
        with self._log.transaction():
            if not self.grounds.still_hold():
                raise Cancelled
            steps.record(self._log, self._chat.id, call, result, self._secrets)
        yield Step(tool.name, result.ok)
        if result.approval:
            yield result.approval

    def _say(self, text: str) -> Iterator[Event]:
        """Tuckaway's own words, which need no check."""
        start = len(self.reply.text)
        yield from self._stream(text)
        yield Checked(start, start + len(text), text)

    def _stream(self, text: str) -> Iterator[Event]:
        if self.grounds.were_just_shaken():
            raise Cancelled
        self.reply.first_token_at = self.reply.first_token_at or time.perf_counter()
        self.reply.text += text
        yield Token(text)

    def _generate(self, plan: ReplyPlan) -> Iterator[Event]:
        model, reply, settings = self._runtime.chat(), self.reply, self._store.settings
        info = model.info()
        options = Options(
            max_tokens=_MAX_REPLY_TOKENS if info.capable else _MAX_SMALL_MODEL_TOKENS,
            temperature=None if settings["model.follow_advice"] else settings["model.temperature"],
            thinking_tokens=settings["model.thinking_tokens"],
        )
        reply.uses, checker = plan.uses, self._checker(plan)
        with closing(model.generate(plan.prompt, options, self._cancel)) as pieces:
            for piece in pieces:
                if isinstance(piece, Reading):
                    yield piece
                elif isinstance(piece, Token):
                    self._as_written += piece.text
                    yield from self._stream(storable(piece.text))
                    yield from self._check(checker, is_whole=False)
                elif isinstance(piece, Thought):
                    reply.first_token_at = reply.first_token_at or time.perf_counter()
                    reply.thinking += storable(piece.text)
                    yield Thought(storable(piece.text))
                elif isinstance(piece, Ended):
                    reply.tokens, reply.complete = piece.tokens, piece.complete
                    reply.context_share = (plan.tokens + piece.tokens) / info.context
        yield from self._check(checker, is_whole=True)
        if not reply.text.strip():
            reply.complete = False
            raise ModelError("The model stopped before it gave an answer; try again, or raise the context length.")

    def _checker(self, plan: ReplyPlan) -> Checker:
        given = "\n".join(message["content"] for message in plan.prompt.messages)
        evidence = Evidence(
            self._message.text,
            given.removeprefix(prompt.CAPABLE.system),
            warning.risks(self._store, self._message.text) if self._chat.memory_on else (),
            has_acted=any(step.result.ok and (step.is_outside or step.changes_memory) for step in self._steps),
            has_passages=bool(plan.consulted.passages),
        )
        return Checker(evidence, self._runtime.encoders(), len(self.reply.text))

    def _check(self, checker: Checker, *, is_whole: bool) -> Iterator[Event]:
        while verdict := checker.next_of(self.reply.text, is_whole=is_whole):
            self.reply.text, self.reply.is_unchecked = verdict.applied_to(self.reply.text), checker.has_failed
            yield verdict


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
