"""Gathers the tagger's training examples: the labelled messages, varied, and the sets that have only some labels."""

import random
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from pathlib import Path

from assistant.language import english
from tools.benchmarks.common import read_jsonl, read_messy, read_tsv
from tools.training import tagger_pairs
from tools.training.markup import Example, Label, Text, parse

HERE = Path(__file__).parent
MESSAGE_FILES = tuple(sorted((HERE / "messages").glob("*.txt")))
_NAME = re.compile(r"(<\d+\|)([A-Za-z]+)(?=>)")
_UNMARKED_INTENTS = ("none", "search", "calculate", "date")  # The labelled messages do not tell these apart.
_REMINDER_INTENTS = {"set": "remind", "list": "reminders", "move": "move", "cancel": "cancel"}
_OF_REMINDERS = tuple(_REMINDER_INTENTS.values())
# Older lines do not say whether they ask about the log. Those with none of these words do not.
_MAY_ASK_OF_THE_LOG = re.compile(
    r"(?i)\b(?:how (?:much|many|long|far|often)|(?:what|when|which|wat)\w*\b.*\b(?:list|left|last|today|tomorrow|week"
    r"|did i|need|got on))\b"
)
_JOINED = 0.4
_PAIRS_FROM_CLAIMS = 4500
_CLAIMS_ONLY, _INTENT_ONLY = ("claim",), ("intent",)


def labelled_lines(paths: Iterable[Path] = MESSAGE_FILES) -> list[str]:
    return [line for path in paths for line in path.read_text("utf-8").splitlines() if line.strip()]


def varied_messages(lines: list[str], rng: random.Random) -> list[Example]:
    """One pass over the labelled messages, with other names, cases, typos and neighbours each time."""
    names = sorted({name.capitalize() for line in lines for _, name in _NAME.findall(line)})
    examples = [parse(_renamed(line, names, rng) if rng.random() < 0.5 else line) for line in lines]
    replies = [each.reply for each in examples if each.reply and not each.reply.endswith("?")]
    short = [each.message for each in examples if _is_joinable(each)]
    varied = []
    for example in _some_run_together(examples, rng):
        chance = rng.random()
        if example.intent == "none" and not (example.earlier.text or example.reply):
            if chance < 0.1:  # Most real messages follow a turn that has no bearing on them.
                example = replace(example, earlier=_renumbered(rng.choice(short), 100_000), reply=rng.choice(replies))
        elif chance < 0.2 and _leans_on_the_turn_before(example):
            example = replace(example, earlier=Text(), reply=rng.choice(replies))
        elif not example.reply and chance < 0.6:
            example = replace(example, reply=rng.choice(replies))
        if not example.classes and not _MAY_ASK_OF_THE_LOG.search(example.message.text):
            example = replace(example, classes={"question": "none"})
        if example.intent == "none" and _mostly_tells(example):
            example = replace(example, classes=example.classes | {"request": "other"})
        varied.append(replace(example, message=mistyped(example.message, rng), intents=_right_intents(example)))
    return varied


def partly_labelled(data: Path, messages: list[Example], rng: random.Random, scale: float) -> list[Example]:
    """A share of each other set, for one pass. `scale` makes every share smaller."""
    requests = [row["text"] for row in read_jsonl(data / "requests.jsonl") if row["split"] == "train"]
    # CLINC's "my name is…" and "call me…" are lasting facts.
    requests = [text for text in requests if not re.search(r"\bname|call me|refer to me|address me|known as", text)]
    general = [text for text in requests if english.is_question(text) and not english.mentions_self(text)]
    statements, situations = read_tsv(HERE / "statements.tsv"), read_tsv(HERE / "situations.tsv")
    facts = (data / "persona_sentences.txt").read_text("utf-8").splitlines()
    facts += [text for label, text in statements if label not in ("none", "people", "event")]
    facts += [text for kind, _, text in situations if kind == "need"]
    no_facts = [text for label, text in statements if label == "none"]
    shares = [
        (0.06, map(_without_facts, requests)),
        (0.2, map(_without_facts, no_facts)),
        (0.25, (_all_one_fact(text) for text in facts if text.startswith("I") and " my " not in text)),
        (0.15, (_with_claims(text, claims) for text, claims in read_messy(HERE / "messy.txt") if "my " not in text)),
        # Few other lines teach these intents, so they fade unless each pass has them.
        (1 / scale, (_asking_for(kind, text) for kind, text in read_tsv(HERE / "tool_requests.tsv"))),
        (0.3, (Example(Text(text), classes={"request": "other"}, heads=("request",)) for text in general)),
        (
            1,
            (_asking_for(_REMINDER_INTENTS.get(kind, "none"), text) for kind, text in read_tsv(HERE / "reminders.tsv")),
        ),
        (0.3, (_asking_for("calculate", text) for kind, text in read_tsv(HERE / "word_sums.tsv") if kind != "none")),
        (
            0.03,
            (Example(Text(text), intents=_UNMARKED_INTENTS + _OF_REMINDERS, heads=_INTENT_ONLY) for text in requests),
        ),
        (0.4, (_with_secrets(*row[1:]) for row in read_tsv(HERE / "secrets.tsv"))),
        (0.6, (_pair(*row) for path in sorted(HERE.glob("pairs*.tsv")) for row in read_tsv(path))),
        (1, (_pair(*row) for row in tagger_pairs.from_claims(messages, _PAIRS_FROM_CLAIMS, rng))),
        (0.6, _compatible_pairs(rng)),
    ]
    return [example for share, examples in shares for example in examples if rng.random() < share * scale]


