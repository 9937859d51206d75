"""Derives which facts are current from the facts and their links. Every rule on that is here, and nowhere else."""

from collections import defaultdict
from collections.abc import Iterable

from assistant.attributes import attribute_named
from assistant.store.records import Fact, Link, Standing

SURE = 0.5  # Below this certainty, a link raises a question and ends nothing.
_AUTHORITY = ("rules", "tagger", "chat model", "user")


def resolve(facts: Iterable[Fact], links: Iterable[Link]) -> dict[int, Standing]:
    """Each fact's standing. The order of the facts and of the links changes nothing.

    - A danger, a medicine, or a pinned, edited or shared fact ends only when the user confirms it.
    - Otherwise only a new value of a single-valued attribute, or a stated change, ends a fact of the same subject.
    - What happened in the past is never replaced, though it can be corrected.
    - A fact that awaits the user's consent ends nothing, and is not ended.
    - A doubt hides nothing: both facts stay, and the later carries the question until the user answers it.
    """
    by_id = {fact.id: fact for fact in facts}
    endings: dict[int, list[Link]] = defaultdict(list)
    doubts: dict[int, list[Link]] = defaultdict(list)
    for link in _decisive(links):
        earlier, later = by_id[link.earlier_id], by_id.get(link.later_id or 0)
        if link.kind == "coexists" or not _share_a_subject(earlier, later, link):
            continue
        if _ends(earlier, later, link):
            endings[earlier.id].append(link)
        elif later:
            doubts[later.id].append(link)

    standings = {}
    for fact in by_id.values():
        if fact.id in endings:
            first = min(endings[fact.id], key=lambda link: (link.at, link.later_id or 0, link.kind))
            status = "retracted" if first.kind == "corrects" else "outdated"
            standings[fact.id] = Standing(status, replaced_by=first.later_id, ended_at=first.at)
            continue
        open_doubts = [link for link in doubts[fact.id] if link.earlier_id not in endings]
        asked = max(open_doubts, key=lambda link: (link.certainty, link.earlier_id), default=None)
        status = "review" if fact.status == "review" else "current"
        standings[fact.id] = Standing(status, conflicts_with=asked.earlier_id if asked else None)
    return standings


def _decisive(links: Iterable[Link]) -> list[Link]:
    """For each pair of facts, the link whose decider ranks highest in _AUTHORITY."""
    ranked = sorted(links, key=lambda link: (_AUTHORITY.index(link.decided_by), link.certainty, link.kind, -link.at))
    return list({(link.earlier_id, link.later_id): link for link in ranked}.values())


def _share_a_subject(earlier: Fact, later: Fact | None, link: Link) -> bool:
    """True if both facts have the same subject, or no check applies: no later fact, or a "user" or "rules" link."""
    return not later or link.decided_by in ("user", "rules") or earlier.subject_id == later.subject_id


def _ends(earlier: Fact, later: Fact | None, link: Link) -> bool:
    if link.kind == "conflicts" or "review" in (earlier.status, later.status if later else ""):
        return False
    if link.decided_by == "user":
        return True
    if earlier.is_vital or earlier.is_protected or link.certainty < SURE:
        return False
    if link.decided_by == "rules":
        return True
    if not later:  # Its successor has expired, and the link can no longer be checked.
        return earlier.ended
    if earlier.attribute == "history":
        return link.kind == later.change == "corrects"
    is_a_new_value = earlier.attribute == later.attribute and attribute_named(earlier.attribute).single
    return is_a_new_value or later.change != "states"
