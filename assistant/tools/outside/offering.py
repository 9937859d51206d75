"""Picks the few outside tools that fit a request, and words the prompt in which the model chooses among them.

That prompt has a KV cache of its own, so a changing list of tools costs the chat and the built-in tools nothing.
"""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache, reduce
from operator import getitem
from typing import Any

import numpy as np

from assistant.language.text import readable, shortened
from assistant.language.words import terms
from assistant.store.connections import Server, ServerTool
from assistant.tools.steps import ToolStep
from models.protocols import Encoders, Prompt, PromptMessage, ToolSchema, Vectors

# "No tool" gets a logit penalty: the tools already fit the request, and the user can decline a needless call.
NO_TOOL = ToolSchema(
    "reply",
    "Answer directly. For anything that no other function is needed for.",
    {"type": "object", "properties": {}},
    -1.0,
)

_OFFERED = 5
_LEAST_SIMILARITY = 0.695
_FOR_A_WORD_OF_ITS_NAME = 0.03
_OF_A_DESCRIPTION, _OF_A_PARAMETER, _OF_A_RESULT = 300, 160, 800  # characters
_MOST_PARAMETERS, _DEEPEST = 8, 3
_SYSTEM = "You are a personal assistant. Call the function that carries out the user's request, with its arguments."


def fitting(request: str, tools: list[ServerTool], encoders: Encoders) -> dict[str, ServerTool]:
    """Returns the tools that fit a request, by the name that the model sees. A fixed order helps KV cache reuse."""
    tools = [tool for tool in tools if "deprecated" not in tool.description.lower()] or tools
    vectors = _vectors(
        tuple(f"{_spaced(tool.name)}: {tool.description[:_OF_A_DESCRIPTION]}" for tool in tools), encoders
    )
    asked = _with_paths_named(request)
    shared = np.array([len(terms(asked) & terms(_spaced(tool.name))) for tool in tools])
    fit = vectors @ encoders.embed([asked], "query")[0] + _FOR_A_WORD_OF_ITS_NAME * shared
    if fit.max() < _LEAST_SIMILARITY:
        return {}
    named: dict[str, ServerTool] = {}
    for position in sorted(np.argsort(-fit)[:_OFFERED]):
        name = re.sub(r"[^\w-]", "_", tools[position].name, flags=re.ASCII)[:56]
        clashes = any(name.startswith(other) or other.startswith(name) for other in [*named, NO_TOOL.name])
        named[f"t{len(named)}_{name}" if clashes else name] = tools[position]
    return named


def prompt(request: str, earlier: str, tools: dict[str, ServerTool], servers: list[Server], today: date) -> Prompt:
    """The prompt for a first choice. It has the user's words alone, so no memory or document can steer a call."""
    in_use = [server for server in servers if any(tool.server_id == server.id for tool in tools.values())]
    folders = [word for server in in_use for word in server.command[1:] if os.path.isabs(word) and os.path.isdir(word)]
    system = _SYSTEM
    if folders:
        example = os.path.join(folders[0], "letters", "bank.txt")
        system += f" The user's files are in {' and '.join(folders)}. Write every path in full, such as {example}."
    content = f"(Before, I said: {shortened(earlier, 300)})\n{request}" if earlier else request
    messages = [PromptMessage(role="system", content=system), PromptMessage(role="user", content=readable(content))]
    schemas = [
        ToolSchema(name, shortened(tool.description, _OF_A_DESCRIPTION), _parameters(tool))
        for name, tool in tools.items()
    ]
    return Prompt(messages, [NO_TOOL, *schemas], today=today, aside=True)


def after(first: Prompt, done: list[ToolStep]) -> Prompt:
    """The prompt for a further choice, with the steps so far. Most requests need only one, so stopping is favoured."""
    messages = list(first.messages)
    for step in done:
        messages.append(PromptMessage(role="assistant", content="", calls=[step.call]))
        messages.append(PromptMessage(role="tool", content=shortened(step.result.text, _OF_A_RESULT)))
    return replace(first, messages=messages, tools=[replace(NO_TOOL, head_start=0.25), *first.tools[1:]])


def typed(arguments: dict[str, Any], tool: ServerTool) -> dict[str, Any]:
    """Returns the arguments parsed to their schema's types, without nulls. Some models write every value as text."""
    properties, checked = _parameters(tool).get("properties", {}), {}
    for name, value in arguments.items():
        if isinstance(value, str) and properties.get(name, {}).get("type") not in ("string", None):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                continue
        if value is not None:
            checked[name] = value
    return checked


def _parameters(tool: ServerTool) -> dict[str, Any]:
    root = json.loads(tool.parameters)
    return _brief(root, root, _DEEPEST)


def _brief(schema: Any, root: Any, depth: int) -> dict[str, Any]:
    """Returns a schema cut down to what a model needs, as a 3B model prefills about 40 tokens a second."""
    schema = _plain(schema, root) if depth else {}
    brief = {
        key: schema[key] for key in ("type", "required", "enum") if 0 < len(json.dumps(schema.get(key, ""))) - 2 < 400
    }
    if isinstance(schema.get("description"), str):
        brief["description"] = shortened(schema["description"], _OF_A_PARAMETER)
    if isinstance(properties := schema.get("properties"), dict):
        names = sorted(properties, key=lambda name: name not in str(brief.get("required")))[:_MOST_PARAMETERS]
        brief["properties"] = {name[:60]: _brief(properties[name], root, depth - 1) for name in names}
    if (items := _plain(schema.get("items"), root)) and "items" not in items:
        brief["items"] = _brief(items, root, depth)
    return brief


def _plain(schema: Any, root: Any, hops: int = 4) -> dict[str, Any]:
    """The schema with one type: a `$ref` is followed, and a union gives its string, or else its first member."""
    if not isinstance(schema, dict) or not hops:
        return {}
    own, members = dict(schema), []
    with suppress(LookupError, TypeError):  # A schema can be malformed, or point outside itself.
        if isinstance(own.get("type"), list):
            members = [{"type": kind} for kind in own.pop("type")]
        elif "$ref" in own:
            members = [reduce(getitem, str(own.pop("$ref")).split("/")[1:], root)]
        elif "type" not in own:
            members = list(own.get("anyOf") or own.get("oneOf") or own["allOf"])
    members = [_plain(member, root, hops - 1) for member in members[:_MOST_PARAMETERS]]
    return min(members, key=lambda each: (each.get("type") == "null", each.get("type") != "string"), default={}) | own


def _spaced(name: str) -> str:
    return re.sub(r"[_\-.]+|(?<=[a-z])(?=[A-Z])", " ", name)


def _with_paths_named(request: str) -> str:
    """Rewords a request for embedding: a name such as "notes.txt" becomes "the text file", and a folder a directory."""
    named = re.sub(r"(?:(?:the|a|my) file (?:called |named )?)?[\w/~.-]+\.[a-z]{2,4}\b", "the text file", request[:400])
    return re.sub(r"(?i)\bfolders?\b", r"\g<0> (directory)", named)


@lru_cache(maxsize=1)
def _vectors(descriptions: tuple[str, ...], encoders: Encoders) -> Vectors:
    return encoders.embed(descriptions, "passage")
