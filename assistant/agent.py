"""Writes the reply to one message: a bounded loop of tool calls, then the answer."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from threading import Event as Flag

from assistant import prompt, thinking
from assistant.errors import ModelError
from assistant.events import ConfirmForget, Event, Step, Thought, Token
from assistant.memory.log import Log
from assistant.memory.records import Message
from assistant.memory.store import Store
from assistant.memory.uses import Use
from assistant.planner import Plan, Planner
from assistant.runtime import Runtime
from assistant.text import secrets
from assistant.text.words import storable
from assistant.tools import choice, router
from assistant.tools.calls import CHANGES_MEMORY, TITLES, Call, Result
from assistant.tools.toolbox import Toolbox

_MAX_REPLY_TOKENS = 4096
_MAX_SMALL_MODEL_TOKENS = 700  # Past this, a tiny model is nearly always going round in circles.


@dataclass(frozen=True)
class Parts:
    store: Store
    runtime: Runtime
    planner: Planner
    toolbox: Toolbox


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    tokens: int = 0
    first_token_at: float | None = None
    context_share: float | None = None
    complete: bool = False
    uses: list[Use] = field(default_factory=list)


class Agent:
    """`reply` grows as events are yielded, so whatever there is can be saved after a failure."""

    def __init__(self, parts: Parts, log: Log, message: Message, cancel: Flag) -> None:
        self._parts, self._log, self._message, self._cancel = parts, log, message, cancel
        self._chat = log.chat(message.chat_id or 0)
        self._wants_tool = False
        self._results: list[tuple[Call, Result]] = []
        self.reply = Reply()

    def answer(self, text: str) -> Iterator[Event]:
        """`text` is the message with its secrets, which only the model sees."""
        store, runtime = self._parts.store, self._parts.runtime
        if call := router.route(self._message.text, datetime.fromtimestamp(store.clock()), runtime.encoders()):
            yield from self._run(call)
            yield from self._say(self._results[-1][1].text)
            return
        for step in range(choice.MAX_STEPS + 1):
            results = tuple(result.text for _, result in self._results)
            plan = self._parts.planner.plan(self._chat.id, text, self._message.id, results)
            self.reply.uses = plan.uses + [Use(hit, False) for _, result in self._results for hit in result.used]
            yield from self._say(prompt.DONT_KNOW) if plan.knows_nothing else self._generate(plan)
            if not self._wants_tool:
                break
            may_go_on = step < choice.MAX_STEPS
            call = choice.choose(runtime.chat(), self._message.text, results, self._cancel) if may_go_on else None
            if not call or any(call == done for done, _ in self._results):
                yield from self._say(
                    results[-1] if results else "I could not work that out. Could you put it another way?"
                )
                break
            yield from self._run(call)
            if not self._results[-1][1].ok:  # Left to itself, the model would make a result up.
                yield from self._say(self._results[-1][1].text)
                break
        # A model can garble a number, so the exact result is always given.
        for call, result in self._results:
            if call.tool == "calculate" and result.ok and result.text.split()[-1] not in self.reply.text:
                yield from self._say(f"\n\n{result.text}", complete=self.reply.complete)

    def _run(self, call: Call) -> Iterator[Event]:
        # "Forget that I live in Leeds" must not teach that, and a sum's figures are not worth keeping.
        if call.tool in (*CHANGES_MEMORY, "calculate") and self._log is self._parts.store.log:
            self._parts.store.jobs.cancel("learn", self._message.id)
        result = self._parts.toolbox.run(call, self._message, bool(self._chat.memory_on), self._cancel)
        self._results.append((call, result))
        self.reply.uses += [Use(hit, False) for hit in result.used]
        # What a search found is in the reply's sources; the log keeps no second copy.
        detail = f"Memories found: {len(result.used)}" if call.tool == "search" and result.ok else result.text
        self._log.add(
            self._chat.id,
            "tool",
            f"{TITLES[call.tool]}\n{secrets.mask(detail)[0]}",
            outcome="worked" if result.ok else "failed",
        )
        yield Step(call.tool, result.ok)
        if result.to_forget:
            yield ConfirmForget(result.to_forget)

    def _say(self, text: str, *, complete: bool = True) -> Iterator[Event]:
        self.reply.first_token_at = self.reply.first_token_at or time.perf_counter()
        self.reply.text += text
        self.reply.complete = complete
        yield Token(text)

    def _generate(self, plan: Plan) -> Iterator[Event]:
        model, reply = self._parts.runtime.chat(), self.reply
        info = model.info()
        limit = min(_MAX_REPLY_TOKENS if info.capable else _MAX_SMALL_MODEL_TOKENS, info.context - plan.tokens)
        output, reply.thinking, reply.tokens, self._wants_tool = "", "", 0, False

        def catch_up(*, final: bool) -> Iterator[Event]:
            reasoning, text = thinking.split(output, opened=info.opens_thinking, final=final)
            if info.capable:
                self._wants_tool = text.startswith(choice.MARKER)
                text = "" if self._wants_tool or (choice.MARKER.startswith(text) and not final) else text
            thought, said = reasoning[len(reply.thinking) :], text[len(reply.text) :]
            reply.thinking, reply.text = reasoning, text
            yield from [Thought(thought)] * bool(thought) + [Token(said)] * bool(said)

        temperature = self._parts.store.settings["model.temperature"]
        with closing(model.generate(plan.messages, limit, temperature, self._cancel)) as pieces:
            for piece in pieces:
                reply.first_token_at = reply.first_token_at or time.perf_counter()
                reply.tokens += 1
                reply.context_share = (plan.tokens + reply.tokens) / info.context
                output += storable(piece)
                yield from catch_up(final=False)
                if self._wants_tool:
                    return
        yield from catch_up(final=True)
        if not reply.text.strip():
            raise ModelError("The model stopped before it gave an answer; try again, or raise the context length.")
        reply.complete = reply.tokens < limit
