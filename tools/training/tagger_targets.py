"""Turns an example's labels into targets for the tagger's heads.

A target marks, for each token, every label that is right. A token with no mark is left out of that head's loss.
"""

from typing import NamedTuple

import numpy as np

from assistant.classifiers.tagger_heads import EVENT, LABELS, POINTERS, SLOTS
from models.protocols import EARLIER, MESSAGE, TextToken
from tools.training.markup import Example, Label


class Encoded(NamedTuple):
    tokens: list[TextToken]
    targets: dict[str, np.ndarray]


class _Targets:
    def __init__(self, example: Example, tokens: list[TextToken]) -> None:
        self.example, self.tokens = example, tokens
        self.own = [at for at, token in enumerate(tokens) if token.part == MESSAGE]
        self.marks = {head: np.zeros((len(tokens), len(labels)), bool) for head, labels in LABELS.items()}
        self.marks |= {pointer: np.zeros((len(tokens), len(tokens)), bool) for pointer in POINTERS}

    def inside(self, label: Label, part: int = MESSAGE) -> list[int]:
        return [
            at
            for at, token in enumerate(self.tokens)
            if token.part == part and token.start < label.stop and label.start < max(token.stop, token.start + 1)
        ]

    def mark(self, head: str, positions: list[int], *labels: str) -> None:
        self.marks[head][positions] = np.isin(LABELS[head], labels)

    def mark_span(self, head: str, positions: list[int], kind: str) -> None:
        self.mark(head, positions[:1], f"B-{kind}")
        self.mark(head, positions[1:], f"I-{kind}")

    def mark_message(self) -> None:
        for head in ("claim", "value", "slot", "secret"):
            self.mark(head, self.own, "O")
        self.mark("voice", self.own, "user")
        if self.example.classes.get("question", "none") != "none":
            self.mark("query", self.own, "O")
        if "detail" in self.example.heads:
            self.mark("detail", self.own, "O")
        for label in self.example.message.labels:
            positions = self.inside(label)
            if label.event_kind:
                self.mark("kind", positions, label.event_kind)
            if label.kind == "claim":
                self.mark_span("claim", positions, EVENT if label.name == EVENT else "fact")
                if label.name != EVENT:
                    self.mark("attribute", positions, label.name)
                self.mark("change", positions, label.change)
            elif label.kind in ("value", "detail"):
                self.mark_span(label.kind, positions, label.kind)
            elif label.kind in ("add", "todo"):
                self.mark_span("slot", positions, "add")
                self.mark("item", positions, "task" if label.kind == "todo" else "thing")
            elif label.kind in ("about", "period"):
                self.mark_span("query", positions, label.kind)
            elif label.kind in SLOTS:
                self.mark_span("slot", positions, label.kind)
            elif label.kind in ("secret", "voice"):
                self.mark(label.kind, positions, label.name or "secret")

    def mark_people(self) -> None:
        texts = {MESSAGE: self.example.message, EARLIER: self.example.earlier}
        mentions = [
            (each, self.inside(each, part)) for part, text in texts.items() for each in text.of("name", "relation")
        ]
        self.mark("mention", [at for at, token in enumerate(self.tokens) if token.part in texts], "O")

        def places(person: int, kind: str = "") -> list[int]:
            """A word that several people share stands for one of them only if nothing else does."""
            theirs = [(each, at) for each, at in mentions if person in each.people and kind in ("", each.kind)]
            alone = [(each, at) for each, at in theirs if len(each.people) == 1]
            return [position for _, at in alone or theirs for position in at]

        def point(pointer: str, sources: list[int], targets: list[int]) -> None:
            self.marks[pointer][np.ix_(sources, targets)] = True

        for label, positions in mentions:
            self.mark_span("mention", positions, label.kind)
            if label.kind == "name":
                point("role", positions, places(label.people[0], "relation") or [0])
            else:
                self.mark("relation", positions, label.name)
                point("owner", positions, places(label.owner) if label.owner else [0])
        for claim in self.example.message.of("claim"):
            # The last token stands for a "she" or "he" whom the turn does not name.
            about = (places(claim.people[0]) or [len(self.tokens) - 1]) if claim.people else [0]
            point("subject", self.inside(claim), about)


def encode(example: Example, tokens: list[TextToken]) -> Encoded:
    targets = _Targets(example, tokens)
    targets.mark_message()
    targets.mark_people()
    targets.mark("intent", [0], *example.intents)
    for head, label in example.classes.items():
        targets.mark(head, [0], label)
    heads = example.heads
    if heads == ("no fact",):  # It may still tell of an event.
        targets.mark("claim", targets.own, "O", f"B-{EVENT}", f"I-{EVENT}")
        heads = ("claim",)
    if "no event" in heads:  # It may still state a fact.
        targets.mark("claim", targets.own, "O", "B-fact", "I-fact")
        heads = (*heads, "claim")
    wanted = [head for head in targets.marks if not heads or head in heads or head in example.classes]
    return Encoded(tokens, {head: targets.marks[head] for head in wanted if targets.marks[head].any()})
