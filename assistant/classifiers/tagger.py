"""The tagger: one fine-tuned encoder that marks what a message says, and compares two facts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from assistant.attributes import VITAL
from assistant.classifiers.fitted import Classifier, likeliest, softmax
from assistant.classifiers.tagger_heads import COLUMNS, EVENT, LABELS
from assistant.classifiers.tagger_people import People, Person
from assistant.classifiers.tagger_spans import Marked, Tokens
from assistant.language.text import LONG_MESSAGE, MASK, Span, overlaps
from models.catalogue import MULTILINGUAL_EMBEDDER
from models.protocols import Encoders, Turn

TAGGER = Classifier("tagger", feature_version=1, encoders=(MULTILINGUAL_EMBEDDER,), suffix="onnx")
_OPENING = 700  # characters that are read of a longer message
_DOUBTFUL_BONUS = 2.5  # Added to the log probability of being in a claim, to find those that the tagger doubts.
_ALL_NEWS = 0.7
_MAY_BE_VITAL = 0.3  # Filing an allergy as a dislike costs far more than the reverse.


@dataclass(frozen=True)
class Claim:
    """Words that state one fact, or tell of one event."""

    span: Span
    probability: float
    attribute: str  # Or EVENT.
    values: tuple[Span, ...] = ()
    change: str = "states"
    person: Person | None = None  # Whom it is about, if not the user.
    subject_probability: float = 1.0
    attributes: dict[str, float] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Tags:
    """What the tagger makes of one message."""

    claims: list[Claim] = field(default_factory=list)  # In order, the doubtful ones too.
    people: list[Person] = field(default_factory=list)
    earlier_people: list[Person] = field(default_factory=list)  # Those whom only the turn before speaks of.
    slots: list[Marked] = field(default_factory=list)
    other_voices: list[Span] = field(default_factory=list)  # Pasted text, a role's words or a guest's.
    intents: dict[str, float] = field(default_factory=dict)
    # The probability that each character is in a claim, or in a list's item.
    noteworthy: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def slot_in(self, span: Span, kind: str) -> Span | None:
        return next((each.span for each in self.slots if each.kind == kind and overlaps(each.span, [span])), None)


def read(turns: Sequence[Turn], encoders: Encoders) -> list[Tags]:
    """Tags each message. Past LONG_MESSAGE characters it is nearly all pasted, so only its opening is read."""
    shortened = [
        Turn(_unmarked(message if len(message) <= LONG_MESSAGE else message[:_OPENING]), earlier[-400:], reply[-200:])
        for message, earlier, reply in turns
    ]
    outputs = encoders.tag(TAGGER.checked_path(), shortened)
    return [
        _tags([Tokens(turn, window) for window in windows], len(whole.message))
        for whole, turn, windows in zip(turns, shortened, outputs, strict=True)
    ]


def read_one(message: str, encoders: Encoders) -> Tags:
    return read([Turn(message)], encoders)[0]


def intents_of(message: str, encoders: Encoders) -> dict[str, float]:
    """The probability of each intent. Until the tagger can run, every message is plain chat."""
    if not encoders.is_complete:
        return dict.fromkeys(LABELS["intent"], 0.0) | {"none": 1.0}
    return read_one(message, encoders).intents


def only_tells(message: str, encoders: Encoders) -> bool:
    """True for news that asks for nothing: nearly all of it is claims."""
    if not message or not encoders.is_complete:
        return False
    told = sum(stop - start for start, stop in (each.span for each in read_one(message, encoders).claims))
    return told >= _ALL_NEWS * len(message)


def compare(pairs: Sequence[tuple[str, str]], encoders: Encoders) -> list[dict[str, float]]:
    """For each earlier and later fact, the probability that the later is new, a duplicate or an update."""
    outputs = encoders.tag(TAGGER.checked_path(), [Turn(later[:400], earlier[:200]) for earlier, later in pairs])
    return [_labelled("pair", softmax(windows[0].logits[0, COLUMNS["pair"]])) for windows in outputs]


def _unmarked(text: str) -> str:
    """It was trained on secrets, and never on their markers, so each marker becomes an odd word of its length."""
    return MASK.sub(lambda marker: "x" * len(marker[0]), text)


def _tags(windows: list[Tokens], length: int) -> Tags:
    intents = _labelled("intent", windows[0].probabilities("intent")[0])
    tags = Tags(intents=intents, noteworthy=np.zeros(length))
    for tokens in windows:
        people, is_own = People(tokens), tokens.probabilities("voice")[:, 0]
        found = tokens.spans("claim")
        likely = [each.span for each in found]
        found += [each for each in tokens.spans("claim", _DOUBTFUL_BONUS) if not overlaps(each.span, likely)]
        claims = (_claim(tokens, each, people, float(is_own[each.tokens].mean())) for each in found)
        tags.claims.extend(sorted(claims, key=lambda claim: claim.span))
        tags.people.extend(each for each in people.all if each.span and is_own[tokens.within(each.span)].mean() > 0.5)
        tags.earlier_people[:] = people.earlier
        tags.slots.extend(each for each in tokens.spans("slot") if is_own[each.tokens].mean() > 0.5)
        tags.other_voices.extend(tokens.span_of([at]) for at in tokens.in_message if is_own[at] < 0.5)
        items = [at for at, label in enumerate(LABELS["slot"]) if label[2:] in ("add", "done", "drop")]
        noteworthy = np.maximum(1 - tokens.probabilities("claim")[:, 0], tokens.probabilities("slot")[:, items].sum(1))
        for at in tokens.in_message:
            tags.noteworthy[slice(*tokens.span_of([at]))] = noteworthy[at]
    return tags


def _claim(tokens: Tokens, marked: Marked, people: People, is_own: float) -> Claim:
    attributes, changes = (
        _labelled(head, tokens.probabilities(head)[marked.tokens].mean(0)) for head in ("attribute", "change")
    )
    vital = {name: attributes[name] for name in VITAL}
    attribute = likeliest(vital if sum(vital.values()) >= _MAY_BE_VITAL else attributes)
    start, stop = marked.span
    values = [each.span for each in tokens.spans("value") if overlaps(each.span, [marked.span])]
    return Claim(
        marked.span,
        min(marked.probability, is_own),
        EVENT if marked.kind == EVENT else attribute,
        tuple((max(start, begin), min(stop, end)) for begin, end in values),
        likeliest(changes),
        *people.subject_of(marked.tokens),
        attributes,
    )


def _labelled(head: str, probabilities: np.ndarray) -> dict[str, float]:
    return dict(zip(LABELS[head], probabilities.tolist(), strict=True))
