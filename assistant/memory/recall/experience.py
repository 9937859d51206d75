"""Records which replies worked and which did not, and recalls them when the user asks something similar."""

from assistant.language import english
from assistant.language.text import readable, shortened
from assistant.memory import topic_filter
from assistant.store.log import Log
from assistant.store.records import Hit, Message
from assistant.store.store import Store
from assistant.store.vectors import Closest
from assistant.store.visibility import MEMORY, SCREEN
from models.protocols import Encoders, Vectors

_SIMILAR = 0.83
_CONSIDERED = 300
_RECALLED = 2


def note_follow_up(log: Log, message: Message) -> None:
    """Sets the previous reply's outcome from what the user says next, unless it has one, such as a thumb rating."""
    outcome = english.outcome_told(message.text[:160])
    if outcome and (reply := log.previous(message, "assistant", SCREEN)) and not reply.outcome:
        log.set_outcome(reply.id, outcome)


def similar(store: Store, vector: Vectors, encoders: Encoders, in_window: set[int]) -> list[Hit]:
    asked = store.lookups.rated_replies(_CONSIDERED)
    if not asked:
        return []
    best = store.passage_index.current().best_passages([request for request in asked.values() if request], vector)
    close = [
        reply
        for reply, request in asked.items()
        if request not in in_window and best.get(request, Closest()).similarity >= _SIMILAR
    ]
    topic_filter.screen_messages(store, encoders, close[:_RECALLED])
    return [
        as_hit(store, reply) for reply in store.log.by_id(close[:_RECALLED], MEMORY).values() if not reply.blocked_spans
    ]


def as_hit(store: Store, reply: Message) -> Hit:
    request = store.log.previous(reply, "user", SCREEN)
    steps = store.lookups.tool_steps(reply.chat_id, request.id if request else reply.id, reply.id)
    tools = "".join(f" ({step.text.splitlines()[0].lower()})" for step in steps)
    verdict = "worked" if reply.outcome == "worked" else "did not work"
    reason = f" ({readable(reply.feedback)})" if reply.feedback else ""
    asked = shortened(readable(request.text), 80) if request and store.log.is_unchanged(request) else "…"
    text = f"For “{asked}”, this answer{tools} {verdict}{reason}: “{shortened(readable(reply.text), 140)}”"
    return Hit("experience", reply.id, text, reply.at, 0, reply.ref, chat_id=reply.chat_id)
