"""The tagger's outputs: which columns of its one output matrix belong to which head, and what each column means."""

from itertools import accumulate

from assistant.attributes import ATTRIBUTES, RELATIONS

EVENT = "event"
SLOTS = ("amount", "time", "add", "done", "drop", "list", "when", "task")
_POINTER_WIDTH = 48


def _bio(*kinds: str) -> tuple[str, ...]:
    return ("O", *(f"{edge}-{kind}" for kind in kinds for edge in "BI"))


# A label for each token. `intent` and `pair` are read at the first token only.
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
}  # fmt: skip
# Each token points at another, or at the first for "the user" or "nobody": a claim at whom it is about, a name at
# the word for that person's relation, and such a word at whose relation it is.
POINTERS = ("subject", "role", "owner")

_WIDTHS = {head: len(labels) for head, labels in LABELS.items()} | {
    f"{pointer} {end}": _POINTER_WIDTH for pointer in POINTERS for end in ("query", "key")
}
WIDTH = sum(_WIDTHS.values())
COLUMNS = {
    head: slice(stop - width, stop)
    for (head, width), stop in zip(_WIDTHS.items(), accumulate(_WIDTHS.values()), strict=True)
}
