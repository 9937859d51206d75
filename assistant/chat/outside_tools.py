"""Has the model choose outside tools, asks the user about each call, and runs those that they allow."""

import json
from collections.abc import Generator
from contextlib import closing, suppress
from queue import Empty
from threading import Event as Flag

from assistant.chat.events import ConfirmCall, Event, Working
from assistant.classifiers import tagger
from assistant.errors import Cancelled, ServerFailed
from assistant.language import english
from assistant.language.days import day_of
from assistant.language.text import storable
from assistant.runtime.running import Runtime
from assistant.store.connections import Server, ServerTool
from assistant.store.store import Store
from assistant.tools.outside import offering
from assistant.tools.outside.peers import Peers
from assistant.tools.steps import ToolStep
from assistant.tools.tool import Result
from models.protocols import PrefillProgress, ToolCall

_LONGEST_REQUEST = 1500  # characters
_LONGEST_RESULT = 4000  # characters, or as many as the context has tokens
_DECLINED = "You did not allow this call, so nothing was done."


class OutsideTools:
    def __init__(self, store: Store, runtime: Runtime, peers: Peers, cancel: Flag) -> None:
        self._store, self._runtime, self._peers, self._cancel = store, runtime, peers, cancel
        self.has_offered = False

    def choose(
        self, request: str, earlier: str, done: list[ToolStep]
    ) -> Generator[Event, None, list[tuple[ToolCall, ServerTool]]]:
        """The calls that the request still needs, after the outside steps in `done`."""
        tools = self._store.servers.tools()
        own = " ".join(request[slice(*span)] for span in english.own_sentences(request)) if tools else ""
        if (
            not tools
            or len(request) > _LONGEST_REQUEST
            or (own == request and tagger.only_tells(request, self._runtime.encoders()))
        ):
            return []
        earlier = earlier if english.is_follow_up(request) else ""
        offered = offering.fitting(f"{earlier[:200]} {request}".strip(), tools, self._runtime.encoders())
        if not offered:
            return []
        self.has_offered = True
        prompt = offering.prompt(request, earlier, offered, self._store.servers.all(), day_of(self._store.clock()))
        prompt = offering.after(prompt, done) if done else prompt
        calls: list[ToolCall] = []
        with closing(self._runtime.chat().choose(prompt, offering.NO_TOOL.name, self._cancel)) as pieces:
            for piece in pieces:
                if isinstance(piece, PrefillProgress):
                    yield piece
                elif piece.name in offered and piece not in calls:
                    calls.append(piece)
        typed = [(_typed(call, offered[call.name]), offered[call.name]) for call in calls]
        return [(call, tool) for call, tool in typed if all(call != step.call for step in done)]

    def run(self, call: ToolCall, tool: ServerTool, *, may_skip_asking: bool) -> Generator[Event, None, ToolStep]:
        server = next((each for each in self._store.servers.all() if each.id == tool.server_id), None)
        try:
            text, ok = yield from self._approved_call(server, tool, call, may_skip_asking)
        except ServerFailed as error:
            text, ok = str(error), False
        limit = min(_LONGEST_RESULT, self._runtime.chat().info().context)
        text = text if len(text) <= limit else f"{text[:limit]}\n(The rest was cut off.)"
        return ToolStep(call, Result(text, ok), self._title_of(tool))

    def _title_of(self, tool: ServerTool) -> str:
        servers = [f"from {server.name}" for server in self._store.servers.all() if server.id == tool.server_id]
        return " ".join(["Used", *tool.name[:60].split(), *servers])

    def _approved_call(
        self, server: Server | None, tool: ServerTool, call: ToolCall, may_skip_asking: bool
    ) -> Generator[Event, None, tuple[str, bool]]:
        if not server:
            raise ServerFailed("That server has just been removed.")
        yield Working(f"Asking {server.name}", 0, 0)
        self._store.servers.set_tools(server, self._peers.of(server).tools(self._cancel))  # It may have changed them.
        now = self._as_it_is_now(server, tool)
        if not (now.trusted and may_skip_asking):
            question = ConfirmCall(server.name, now.name, now.description, call.arguments, bool(now.changed))
            yield question
            if (answer := self._wait_for(question)) == "decline":
                return _DECLINED, False
            self._store.servers.approve(now, always=answer == "always" or bool(now.trusted))
            yield Working(f"Asking {server.name}", 0, 0)
        return self._peers.of(server).call(self._as_it_is_now(server, tool).name, call.arguments, self._cancel)

    def _as_it_is_now(self, server: Server, tool: ServerTool) -> ServerTool:
        for each in self._store.servers.tools():
            if each.id == tool.id:
                return each
        raise ServerFailed(f"The server “{server.name}” no longer offers that tool.")

    def _wait_for(self, question: ConfirmCall) -> str:
        while not self._cancel.is_set():
            with suppress(Empty):
                return question.answers.get(timeout=0.05)
        raise Cancelled


def _typed(call: ToolCall, tool: ServerTool) -> ToolCall:
    written = json.dumps(offering.typed(call.arguments, tool), ensure_ascii=False)
    return ToolCall(call.name, json.loads(storable(written)))
