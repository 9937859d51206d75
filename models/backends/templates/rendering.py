"""Jinja, set up as transformers sets it up, because that is what the makers of chat templates test with."""

import json
from datetime import date, datetime, time
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

Message = dict[str, Any]


class Unrenderable(Exception):
    """The template cannot be parsed, or rejects these messages."""


class Renderer:
    def __init__(self, source: str, bos: str, eos: str) -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols", _GenerationTag]
        )
        environment.filters["tojson"] = _to_json
        environment.globals.update(bos_token=bos, eos_token=eos, raise_exception=_refuse)
        try:
            self._template = environment.from_string(source)
            self.tree = environment.parse(source)
        except jinja2.TemplateError as error:
            raise Unrenderable(str(error)) from error
        self.variables = {node.name for node in self.tree.find_all(nodes.Name) if node.ctx == "load"}
        self.constants = {node.value for node in self.tree.find_all(nodes.Const) if isinstance(node.value, str)}

    def render(self, messages: list[Message], variables: dict[str, Any], today: date) -> str:
        defaults = {"tools": None, "documents": None, "strftime_now": datetime.combine(today, time()).strftime}
        try:
            return self._template.render(defaults | variables, messages=messages)
        except (jinja2.TemplateError, TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
            raise Unrenderable(str(error)) from error


class _GenerationTag(Extension):
    """Supports `{% generation %}`, which marks the assistant's text for training, by rendering its body as it is."""

    tags = {"generation"}

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True), lineno=line)


def _to_json(
    value: object,
    ensure_ascii: bool = False,
    indent: int | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    """Replaces Jinja's `tojson` filter, which escapes HTML and sorts keys."""
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
