"""Has the chat model write typed notes on a message, in one constrained call, and checks each against the message."""

import json
import re
from dataclasses import dataclass, field
from threading import Event

from assistant.attributes import ATTRIBUTES, RELATION
from assistant.classifiers.tagger import Claim, Tags
from assistant.classifiers.tagger_people import UNKNOWN, Person
from assistant.language.likeness import exactly
from assistant.language.prompts import with_examples
from assistant.language.text import Span, is_damaged
from assistant.memory.learning import diary_notes
from assistant.memory.learning.diary_notes import DiaryNote
from assistant.store.events import EventNote
from assistant.store.lists import ListNote
from assistant.store.records import Message
from models.protocols import ChatModel, Turn

_READ, _READ_BEFORE = 900, 160  # characters of the message, and of a question before it
_MOST_TOKENS = 260
_HINTED = 0.6  # A 3B model agrees with any hint, so it must find the tagger's doubtful claims by itself.
_ATTRIBUTES = [name for name in ATTRIBUTES if name != RELATION]
_ACTIONS = ("add", "done", "drop")

_INSTRUCTION = (
    "Take notes on what the message tells of its writer's own life, people and pets. Copy words from the message "
    "exactly, enough to tell the whole fact. The hints show where to look, but may be wrong or incomplete. "
    "Questions, requests, edits to a draft, moods and pasted text give no notes.\n"
    '["fact", words, who, attribute] is a lasting fact. Who is "me", or the name or relation of whom it is about.\n'
    '["event", what, amount, when] is something done or spent.\n'
    '["list", "add" or "done" or "drop", item, name of the list] changes a list.\n'
    f"Attributes: {', '.join(_ATTRIBUTES)}."
)
_EXAMPLES = {
    "Message: im Ravi, my son Om is 7 and cant have sesame, any lunch ideas\nHints: im Ravi | cant have sesame": [
        ["fact", "im Ravi", "me", "name"],
        ["fact", "Om is 7", "Om", "age"],
        ["fact", "cant have sesame", "Om", "allergy"],
    ],
    "Message: shorter, and say Jo will bring the keys": [],
    "Talking of: mum\nMessage: they put her on warfarin 3mg, long queue. can she drink\nHints: warfarin": [
        ["fact", "on warfarin 3mg", "mum", "medicine"]
    ],
    "Message: swam 40 lengths yesterday. also need limes\nHints: swam 40 lengths": [
        ["event", "swam", "40 lengths", "yesterday"],
        ["list", "add", "limes", ""],
    ],
    "Message: text for Ana, she is a vet now. not the hike, i cant do stairs\nHints: is a vet now": [
        ["fact", "is a vet now", "Ana", "job"],
        ["fact", "i cant do stairs", "me", "condition"],
    ],
    "Message: is codeine in nurofen": [],
    "Message: welches Öl braucht mein Golf? Miete ist jetzt 900": [
        ["fact", "mein Golf", "me", "car"],
        ["fact", "Miete ist jetzt 900", "me", "money"],
    ],
}


def _one_of(names: list[str] | tuple[str, ...]) -> str:
    return " | ".join(f'"\\"{name}\\""' for name in names)


