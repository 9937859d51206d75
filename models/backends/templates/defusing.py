"""Escapes text by inserting a cut wherever it spells a control token, or a switch that the template looks for.

A template does not recognise a switch with a cut in it, and the tokeniser is run separately on each side of a cut.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from jinja2 import nodes

# Noncharacters, which text never needs.
CUT = "\ufdd0"
END = "\ufdd1"
_ESCAPED_CUT = r"\ufdd0"  # What a template makes of a cut when it writes a Python literal, or JSON in ASCII.
# llama.cpp's pre-tokeniser overflows its stack on very long runs.
_LONG_RUN = re.compile(r"\S{400}|\s{400}")
_SEARCHING_METHODS = {"startswith", "endswith", "split", "rsplit", "partition", "replace", "find", "index", "count"}


class ControlTokenEscaper:
    def __init__(self, control_tokens: Iterable[str], switches: Iterable[str]) -> None:
        # Looked up by their first two characters: one pattern of Gemma's thousands of tokens is slow.
        self._tokens = {token for token in [*control_tokens, _ESCAPED_CUT] if len(token) > 1}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for token in self._tokens:
            self._lengths[token[:2]].add(len(token))
        self._token_start = re.compile(f"[{''.join({re.escape(token[0]) for token in self._tokens})}]")
        alternatives = "|".join(map(re.escape, switches)) or "(?!)"
        self._switch_start = re.compile(f"(?={alternatives}).", re.IGNORECASE | re.DOTALL)

    def defuse(self, value: Any) -> Any:
        """Returns `value` with cuts inserted in its text, including text inside lists and dictionaries."""
        if isinstance(value, dict):
            return {self.defuse(key): self.defuse(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.defuse(item) for item in value]
        if not isinstance(value, str):
            return value
        text = self._token_start.sub(self._cut_if_token, value.replace(END, "").replace(CUT, ""))
        return _LONG_RUN.sub(rf"\g<0>{CUT}", self._switch_start.sub(rf"\g<0>{CUT}", text))

    def _cut_if_token(self, match: re.Match[str]) -> str:
        text, start = match.string, match.start()
        lengths = self._lengths.get(text[start : start + 2], ())
        return match[0] + CUT if any(text[start : start + length] in self._tokens for length in lengths) else match[0]


def split_at_cuts(text: str) -> list[str]:
    return text.replace(_ESCAPED_CUT, CUT).split(CUT)


def switches_in(template: nodes.Template) -> set[str]:
    """The strings that a template searches text for, such as "/no_think" and "</think>"."""
    assigned: dict[str, set[str]] = defaultdict(set)
    for assignment in template.find_all(nodes.Assign):
        if isinstance(assignment.target, nodes.Name):
            assigned[assignment.target.name] |= _strings(assignment.node, assigned)
    searched = set().union(*(_strings(node, assigned) for node in _searched_for(template)))
    # A bare word is a key, as in `"content" in message`. Bare punctuation is layout.
    return {text.strip() for text in searched if re.search(r"[^\W\d]", text) and re.search(r"[^\w\s]", text)}


def _searched_for(template: nodes.Template) -> Iterator[nodes.Node]:
    for comparison in template.find_all(nodes.Compare):
        if comparison.ops[0].op in ("in", "notin"):
            yield comparison.expr
    for call in template.find_all(nodes.Call):
        if isinstance(call.node, nodes.Getattr) and call.node.attr in _SEARCHING_METHODS:
            yield from call.args[:1]
    for applied in template.find_all(nodes.Filter):
        if applied.name == "replace":
            yield from applied.args[:1]


def _strings(node: nodes.Node, assigned: dict[str, set[str]]) -> set[str]:
    """The strings that a simple expression can stand for."""
    if isinstance(node, nodes.Const) and isinstance(node.value, str):
        return {node.value}
    if isinstance(node, nodes.Name):
        return set(assigned.get(node.name, ()))
    if isinstance(node, nodes.Tuple | nodes.List):
        return set().union(*(_strings(item, assigned) for item in node.items))
    return set()