def _right_intents(example: Example) -> tuple[str, ...]:
    if example.intent != "none":
        return ("remember", "update") if example.intent == "remember" else (example.intent,)
    return ("none",) if _mostly_tells(example) else _UNMARKED_INTENTS


def _mostly_tells(example: Example) -> bool:
    """A message that is mostly claims has no room to ask for a search, a sum or a date."""
    told = sum(claim.stop - claim.start for claim in example.message.of("claim"))
    return told > 0.6 * len(example.message.text)


def _is_joinable(example: Example) -> bool:
    is_alone = example.intent == "none" and not (example.earlier.text or example.reply or example.classes)
    return is_alone and len(example.message.text) < 140 and not example.message.of("voice")


def _some_run_together(examples: list[Example], rng: random.Random) -> list[Example]:
    """Joins some into longer messages, in which each claim must be read by its own words."""
    kept, waiting = [], []
    for example in rng.sample(examples, len(examples)):
        if not _is_joinable(example) or rng.random() > _JOINED:
            kept.append(example)
            continue
        waiting.append(example.message)
        if len(waiting) >= rng.randint(2, 4):
            kept.append(Example(reduce(lambda first, second: _joined(first, second, rng), waiting)))
            waiting = []
    return kept


def _leans_on_the_turn_before(example: Example) -> bool:
    """True if a claim is about someone whom only the turn before names."""
    named = {person for label in example.message.of("name", "relation") for person in label.people}
    return any(set(claim.people) - named for claim in example.message.of("claim"))


def _renamed(line: str, names: list[str], rng: random.Random) -> str:
    others = {name.lower(): rng.choice(names) for _, name in _NAME.findall(line)}
    return _NAME.sub(lambda at: at[1] + (str.lower if at[2].islower() else str)(others[at[2].lower()]), line)


def _renumbered(text: Text, by: int, shift: int = 0) -> Text:
    """The same text `shift` characters on, with people who are none of another line's."""
    labels = [
        replace(
            each,
            start=each.start + shift,
            stop=each.stop + shift,
            people=tuple(person + by for person in each.people),
            owner=each.owner and each.owner + by,
        )
        for each in text.labels
    ]
    return Text(text.text, labels)


def _joined(first: Text, second: Text, rng: random.Random) -> Text:
    opening = first.text + rng.choice([" ", "\n"] if first.text[-1] in ".?!" else [". ", ", ", " ", "\n", ". also "])
    return Text(opening + second.text, first.labels + _renumbered(second, 10 * len(opening), len(opening)).labels)


def mistyped(message: Text, rng: random.Random) -> Text:
    """Every change keeps the length, and so the labels' places."""
    text = message.text
    if rng.random() < 0.15 and len(text.lower()) == len(text):
        text = text.lower()
    if rng.random() < 0.1:
        text = re.sub(r"[,.?!](?= |$)", " ", text)
    if rng.random() < 0.15 and (places := [at.start() + 1 for at in re.finditer(r"(?=[a-z]{5})", text)]):
        at = rng.choice(places)
        text = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    return Text(text, message.labels)


def _without_facts(text: str) -> Example:
    return Example(Text(text), heads=("no fact",))


def _all_one_fact(text: str) -> Example:
    return Example(Text(text, [Label("claim", 0, len(text.rstrip(".!")), "other")]), heads=_CLAIMS_ONLY)


def _with_claims(text: str, claims: list) -> Example:
    return Example(Text(text, [Label("claim", *claim.span, "other") for claim in claims]), heads=_CLAIMS_ONLY)


def _asking_for(intent: str, text: str) -> Example:
    return Example(Text(text), intents=(intent,), heads=_INTENT_ONLY)


def _with_secrets(marked: str, asked: str = "") -> Example:
    text, labels = "", []
    for position, piece in enumerate(re.split("[⟦⟧]", marked.replace("\\n", "\n"))):
        labels += [Label("secret", len(text), len(text + piece))] if position % 2 else []
        text += piece
    return Example(Text(text, labels), reply=asked, heads=("secret",))


def _pair(verdict: str, earlier: str, later: str) -> Example:
    return Example(Text(later), earlier=Text(earlier), classes={"pair": verdict}, heads=("pair",))


def _compatible_pairs(rng: random.Random) -> list[Example]:
    """Statements of one life, where everything holds together. Of a few, the one that shares most words is taken."""
    rows, pairs = read_tsv(HERE / "lives.tsv"), []
    for life, later in rows:
        others = rng.sample([text for each, text in rows if each == life and text != later], 12)
        pairs.append(
            _pair("new", max(others, key=lambda text, own=later: len({*text.split()} & {*own.split()})), later)
        )
    return pairs
