"""Runs one tool call."""

import re
from datetime import datetime
from threading import Event

from assistant.errors import InputError
from assistant.memory.learning.learner import Learner
from assistant.memory.learning.own_words import is_damaged
from assistant.memory.learning.statements import MAX_STATEMENT, Statement, statements
from assistant.memory.records import Message
from assistant.memory.store import Store
from assistant.runtime import Runtime
from assistant.text.sentences import trimmed
from assistant.text.words import content_words, counted, names, numbers
from assistant.tools import arithmetic, calendar_sums, memory_search
from assistant.tools.calls import EITHER, Call, Result
from assistant.tools.memory_search import escaped
from assistant.tools.router import CUES

_LEAD_IN = re.compile(
    r"(?i)(?:\W*\b(?:that|this|it|the fact|the following|of|for (?:me|later|future reference)|from now on"
    r"|away|down|please|somewhere|(?:to|in|into) (?:your )?(?:memory|notes|records))\b(?! (?:is|was)\b))*\W*"
)
_SET_TO = re.compile(
    r"(?i)\W*(?:(?:the|your) (?:note|entry|record|spelling) (?:on|about|of) )?"
    r"(?P<what>(?:my|our|the|\w+['’]s) .+?)(?: in your \w+)?(?: from .+?)?"
    r" (?:to|with|as) (?P<value>.+?)(?:,? (?:instead of .*|please))?[.?!]*$"
)


class Toolbox:
    def __init__(self, store: Store, runtime: Runtime, learner: Learner) -> None:
        self._store, self._runtime, self._learner = store, runtime, learner

    def run(self, call: Call, message: Message, remembers: bool, cancel: Event) -> Result:
        """`message` is the stored request. `remembers` is false where the chat has memory off."""
        try:
            if call.tool == "calculate":
                return _calculated(call.argument.split(EITHER))
            if call.tool == "date":
                found = calendar_sums.answer(call.argument, datetime.fromtimestamp(self._store.clock()))
                return Result(found or "I could not read a date in that.", ok=bool(found))
            if not remembers:
                raise InputError("Memory is off for this chat; turn it on in the chat's menu, or use another chat.")
            if call.tool == "search":
                return memory_search.overview(
                    self._store, self._runtime.encoders(), call.argument, message.chat_id or 0
                )
            if call.tool == "forget":
                return self._forget(call.argument, message)
            return self._remember(call, message, cancel)
        except InputError as error:
            return Result(str(error), ok=False)

    def _remember(self, call: Call, message: Message, cancel: Event) -> Result:
        if (message.chat_id or 0) < 0:
            raise InputError("This chat is temporary, so nothing is remembered; tell me in a normal chat.")
        if is_damaged(message.text):
            raise InputError("I never store passwords or other secrets; keep it in a password manager.")
        source, statement = message, _statement(call, message.text)
        if (
            not statement
            and call.tool == "remember"
            and len(message.text) < 40
            and (earlier := self._store.log.previous(message, "user"))
        ):
            source, statement = earlier, Statement(earlier.text, (0, len(earlier.text)))  # "Remember that."
        if not statement or len(statement.text) > MAX_STATEMENT or is_damaged(statement.text):
            raise InputError("Tell me the fact in one sentence, such as “Remember that my sister is called Ana.”")
        fact = self._learner.keep(statement, source, cancel, replaces=call.tool == "update")
        if fact.status == "review":
            return Result(
                f"That differs from a fact that you edited or pinned, so it waits in Review: “{escaped(fact.text)}”"
            )
        replaced = self._store.facts.history(fact.id)[:1] if fact.valid_from == source.at else []
        return Result(
            f"I'll remember: “{escaped(fact.text)}”"
            + "".join(f" It replaces “{escaped(old.text)}”" for old in replaced)
        )

    def _forget(self, request: str, message: Message) -> Result:
        store, topic = self._store, memory_search.topic_of(request)
        if topic:
            ids = [hit.id for hit in memory_search.about(store, self._runtime.encoders(), topic, "facts")]
        elif re.search(r"(?i)\b(?:everything|all)\b", request):
            ids = [fact.id for fact in store.facts.everything()]
        else:  # "Forget what I just said."
            earlier = store.log.previous(message, "user")
            ids = [fact.id for fact in (store.facts.taught_by([earlier.id]) if earlier else store.facts.current()[-1:])]
        if not ids:
            raise InputError("I found no fact about that. To erase messages, use the Timeline on the Memory page.")
        return Result(
            f"I found {counted(len(ids), 'fact')} about that. Nothing is erased until you confirm.", to_forget=ids
        )


def _calculated(expressions: list[str]) -> Result:
    results = [arithmetic.calculate(expression) for expression in expressions]
    if len(results) == 1:
        return Result(results[0])
    return Result(
        "\n".join(["I am not sure which sum you mean. The likeliest comes first:", *(f"- {r}" for r in results)])
    )


def _statement(call: Call, text: str) -> Statement | None:
    """The fact in a request, in the user's words: what follows the cue, or else what comes before it."""
    cue = CUES[call.tool].search(text)
    if not cue:
        return max(
            statements(text), key=lambda statement: len(names(statement.text) + numbers(statement.text)), default=None
        )
    if call.tool == "update" and (change := _SET_TO.match(text, cue.end())):
        what = re.sub(r"(?i)\b(?:old|saved|stored) ", "", change["what"])
        return Statement(
            f"{what[0].upper()}{what[1:]} is {change['value']}.", (change.start("what"), change.end("value"))
        )
    lead_in = _LEAD_IN.match(text, cue.end())
    start = lead_in.end() if lead_in else cue.end()
    if call.tool == "update" and (gap := re.compile(r"[:,;]\s+").search(text, cue.end())):
        start = gap.end() if re.match(r"(?i)(?:i|my|we|our)\b", text[gap.end() :]) else start
    for span in ((start, len(text)), (0, cue.start() if call.tool == "remember" else len(text))):
        begin, end = trimmed(text, *span, " ,:;-?\n")
        if len(content_words(text[begin:end])) >= 1 and len(text[begin:end].split()) >= 2:
            return Statement(text[begin].upper() + " ".join(text[begin:end].split())[1:], (begin, end))
    return None
