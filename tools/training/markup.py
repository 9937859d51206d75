"""Reads the labelled messages that messages/README.md describes.

python -m tools.training.markup FILE...   lists the lines that are wrongly marked
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from assistant.attributes import ATTRIBUTES, RELATIONS
from assistant.classifiers.tagger_heads import LABELS
from assistant.event_kinds import GROUPS, KINDS, NAMED

INTENTS = ("remember", "forget", "remind", "reminders", "move", "cancel", "guest", "back")
QUESTIONS = ("plain", *LABELS["question"][1:])
SLOTS = ("amount", "time", "add", "todo", "done", "drop", "list", "when", "task", "secret", "about", "period")
CHANGES = {"": "states", "+": "changes", "-": "ends", "*": "corrects"}
_MARK = re.compile(
    r"\{(?P<attribute>\w+)(?::(?P<kind>\w+))?(?P<change>[-+*]?)(?:@(?P<about>\d+))?(?P<late_change>[-+*]?)\|"
    r"|<(?P<people>\d+(?:,\d+)*)(?:=(?P<relation>\w+)(?:/(?P<owner>\d+))?)?\|"
    r"|<(?P<slot>[a-z]+)(?::(?P<topic>\w+))?\||\(\((?P<voice>pasted|role|guest)\||\)\)(?!\))|[\[\]{}<>|]"
)
_CLOSES = {"claim": "}", "value": "]", "voice": "))"}


@dataclass
class Label:
    kind: str  # claim, value, name, relation, voice, or a slot
    start: int
    stop: int = 0
    name: str = ""  # The attribute, the relation or the voice.
    change: str = "states"
    people: tuple[int, ...] = ()  # Whom a claim is about, or whom a name or a relation stands for.
    owner: int = 0
    event_kind: str = ""  # Of an event, or of what a question is about.


@dataclass
class Text:
    text: str = ""
    labels: list[Label] = field(default_factory=list)

    def of(self, *kinds: str) -> list[Label]:
        return [label for label in self.labels if label.kind in kinds]


@dataclass
class Example:
    message: Text
    earlier: Text = field(default_factory=Text)
    reply: str = ""
    intent: str = "none"
    intents: tuple[str, ...] = ()  # For training: any of these is right.
    classes: dict[str, str] = field(default_factory=dict)  # Its label for each other head that reads the whole.
    heads: tuple[str, ...] = ()  # Those that it has labels for, if not all.


def parse(line: str) -> Example:
    """The example on one line. Raises ValueError if it is wrongly marked."""
    before, _, message = line.replace("\\n", "\n").rpartition("==>")
    intent = "none"
    if found := re.match(r"\s*@(\w+) ", before):
        intent, before = found[1], before[found.end() :]
    elif (found := re.match(r"\s*@(\w+) ", message)) and found[1] in (*INTENTS, *QUESTIONS):
        intent, message = found[1], message[found.end() :]
    turn = re.fullmatch(r"(?:U: (.*?))?(?:(?:^| )A: (.*))?", before.strip(), re.DOTALL)
    if not turn or intent not in (*INTENTS, *QUESTIONS, "none"):
        raise ValueError("the intent or the turn before is malformed")
    example = Example(parse_text(message.strip()), parse_text(turn[1] or ""), parse_text(turn[2] or "").text, intent)
    if intent in QUESTIONS:
        example.intent, example.classes = "none", {"question": intent.replace("plain", "none")}
    mentions = example.earlier.of("name", "relation") + example.message.of("name", "relation")
    known = {0, *(person for label in mentions for person in label.people)}
    for label in example.message.labels:
        if not {label.owner, *label.people} <= known:
            raise ValueError("a fact or a relation refers to a person who is not labelled")
    return example


def parse_text(marked: str) -> Text:
    result, opened, position = Text(), [], 0
    for mark in _MARK.finditer(marked):
        result.text += marked[position : mark.start()]
        position = mark.end()
        if label := _opened_by(mark, len(result.text)):
            if label.kind == "claim" and any(each.kind in ("claim", "voice") for each in opened):
                raise ValueError("a claim lies inside a claim or another voice")
            if label.kind == "value" and not any(each.kind == "claim" for each in opened):
                raise ValueError("a value lies outside any claim")
            opened.append(label)
            result.labels.append(label)
        elif opened and mark[0] == _CLOSES.get(opened[-1].kind, ">") and opened[-1].start < len(result.text):
            opened.pop().stop = len(result.text)
        else:
            raise ValueError(f"stray {mark[0]}")
    if opened:
        raise ValueError(f"a {opened[-1].kind} is not closed")
    result.text += marked[position:]
    return result


def _opened_by(mark: re.Match[str], start: int) -> Label | None:
    if mark["attribute"]:
        if mark["attribute"] not in (*ATTRIBUTES, "event"):
            raise ValueError(f"unknown attribute {mark['attribute']}")
        change = CHANGES[mark["change"] or mark["late_change"]]
        if mark["kind"] and (mark["attribute"] != "event" or mark["kind"] not in KINDS):
            raise ValueError(f"unknown kind of event {mark['kind']}")
        about = (int(mark["about"]),) if mark["about"] else ()
        return Label("claim", start, 0, mark["attribute"], change, about, event_kind=mark["kind"] or "")
    if mark["people"]:
        if mark["relation"] and mark["relation"] not in RELATIONS:
            raise ValueError(f"unknown relation {mark['relation']}")
        people = tuple(map(int, mark["people"].split(",")))
        kind = "relation" if mark["relation"] else "name"
        return Label(kind, start, name=mark["relation"] or "", people=people, owner=int(mark["owner"] or 0))
    if mark["slot"]:
        if mark["slot"] not in SLOTS:
            raise ValueError(f"unknown label {mark['slot']}")
        if (mark["slot"] == "about") != (mark["topic"] in (*KINDS, *GROUPS, NAMED)):
            raise ValueError("only `about` has a kind, which must be a known one")
        return Label(mark["slot"], start, event_kind=mark["topic"] or "")
    if mark["voice"]:
        return Label("voice", start, name=mark["voice"])
    return Label("value", start) if mark[0] == "[" else None


def read(path: Path) -> list[Example]:
    return [parse(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def main() -> None:
    faults = 0
    for path in map(Path, sys.argv[1:]):
        lines = path.read_text("utf-8").splitlines()
        for number, line in enumerate(lines, 1):
            try:
                parse(line)
            except ValueError as error:
                faults += 1
                print(f"{path}:{number}: {error}: {line[:200]}")
        print(f"{path}: {len(lines)} lines")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
