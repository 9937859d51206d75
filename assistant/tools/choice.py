"""The prompt in which a model with native tools chooses them.

It is apart from the chat's prompt, and has a KV cache of its own. With the schemas in the chat's prompt, a 3B model
refuses whatever no tool covers, and stops calling tools once the chat has a few plain replies.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from assistant.language.text import readable
from assistant.tools.calculate import CALCULATE
from assistant.tools.calendar import CALENDAR
from assistant.tools.forget import FORGET
from assistant.tools.registry import OFFERED
from assistant.tools.search import SEARCH
from assistant.tools.tool import Tool, schema
from models.protocols import KvCacheWriteKey, Prompt, PromptMessage, ToolCall, ToolSchema

LONGEST_READ_WHOLE = 1000  # characters
# Small models always call something, so "no tool" has to be a tool.
_REPLY = schema(
    "reply",
    "Answer directly: chat, personal news, questions about the user or the world, advice, writing. The usual choice.",
)
NO_TOOL = replace(_REPLY, head_start=0.25)  # A needless call spoils a reply more than a missed one.
_READ_OF_EACH_END = 300
_SYSTEM = (
    "You are a personal assistant. Choose the functions that suit the user's message. "
    "If any part of it asks for a sum, calculate."
)


@dataclass(frozen=True)
class Choice:
    message: str
    calls: Sequence[ToolCall] = (ToolCall(NO_TOOL.name, {}),)


_EXAMPLES = (
    Choice("what have you got on my sister so far", [SEARCH.call("sister")]),
    Choice("When did Vesuvius erupt?"),
    Choice(
        "6 pens at 1.20 each? And how long until 3 May?",
        [CALCULATE.call("6 * 1.20"), CALENDAR.call("days until 3 May")],
    ),
    Choice("My boss leaves on 9 March and I keep forgetting it"),
    Choice("what day was 2 June 1980", [CALENDAR.call("weekday of 2 June 1980")]),
    Choice("When is my interview?"),
    Choice("Who painted Guernica, and what is 14 times 96?", [CALCULATE.call("14 * 96")]),
    Choice("don't keep my address", [FORGET.call("address")]),
    Choice("The lease runs 6 months from 1 July. When is it up?", [CALENDAR.call("6 months after 1 July")]),
    Choice("We spoke about Rome earlier. Can you remind me which hotel you suggested?"),
    Choice("What do you know about me?", [SEARCH.call("everything")]),
    Choice("delete my old photos. oh, forget it"),
)


def prompt(
    text: str, today: date, previous: Choice | None, facts: Sequence[str] = (), write_key: KvCacheWriteKey | None = None
) -> Prompt:
    """Builds the tool-choice prompt. `previous` is the last turn's choice; `facts` may hold figures for a call."""
    messages = [PromptMessage(role="system", content=_SYSTEM)]
    for choice in [*_EXAMPLES, *filter(None, [previous])]:
        messages.append(PromptMessage(role="user", content=_excerpt(choice.message)))
        messages.append(PromptMessage(role="assistant", content="", calls=list(choice.calls)))
    messages.append(PromptMessage(role="user", content=" ".join([*facts, _excerpt(text)])))
    stock = 1 + 2 * len(_EXAMPLES)  # These messages have none of the user's words.
    write_key = write_key and replace(write_key, messages=stock)
    # The date tool knows the day. The model needs only the year, so this prompt's KV cache lasts all year.
    tools = [NO_TOOL, *map(_offered, OFFERED.values())]
    return Prompt(messages, tools, today=date(today.year, 1, 1), write_key=write_key, stock=messages[:stock])


def _offered(tool: Tool) -> ToolSchema:
    """Returns the tool's schema, with a logit penalty if it needs approval, as a needless request for that alarms."""
    return replace(tool.schema, head_start=-0.5) if tool.needs_approval else tool.schema


def _excerpt(text: str) -> str:
    """Returns a short message whole, and of a long one only the start and the end, where a request would be."""
    if len(text) > LONGEST_READ_WHOLE:
        text = f"{text[:_READ_OF_EACH_END]} … {text[-_READ_OF_EACH_END:]}"
    return readable(text)
