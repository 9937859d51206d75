"""Gathers the tagger's examples for the heads that judge a request, a sentence of a reply, or a pair of texts."""

import random
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

from assistant.language import english
from assistant.language.words import terms
from tools.benchmarks.common import read_cases, read_tsv
from tools.training.markup import Example, Label, Text
from tools.training.tagger_examples import HERE, mistyped

_BEARINGS = {"+": "yes", "~": "related", "-": "no"}


def examples(rng: random.Random, new: Collection[str], share: float) -> list[Example]:
    """For one pass: all of each file whose name is in `new`, and a share of every other."""
    readers: dict[str, Callable[[Path, random.Random], Iterator[Example]]] = {
        "request_kinds*.tsv": _requests,
        "plain_requests*.tsv": _plain_requests,
        "table_questions.tsv": _table_questions,
        "consuming.tsv": _consuming,
        "reply_sentences.tsv": _sentence_kinds,
        "denials.tsv": _denials,
        "reply_details*.tsv": _sentence_details,
        "bearing*.tsv": _bearings,
        "traces*.tsv": _traces,
        "topics*.tsv": _topics,
    }
    return [
        example
        for pattern, read in readers.items()
        for path in sorted(HERE.glob(pattern))
        for example in read(path, rng)
        if path.name in new or rng.random() < share
    ]


def _judged(text: Text, earlier: str, **classes: str) -> Example:
    return Example(text, earlier=Text(earlier), classes=classes, heads=tuple(classes))


def _any_request(rng: random.Random) -> Callable[[], str]:
    requests = [text for _, text in read_tsv(HERE / "request_kinds.tsv") if len(text) < 70]
    return lambda: rng.choice(requests)


def _requests(path: Path, rng: random.Random) -> Iterator[Example]:
    """A row has a kind and a request. It may also say whether that is about consuming, and give the message before."""
    unrelated = _any_request(rng)
    for kind, text, *more in read_tsv(path):
        earlier = more[1] if more[1:] and more[1] else unrelated() * (rng.random() < 0.3)
        classes = {"request": kind} | ({"consuming": more[0]} if more else {})
        classes |= {"question": "none"} if kind in ("draft", "action", "age", "order") else {}
        example = _judged(mistyped(Text(text), rng), earlier, **classes)
        more_heads = {"draft": ("slot",), "action": ("no event",)}.get(kind, ())  # Asking is not doing.
        yield replace(example, heads=example.heads + more_heads)
    # A terse note looks much like a terse question.
    notes = [each[1:] for row in read_tsv(HERE / "bearing_in_context.tsv") for each in row[1:]]
    yield from (
        _judged(Text(text), "", request="other") for text in rng.sample(notes, 400) if not english.is_question(text)
    )


def _plain_requests(path: Path, rng: random.Random) -> Iterator[Example]:
    """Like `_requests`, but none of these is about a list, the log or a reminder."""
    for kind, text, consuming, *earlier in read_tsv(path):
        classes = {"request": kind, "consuming": consuming}
        classes |= {"question": "none"} if kind in ("detail", "draft", "action", "other") else {}
        classes |= {"intent": "none"} if kind in ("draft", "action", "other") else {}
        example = _judged(mistyped(Text(text), rng), "".join(earlier), **classes)
        yield replace(example, heads=(*example.heads, "slot", "no event"))


def _table_questions(path: Path, rng: random.Random) -> Iterator[Example]:
    return (_judged(mistyped(Text(text), rng), "", table=label) for label, text in read_tsv(path) * 2)


def _consuming(path: Path, rng: random.Random) -> Iterator[Example]:
    return (_judged(Text(text), "", consuming=label) for label, text in read_tsv(path))


def _sentence_kinds(path: Path, rng: random.Random) -> Iterator[Example]:
    """These rows do not tell an admission from any other sentence, so those that may be one are left out."""
    rows = [(kind, text) for kind, text in read_tsv(path) if not re.search(r"n't|n’t|\bnot?\b", text)]
    return (_judged(Text(text), "", sentence=kind) for kind, text in rows)


def _denials(path: Path, rng: random.Random) -> Iterator[Example]:
    """Claims that something did not happen, beside admissions that it is not known. Each follows some question."""
    questions = [text for kind, text, *_ in read_tsv(path.with_name("plain_requests_personal.tsv")) if kind == "detail"]
    return (_judged(Text(text), rng.choice(questions), sentence=kind) for kind, text in read_tsv(path) * 2)


def _sentence_details(path: Path, rng: random.Random) -> Iterator[Example]:
    for kind, request, marked in read_tsv(path):
        sentence = Text()
        for position, piece in enumerate(re.split(r"[\[\]]", marked)):
            if position % 2:
                sentence.labels.append(Label("detail", len(sentence.text), len(sentence.text + piece)))
            sentence.text += piece
        yield Example(sentence, earlier=Text(request), classes={"sentence": kind}, heads=("detail",))


def _bearings(path: Path, rng: random.Random) -> Iterator[Example]:
    """A row has a message, after the one before it and " // " if it leans on that, and then its marked memories."""
    rows, unrelated = read_tsv(path), _any_request(rng)
    for message, *memories in rows:
        asked = f"{unrelated()} // {message}" if " // " not in message and rng.random() < 0.2 else message
        for mark, memory in ((each[0], each[1:]) for each in memories):
            if mark != "-" or rng.random() < 0.4:
                yield _judged(Text(memory), asked, bearing=_BEARINGS[mark])
            # Without the same memory under other messages, the head learns its style and ignores the message.
            for other, *_ in rng.sample(rows, 2 * (mark == "+")):
                if not terms(other) & terms(memory):
                    yield _judged(Text(memory), other, bearing="no")


def _traces(path: Path, rng: random.Random) -> Iterator[Example]:
    cases, unrelated = read_cases(path), _any_request(rng)
    for case in cases:
        for each in case.sentences:
            text = each.text if each.by_user else english.as_said_by_the_user(each.text)
            yield _judged(Text(text), case.fact, reveals="yes" if each.reveals else "no")
        other = rng.choice([unrelated(), rng.choice(rng.choice(cases).sentences).text])
        yield _judged(Text(other), case.fact, reveals="no")


def _topics(path: Path, rng: random.Random) -> Iterator[Example]:
    unrelated = _any_request(rng)
    for topic, label, text in read_tsv(path):
        yield _judged(Text(text), topic, topic=label)
        if rng.random() < 0.3:  # In use, nearly every text has nothing to do with the topic.
            yield _judged(Text(unrelated()), topic, topic="no")
