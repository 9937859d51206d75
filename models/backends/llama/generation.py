"""Decodes one reply, token by token. It steps in only to end the thinking and to block tool calls."""

import codecs
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from models.backends.llama.context import Context
from models.backends.llama.prompt_lookup import PromptLookupDecoder
from models.backends.llama.sampling import Sampler
from models.backends.llama.vocabulary import Vocabulary
from models.backends.templates.dialect import Dialect, Span
from models.backends.templates.replies import Part, ReplyReader
from models.protocols import Ended, Options, Piece, ToolCall

_MOST_THINKING = 0.75  # A share of the reply's token limit, so that there is always room for an answer.


class Generation:
    """Decodes a reply from a context that has just prefilled a prompt."""

    def __init__(
        self,
        context: Context,
        vocabulary: Vocabulary,
        sampler: Sampler,
        dialect: Dialect,
        reader: ReplyReader,
        options: Options,
    ) -> None:
        self._context, self._vocabulary, self._sampler = context, vocabulary, sampler
        self._dialect, self._reader = dialect, reader
        self._limit = min(options.max_tokens, context.size - len(context.tokens))
        self._thinking_left = min(options.thinking_tokens, int(self._limit * _MOST_THINKING))
        self._call_token = self._first_token(dialect.calls.opener) if dialect.calls else None
        self._closed_thinking = False
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def run(self) -> Iterator[Piece]:
        count, complete = 0, False
        tokens: list[int] = []
        with closing(PromptLookupDecoder(self._context)) as decoder:
            while count < self._limit and not complete:
                if tokens:
                    decoder.append(tokens)
                tokens = self._next_tokens()[: self._limit - count]
                count += len(tokens)
                for token in tokens:
                    yield from _without_calls(self._reader.feed(self._text(token)))
                complete = not tokens or self._reader.stopped
        yield from _without_calls(self._reader.finish())
        yield Ended(count, complete)

    def _next_tokens(self) -> list[int]:
        """Returns the next token, several if the thinking must be closed, or none at the end of the reply."""
        thought = self._reader.thought
        if thought and self._thinking_left <= 0:
            return self._close(thought)
        token = self._sample()
        if self._vocabulary.ends_reply(token):
            return self._close(thought) if thought and not self._closed_thinking else []
        if thought:
            self._thinking_left -= 1
        return [token]

    def _close(self, thought: Span) -> list[int]:
        self._closed_thinking = True
        return self._vocabulary.tokens(thought.closer + self._dialect.answer_opener)

    def _sample(self) -> int:
        """Samples a token, with the one that begins a tool call masked: tools were chosen before the reply."""
        call = self._call_token
        # An ordinary token that can begin a call, such as "{", is masked only at the start of the reply.
        if call is not None and (self._reader.at_start or self._vocabulary.is_special(call)):
            self._context.logits()[call] = -np.inf
        return self._sampler.sample(self._context)

    def _first_token(self, opener: str) -> int | None:
        """The token that begins a call, unless a plain reply begins with it too."""
        tokens = self._vocabulary.tokens(opener)
        first = next(token for token in tokens if self._vocabulary.spelling(token).strip())
        return None if self._vocabulary.spelling(first).strip() in self._dialect.answer_opener.encode() else first

    def _text(self, token: int) -> str:
        text = self._decoder.decode(self._vocabulary.spelling(token))
        return "" if self._vocabulary.is_control(token) and not self._reader.understands(text) else text


def _without_calls(parts: list[Part]) -> list[Piece]:
    return [part for part in parts if not isinstance(part, ToolCall)]
