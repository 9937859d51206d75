"""The tool for reminders. Its times are read from the user's own words, so no model is offered it."""

from assistant.errors import InputError
from assistant.language import english
from assistant.language.sentences import sentences
from assistant.language.text import Span
from assistant.reminders.dialogue import Dialogue
from assistant.reminders.requests import Asked
from assistant.runtime.running import encoders_if_present
from assistant.store.records import Message
from assistant.tools.tool import Arguments, Request, Result, Tool, Unsuitable, schema


def _run(request: Request, arguments: Arguments) -> Result:
    store, message = request.store, request.message
    store.reminders.undo([message.id])  # A second try must not set it twice.
    dialogue = Dialogue(store, message, encoders_if_present(request.runtime))
    if not (requests := dialogue.requests()):
        raise Unsuitable
    if (message.chat_id or 0) < 0 and any(asked.intent != "list" for asked in requests):
        raise InputError("This chat is temporary, so it cannot save a reminder; ask in a normal chat.")
    with store.transaction():
        store.jobs.skip(message.id, _asking(message.text, requests))
        return Result("\n\n".join(map(dialogue.carry_out, requests)))


def _asking(text: str, requests: list[Asked]) -> list[Span]:
    """Returns the spans that ask for reminders, which learning skips: in "My exam is on Friday, remind me", the end."""
    spans = []
    for start, stop in sentences(text):
        if any(text[start:stop] in asked.text for asked in requests):
            clauses = [(start + begin, start + end) for begin, end in english.clauses_of(text[start:stop])]
            asking = [begin for begin, end in clauses if english.may_concern_reminders(text[begin:end])]
            spans.append((min(asking, default=start), stop))
    return spans


REMINDERS = Tool(
    name="reminder",
    title="Reminders",
    schema=schema("reminders", "Set, list, move or cancel reminders."),
    run=_run,
    is_offered=False,
)


def is_its_step(message: Message) -> bool:
    return message.role == "tool" and message.text.partition("\n")[0] == REMINDERS.title
