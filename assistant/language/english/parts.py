"""Splits a compound statement into parts, and rewords what is left when one is removed."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from assistant.language.text import Span, pattern
from assistant.language.words import content_words

_JOINS = r",? (?:and|but|plus|und|aber|et|mais|y|pero|e|и|но) |[,;] |[，；、]"
_QUALIFIES = r",? (?:with|in|at|on|for|from|near|since|to|as|because|who|which|where|mit|avec|con|с) "
_LINK = pattern(rf"(?P<qualifies>{_QUALIFIES})|(?P<joins>{_JOINS})")
_HAS_SUBJECT = pattern(r"(?:i|im|ive|we|you|she|he|they)\b|(?:my|our) [\w' ]+ (?:is|are|has|was|\w+s) \w|[我私]")
VERB = pattern(
    r"(?:(?:also|still|just|never|often|now|really|\w+ly) )?(?:am|is|are|was|ha(?:ve|s|d)|got|do(?:es)?n['’]?t|can\S*"
    r"|(?:like|love|hate|enjoy|prefer|live|work|take|play|own|keep|drive|speak|need|want|eat|run|teach|use|owe)s?"
    r"|went|bought|sold|quit|\w{3,}ed) \S"
)
_SUBJECT = pattern(r"(?P<subject>(?:my|our) \w+|\w+)(?P<verb>['’]\w+(?: got)?| \w+) ")


class _Part(NamedTuple):
    link: str
    words: str
    span: Span
    joined: bool  # Linked by "and" or a comma, so it does not depend on the part before.


class Split(NamedTuple):
    lost: str
    kept: str


def clauses_of(sentence: str) -> list[Span]:
    """Returns the spans of a sentence's clauses, cutting only where what follows could stand alone."""
    cuts = [part.span[0] for part in _parts(sentence) if part.joined and _says_something(part.words)]
    return list(pairwise([0, *cuts, len(sentence)]))


def split_off(statement: str, weight_of: Callable[[str], float]) -> Split | None:
    """Splits a statement into lost and kept parts, or returns None. `weight_of` scores how unwanted a part is."""
    head, *rest = parts = _parts(statement.rstrip(".!"))
    weights = [weight_of(part.words) for part in parts]
    # The head has the subject and verb that the other parts need, so it is lost only if it scores highest.
    lost = [weights[0] > 0 and weights[0] >= max(weights)]
    for part, weight in zip(rest, weights[1:], strict=True):
        hangs_on_a_lost_clause = lost[-1] and not part.joined and (lost[0] or parts[len(lost) - 1].joined)
        lost.append(weight > 0 or hangs_on_a_lost_clause)
    kept = [part for part, is_lost in zip(parts, lost, strict=True) if not is_lost]
    gone = [part for part, is_lost in zip(parts, lost, strict=True) if is_lost]
    if not gone or not kept or (kept == [head] and not gone[0].joined and len(content_words(head.words)) < 2):
        return None
    return Split(_reworded(parts, gone), _reworded(parts, kept) + statement[len(statement.rstrip(".!")) :])


def _reworded(parts: list[_Part], chosen: list[_Part]) -> str:
    head, first = parts[0], chosen[0]
    if first is head:
        text, before = head.words, head
    elif not first.joined:
        text, before = head.words + first.link + first.words, first
    else:
        text, before = _with_subject(parts[: parts.index(first)], first.words), first
    for part in chosen[1:]:
        skipped = parts[parts.index(before) + 1 : parts.index(part)]
        # Removing "nuts" from "allergic to nuts and fish" must keep the "to".
        takes_over = skipped and part.joined and not skipped[0].joined and not _says_something(part.words)
        text, before = text + (skipped[0].link if takes_over else part.link) + part.words, part
    return text[:1].upper() + text[1:]


def _with_subject(before: list[_Part], words: str) -> str:
    opening = _SUBJECT.match(before[0].words + " ")
    if _HAS_SUBJECT.match(words) or not opening:
        return words
    if VERB.match(words):
        return f"{'I' if opening['subject'].lower() in ('im', 'ive') else opening['subject']} {words}"
    if len(before) > 1 and not before[1].joined:
        return before[0].words + before[1].link + words
    return opening[0] + words


def _says_something(words: str) -> bool:
    return bool(_HAS_SUBJECT.match(words) or VERB.match(words)) or len(words.split()) > 3


def _parts(text: str) -> list[_Part]:
    parts, link, start, joined = [], "", 0, False
    for match in [*_LINK.finditer(text), None]:
        stop = match.start() if match else len(text)
        parts.append(_Part(link, text[start:stop], (start - len(link), stop), joined))
        if match:
            link, start, joined = match[0], match.end(), bool(match["joins"])
    return parts


def joins_two_things(statement: str) -> bool:
    return bool(re.search(r"(?i), | (?:and|but|with) ", statement))
