"""The wording of the prompt. It only ever grows at its end, so that the model's cache holds."""

from collections.abc import Sequence
from datetime import date

from assistant.memory.records import Hit
from assistant.text.dates import day_of, long_date, period_in
from assistant.text.words import readable
from models.protocols import PromptMessage

SYSTEM = (
    "You are Tuckaway, the user's personal assistant. A message may begin with notes of what the user told you "
    "earlier. Answer from the notes when they apply, and never make up facts about the user."
)
NOTES = "Notes of what I told you earlier:"
BRIDGE = "Use the notes to reply to this:"
DONT_KNOW = "I don't know: I have nothing remembered about that. Tell me, and I'll keep it in mind."


def system_message(instructions: str, summary: str) -> PromptMessage:
    parts = [SYSTEM, instructions, summary and f"Earlier in this chat, the user said:\n{readable(summary)}"]
    return PromptMessage(role="system", content="\n\n".join(filter(None, parts)))


def user_content(text: str, notes: Sequence[Hit], new_day: date | None, results: Sequence[str] = ()) -> str:
    """Notes come first, so that they can be read into the cache while the text is still being typed."""
    lines = [f"(Today is {new_day:%A} {long_date(new_day)}.)"] if new_day else []
    if notes:
        lines += [NOTES, *(f"- {_note(hit)}" for hit in notes), "", BRIDGE]
    return "\n".join([*lines, readable(text), *(f"(Tool result: {result})" for result in results)])


def _note(hit: Hit) -> str:
    text, said = hit.text, day_of(hit.at)
    if period_in(text, said) != period_in(text, date(2000, 1, 1)):  # "Yesterday" needs its day.
        text += f" (said on {long_date(said)})"
    if hit.outdated:
        return f"No longer true: {text}"
    return f"You said: {text}" if hit.role == "assistant" else text
