"""Keeps each fact's stored status equal to what `resolve` derives, whenever links or facts change."""

from collections.abc import Iterable

from assistant.memory.resolve import resolve
from assistant.store.records import Fact, Link, Standing
from assistant.store.store import Store


def link(store: Store, links: Iterable[Link]) -> None:
    """Adds links, and updates the facts that they bear on."""
    links = list(links)
    with store.transaction():
        for each in links:
            store.links.add(each)
        update(store, [each.earlier_id for each in links])


def update(store: Store, fact_ids: Iterable[int]) -> None:
    """Derives again the standing of those facts, and of all that are linked to them."""
    with store.transaction():
        facts = store.links.connected_facts(fact_ids)
        standings = resolve(facts, store.links.touching(fact.id for fact in facts))
        for fact in facts:
            ended_at = fact.valid_until if fact.ended else None
            if standings[fact.id] != Standing(fact.status, fact.replaced_by, fact.conflicts_with, ended_at):
                store.links.set_standing(fact, standings[fact.id])


def unlearn(store: Store, fact: Fact) -> None:
    """Removes a fact with its earlier wordings. What it replaced holds again, unless a later fact replaced it too."""
    with store.transaction("facts"):
        going = {fact.id, *(earlier.id for earlier in store.undoing.earlier_wordings(fact))}
        links = store.links.touching(going)
        to_it = [each for each in links if each.later_id in going and each.earlier_id not in going]
        from_it = [each for each in links if each.earlier_id == fact.id and each.later_id]
        store.links.remove_to(going)
        store.facts.delete(going)
        rivals = [each for each in to_it if each.kind != "coexists"]
        # Link what it replaced to what replaced it. Nobody confirmed that link, so it gets only the tagger's authority.
        link(
            store,
            (
                onward._replace(
                    earlier_id=before.earlier_id, decided_by="tagger", certainty=min(before.certainty, onward.certainty)
                )
                for before in rivals
                for onward in from_it
                if onward.later_id == fact.replaced_by
            ),
        )
        update(store, [*(each.earlier_id for each in to_it), *(each.later_id or 0 for each in from_it)])
