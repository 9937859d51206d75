"""Works out which known person or pet a message means, or that it means someone new."""

from typing import Any

from assistant.attributes import CLOSE_RELATIONS, OPEN_RELATIONS, RELATIONS
from assistant.classifiers.tagger_people import Person
from assistant.language.words import stem
from assistant.store.records import Message
from assistant.store.store import Store
from assistant.store.subjects import Subject
from assistant.store.visibility import SCREEN

_LOOKS_BACK = 12  # messages
# Groups of relations that one person can belong to at once, or in turn.
_OVERLAPPING = [{"partner", "ex"}, {"friend", "flatmate"}, {"friend", "neighbour"}]


class Identifier:
    """Matches people in `message` to stored subjects. Of two namesakes, it prefers the one in the same chat."""

    def __init__(self, store: Store, message: Message | None = None) -> None:
        self._store, self._message = store, message
        self._settled: dict[Person, int] = {}

    def find(self, person: Person | None, otherwise: int) -> int | None:
        """The id of the subject, None for the user, or `otherwise` for someone new. It writes nothing."""
        if not person or self._is_the_user(person):
            return None
        matches = self._matches(person)
        return matches[0].id if matches else otherwise

    def is_misread(self, person: Person | None) -> bool:
        """True if a relation that was only inferred would make a second person of a known name."""
        if not person or not person.is_inferred:
            return False
        return not any(each.name for each in self._matches(person)) and bool(self._matches(Person(person.name)))

    def columns(self, person: Person | None, text: str) -> dict[str, Any]:
        """The subject columns for a fact, adding the subject if new. They hold only words that are in `text`."""
        if not person or self._is_the_user(person):
            return {"subject_id": None, "subject": "", "named": False, "relation": "", "owner_id": None}
        is_named = bool(person.name) and person.name.casefold() in text.casefold()
        is_related = not is_named or any(
            each and each.casefold() in text.casefold() for each in (person.word, person.relation)
        )
        return {
            "subject_id": self._settle(person),
            "subject": person.name if is_named else person.word.lower(),
            "named": is_named,
            "relation": person.relation if is_related else "",
            "owner_id": self._settle(person.owner) if person.owner and is_related else None,
        }

    def _settle(self, person: Person) -> int:
        if person not in self._settled:
            matches = self._matches(person)
            self._settled[person] = matches[0].id if matches else self._store.subjects.add()
            # "Isla" and "my daughter" were two subjects until "my daughter Isla".
            if len(matches) > 1 and matches[0].name and not matches[-1].name and person.name:
                self._store.subjects.merge(matches[-1].id, matches[0].id)
        return self._settled[person]

    def _matches(self, person: Person) -> list[Subject]:
        """The known subjects that the person may be, the likeliest first."""
        known = list(self._store.subjects.by_id().values())
        owner_id = self.find(person.owner, otherwise=-1)
        related = [each for each in known if each.owner_id == owner_id and _is_the_same_relation(each, person)]
        unnamed = [each for each in related if not each.name]
        if not person.name:
            is_plain = len(related) == 1 and person.relation in CLOSE_RELATIONS
            in_chat = self._in_this_chat(related)
            return related if is_plain else in_chat if len(in_chat) == 1 else unnamed
        namesakes = [each for each in known if any(_is_the_same_name(person.name, name) for name in each.spellings)]
        possible = [each for each in namesakes if _may_be_both(each, person, owner_id)]
        in_chat = self._in_this_chat(possible)
        possible.sort(key=lambda each: (each not in related, each not in in_chat, -each.said_at))
        is_the_only_one = person.relation in CLOSE_RELATIONS and all(each in possible + unnamed for each in related)
        return possible + (unnamed[:1] if is_the_only_one and person.word else [])

    def _in_this_chat(self, subjects: list[Subject]) -> list[Subject]:
        if not subjects or not self._message:
            return []
        earlier = self._store.log.messages(
            self._message.chat_id or 0, before=self._message.id, limit=_LOOKS_BACK, audience=SCREEN
        )
        told_of = {fact.subject_id for fact in self._store.facts.taught_by(each.id for each in earlier)}
        return [each for each in subjects if each.id in told_of]

    def _is_the_user(self, person: Person) -> bool:
        """True if the person has the user's own name and is no known subject: some speak of themselves by name."""
        own = self._store.facts.with_attribute(None, "name", 3) if person.name and not person.relation else []
        return any(not fact.ended and _is_the_same_name(person.name, fact.value) for fact in own) and not self._matches(
            person
        )


def _is_the_same_relation(subject: Subject, person: Person) -> bool:
    if not subject.relation or RELATIONS[subject.relation] != RELATIONS.get(person.relation):
        return False
    if subject.relation in OPEN_RELATIONS and person.relation == subject.relation:
        return stem(subject.word.lower()) == stem(person.word.lower())
    return subject.relation == person.relation or (
        bool({subject.relation, person.relation} & {"partner", "child"}) and bool(subject.name) <= _is_one(person)
    )


def _is_one(person: Person) -> bool:
    """True if the mention can be one named person. False for a group word such as "the kids"."""
    return bool(person.name) or person.relation != "child"


def _may_be_both(subject: Subject, person: Person, owner_id: int | None) -> bool:
    """Whether a namesake's known relation leaves room for this one."""
    if not subject.relation or not person.relation:
        return True
    groups = {RELATIONS[subject.relation], RELATIONS[person.relation]}
    if subject.owner_id != owner_id:  # A sister's son is a nephew.
        return bool(groups & {"child", "partner", "pet"}) and bool(
            groups <= {"child", "niece", "nephew", "grandchild", "partner", "relative", "pet"}
        )
    return len(groups) == 1 or groups in _OVERLAPPING


def _is_the_same_name(first: str, second: str) -> bool:
    """True if the names can be one person's: "tom", "Toms" and "Tom Hale" match Tom, but Tom Hale is not Tom Ito."""
    shorter, longer = sorted(([_folded(word) for word in name.split()] for name in (first, second)), key=len)
    return bool(shorter) and shorter in (longer[: len(shorter)], longer[-len(shorter) :])


def _folded(word: str) -> str:
    """The word without case, accents or a possessive ending. The added "q" stops the stemmer from cutting more."""
    return stem(word.casefold().strip(".").removesuffix("'s").removesuffix("s") + "q")
