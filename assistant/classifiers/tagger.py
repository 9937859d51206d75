"""The tagger: one fine-tuned encoder that marks what a message says, and judges pairs of texts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from assistant.attributes import VITAL
from assistant.classifiers.fitted import Classifier, likeliest, softmax
from assistant.classifiers.tagger_heads import COLUMNS, EVENT, LABELS
from assistant.classifiers.tagger_people import People, Person
from assistant.classifiers.tagger_spans import Marked, Tokens
from assistant.event_kinds import KINDS, OTHER
from assistant.language.text import LONG_MESSAGE, MASK, Span, overlaps
from models.catalogue import MULTILINGUAL_EMBEDDER
from models.protocols import Encoders, Turn

TAGGER = Classifier("tagger", feature_version=2, encoders=(MULTILINGUAL_EMBEDDER,), suffix="onnx")
_OPENING = 700  # characters that are read of a longer message
_JUDGED = 400  # characters
_DOUBTFUL_BONUS = 2.5  # Added to the log probability of being in a span, to find those that the tagger doubts.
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
    person: Person | None = None  # Its subject, if not the user.
    subject_probability: float = 1.0
    attributes: dict[str, float] = field(default_factory=dict, compare=False)
    event_kind: str = OTHER

    @property
    def is_an_event(self) -> bool:
        return self.attribute == EVENT


class Topic(NamedTuple):
    """What a question about the event log asks about."""

    span: Span
    kind: str  # A kind of event, a group of kinds, or NAMED.


@dataclass(frozen=True)
class Tags:
    """The tagger's output for one message."""

    claims: list[Claim] = field(default_factory=list)  # In order, the doubtful ones too.
    people: list[Person] = field(default_factory=list)
    earlier_people: list[Person] = field(default_factory=list)  # People mentioned only in the previous turn.
    slots: list[Marked] = field(default_factory=list)
    doubtful_slots: list[Marked] = field(default_factory=list)  # Used only if other evidence confirms them.
    other_voices: list[Span] = field(default_factory=list)  # Pasted text, a role's words or a guest's.
    intents: dict[str, float] = field(default_factory=dict)
    tasks: list[Span] = field(default_factory=list)  # Those items of a list that are things to do.
    questions: dict[str, float] = field(default_factory=dict)  # Probability of each kind of log or list question.
    topics: list[Topic] = field(default_factory=list)
    periods: list[Span] = field(default_factory=list)  # The periods that such a question names.
    # The probability that each character is in a claim, or in a list's item.
    noteworthy: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def spans_of(self, *kinds: str) -> list[Span]:
        return [each.span for each in self.slots if each.kind in kinds]

    def doubtful_spans_of(self, *kinds: str) -> list[Span]:
        return [each.span for each in self.doubtful_slots if each.kind in kinds]

    def slot_in(self, span: Span, kind: str) -> Span | None:
        return next((each for each in self.spans_of(kind) if overlaps(each, [span])), None)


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
    return judge("pair", [Turn(later, earlier) for earlier, later in pairs], encoders)


def judge(head: str, turns: Sequence[Turn], encoders: Encoders) -> list[dict[str, float]]:
    """The probability of each of a head's labels, for each turn's message given its earlier text."""
    shortened = [Turn(_unmarked(each.message[:_JUDGED]), each.earlier[-_JUDGED:]) for each in turns]
    outputs = encoders.tag(TAGGER.checked_path(), shortened) if turns else []
    return [_labelled(head, softmax(windows[0].logits[0, COLUMNS[head]])) for windows in outputs]


def read_reply(sentence: str, request: str, encoders: Encoders) -> tuple[dict[str, float], list[Span]]:
    """The probability of each kind for a sentence of a reply, and the details that it gives of the user's life."""
    turn = Turn(sentence[:_JUDGED], request[-_JUDGED:])
    tokens = Tokens(turn, encoders.tag(TAGGER.checked_path(), [turn])[0][0])
    return _labelled("sentence", tokens.probabilities("sentence")[0]), [each.span for each in tokens.spans("detail")]


def _unmarked(text: str) -> str:
    """Replaces each secret's marker with as many x's: the tagger was trained on secrets, never on markers."""
    return MASK.sub(lambda marker: "x" * len(marker[0]), text)


def _tags(windows: list[Tokens], length: int) -> Tags:
    intents, questions = (_labelled(head, windows[0].probabilities(head)[0]) for head in ("intent", "question"))
    tags = Tags(intents=intents, questions=questions, noteworthy=np.zeros(length))
    for asked in windows[0].spans("query"):
        if asked.kind == "about":
            tags.topics.append(Topic(asked.span, likeliest(_mean(windows[0], "kind", asked))))
        else:
            tags.periods.append(asked.span)
    for tokens in windows:
        people, is_own = People(tokens), tokens.probabilities("voice")[:, 0]
        found = tokens.spans("claim")
        likely = [each.span for each in found]
        found += [each for each in tokens.spans("claim", _DOUBTFUL_BONUS) if not overlaps(each.span, likely)]
        claims = (_claim(tokens, each, people, float(is_own[each.tokens].mean())) for each in found)
        tags.claims.extend(accumulate(sorted(claims, key=lambda claim: claim.span), _following))
        tags.people.extend(each for each in people.all if each.span and is_own[tokens.within(each.span)].mean() > 0.5)
        tags.earlier_people[:] = people.earlier
        slots = [each for each in tokens.spans("slot") if is_own[each.tokens].mean() > 0.5]
        tags.slots.extend(slots)
        tags.doubtful_slots.extend(
            each
            for each in tokens.spans("slot", _DOUBTFUL_BONUS)
            if is_own[each.tokens].mean() > 0.5 and not overlaps(each.span, [slot.span for slot in slots])
        )
        tags.tasks.extend(
            each.span for each in slots if each.kind == "add" and _mean(tokens, "item", each)["task"] > 0.5
        )
        tags.other_voices.extend(tokens.span_of([at]) for at in tokens.in_message if is_own[at] < 0.5)
        items = [at for at, label in enumerate(LABELS["slot"]) if label[2:] in ("add", "done", "drop")]
        noteworthy = np.maximum(1 - tokens.probabilities("claim")[:, 0], tokens.probabilities("slot")[:, items].sum(1))
        for at in tokens.in_message:
            tags.noteworthy[slice(*tokens.span_of([at]))] = noteworthy[at]
    return tags


def _claim(tokens: Tokens, marked: Marked, people: People, is_own: float) -> Claim:
    attributes, changes, kinds = (_mean(tokens, head, marked) for head in ("attribute", "change", "kind"))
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
        max(KINDS, key=kinds.__getitem__),
    )


def _following(before: Claim, claim: Claim) -> Claim:
    """Gives a run-on claim the subject of the claim before. In "Al is 9 and plays chess. Jo is 7", Al plays chess."""
    is_named_later = claim.person and claim.person.span and claim.person.span[0] >= claim.span[1]
    runs_on = before.person and claim.span[0] - before.span[1] <= len(" and ")
    if is_named_later and runs_on:
        return replace(claim, person=before.person, subject_probability=before.subject_probability)
    return claim


def _mean(tokens: Tokens, head: str, marked: Marked) -> dict[str, float]:
    return _labelled(head, tokens.probabilities(head)[marked.tokens].mean(0))


def _labelled(head: str, probabilities: np.ndarray) -> dict[str, float]:
    return dict(zip(LABELS[head], probabilities.tolist(), strict=True))
