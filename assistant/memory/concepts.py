"""People, places and things, and the links between them.

Links are read from the current facts each time and never stored, so whatever erases a fact erases its links.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from assistant.language import rules
from assistant.language.interface import UNKNOWN, USER
from assistant.memory import decay
from assistant.memory.people import People
from assistant.store.store import Store


@dataclass(slots=True)
class Link:
    source: str
    relation: str
    target: str
    weight: float = 0.0
    fact_ids: tuple[int, ...] = ()  # Unlike a list, the garbage collector need not look through it.


@dataclass
class Graph:
    kinds: dict[str, str] = field(default_factory=dict)  # person, place or thing
    links: dict[str, list[Link]] = field(default_factory=lambda: defaultdict(list))  # under both of their ends
    _ranked: dict[str, list[tuple[str, Link]]] = field(default_factory=dict, compare=False, repr=False)

    def find(self, text: str) -> str | None:
        wanted = text.strip().casefold()
        return min((name for name in self.kinds if wanted in name.casefold()), key=len, default=None)

    def neighbours(self, concept: str) -> list[tuple[str, Link]]:
        """Each with its strongest link, those that lead on to more first."""
        if concept not in self._ranked:
            self._ranked[concept] = self._rank(concept)
        return self._ranked[concept]

    def _rank(self, concept: str) -> list[tuple[str, Link]]:
        best: dict[str, Link] = {}
        for link in sorted(self.links.get(concept, []), key=lambda link: -link.weight):
            best.setdefault(link.target if link.source == concept else link.source, link)
        return sorted(best.items(), key=lambda item: -item[1].weight - min(3, len(self.links[item[0]])))


def graph(store: Store) -> Graph:
    facts = [fact for fact in store.facts.current() if fact.category != "instruction"]
    strengths = decay.strengths(store, facts)
    triples = ((fact, triple) for fact in facts for triple in rules.triples_in(fact.text, fact.subject))
    people = People(facts)
    result, merged = Graph(), {}
    for fact, (source, relation, target) in triples:
        source, target = people.known_as(source), people.known_as(target)
        if source == target or relation == UNKNOWN:
            continue
        if (source, relation, target) not in merged:
            link = merged[source, relation, target] = Link(source, relation, target)
            result.links[source].append(link)
            result.links[target].append(link)
        merged[source, relation, target].weight += strengths[fact.id] * (1 + min(fact.reinforced, 4) / 4)
        merged[source, relation, target].fact_ids += (fact.id,)
        result.kinds.setdefault(source, "person" if source == USER or fact.category != "knowledge" else "thing")
        result.kinds[target] = rules.kind_of_target(relation) or result.kinds.get(target, "thing")
    result.neighbours(USER)  # By far the longest list is ranked here, and not while the map is drawn.
    return result
