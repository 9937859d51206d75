"""Has a model choose tools: it is forced to begin a call, and the most probable tool name wins."""

import os
from collections.abc import Iterator, Sequence

from models.backends.llama.context import Context
from models.backends.llama.vocabulary import Vocabulary
from models.backends.templates.dialect import Dialect
from models.backends.templates.replies import ReplyReader
from models.protocols import Token, ToolCall, ToolSchema


class Chooser:
    def __init__(self, vocabulary: Vocabulary, dialect: Dialect, tools: Sequence[ToolSchema]) -> None:
        self._vocabulary, self._dialect = vocabulary, dialect
        # Each name is tokenised with what leads up to it, as the two can share a token.
        self._spellings = {tool.name: vocabulary.tokens(dialect.call_lead + tool.name) for tool in tools}
        self._head_starts = {tool.name: tool.head_start for tool in tools}
        self.lead: list[int] = list(os.path.commonprefix(list(self._spellings.values())))

    def calls(self, context: Context, no_tool: str, most_tokens: int) -> Iterator[ToolCall]:
        """Yields the model's calls, or none if it picks `no_tool`. `context` must hold the prompt and `lead`."""
        written = list(self.lead)
        possible = self._spellings
        while len(possible) > 1 and (following := self._next_tokens(possible, len(written))):
            scores = {name: context.logits()[token] + self._head_starts[name] for name, token in following.items()}
            written.append(following[max(scores, key=scores.__getitem__)])
            possible = {name: tokens for name, tokens in possible.items() if tokens[: len(written)] == written}
            if list(possible) == [no_tool]:
                return
            context.append(written[-1:])
        yield from self._finish(context, written, most_tokens)

    @staticmethod
    def _next_tokens(possible: dict[str, list[int]], position: int) -> dict[str, int]:
        return {name: tokens[position] for name, tokens in possible.items() if len(tokens) > position}

    def _finish(self, context: Context, written: list[int], most_tokens: int) -> Iterator[ToolCall]:
        """Decodes greedily until the model ends its turn or begins a reply, and yields the calls that it wrote."""
        for _ in range(min(most_tokens, context.size - len(context.tokens) - 1)):
            token = int(context.logits().argmax())
            if self._vocabulary.ends_reply(token):
                yield from self._read(written, finished=True)
                return
            written.append(token)
            if self._has_left_its_calls(written):
                break
            context.append([token])
        yield from self._read(written, finished=False)  # A call that was cut short may lack arguments.

    def _has_left_its_calls(self, written: list[int]) -> bool:
        reader = ReplyReader(self._dialect)
        said = [part for part in reader.feed(self._text(written)) if isinstance(part, Token) and part.text.strip()]
        return bool(said) or reader.stopped

    def _read(self, written: list[int], *, finished: bool) -> list[ToolCall]:
        reader = ReplyReader(self._dialect)
        parts = reader.feed(self._text(written))
        if finished:
            parts += reader.finish()
        return [part for part in parts if isinstance(part, ToolCall)]

    def _text(self, tokens: list[int]) -> str:
        return b"".join(map(self._vocabulary.spelling, tokens)).decode(errors="replace")
