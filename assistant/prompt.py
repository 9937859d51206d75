"""The wording of the prompt. It only ever grows at its end, so that the model's cache holds."""

import re
from collections.abc import Sequence
from datetime import date

from assistant.memory.records import Hit
from assistant.text.dates import day_of, long_date, period_in
from assistant.text.words import readable
from models.protocols import PromptMessage

# Every word here is paid for in waiting. Telling a tiny model that it has a memory makes it deny having one.
SYSTEM = "You are a friendly assistant."
NOTES = "What the user said earlier:"
_BRIDGE = "Reply to the user, using the above. User:"
_BRIDGE_TO_QUESTION = "Answer with the exact details above. User:"
# Told from the first words alone, so that the choice is settled while the rest is being typed.
_ASKS_FOR_A_DETAIL = re.compile(r"(?i)\W*(?:wh(?:at|ere|en|o|ich)|how|did)\b(?! (?:should|can|could|to|do you)\b)")
DONT_KNOW = "I don't know: I have nothing remembered about that. Tell me, and I'll keep it in mind."


def system_message(instructions: str, summary: str, offer: str, day: date | None) -> PromptMessage:
    """`day` is that of the window's first message, so it changes only when the window does."""
    opening = " ".join(filter(None, [SYSTEM, offer, _today(day) if day else ""]))
    parts = [opening, instructions, summary and f"Earlier in this chat, the user said:\n{readable(summary)}"]
    return PromptMessage(role="system", content="\n\n".join(filter(None, parts)))


def user_content(text: str, notes: Sequence[Hit], new_day: date | None, results: Sequence[str] = ()) -> str:
    """Notes come first, so that they can be read into the cache while the text is still being typed."""
    bridge = _BRIDGE_TO_QUESTION if _ASKS_FOR_A_DETAIL.match(text) else _BRIDGE
    lines = [f"({_today(new_day)})"] if new_day else []
    lines += (
        [NOTES, *(f"- {_note(hit)}" for hit in notes), "", f"{bridge} {readable(text)}"] if notes else [readable(text)]
    )
    if results:
        lines += [
            "",
            "You have already worked this out:",
            *results,
            "Tell the user the answer in one or two sentences.",
        ]
    return "\n".join(lines)


def _today(day: date) -> str:
    return f"Today is {day:%A} {long_date(day)}."


def _note(hit: Hit) -> str:
    if hit.kind == "experience":
        return hit.text
    text, said = f'"{hit.text}"', day_of(hit.at)
    if period_in(text, said) != period_in(text, date(2000, 1, 1)):  # "Yesterday" needs its day.
        text += f" (said on {long_date(said)})"
    if hit.outdated:
        return f"No longer true: {text}"
    return f"(You, the assistant, said) {text}" if hit.role == "assistant" else text
