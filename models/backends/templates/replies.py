"""Parses a model's raw output, as it streams, into thoughts, reply text and tool calls.

Text is held back for as long as it could be the start of a marker, so nothing is ever taken back, and the result does
not depend on how the output was cut into pieces.
"""

import re
from functools import lru_cache

from models.backends.templates import dialect as dialects
from models.backends.templates.calls import CallFormat
from models.backends.templates.dialect import HERMES, TAG, Dialect, Span
from models.backends.templates.markers import Markers
from models.backends.templates.speakers import OneSpeaker
from models.protocols import Thought, Token, ToolCall

__all__ = ["HERMES", "Part", "ReplyReader"]

Part = Thought | Token | ToolCall


class _Meanings:
    """What each marker does. The model's own markers overrule those of other families."""

    def __init__(self, dialect: Dialect) -> None:
        thinking = [*dialects.KNOWN_THINKING, *filter(None, [dialect.thinking])]
        calls = [*dialects.KNOWN_CALLS, *filter(None, [dialect.calls])]
        self.thinking = {span.opener: span for span in thinking}
        self.calls = {call.opener: call for call in calls}
        self.hidden = {span.opener: span for span in dialects.KNOWN_HIDDEN}
        self.thinking_closers = {span.closer.strip() for span in thinking}
        self.turn_ends = {*dialects.KNOWN_TURN_ENDS, dialect.turn_end}
        # A marker made of several tags may arrive incomplete. Its tags are then dropped one by one.
        own_tags = re.findall(TAG, " ".join([dialect.turn_end, dialect.answer_opener, *self.thinking_closers]))
        self.all = {
            *(*self.thinking, *self.thinking_closers, *self.turn_ends, *dialects.KNOWN_NOISE),
            *(*self.calls, *(call.closer for call in calls)),
            *(*self.hidden, *(span.closer for span in dialects.KNOWN_HIDDEN)),
            *(dialect.answer_opener.strip(), *own_tags),
        } - {""}
        # A marker that looks like ordinary text, such as Llama's `{"name": "`, counts only before the reply's text.
        self.leading = {marker for marker in self.all if not set(marker) & set("<[◁")}
        self.markers = Markers(self.all - self.leading)


_meanings = lru_cache(maxsize=4)(_Meanings)


class ReplyReader:
    """Parses one reply. `thinking` means the prompt opened the thinking block. `request` is the user's message."""

    def __init__(self, dialect: Dialect, *, thinking: bool = False, request: str = "") -> None:
        self._meanings = _meanings(dialect)
        self._speaker = OneSpeaker(request)
        self.thought: Span | None = dialect.thinking if thinking else None  # The thinking block that is open.
        self._block: CallFormat | Span | None = None  # The call or the hidden span that is open.
        self._unread = ""
        self._before_block = ""  # Reply text that could yet join with what follows the block to spell a marker.
        self._called = False
        self._has_thought = False
        self._turn_ended = False
        self._parts: list[Part] = []

    @property
    def stopped(self) -> bool:
        """True once the model's turn is over. Whatever it writes after that is ignored."""
        return self._turn_ended or self._speaker.stopped

    @property
    def at_start(self) -> bool:
        """True if the thinking, if any, is over, and neither text nor a call has begun."""
        begun = (self._speaker.written + self._before_block + self._unread).strip()
        return not (begun or self.thought or self._block or self._called)

    def understands(self, control_token: str) -> bool:
        """Whether a control token means something here. If not, it is best left out."""
        return bool(self._block) or any(control_token in marker for marker in self._meanings.all)

    def feed(self, text: str) -> list[Part]:
        self._unread += text
        return self._read(final=False)

    def finish(self) -> list[Part]:
        parts = self._read(final=True)
        self._say(self._before_block)
        self._before_block = ""
        self._add_text(Token, self._speaker.finish())
        return parts + self._take()

    def _read(self, *, final: bool) -> list[Part]:
        going = True
        while going and not self.stopped:
            going = self._read_block(self._block, final) if self._block else self._read_text(final)
        return self._take()

    def _read_text(self, final: bool) -> bool:
        """Reads up to and including the next marker. False if that needs more text."""
        if not self.thought:
            self._unread, self._before_block = self._before_block + self._unread, ""
        if not self.thought and not self._speaker.written.strip():
            text = self._unread.lstrip()
            for marker in self._meanings.leading:
                if text.startswith(marker):
                    self._unread = text.removeprefix(marker)
                    self._obey(marker)
                    return True
            if not final and any(marker.startswith(text) for marker in self._meanings.leading):
                return False
        markers = self._meanings.markers
        match = markers.find(self._unread, final=final)
        if not match:
            size = len(self._unread) if final else markers.settled(self._unread)
            self._emit(self._unread[:size])
            self._unread = self._unread[size:]
            return False
        before, self._unread = self._unread[: match.start()], self._unread[match.end() :]
        size = len(before) if self.thought else markers.settled(before)
        self._emit(before[:size])
        self._before_block += before[size:]
        if not self._is_only_mentioned():
            self._obey(match[0])
        return True

    def _is_only_mentioned(self) -> bool:
        """True if the marker is in inline code. It is then dropped, but not obeyed, or it could hide the reply."""
        line = (self._speaker.written + self._before_block).rpartition("\n")[2]
        return not self.thought and line.endswith("`") and line.count("`") % 2 == 1 and not line.endswith("```")

    def _obey(self, marker: str) -> None:
        meanings = self._meanings
        if self.thought:
            if marker in meanings.thinking_closers:
                self.thought = None
        elif marker in meanings.thinking:
            self.thought = meanings.thinking[marker]
        elif marker in meanings.calls:
            self._block = meanings.calls[marker]
        elif marker in meanings.hidden:
            self._block = meanings.hidden[marker]
            self._turn_ended = self._called  # It is making up the result of its own call.
        elif marker in meanings.turn_ends:
            self._turn_ended = True

    def _read_block(self, block: CallFormat | Span, final: bool) -> bool:
        body, closer, rest = self._unread.partition(block.closer) if block.closer else (self._unread, "", "")
        if not closer and not final:
            return False
        self._block, self._unread = None, rest
        if isinstance(block, Span):
            return True
        if block.is_plain_json(body):
            self._say("{")
            self._unread = (block.opener + body).removeprefix("{")
        else:
            calls = block.parse(body)
            self._parts += calls
            self._called |= bool(calls)
        return True

    def _emit(self, text: str) -> None:
        if self.thought:
            text = text if self._has_thought else text.lstrip()
            self._has_thought |= bool(text)
            self._add_text(Thought, text)
        else:
            self._say(text)

    def _say(self, text: str) -> None:
        self._add_text(Token, self._speaker.feed(text))

    def _add_text(self, kind: type[Thought | Token], text: str) -> None:
        if text and self._parts and isinstance(last := self._parts[-1], kind):
            self._parts[-1] = kind(last.text + text)
        elif text:
            self._parts.append(kind(text))

    def _take(self) -> list[Part]:
        parts, self._parts = self._parts, []
        return parts
