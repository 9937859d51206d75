"""The map: people, places and things, and the links between them.

Each link is one fact's subject, attribute and value, or one subject's relation. None is stored, so whatever erases a
fact erases its link.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from assistant.attributes import RELATION
from assistant.memory import decay, people
from assistant.store.records import Fact
from assistant.store.store import Store

USER = "You"
# Only attributes whose value is a thing by itself. "Rent is 640" and "can't swim" need their sentence to be true.
_LINKS = {
    "home": ("lives in", "place"),
    "employer": ("works at", "place"),
    "school": ("studies at", "place"),
    "job": ("works as", "thing"),
    "allergy": ("allergy", "thing"),
    "medicine": ("takes", "thing"),
    "like": ("likes", "thing"),
    "dislike": ("dislikes", "thing"),
    "hobby": ("hobby", "thing"),
    "car": ("drives", "thing"),
    "bank": ("banks with", "thing"),
    "breed": ("is", "thing"),
}


@dataclass(slots=True)
class Link:
    source: str
    relation: str
    target: str
    weight: float = 0.0
    fact_ids: tuple[int, ...] = ()  # A tuple, which the garbage collector can skip.


@dataclass
class Graph:
    kinds: dict[str, str] = field(default_factory=dict)  # person, place or thing
    links: dict[str, list[Link]] = field(default_factory=lambda: defaultdict(list))  # each link, under both ends
    _ranked: dict[str, list[tuple[str, Link]]] = field(default_factory=dict, compare=False, repr=False)

    def find(self, text: str) -> str | None:
        wanted = text.strip().casefold()
        return min((name for name in self.kinds if wanted in name.casefold()), key=len, default=None)

    def neighbours(self, concept: str) -> list[tuple[str, Link]]:
        """Each neighbour of the concept with its strongest link, the strong and well-connected ones first."""
        if concept not in self._ranked:
            self._ranked[concept] = self._rank(concept)
        return self._ranked[concept]

    def _rank(self, concept: str) -> list[tuple[str, Link]]:
        best: dict[str, Link] = {}
        for link in sorted(self.links.get(concept, []), key=lambda link: -link.weight):
            best.setdefault(link.target if link.source == concept else link.source, link)
        return sorted(best.items(), key=lambda item: -item[1].weight - min(3, len(self.links[item[0]])))


def graph(store: Store) -> Graph:
    everyone, result = people.everyone(store), Graph()
    nodes = _node_names(everyone)
    merged: dict[tuple[str, str, str], Link] = {}

    def add(source: str, relation: str, target: str, kind: str, fact: Fact, strength: float) -> None:
        if (source, relation, target) not in merged:
            link = merged[source, relation, target] = Link(source, relation, target)
            result.links[source].append(link)
            result.links[target].append(link)
        merged[source, relation, target].weight += strength * (1 + min(fact.reinforced, 4) / 4)
        merged[source, relation, target].fact_ids += (fact.id,)
        result.kinds[source] = "person"
        result.kinds.setdefault(target, kind)

    for person in everyone:
        subject, strengths = person.subject, decay.strengths(store, person.facts)
        node = nodes[subject.id if subject else None]
        # Facts in an unsettled conflict are left off the map, unless they are vital.
        rivalled = {each for fact in person.facts if fact.conflicts_with for each in (fact.id, fact.conflicts_with)}
        related = [fact for fact in person.facts if fact.relation]
        if subject and related and subject.owner_id in nodes:
            fact = min(related, key=lambda each: each.attribute != RELATION)
            role = subject.role.removeprefix(f"{subject.owner}'s ")
            add(nodes[subject.owner_id], role, node, "person", fact, 1 + strengths[fact.id])
        for fact in person.facts:
            if fact.attribute in _LINKS and fact.change != "ends" and (fact.is_vital or fact.id not in rivalled):
                relation, kind = _LINKS[fact.attribute]
                for value in filter(None, fact.value.split(", ")):
                    add(node, relation, value[0].upper() + value[1:], kind, fact, strengths[fact.id])
    result.neighbours(USER)  # Rank the longest list now, rather than while the map is drawn.
    return result


def _node_names(everyone: list[people.PersonFacts]) -> dict[int | None, str]:
    """A unique node name for each subject id. Namesakes are told apart by their relations, or else by their ids."""
    subjects = [person.subject for person in everyone if person.subject]
    labels = Counter(subject.label for subject in subjects)
    names: dict[int | None, str] = {None: USER}
    for subject in subjects:
        name = subject.label if labels[subject.label] == 1 else subject.described
        names[subject.id] = f"{name} {subject.id}" if name in names.values() else name
    return names
