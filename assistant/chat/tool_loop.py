"""The agent loop: chooses the calls that a message needs, runs each, and chooses again with the results."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from assistant.chat.events import Caveat, Event, Step
from assistant.chat.outside_tools import OutsideTools
from assistant.chat.planner import Draft, Planner
from assistant.chat.reply_sources import ReplySources
from assistant.errors import Cancelled
from assistant.language import english
from assistant.language.words import terms
from assistant.security.secret_formats import Secret
from assistant.store.connections import ServerTool
from assistant.store.log import Log
from assistant.store.visibility import OWN_CHAT
from assistant.tools import choice, registry, router, steps
from assistant.tools.calculate import CALCULATE
from assistant.tools.outside.peers import Peers
from assistant.tools.registry import OFFERED, TOOLS
from assistant.tools.remember import REMEMBER
from assistant.tools.steps import ToolStep
from assistant.tools.tool import Request
from models.protocols import PrefillProgress, Prompt, ToolCall

MOST_CALLS = 4
_OF_A_RESULT = 600  # characters from which a sum may take its figures


@dataclass(frozen=True)
class _Chosen:
    call: ToolCall
    outside: ServerTool | None = None  # None for a built-in tool.
    follows_a_result: bool = False


class ToolLoop:
    """Chooses and runs the tool calls for one message. `steps` holds each call that has run, with its result."""

    def __init__(
        self, request: Request, log: Log, planner: Planner, peers: Peers, sources: ReplySources, secrets: list[Secret]
    ) -> None:
        self._request, self._log, self._planner, self._sources, self._secrets = request, log, planner, sources, secrets
        self._message, self._runtime = request.message, request.runtime
        self.outside = OutsideTools(request.store, request.runtime, peers, request.cancel)
        self.steps: list[ToolStep] = []
        self.stated: list[ToolStep] = []  # Steps whose results code has worded. No prompt includes them.

    def set_aside(self) -> None:
        """Moves the steps so far to `stated`."""
        self.stated += self.steps
        self.steps.clear()

    def run(self, draft: Draft) -> Iterator[Event]:
        """Chooses and runs up to `MOST_CALLS` calls. It is for a model with native tool calling."""
        for item in self._choices(draft):
            if not isinstance(item, _Chosen):
                yield item
                continue
            yield from self._take(item)
            if len(self.steps) >= MOST_CALLS:
                return

    def call(self, call: ToolCall) -> Iterator[Event]:
        """Runs one built-in tool that code has chosen."""
        return self._take(_Chosen(call))

    def _choices(self, draft: Draft) -> Iterator[Event | _Chosen]:
        """Yields the calls to make, each run before the next is chosen. An explicit change to memory needs no model."""
        text, encoders = self._message.text, self._runtime.encoders()
        explicit = router.explicit_change(text, encoders)
        if explicit != REMEMBER.call():  # "Rename a.txt to b.txt" reads like a change to memory.
            yield from self._outside_choices()
        if explicit and not any(step.result.ok for step in self.steps):
            yield _Chosen(explicit)
        changed_memory = any(step.changes_memory for step in self.steps)
        if any(step.is_outside for step in self.steps):
            calls = yield from self._sums_on_the_results(draft)
        elif overview := router.overview_of_a_period(text, self._request.now.date(), encoders):
            calls = [overview]
        else:
            calls = yield from self._built_in_calls(replace(draft, tools_unused=self.outside.has_offered))
        yield from (_Chosen(call) for call in calls if not (changed_memory and TOOLS[call.name].uses_memory))

    def _outside_choices(self) -> Iterator[Event | _Chosen]:
        earlier = self._log.previous(self._message, "user", OWN_CHAT)
        while all(step.result.ok for step in self.steps):
            done = list(self.steps)
            calls = yield from self.outside.choose(self._message.text, earlier.text if earlier else "", done)
            if not calls:
                return
            yield from (_Chosen(call, tool, follows_a_result=bool(done)) for call, tool in calls)

    def _sums_on_the_results(self, draft: Draft) -> Generator[Event, None, list[ToolCall]]:
        """Returns the calculations to make on outside results. Those are untrusted, and may trigger nothing else."""
        results = [step.result.text[:_OF_A_RESULT] for step in self.steps if step.result.ok]
        if not results or not router.asks_for_a_sum(draft.text, self._runtime.encoders()):
            return []
        return [call for call in (yield from self._ask_for_calls(draft, results)) if TOOLS[call.name] is CALCULATE]

    def _built_in_calls(self, draft: Draft) -> Generator[Event, None, list[ToolCall]]:
        """Has the model choose built-in calls. It sees recalled figures only once a sum or a date seems wanted."""
        plan = self._planner.plan(draft, self.steps)
        if plan.kind == "sum" and (figures := self._planner.figures_for(draft)):
            calls = yield from self._ask_for_calls(draft, figures)
            return [call for call in calls if TOOLS[call.name] is CALCULATE]
        if not self._planner.may_need_a_tool(draft) or plan.worked_out:
            return []
        calls = yield from self._ask_for_calls(draft, [], plan.prompt)
        if any(not TOOLS[call.name].uses_memory for call in calls) and (figures := self._planner.figures_for(draft)):
            calls = yield from self._ask_for_calls(draft, figures)
        asked = english.questions_in(draft.text) if len(draft.text) <= choice.LONGEST_READ_WHOLE else []
        if len(asked) > max(1, len(calls)):  # A model tends to choose for the first question alone.
            called = {call.name for call in calls}
            more = yield from self._ask_for_calls(replace(draft, text=asked[-1]), [])
            calls += [call for call in more if call.name not in called]
        # SmolLM3 sometimes answers "what am I allergic to?" with a call to forget it.
        calls = [call for call in calls if not (TOOLS[call.name].changes_memory and plan.kind == "detail" and asked)]
        return [call for call in calls if self._is_the_users_wish(call)]

    def _ask_for_calls(
        self, draft: Draft, figures: list[str], reply: Prompt | None = None
    ) -> Generator[Event, None, list[ToolCall]]:
        """Returns the calls that the model chooses. It may prefill `reply`, the prompt for no call, meanwhile."""
        calls: list[ToolCall] = []
        asked = self._planner.choice_prompt(draft, figures)
        with closing(self._runtime.chat().choose(asked, choice.NO_TOOL.name, self._request.cancel, reply)) as pieces:
            for piece in pieces:
                if isinstance(piece, PrefillProgress):
                    yield piece
                elif piece.name in OFFERED and piece not in calls:
                    calls.append(piece)
        return calls

    def _is_the_users_wish(self, call: ToolCall) -> bool:
        """False for a change to memory that only quoted or pasted text asks for."""
        if not TOOLS[call.name].changes_memory or self._is_all_their_own():
            return True
        return bool(terms(" ".join(map(str, call.arguments.values()))) & terms(router.own_words(self._message.text)))

    def _is_all_their_own(self) -> bool:
        return terms(router.own_words(self._message.text)) == terms(self._message.text)

    def _take(self, chosen: _Chosen) -> Iterator[Event]:
        """Runs a call and logs it, unless it does not suit its tool."""
        call, message = chosen.call, self._message
        if chosen.outside:
            # A result, or quoted or pasted text, may have asked for it. Even a trusted tool then waits for the user.
            may_skip_asking = self._is_all_their_own() and not chosen.follows_a_result
            step = yield from self.outside.run(call, chosen.outside, may_skip_asking=may_skip_asking)
        else:
            self._sources.begin_gathering()
            if not (result := registry.run(call, self._request)):
                return
            step = ToolStep(call, result)
            self._sources.add(result.used)
        if step.changes_memory:  # "Forget that I live in Leeds" must not teach that. The rest of the message may.
            self._request.store.jobs.skip(message.id, router.asking_for(call, message.text))
        self.steps.append(step)
        with self._log.transaction():
            if not self._sources.are_intact():
                raise Cancelled
            steps.record(self._log, message.chat_id or 0, step, self._secrets)
        yield Step(chosen.outside.name if chosen.outside else TOOLS[call.name].name, step.result.ok)
        if step.result.approval:
            yield step.result.approval
        if step.is_outside and not step.result.ok:  # A model may word it as a success.
            yield Caveat(step.result.text[:300])
