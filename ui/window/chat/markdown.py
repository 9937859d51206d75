"""Markdown to safe rich text: raw HTML stays text, and images load nothing."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token


@dataclass(frozen=True)
class Block:
    text: str
    language: str | None = None  # None for prose


def _image_as_text(renderer: Any, tokens: Sequence[Token], index: int, options: Any, environment: Any) -> str:
    return html.escape(f"[image: {tokens[index].content or 'not loaded'}]")


_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_parser.add_render_rule("image", _image_as_text)


def blocks(markdown: str) -> list[Block]:
    """Splits Markdown into prose and fenced code, at any depth, so that each piece of code gets a copy button."""
    lines, found, position = markdown.split("\n"), [], 0
    for token in _parser.parse(markdown):
        if token.type == "fence" and token.map:
            found.append(Block(textwrap.dedent("\n".join(lines[position : token.map[0]]))))
            found.append(Block(token.content.rstrip("\n"), "".join(token.info.split()[:1])))
            position = token.map[1]
    found.append(Block(textwrap.dedent("\n".join(lines[position:]))))
    return [block for block in found if block.text.strip() or block.language is not None]


def prose_html(markdown: str) -> str:
    return _parser.render(markdown)


def warm_up() -> None:
    """Loads the highlighter, which would otherwise stall the first reply with code. Call it off the GUI thread."""
    for language in ("python", "unknown"):
        code_html("pass", language, "default")


def code_html(code: str, language: str, style: str) -> str:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import TextLexer, get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = TextLexer()
    return f"<pre>{highlight(code, lexer, HtmlFormatter(noclasses=True, nowrap=True, style=style)).rstrip()}</pre>"