_GRAMMAR = rf"""root ::= "{{\"notes\":[" (note ("," note){{0,11}})? "]}}"
note ::= "[\"" (fact | event | list) "]"
fact ::= "fact\"," text "," who "," ({_one_of(_ATTRIBUTES)})
event ::= "event\"," text "," text "," text
list ::= "list\"," ({_one_of(_ACTIONS)}) "," text "," text
text ::= "\"" [^"\\\n]{{0,120}} "\""
"""
_NOTE = {"type": "array", "items": {"type": "string"}, "minItems": 4, "maxItems": 4}
_SCHEMA = {
    "type": "object",
    "properties": {"notes": {"type": "array", "items": _NOTE}},
    "required": ["notes"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Written:
    facts: list[Claim] = field(default_factory=list)
    diary: list[DiaryNote] = field(default_factory=list)


def ask(model: ChatModel, turn: Turn, tags: Tags, cancel: Event) -> str:
    """Asks the chat model for notes, as JSON. The grammar limits subjects to the user and people the tagger found."""
    names = [name for name in dict.fromkeys(map(_called, _people_in(tags))) if re.fullmatch(r"[\w .'-]+", name)]
    grammar = f"{_GRAMMAR}who ::= {_one_of(['me', *names])}\n"
    examples = {example: {"notes": answer} for example, answer in _EXAMPLES.items()}
    prompt = with_examples(_INSTRUCTION, examples, _shown(turn, tags))
    return model.complete(prompt, grammar, _MOST_TOKENS, cancel, _SCHEMA)


def checked(answer: str, message: Message, tags: Tags) -> Written | None:
    """Parses the answer into the notes that quote the message exactly. None for nonsense, or if the message was cut."""
    try:
        rows = [[str(cell).strip() for cell in row] for row in json.loads(answer)["notes"]]
    except (ValueError, LookupError, TypeError):
        return None
    written = Written()
    for kind, *cells in (row for row in rows if len(row) == 4):
        if kind == "fact" and (claim := _fact(message.text, tags, *cells)):
            written.facts.append(claim)
        elif kind == "event" and (event := _event(message, *cells)):
            written.diary.append(event)
        elif kind == "list" and (change := _list_change(message.text, *cells)):
            written.diary.append(change)
    is_nonsense = bool(rows) and written == Written()
    return None if is_nonsense or len(message.text) > _READ else written


def _fact(text: str, tags: Tags, words: str, who: str, attribute: str) -> Claim | None:
    if attribute not in _ATTRIBUTES or not (span := _place(words, text)):
        return None
    return Claim(span, 1, attribute, (span,), person=_person(who, tags))


def _person(who: str, tags: Tags) -> Person | None:
    """The tagged person called `who`: None for the user, or UNKNOWN if the tagger found no such person."""
    if who.casefold() == "me":
        return None
    return next((person for person in _people_in(tags) if _called(person).casefold() == who.casefold()), UNKNOWN)


def _people_in(tags: Tags) -> list[Person]:
    return [*tags.people, *tags.earlier_people, *(claim.person for claim in tags.claims if claim.person)]


def _called(person: Person) -> str:
    return person.name or person.word


def _event(message: Message, what: str, amount: str, time: str) -> EventNote | None:
    places = [_place(words, message.text) for words in (what, amount, time) if words]
    spans = [span for span in places if span]
    if not what or len(spans) < len(places):
        return None
    span = min(spans)[0], max(stop for _, stop in spans)
    return diary_notes.event_from(span, message.text[slice(*spans[0])], [amount], time, message)


def _list_change(text: str, action: str, item: str, name: str) -> ListNote | None:
    if action not in _ACTIONS or not (span := _place(item, text)):
        return None
    return ListNote(span, action, text[slice(*(_place(name, text) or (0, 0)))], text[slice(*span)])


def _place(words: str, text: str) -> Span | None:
    """The span of the first exact occurrence of `words` in the text, or None."""
    return next(iter(exactly(words, text)), None) if words and not is_damaged(words) else None


def _shown(turn: Turn, tags: Tags) -> str:
    """The prompt text for a turn. Of the earlier message it shows only the people, or a 3B model takes notes on it."""
    likely = [claim.span for claim in tags.claims if claim.probability >= _HINTED]
    lines = {
        "Talking of": ", ".join(dict.fromkeys(_called(each) for each in tags.earlier_people)),
        "Assistant": turn.reply[-_READ_BEFORE:] if turn.reply.rstrip().endswith("?") else "",
        "Message": turn.message[:_READ],
        "Hints": " | ".join(turn.message[slice(*span)] for span in likely if span[1] <= _READ),
    }
    return "\n".join(f"{label}: {text}" for label, text in lines.items() if text)
