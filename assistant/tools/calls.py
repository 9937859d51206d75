"""A validated request to run one tool."""

from dataclasses import dataclass, field

from assistant.memory.records import Hit

TITLES = {
    "search": "Searched memory",
    "remember": "Saved to memory",
    "update": "Updated memory",
    "forget": "Asked to forget",
    "date": "Worked out a date",
    "calculate": "Calculated",
}
EITHER = " or "  # Between the readings of a sum that is not clear.
CHANGES_MEMORY = ("remember", "update", "forget")


@dataclass(frozen=True)
class Call:
    tool: str
    argument: str


@dataclass(frozen=True)
class Result:
    text: str
    ok: bool = True
    used: list[Hit] = field(default_factory=list)
    to_forget: list[int] = field(default_factory=list)
