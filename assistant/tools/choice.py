"""Lets a capable model choose tools for itself. It says so in its reply, so a turn with no tool costs no extra call."""

import json
from dataclasses import asdict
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
    "Choose the next tool for the request. calculate takes one arithmetic expression that gives the final answer. date "
    "takes a question about dates. search takes a topic, a person or a period. remember, update and forget take the "
    "user's own words. Reply with JSON."
)
_EXAMPLES = {
    "4 pens cost 6, how much are 10?": Call("calculate", "6 / 4 * 10"),
    "how long from 3 March to 1 May": Call("date", "days between 3 March and 1 May"),
    "80 plus a 15% tip, split three ways": Call("calculate", "80 * (1 + 15 / 100) / 3"),
    "did I ever mention my dentist?": Call("search", "dentist"),
}
GRAMMAR = r"""
root ::= "{\"tool\": \"" (sum | other) "\"}"
sum ::= "calculate\", \"argument\": \"" [-+*/%(). 0-9]{3,120}
other ::= ("search" | "remember" | "update" | "forget" | "date") "\", \"argument\": \"" [^"\\\x00-\x1f]{1,160}
"""


def choose(model: ChatModel, request: str, results: tuple[str, ...], cancel: Event) -> Call | None:
    content = "\n".join([f"Request: {request[-1500:]}", *(f"Result so far: {result[:300]}" for result in results)])
    messages = [PromptMessage(role="system", content=_INSTRUCTION)]
    for example, chosen in _EXAMPLES.items():
        messages.append(PromptMessage(role="user", content=f"Request: {example}"))
        messages.append(PromptMessage(role="assistant", content=json.dumps(asdict(chosen))))
    messages.append(PromptMessage(role="user", content=content))
    try:
        fields = json.loads(model.complete(messages, GRAMMAR, 120, cancel))
        call = Call(fields["tool"], fields["argument"])
    except (ValueError, KeyError, TypeError):
        return None
    if call.tool not in TITLES:
        return None
    if call.tool in CHANGES_MEMORY:
        # Recalled, pasted or imported text may have talked the model into this. Only the user's own words count.
        own = own_words(request)
        return Call(call.tool, own) if CUES[call.tool].search(own) and terms(call.argument) & terms(own) else None
    return call
