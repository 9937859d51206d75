"""The tagger's outputs: which columns of its one output matrix belong to which head, and what each column means."""

from itertools import accumulate

from assistant.attributes import ATTRIBUTES, RELATIONS
from assistant.event_kinds import GROUPS, KINDS, NAMED

EVENT = "event"
SLOTS = ("amount", "time", "add", "done", "drop", "list", "when", "task")
_POINTER_WIDTH = 48


def _bio(*kinds: str) -> tuple[str, ...]:
    return ("O", *(f"{edge}-{kind}" for kind in kinds for edge in "BI"))


# Each head's labels, per token. Add new heads at the end, so that training can resume from the shipped weights.
LABELS: dict[str, tuple[str, ...]] = {
    "claim": _bio("fact", EVENT),
    "attribute": tuple(ATTRIBUTES),
    "change": ("states", "changes", "ends", "corrects"),
    "value": _bio("value"),
    "mention": _bio("name", "relation"),
    "relation": tuple(RELATIONS),
    "slot": _bio(*SLOTS),
    "secret": ("O", "secret"),
    "voice": ("user", "pasted", "role", "guest"),
    "intent": (
        "none", "remember", "update", "forget", "search", "calculate", "date",
        "remind", "reminders", "move", "cancel", "guest", "back",
    ),
    "pair": ("new", "duplicate", "update"),
    "item": ("thing", "task"),
    "kind": (*KINDS, *GROUPS, NAMED),
    "question": (
        "none", "total", "count", "average", "largest", "smallest", "last", "happened", "compare", "budget", "peak",
        "list", "clear", "day",
    ),
    "query": _bio("about", "period"),
    "request": ("other", "detail", "gap", "since", "order", "age", "sum", "draft", "action"),
    "consuming": ("no", "yes"),
    "sentence": ("other", "life", "admission", "document", "action", "noted", "approval"),
    "detail": _bio("detail"),
    "bearing": ("no", "related", "yes"),
    "reveals": ("no", "yes"),
    "topic": ("no", "yes"),
    "table": ("none", "rows", "sum", "count", "average", "largest", "smallest"),
}  # fmt: skip
# These have one label for the whole text, which is read at the first token.
OF_THE_WHOLE = (
    "intent", "pair", "question", "request", "consuming", "sentence", "bearing", "reveals", "topic", "table",
)  # fmt: skip
# Pointer heads: each token points at another, or at the first for "the user" or "nobody". A claim points at its
# subject, a name at its relation word ("sister"), and a relation word at its owner (whose sister it is).
POINTERS = ("subject", "role", "owner")

_WIDTHS = {f"{pointer} {end}": _POINTER_WIDTH for pointer in POINTERS for end in ("query", "key")}
_WIDTHS |= {head: len(labels) for head, labels in LABELS.items()}
WIDTH = sum(_WIDTHS.values())
COLUMNS = {
    head: slice(stop - width, stop)
    for (head, width), stop in zip(_WIDTHS.items(), accumulate(_WIDTHS.values()), strict=True)
}
