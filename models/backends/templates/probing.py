"""Learns how to use a chat template by rendering sample chats and looking at what it writes."""

import os
import re
from dataclasses import dataclass, replace
from datetime import date
from itertools import product

from models.backends.templates.calls import CallFormat, Tagged
from models.backends.templates.dialect import HERMES_CALLS, KNOWN_THINKING, TAG, Dialect, Span
from models.backends.templates.layout import Layout
from models.backends.templates.rendering import Renderer, Unrenderable
from models.backends.templates.replies import ReplyReader
from models.errors import ModelError
from models.protocols import Prompt, PromptMessage, Thought, ToolCall, ToolSchema

_DAY = date(2025, 1, 1)
_THOUGHT = "Pondering"
_SYSTEM = PromptMessage(role="system", content="Standing orders")
_QUESTION = PromptMessage(role="user", content="Question one")
_ANSWER = PromptMessage(role="assistant", content="Answer one")
_FOLLOW_UP = PromptMessage(role="user", content="Question two")
_LAST = PromptMessage(role="user", content="Question three")
_RESULT = PromptMessage(role="tool", content="Outcome")
_CALL = ToolCall("probe_tool", {"alpha_key": "Xfirst", "omega_key": "Ysecond"})
_CALLING = PromptMessage(role="assistant", content="", calls=[_CALL])
_PROPERTIES = {key: {"type": "string", "description": "Text."} for key in _CALL.arguments}
_TOOL = ToolSchema(_CALL.name, "Probes.", {"type": "object", "properties": _PROPERTIES, "required": [*_PROPERTIES]})


@dataclass(frozen=True)
class TemplateTraits:
    layout: Layout
    dialect: Dialect


def learn(renderer: Renderer) -> TemplateTraits:
    layout = _chat_layout(renderer)
    dialect = _plain_dialect(layout)
    for in_content, as_text in ((False, False), (False, True), (True, False)):
        candidate = replace(layout, tools=True, calls_in_content=in_content, arguments_as_text=as_text)
        try:
            if calls := _call_format(candidate, dialect):
                lead = _written_call(candidate, dialect).partition(_CALL.name)[0]
                return TemplateTraits(
                    _with_its_limits(candidate),
                    replace(dialect, calls=calls, call_lead=lead),
                )
        except Unrenderable:
            continue
    return TemplateTraits(layout, dialect)


def _with_its_limits(layout: Layout) -> Layout:
    def refuses(*later: PromptMessage) -> bool:
        try:
            _tail(layout, list(later))
        except Unrenderable:
            return True
        return False

    twice = PromptMessage(role="assistant", content="", calls=[_CALL, _CALL])
    return replace(layout, single_calls=refuses(twice, _RESULT, _RESULT), needs_results=refuses(_CALLING, _FOLLOW_UP))


def _chat_layout(renderer: Renderer) -> Layout:
    """The layout nearest to the defaults that renders a plain chat whole, each prompt extending the one before."""
    reason = "its chat template leaves out or rewrites earlier messages"
    chat = [_SYSTEM, _QUESTION, _ANSWER, _FOLLOW_UP, _ANSWER, _LAST]
    for fold, thought, tool_list in product((False, True), repeat=3):
        layout = Layout(renderer, fold_system=fold, needs_thought=thought, needs_tool_list=tool_list)
        try:
            if _only_grows(layout, chat):
                return replace(layout, later_system=_shows_later_system(layout))
        except Unrenderable as error:
            reason = f"its chat template does not take a plain chat ({str(error)[:120]})"
    raise ModelError(f"This model cannot hold a conversation: {reason}. Choose an 'instruct' or 'chat' model.")


def _shows_later_system(layout: Layout) -> bool:
    note = PromptMessage(role="system", content="A later note")
    try:
        return _only_grows(replace(layout, later_system=True), [_SYSTEM, _QUESTION, _ANSWER, note, _FOLLOW_UP])
    except Unrenderable:
        return False


def _only_grows(layout: Layout, chat: list[PromptMessage]) -> bool:
    """True if each prompt shows every message, and starts with the previous prompt up to its last user text."""
    for think in (False, True):
        settled = ""
        for count, message in enumerate(chat, 1):
            if message["role"] not in ("user", "tool"):
                continue
            text = _render(layout, chat[:count], think=think)
            if not text.startswith(settled) or not all(shown["content"] in text for shown in chat[:count]):
                return False
            if message["role"] == "user":
                settled = text[: text.rindex(message["content"])] + message["content"]
    return True


def _plain_dialect(layout: Layout) -> Dialect:
    answer_opener = _answer_opener(layout)
    thinking = _shown_thinking(layout, answer_opener) or _mentioned_thinking(layout)
    if thinking and thinking.closer.strip() in answer_opener:
        answer_opener = ""  # It is only an empty thought.
    between_turns = _between(_tail(layout, [_ANSWER, _FOLLOW_UP]), _ANSWER["content"], _FOLLOW_UP["content"])
    ending = re.match(rf"\s*({TAG}\w*)", between_turns)
    # Where one tag closes every message, thoughts too, it does not end the turn.
    turn_end = ending[1] if ending and not (thinking and ending[1] in thinking.closer) else ""
    return Dialect(thinking=thinking, answer_opener=answer_opener, turn_end=turn_end)


