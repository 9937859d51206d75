"""Parses tool calls from the text that a model wrote for them. Text that cannot be parsed gives no call."""

import ast
import json
import re
from dataclasses import dataclass
from typing import Any

from models.protocols import ToolCall

_NAME_KEYS = ("name", "tool_name")
_ARGUMENT_KEYS = ("arguments", "parameters", "args")
_JSON = json.JSONDecoder(strict=False)  # Models put raw line breaks in strings.
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Tagged:
    """Arguments written one by one, as in `<parameter=city>Oslo</parameter>`."""

    after_key: str
    after_value: str


@dataclass(frozen=True)
class CallFormat:
    opener: str
    closer: str = ""  # With none, the calls run to the end of the output.
    before_name: str = ""  # With none, a call is one JSON object or Python expression, name included.
    tagged: Tagged | None = None  # With none, a JSON object of arguments follows the name.

    @property
    def is_bare_json(self) -> bool:
        return self.opener.startswith("{")

    def parse(self, body: str) -> list[ToolCall]:
        """The calls in `body`, which is what stood between the opener and the closer."""
        text = self.opener + body
        if self.before_name:
            return self._named_calls(text) or _json_calls(body)
        return _json_calls(text if "{" in self.opener else body) or _python_calls(body)

    def is_plain_json(self, body: str) -> bool:
        """True if `body` is ordinary JSON, like `{"name": "Ada"}`, which begins as Llama's unmarked calls do."""
        return self.is_bare_json and not any(f'"{key}"' in body for key in _ARGUMENT_KEYS)

    def _named_calls(self, text: str) -> list[ToolCall]:
        _, *found = re.split(_loosely(self.before_name) + r"(?:functions\.)?([\w.-]+)", text)
        calls = []
        for name, rest in zip(found[::2], found[1::2], strict=True):
            arguments = _tagged_arguments(rest, self.tagged) if self.tagged else _json_arguments(rest)
            if arguments is not None:
                calls.append(ToolCall(name, arguments))
        return calls


def _json_calls(text: str) -> list[ToolCall]:
    calls = []
    while "{" in text:
        text = text[text.index("{") :]
        try:
            value, end = _JSON.raw_decode(text)
        except _UNREADABLE:
            break  # Looking further would take the broken call's arguments for a call.
        calls += _call_from(value)
        text = text[end:]
    return calls


def _call_from(value: dict[str, Any]) -> list[ToolCall]:
    name = next((value[key] for key in _NAME_KEYS if key in value), None)
    arguments = next((value[key] for key in _ARGUMENT_KEYS if key in value), None) or {}
    if name is None and len(value) == 1 and not value.keys() & _ARGUMENT_KEYS:
        ((name, arguments),) = value.items()  # As in {"weather": {"city": "Oslo"}}.
    if isinstance(arguments, str):
        arguments = _json_arguments(arguments)
    return [ToolCall(name, arguments)] if name and isinstance(name, str) and isinstance(arguments, dict) else []


def _json_arguments(text: str) -> dict[str, Any] | None:
    try:
        return _JSON.raw_decode(text[text.index("{") :])[0]
    except _UNREADABLE:
        return None


def _tagged_arguments(text: str, tagged: Tagged) -> dict[str, Any] | None:
    key = r"\b([\w-]+)" + _loosely(tagged.after_key)
    pair = re.compile(f"{key}(.*?){re.escape(tagged.after_value)}", re.DOTALL)
    arguments = {}
    rest = text
    for match in pair.finditer(text):
        arguments[match[1]] = match[2].strip().removeprefix("<![CDATA[").removesuffix("]]>")
        rest = text[match.end() :]
    unfinished = re.search(r"(?<![/\w-])" + key, rest)  # The slash tells a closing tag from a key.
    return None if unfinished else arguments


def _python_calls(text: str) -> list[ToolCall]:
    """Parses `[weather(city="Oslo")]`, and JSON written with Python's quotes. Nothing is run."""
    calls = []
    try:
        tree = ast.parse(text.strip(), mode="eval").body
        for node in tree.elts if isinstance(tree, ast.List) else [tree]:
            if isinstance(node, ast.Dict):
                calls += _call_from(ast.literal_eval(node))
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.args:
                arguments = {word.arg: ast.literal_eval(word.value) for word in node.keywords if word.arg}
                calls.append(ToolCall(node.func.id, arguments))
    except _UNREADABLE:
        return []
    return calls


def _loosely(literal: str) -> str:
    """A regular expression that matches `literal` however it is spaced."""
    return r"\s*".join(map(re.escape, literal.split())) + r"\s*"
