"""A tool's step in the log: its title and result as the text, and the model's call as the thinking behind it."""

import json
from dataclasses import asdict, dataclass

from assistant import secrets
from assistant.language.text import BLANK
from assistant.security.secret_formats import Secret
from assistant.store.log import Log
from assistant.store.uses import add_reference
from assistant.store.visibility import OWN_CHAT
from assistant.tools.choice import Choice
from assistant.tools.diary import DIARY_TOOLS
from assistant.tools.registry import TOOLS
from assistant.tools.tool import Result
from models.protocols import ToolCall

_LONGEST_TURN = 12  # messages


@dataclass(frozen=True)
class ToolStep:
    """A call that has run, and its result."""

    call: ToolCall
    result: Result
    outside_title: str = ""  # Names the tool and its server, unless it is built in.

    @property
    def is_outside(self) -> bool:
        return bool(self.outside_title)

    @property
    def changes_memory(self) -> bool:
        return not self.is_outside and TOOLS[self.call.name].changes_memory

    @property
    def has_acted(self) -> bool:
        """True if it did something that a reply may claim to have done."""
        return self.result.ok and (self.is_outside or self.changes_memory or self.result.has_saved)


def record(log: Log, chat_id: int, step: ToolStep, known: list[Secret]) -> None:
    """Adds the step to the chat, with its secrets masked."""
    call, result, outcome = step.call, step.result, "worked" if step.result.ok else "failed"
    if step.is_outside:  # The arguments stand in the text, for the user to see. No later prompt has them.
        text = f"{step.outside_title}\n{json.dumps(call.arguments, ensure_ascii=False)}\n\n{result.text}"
        log.add(chat_id, "tool", secrets.mask(text, known)[0], outcome=outcome)
        return
    tool = TOOLS[call.name]
    # What a search found is in the reply's sources; the log keeps no second copy.
    detail = f"Memories found: {len(result.used)}" if result.used or tool in DIARY_TOOLS else result.text
    written = json.dumps(asdict(call), ensure_ascii=False) if tool.is_offered and not tool.uses_memory else ""
    text = f"{tool.title}\n{secrets.mask_known(detail, known)[0]}"
    step_id = log.add(chat_id, "tool", text, thinking=secrets.mask_known(written, known)[0], outcome=outcome)
    for hit in result.about:
        add_reference(log, step_id, hit, sent=False)


def last_choice(log: Log, chat_id: int | None, before: int | None) -> Choice | None:
    """Returns the previous turn's message with its sum and date calls, or None if it had no such call."""
    calls: list[ToolCall] = []
    for message in reversed(log.messages(chat_id or 0, before=before, limit=_LONGEST_TURN, audience=OWN_CHAT)):
        if message.role == "user":
            return Choice(message.text, calls) if calls else None
        if message.role == "tool" and message.thinking and BLANK not in message.thinking:
            calls[:0] = _read(message.thinking)
    return None


def _read(written: str) -> list[ToolCall]:
    try:
        return [ToolCall(**json.loads(written))]
    except (ValueError, TypeError):  # Masking a secret can cut across its quotation marks.
        return []