def _answer_opener(layout: Layout) -> str:
    """What stands between the prompt and a reply's text."""
    for think in (False, True):
        prompt = _tail(layout, [], think=think, open_reply=True)
        before_answer = _tail(layout, [_ANSWER], think=think).partition(_ANSWER["content"])[0]
        if before_answer.startswith(prompt):
            opener = before_answer.removeprefix(prompt)
            return opener if opener.strip() else ""
    return ""


def _shown_thinking(layout: Layout, answer_opener: str) -> Span | None:
    """What the template writes around a thought, if it shows one."""
    prompt = _tail(layout, [], think=True, open_reply=True).rstrip()
    before, _, after = _tail(layout, [_ANSWER], think=True, thought=_THOUGHT).partition(_THOUGHT)
    if prompt.startswith(before.rstrip()):  # The prompt opens the block itself.
        last_tags = re.search(rf"(?:{TAG}\w+)?{TAG}$", prompt)
        opener = last_tags[0] if last_tags else prompt.rpartition("\n")[2]
    else:
        opener = before.removeprefix(prompt).strip() if before.startswith(prompt) else ""
    closer = after.partition(_ANSWER["content"])[0]
    if closer.removesuffix(answer_opener).strip():
        closer = closer.removesuffix(answer_opener)
    return Span(opener, closer) if opener and closer.strip() else None


def _mentioned_thinking(layout: Layout) -> Span | None:
    """The known thinking markers that the template names, for templates that never render past thinking."""
    text = " ".join(layout.renderer.constants)
    return next((span for span in KNOWN_THINKING if span.opener in text and span.closer.strip() in text), None)


def _call_format(layout: Layout, dialect: Dialect) -> CallFormat | None:
    """The format of calls, or None unless the template shows schemas, only grows, and its calls can be parsed."""
    offer = _render(layout, [_SYSTEM, _QUESTION])
    if not all(word in offer for word in (_TOOL.name, _TOOL.description, *_PROPERTIES)):
        return None
    if layout.calls_in_content and HERMES_CALLS.opener not in offer:
        return None
    if not _only_grows(layout, [_SYSTEM, _QUESTION, _CALLING, _RESULT, _ANSWER, _FOLLOW_UP, _ANSWER, _LAST]):
        return None
    # A reply's prompt has tool results but no schemas. It must still render the earlier turns the same way.
    asked = [_SYSTEM, _QUESTION, _ANSWER, _FOLLOW_UP]
    before, after = (layout.render(Prompt(chat, (), True, _DAY)) for chat in (asked, [*asked, _CALLING, _RESULT]))
    if not after.startswith(before.partition(_FOLLOW_UP["content"])[0]):
        return None
    plain_turn = _tail(layout, [_ANSWER])
    ending = plain_turn.partition(_ANSWER["content"])[2].strip()
    written = _written_call(layout, dialect).rstrip().removesuffix(ending)
    for candidate in _possible_formats(written, ending):
        reader = ReplyReader(replace(dialect, calls=candidate))
        parts = [part for part in reader.feed(written) + reader.finish() if not isinstance(part, Thought)]
        if parts == [_CALL] and candidate.opener not in plain_turn:
            return candidate
    return None


def _written_call(layout: Layout, dialect: Dialect) -> str:
    """What the model would write to make the sample call: its turn, less the header and any empty thought."""
    turn = _tail(layout, [_CALLING])
    prompt = _tail(layout, [], open_reply=True)
    shared = os.path.commonprefix([turn, prompt])
    written = turn.removeprefix(re.sub(r"<[^<>]*$", "", shared))  # Never from the middle of a tag.
    lead, name, rest = written.partition(_CALL.name)
    if dialect.thinking:
        lead = lead.rpartition(dialect.thinking.closer.strip())[2]
    return (lead + name + rest).lstrip()


def _possible_formats(written: str, turn_ending: str) -> list[CallFormat]:
    """The formats that might parse the sample call, simplest first."""
    (first_key, first_value), (second_key, second_value) = _CALL.arguments.items()
    lead, after = written.partition(_CALL.name)[0], written.rpartition(second_value)[2]
    if not lead or _CALL.name not in written:
        return []
    start = re.match(rf'{TAG}|\{{"', lead)
    opener = start[0] if start and start[0] not in turn_ending else lead
    closers = [tag for tag in re.findall(TAG, after) if tag not in turn_ending]
    whole = CallFormat(opener, closers[-1] if closers else "")
    before_name = written.rpartition(_CALL.name)[0]
    named = replace(whole, before_name=before_name[max(0, before_name.rfind("<")) :])
    after_value = os.path.commonprefix([_between(written, first_value, second_key), after])
    tagged = Tagged(_between(written, first_key, first_value), after_value[: after_value.rfind(">") + 1].strip())
    return [whole, named, replace(named, tagged=tagged)]


def _render(
    layout: Layout, chat: list[PromptMessage], *, think: bool = False, open_reply: bool = True, thought: str = ""
) -> str:
    return layout.render(Prompt(chat, [_TOOL], think, _DAY), open_reply=open_reply, thought=thought)


def _tail(
    layout: Layout, later: list[PromptMessage], *, think: bool = False, open_reply: bool = False, thought: str = ""
) -> str:
    """Renders a sample chat, and returns what follows the first question's text."""
    text = _render(layout, [_SYSTEM, _QUESTION, *later], think=think, open_reply=open_reply, thought=thought)
    return text.partition(_QUESTION["content"])[2]


def _between(text: str, start: str, end: str) -> str:
    return text.partition(start)[2].partition(end)[0]
