"""Reads the lives in lives/, and scores what was remembered of one against what a good listener would know."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime


@dataclass
class Said:
    chat: int
    at: float
    text: str
    reply: str = ""


@dataclass
class Detail:
    who: list[str]
    keys: list[list[str]]
    words: str
    message: int
    is_lasting: bool = True
    flags: str = ""
    ended_in: int | None = None  # The message that ends or replaces it.
    successor: "Detail | None" = None


@dataclass
class Remembered:
    text: str
    person: str  # Empty for the user; otherwise their name and relation.
    is_current: bool
    is_vital: bool
    messages: list[int] = field(default_factory=list)


def read_life(path):
    messages, details, by_id, chat, at = [], [], {}, 0, 0.0
    for line in filter(None, path.read_text("utf-8").splitlines()):
        mark, rest = line[0], line[2:].replace("\\n", "\n")
        cells = [cell.strip() for cell in rest.split("|")]
        if mark == "=":
            chat, at = chat + 1, datetime.fromisoformat(rest).timestamp()
        elif mark == ">":
            messages.append(Said(chat, at := at + 60, rest))
        elif mark == "<":
            messages[-1].reply = rest
        elif mark == "-":
            by_id[cells[0]].ended_in = len(messages) - 1
        else:
            name, who, keys, words, *flags = cells if mark == "+" else ["", *cells]
            spellings = [_folded(key).split("/") for key in keys.split(";")]
            detail = Detail(_folded(who).split("/"), spellings, words, len(messages) - 1, mark == "+", "".join(flags))
            for old in re.findall(r"replaces (\w+)", detail.flags):
                by_id[old].ended_in, by_id[old].successor = detail.message, detail
            details.append(by_id.setdefault(name, detail) if name else detail)
    return messages, details


def score(details, facts, show=lambda *_: None):
    """Counts, as (measure, True or False). `show` is called with each miss."""
    tally = Counter()

    def count(measure, outcome, wanted, about):
        tally[measure, bool(outcome)] += 1
        if bool(outcome) != wanted:
            show(measure, about)

    current = [fact for fact in facts if fact.is_current]
    for detail in (each for each in details if each.is_lasting and each.ended_in is None):
        holding = _holding(detail, current)
        count("Details kept whole, and about the right person", holding, True, detail)
        if _is_vital(detail):
            count("Dangers and medicines kept as such", any(fact.is_vital for fact in holding), True, detail)
        if _holding(detail, facts):
            count("True facts wrongly ended or hidden", not holding, False, detail)
    for detail in (each for each in details if each.ended_in is not None):
        stale = [fact for fact in _holding(detail, current) if min(fact.messages) < detail.ended_in]
        new = detail.successor
        is_right = not stale and (not new or _holding(new, facts if new.ended_in is not None else current))
        count("Changes after which only the new value is current", is_right, True, detail)
        if not _is_vital(detail):
            tally["The same, without dangers and medicines, which wait for the user", bool(is_right)] += 1
    for fact in facts:
        count("Stored facts that are junk or untrue", not any(_bears_out(each, fact) for each in details), False, fact)
    return tally


def _is_vital(detail):
    return "danger" in detail.flags or "medicine" in detail.flags


def _holding(detail, facts):
    """The facts that have all of a detail's keys: one alone, or those that its message taught together."""
    theirs = [fact for fact in facts if _is_about(detail, fact) and any(_has_keys(detail, fact.text))]
    together = [fact for fact in theirs if detail.message in fact.messages]
    are_whole = all(_has_keys(detail, " ".join(f"{fact.text} {fact.person}" for fact in together)))
    return [fact for fact in theirs if all(_has_keys(detail, fact.text)) or (are_whole and fact in together)]


def _bears_out(detail, fact):
    if not _is_about(detail, fact):
        return False
    found = _has_keys(detail, fact.text)
    return all(found) or (any(found) and bool({detail.message, detail.ended_in} & set(fact.messages)))


def _is_about(detail, fact):
    if detail.who == ["me"] or not fact.person:
        return detail.who == ["me"] and not fact.person
    return any(re.search(rf"(?<![a-z]){re.escape(name)}s?(?![a-z])", _folded(fact.person)) for name in detail.who)


def _has_keys(detail, text):
    return [any(spelling.strip() in _folded(text) for spelling in key) for key in detail.keys]


def _folded(text):
    return re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", text.casefold()))
