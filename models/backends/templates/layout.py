"""Puts a prompt into the messages and variables that one template expects."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from models.backends.templates.rendering import Message, Renderer, Unrenderable
from models.protocols import Prompt, PromptMessage, ToolCall

# The names under which templates look for an earlier turn's thinking. Some insist on finding one.
THOUGHT_KEYS = ("reasoning_content", "thinking", "reasoning")


@dataclass(frozen=True)
class Layout:
    """How one template wants its input. The defaults are transformers'; `probing.py` finds the exceptions."""

    renderer: Renderer
    fold_system: bool = False  # The system message goes into the first user turn.
    later_system: bool = False  # A system message may stand in the middle of a chat.
    needs_tool_list: bool = False  # It loops over the tools even when there are none.
    needs_thought: bool = False
    tools: bool = False
    calls_in_content: bool = False  # It ignores `tool_calls`.
    arguments_as_text: bool = False
    needs_results: bool = False  # It refuses a call that is not followed by its result and a reply.
    single_calls: bool = False  # It refuses two calls in one turn.

    def render(self, prompt: Prompt, *, open_reply: bool = True, thought: str = "") -> str:
        """Returns the prompt's text. `thought`, which only probes give, is the last message's thinking."""
        variables = self.variables(prompt) | {"add_generation_prompt": open_reply}
        messages = self.messages(prompt)
        if thought:
            messages[-1] |= dict.fromkeys(THOUGHT_KEYS, thought)
        today = prompt.today or date.today()
        try:
            return self.renderer.render(messages, variables, today)
        except Unrenderable:
            return self.renderer.render(_alternating(messages), variables, today)

    def messages(self, prompt: Prompt) -> list[Message]:
        messages: list[Message] = []
        unanswered: list[Message] = []
        given = _with_results(prompt.messages) if self.needs_results else prompt.messages
        given = _one_call_a_turn(given) if self.single_calls else given
        for number, message in enumerate(given):
            role, content = message["role"], message["content"]
            if role == "assistant":
                calls = message.get("calls", []) if self.tools else []
                # Mistral's templates insist on ids of nine letters or digits.
                unanswered = [self._call(call, f"c{number:05}{index:03}") for index, call in enumerate(calls)]
                messages.append(self._assistant(message, unanswered))
            elif role == "tool" and unanswered:
                call = unanswered.pop(0)
                name = call["function"]["name"]
                messages.append({"role": role, "content": content, "name": name, "tool_call_id": call["id"]})
            elif role == "system" and not self.fold_system and (number == 0 or self.later_system):
                messages.append({"role": role, "content": content})
            else:
                messages.append({"role": "user", "content": content})
        if self.fold_system and [message["role"] for message in prompt.messages[:2]] == ["system", "user"]:
            messages[:2] = [_joined(messages[0], messages[1])]
        return messages

    def variables(self, prompt: Prompt) -> dict[str, Any]:
        today = prompt.today or date.today()
        dates = {"date_string": f"{today:%d %b %Y}", "datetime": f"{today:%d %b %Y}", "current_date": str(today)}
        offered = dates | self._thinking_switches(prompt.think)
        used = {name: value for name, value in offered.items() if name in self.renderer.variables}
        return used | self._tool_variables(prompt)

    def _thinking_switches(self, think: bool) -> dict[str, Any]:
        switches: dict[str, Any] = dict.fromkeys(("enable_thinking", "thinking", "reasoning"), think)
        switches |= {"disable_reasoning": not think, "thinking_mode": "enabled" if think else "disabled"}
        if not think:
            lowest = next((effort for effort in ("no_think", "none") if effort in self.renderer.constants), "low")
            switches |= {"reasoning_effort": lowest, "thinking_budget": 0}
        elif "no_think" in self.renderer.constants:  # Elsewhere the default effort is to think.
            switches["reasoning_effort"] = "high"
        return switches

    def _tool_variables(self, prompt: Prompt) -> dict[str, Any]:
        offered = prompt.tools if self.tools else ()
        schemas = [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters} for tool in offered
        ]
        if "xml_tools" in self.renderer.variables:  # SmolLM3's makers pass them bare.
            return {"xml_tools": schemas}
        if "functions" in self.renderer.variables and "tools" not in self.renderer.variables:
            return {"functions": json.dumps(schemas, ensure_ascii=False, indent=4)}
        wrapped = [{"type": "function", "function": schema} for schema in schemas]
        return {"tools": wrapped if wrapped or self.needs_tool_list else None}

    def _assistant(self, message: PromptMessage, calls: Sequence[Message]) -> Message:
        result: Message = {"role": "assistant", "content": message["content"]}
        if self.needs_thought:
            result |= dict.fromkeys(THOUGHT_KEYS, "")
        if calls and self.calls_in_content:
            written = [
                f"<tool_call>\n{json.dumps(call['function'], ensure_ascii=False)}\n</tool_call>" for call in calls
            ]
            result["content"] = "\n".join(filter(None, [message["content"], *written]))
        elif calls:
            result["tool_calls"] = list(calls)
        return result

    def _call(self, call: ToolCall, call_id: str) -> Message:
        arguments = json.dumps(call.arguments, ensure_ascii=False) if self.arguments_as_text else call.arguments
        return {"id": call_id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _with_results(messages: Sequence[PromptMessage]) -> list[PromptMessage]:
    """Adds a placeholder result and reply after each call that has none, as in the examples for choosing tools."""
    result: list[PromptMessage] = []
    for message in messages:
        if message["role"] == "user" and result and (calls := result[-1].get("calls")):
            result += [PromptMessage(role="tool", content="…") for _ in calls]
            result.append(PromptMessage(role="assistant", content="…"))
        result.append(message)
    return result


def _one_call_a_turn(messages: Sequence[PromptMessage]) -> list[PromptMessage]:
    """Gives each further call a turn of its own, just before its result. One that has no result is left out."""
    result: list[PromptMessage] = []
    waiting: list[ToolCall] = []
    for message in messages:
        if message["role"] != "tool":
            calls = message.get("calls", [])
            result.append(PromptMessage(role=message["role"], content=message["content"], calls=calls[:1]))
            waiting = calls[1:]
            continue
        if waiting and result[-1]["role"] == "tool":
            result.append(PromptMessage(role="assistant", content="", calls=[waiting.pop(0)]))
        result.append(message)
    return result


def _alternating(messages: list[Message]) -> list[Message]:
    """Makes the roles alternate, user first, as strict templates require. A stopped reply can break that order."""
    result: list[Message] = []
    for message in messages:
        previous = result[-1] if result else {"role": "system"}
        if message["role"] == "assistant" and previous["role"] == "system":
            result += [{"role": "user", "content": "…"}, message]
        elif message["role"] == previous["role"] and message["role"] in ("user", "assistant"):
            result[-1] = _joined(previous, message)
        else:
            result.append(message)
    return result


def _joined(first: Message, second: Message) -> Message:
    return second | {"content": f"{first['content']}\n\n{second['content']}"}
