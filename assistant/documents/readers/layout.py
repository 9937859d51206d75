"""Puts the runs of text on a scanned page in reading order: prose column by column, and a table row by row."""

from collections.abc import Callable
from statistics import mean
from typing import NamedTuple

_WORDS_IN_PROSE, _LINES_IN_A_COLUMN = 4, 3


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Phrase(NamedTuple):
    text: str
    box: Box
    level: Box  # Its box on the page with no skew.


def in_reading_order(phrases: list[Phrase]) -> list[list[Phrase]]:
    """The lines of a page, each from left to right. It cuts the page at its gaps, which is known as XY-cut."""
    lines: list[list[Phrase]] = []
    blocks = [phrases] if phrases else []
    while blocks:
        block = blocks.pop()
        columns = (halves for halves in _cuts(block, lambda box: (box.left, box.right)) if all(map(_is_prose, halves)))
        if halves := next(columns, None) or next(iter(_cuts(block, lambda box: (box.top, box.bottom))), None):
            blocks += reversed(halves)
        else:
            lines += _as_lines(block)
    return lines


def _cuts(block: list[Phrase], extent: Callable[[Box], tuple[float, float]]) -> list[tuple[list[Phrase], list[Phrase]]]:
    """The two sides of each gap that runs right through the block, the widest gap first."""
    block = sorted(block, key=lambda phrase: extent(phrase.level))
    gaps, reach = [], extent(block[0].level)[1]
    for position, phrase in enumerate(block):
        start, stop = extent(phrase.level)
        if start > reach:
            gaps.append((start - reach, position))
        reach = max(reach, stop)
    return [(block[:position], block[position:]) for _, position in sorted(gaps, reverse=True)[:4]]


def _is_prose(column: list[Phrase]) -> bool:
    return len(column) >= _LINES_IN_A_COLUMN and mean(len(each.text.split()) for each in column) >= _WORDS_IN_PROSE


def _as_lines(block: list[Phrase]) -> list[list[Phrase]]:
    lines: list[list[Phrase]] = []
    for phrase in sorted(block, key=lambda each: each.level.top + each.level.bottom):
        box, first = phrase.level, lines[-1][0].level if lines else None
        if first and min(box.bottom, first.bottom) - max(box.top, first.top) > min(_height(box), _height(first)) / 2:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda each: each.level.left) for line in lines]


def _height(box: Box) -> float:
    return box.bottom - box.top
