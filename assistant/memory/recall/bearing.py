"""Has the tagger judge whether memories are relevant to a message, as the reranker underrates terse notes."""

from collections.abc import Sequence
from dataclasses import replace

from assistant.attributes import VITAL
from assistant.classifiers import tagger
from assistant.language.likeness import coverage, keys_of, matches
from assistant.language.query import Query
from assistant.language.words import terms
from assistant.memory.recall.from_facts import fact_hits
from assistant.memory.recall.probe import Probe
from assistant.store.records import Hit, fact_hit
from assistant.store.store import Store
from assistant.store.subjects import Subject
from assistant.store.visibility import MEMORY, OWN_CHAT
from models.protocols import Encoders, Turn

_NEAREST, _OF_ITS_PEOPLE = 8, 10
_OF_THE_MESSAGE_BEFORE = 100  # characters


def judged(store: Store, encoders: Encoders, query: Query, hits: Sequence[Hit]) -> list[Hit]:
    """The hits, with `bearing` and `related` set on those that hold the user's own words."""
    theirs = [hit for hit in hits if hit.role == "user" and hit.kind != "experience"] if encoders.is_complete else []
    asked = f"{query.earlier[-_OF_THE_MESSAGE_BEFORE:]} // {query.own_text}" if query.earlier else query.own_text
    verdicts = tagger.judge("bearing", [Turn(text, asked) for text in _with_subjects(store, theirs)], encoders)
    of, keys = {hit.key: verdict for hit, verdict in zip(theirs, verdicts, strict=True)}, keys_of(query.own_text)

    def related(hit: Hit) -> float:
        """The tagger's "related" probability, or the share of the message's keys in the hit if that is higher."""
        return max(of[hit.key]["related"], coverage(keys, matches(keys, hit.text)))

    return [replace(hit, bearing=of[hit.key]["yes"], related=related(hit)) if hit.key in of else hit for hit in hits]


def more_facts(probe: Probe, beside: Sequence[Hit]) -> list[Hit]:
    """Further facts that are worth judging: the next nearest, dangers and medicines, and those of the people named."""
    store, said = probe.store, terms(probe.query.text)
    people = [each.id for each in store.subjects.by_id().values() if said & terms(_ways_to_name(each))]
    facts = store.facts.by_id((fact.id for each in people for fact in store.facts.about(each)), MEMORY)
    closeness = {fact_id: float(vector @ probe.vector) for fact_id, vector in store.fact_index.vectors(facts).items()}
    theirs = [
        replace(fact_hit(facts[each]), similarity=closeness[each])
        for each in sorted(closeness, key=closeness.__getitem__, reverse=True)
    ]
    nearest = sorted(fact_hits(probe, _NEAREST), key=lambda hit: -hit.score)
    found = {hit.key: hit for hit in beside}
    vital = list(map(fact_hit, store.facts.with_attributes(VITAL, MEMORY)))
    for candidates, most in ((theirs, _OF_ITS_PEOPLE), (nearest, _NEAREST), (vital, _NEAREST)):
        found |= {hit.key: hit for hit in [each for each in candidates if each.key not in found][:most]}
    return list(found.values())[len(beside) :]


def _ways_to_name(subject: Subject) -> str:
    return " ".join([*subject.spellings, subject.relation, subject.word])


def _with_subjects(store: Store, hits: list[Hit]) -> list[str]:
    """Each hit's text, with its subject's relation added, so that a question about "mum" finds a fact about "Dot"."""
    facts = store.facts.by_id((hit.id for hit in hits if hit.kind == "fact"), OWN_CHAT)
    subjects = store.subjects.by_id() if any(fact.subject_id for fact in facts.values()) else {}

    def text_of(hit: Hit) -> str:
        fact = facts.get(hit.id) if hit.kind == "fact" else None
        subject = subjects.get(fact.subject_id or 0) if fact and fact.attribute != "relation" else None
        label = " (medicine)" if fact and fact.attribute == "medicine" else ""  # The tagger knows few drug names.
        if not fact or not subject or not (subject.name and subject.role):
            return hit.text + label
        return f"{subject.described}: {hit.text.removeprefix(f'{fact.subject}: ')}{label}"

    return list(map(text_of, hits))
