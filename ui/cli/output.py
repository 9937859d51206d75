"""Results for standard output; progress and notices for standard error."""

import json
import re
import sys
import time
from typing import Any

from assistant.app import Assistant
from assistant.types import Fact, Hit, zoned

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """Replaces control characters, so that stored or generated text cannot send escape codes to the terminal."""
    return _CONTROL.sub("\ufffd", text)


def result(as_json: bool, value: Any, *lines: str) -> None:
    if as_json:
        print(json.dumps(value), flush=True)
    elif lines:
        print(inert("\n".join(lines)), flush=True)


def notice(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


class Progress:
    def __init__(self) -> None:
        self._label, self._shown_at = "", 0.0

    def __call__(self, label: str, done: int, total: int) -> None:
        if label != self._label or time.monotonic() - self._shown_at > 2:
            notice(f"{label}… {100 * done // total}%" if total else f"{label}…")
            self._label, self._shown_at = label, time.monotonic()


def iso(timestamp: float) -> str:
    return zoned(timestamp).isoformat(timespec="seconds")


def hit_json(hit: Hit) -> dict[str, Any]:
    return {
        "kind": hit.kind,
        "id": hit.id,
        "ref": hit.ref,
        "text": hit.text,
        "at": iso(hit.at),
        "score": round(hit.score, 4),
        "outdated": hit.outdated,
        "newest": hit.newest,
        "card": hit.card,
        "file": hit.file,
        "page": hit.page,
    }


def hit_line(hit: Hit) -> str:
    if hit.file:
        return f"{hit.citation}: {' '.join(hit.text.split())}"
    return (
        f"{iso(hit.at)[:10]}  {hit.kind} {hit.id}{' (outdated)' if hit.outdated else ''}: {' '.join(hit.text.split())}"
    )


def facts_json(app: Assistant, facts: list[Fact]) -> list[dict[str, Any]]:
    strengths = app.measure_strengths(facts)
    return [
        {
            "id": fact.id,
            "text": fact.text,
            "status": "outdated" if fact.ended else fact.status,
            "retracted": fact.status == "retracted",
            "pinned": bool(fact.pinned),
            "every_space": bool(fact.everywhere),
            "strength": round(strengths[fact.id], 4),
            "event_date": fact.event_date,
            "category": fact.category,
            "subject": fact.subject or "user",
            "attribute": fact.attribute if fact.tagged else None,
            "value": fact.value if fact.value and fact.change != "ends" else None,
            "added_by": fact.added_by or None,
            "sources": [{"message": source.message_id, "ref": source.ref} for source in app.list_sources(fact.id)],
        }
        for fact in facts
    ]


def fact_line(fact: Fact) -> str:
    marks = ["pinned"] if fact.pinned else []
    if fact.added_by:
        marks.append(f"from {fact.added_by}")
    if fact.everywhere:
        marks.append("in every space")
    if fact.status != "current":
        marks.append(fact.status)
    return f"{fact.id:>4}  {fact.text}" + (f"  ({', '.join(marks)})" if marks else "")
