"""What a tool is. Each one is declared once, in a file of its own, and listed in registry.py."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from threading import Event as Flag

from assistant.classifiers.tagger import Tags
from assistant.errors import ModelError
from assistant.language import english
from assistant.language.days import moment_of
from assistant.language.english.date_questions import DateAnswer
from assistant.memory.learning import read
from assistant.memory.learning.pipeline import Learner
from assistant.runtime.running import Runtime, encoders_if_present
from assistant.store.log import Log
from assistant.store.records import Hit, Message
from assistant.store.store import Store
from models.protocols import ToolCall, ToolSchema

Arguments = dict[str, str]


@dataclass(frozen=True)
class Request:
    """The message that a tool is run for, and what the tool may use."""

    message: Message
    log: Log  # The log that holds the message's chat, which may be temporary.
    memory_on: bool
    store: Store
    runtime: Runtime
    learner: Learner
    cancel: Flag

    @property
    def now(self) -> datetime:
        return moment_of(self.store.clock())

    @cached_property
    def tags(self) -> Tags:
        """The tagger's tags for the message. Empty if the tagger cannot run."""
        encoders = encoders_if_present(self.runtime)
        with suppress(ModelError):
            return read.tags_of(self.log, self.message, encoders) if encoders else Tags()
        return Tags()

    @cached_property
    def date_answer(self) -> DateAnswer | None:
        return english.date_answer(self.message.text, self.now)


@dataclass(frozen=True)
class ConfirmForget:
    """Asks the user to confirm erasing these facts. Nothing is erased until they do."""

    fact_ids: list[int]
    wording: str = ""  # What the user named, if it is only a part of a fact, or in no fact at all.


@dataclass(frozen=True)
class Result:
    text: str  # Written for the user: with a model that has no tools, this is the reply.
    ok: bool = True
    used: list[Hit] = field(default_factory=list)
    about: list[Hit] = field(default_factory=list)  # What it would erase. No model is shown these.
    figure: str = ""  # What the reply must state exactly.
    counted: list[int] = field(default_factory=list)  # Ids of the logged events that it counts.
    has_saved: bool = False  # It has changed a list or the log.
    approval: ConfirmForget | None = None  # Asks the user to approve what the tool has prepared.


class Unsuitable(Exception):
    """The call makes no sense for this tool, so the turn goes on as if it had not been made."""


@dataclass(frozen=True)
class Tool:
    name: str  # As `ask --json` reports it.
    title: str  # As the transcript shows it.
    schema: ToolSchema  # As the model sees it.
    run: Callable[[Request, Arguments], Result]
    uses_memory: bool = False
    changes_memory: bool = False
    is_offered: bool = True  # Whether a model that chooses its own tools may call it.
    needs_approval: bool = False  # Then `run` only prepares the change, and returns the question as `approval`.

    def call(self, *values: str) -> ToolCall:
        return ToolCall(self.schema.name, dict(zip(self.schema.parameters["properties"], values, strict=True)))


def schema(name: str, description: str, *parameters: str) -> ToolSchema:
    """Builds the schema of a tool with only text parameters. They get no descriptions, so name them clearly."""
    properties = {parameter: {"type": "string"} for parameter in parameters}
    return ToolSchema(name, description, {"type": "object", "properties": properties})
