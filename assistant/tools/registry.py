"""Every tool, and the one way to run them."""

from dataclasses import replace

from assistant.errors import InputError
from assistant.language.text import storable
from assistant.tools.calculate import CALCULATE
from assistant.tools.calendar import CALENDAR
from assistant.tools.diary import DIARY_TOOLS
from assistant.tools.forget import FORGET
from assistant.tools.remember import REMEMBER, UPDATE
from assistant.tools.reminders import REMINDERS
from assistant.tools.search import SEARCH
from assistant.tools.tool import Arguments, Request, Result, Tool, Unsuitable
from models.protocols import ToolCall

TOOLS = {
    tool.schema.name: tool for tool in (SEARCH, CALCULATE, CALENDAR, FORGET, REMEMBER, UPDATE, REMINDERS, *DIARY_TOOLS)
}
# A model can be talked into anything, so it is never given a tool that changes something unasked.
OFFERED = {name: tool for name, tool in TOOLS.items() if tool.is_offered}

_MEMORY_IS_OFF = "Memory is off for this chat; turn it on in the chat's menu, or use another chat."
_UNTIL_APPROVED = "Nothing is erased until you confirm."


def run(call: ToolCall, request: Request) -> Result | None:
    """Runs a built-in tool and returns its result, or None if the call does not suit the tool."""
    tool = TOOLS[call.name]
    if tool.uses_memory and not request.memory_on:
        return Result(_MEMORY_IS_OFF, ok=False)
    try:
        result = tool.run(request, _checked(tool, call))
    except Unsuitable:
        return None
    except InputError as error:
        return Result(str(error), ok=False)
    return replace(result, text=f"{result.text} {_UNTIL_APPROVED}") if tool.needs_approval else result


def _checked(tool: Tool, call: ToolCall) -> Arguments:
    arguments = {}
    for name in tool.schema.parameters["properties"]:
        value = call.arguments.get(name)
        if not isinstance(value, str | int | float):
            raise Unsuitable
        arguments[name] = storable(str(value))
    return arguments
