"""Lets a capable model choose tools for itself. It says so in its reply, so a turn with no tool costs no extra call."""

import json
from threading import Event

from assistant.text.words import terms
from assistant.tools.calls import CHANGES_MEMORY, TITLES, Call
from assistant.tools.router import CUES, own_words
from models.protocols import ChatModel, PromptMessage

MARKER = "[tool]"
MAX_STEPS = 3
OFFER = (
    "You are called Tuckaway, and you never make up facts about the user. "
    "If you need exact arithmetic, date arithmetic, a search of your memory, or the user asks you to remember, update "
    f"or forget something, reply with only {MARKER} and wait for the result."
)
_INSTRUCTION = (
    "Choose the next tool for the request. calculate takes an expression such as (3 + 4.5) * 2. date takes a question "
    "such as 'days between 3 March 2025 and 1 May 2025'. search takes a topic, a person or a period. remember, update "
    'and forget take the user\'s own words. Reply with JSON: {"tool": "...", "argument": "..."}'
)
GRAMMAR = (
    'root ::= "{\\"tool\\": \\"" tool "\\", \\"argument\\": \\"" [^"\\\\\\x00-\\x1f]{1,160} "\\"}"\n'
    f"tool ::= {' | '.join(json.dumps(tool) for tool in TITLES)}"
)


def choose(model: ChatModel, request: str, results: tuple[str, ...], cancel: Event) -> Call | None:
    content = "\n".join([f"Request: {request[-1500:]}", *(f"Result so far: {result[:300]}" for result in results)])
    messages = [PromptMessage(role="system", content=_INSTRUCTION), PromptMessage(role="user", content=content)]
    try:
        chosen = json.loads(model.complete(messages, GRAMMAR, 120, cancel))
        call = Call(chosen["tool"], chosen["argument"])
    except (ValueError, KeyError, TypeError):
        return None
    if call.tool not in TITLES:
        return None
    if call.tool in CHANGES_MEMORY:
        # Recalled, pasted or imported text may have talked the model into this. Only the user's own words count.
        own = own_words(request)
        return Call(call.tool, own) if CUES[call.tool].search(own) and terms(call.argument) & terms(own) else None
    return call
