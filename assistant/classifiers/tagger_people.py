"""Follows the tagger's pointers, to find who the people in a message are and whom each claim is about."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from assistant.attributes import RELATIONS
from assistant.classifiers.tagger_heads import LABELS
from assistant.classifiers.tagger_spans import Marked, Tokens
from assistant.language.sentences import sentences
from assistant.language.text import Span, overlaps
from models.protocols import EARLIER, MESSAGE

_SURE, _CONCEIVABLE, _SURE_OF_THE_RELATION = 0.9, 0.02, 0.8


@dataclass(frozen=True)
class Person:
    """A person or a pet, as mentioned in one turn."""

    name: str = ""
    relation: str = ""  # One of RELATIONS.
    word: str = ""  # The user's own word for it. Empty where it is one word for several people, such as "kids".
    owner: "Person | None" = None  # Whose relation they are, if not the user's.
    probability: float = field(default=1.0, compare=False)
    span: Span | None = field(default=None, compare=False)  # Of their name, or that word, if the message has it.

    is_inferred: bool = field(default=False, compare=False)  # No one sentence has both their name and relation.

    @property
    def label(self) -> str:
        return self.name or (f"{self.owner.label}'s {self.word}" if self.owner else self.word)


UNKNOWN = Person()  # A "she" or "he" for whom this turn has no name.


class People:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        mentions = [each for part in (EARLIER, MESSAGE) for each in tokens.spans("mention", part=part)]
        names = [each for each in mentions if each.kind == "name"]
        self._relations = [each for each in mentions if each.kind == "relation"]
        self._role_of = {name.tokens[0]: self._role(name) for name in names}
        self._names, self._mentions = names, mentions
        self._persons = [self._person(mention) for mention in mentions]
        self.all = list(dict.fromkeys(each for each in self._persons if each.span))
        self.earlier = [each for each in dict.fromkeys(self._persons) if each not in self.all]

    def subject_of(self, claim: Sequence[int]) -> tuple[Person | None, float]:
        """The subject of a claim's tokens (None for the user), and its probability."""
        pointing = self._tokens.pointing("subject", claim)
        shares: dict[Person | None, float] = defaultdict(float, {None: float(pointing[0])})
        for mention, person in reversed(list(zip(self._mentions, self._persons, strict=True))):
            shares[person] += float(pointing[mention.tokens].sum())
        # UNKNOWN gets the last token (an unnamed "she" or "he") and any token that may be an untagged mention.
        unclaimed = pointing * (1 - self._tokens.probabilities("mention")[:, 0])
        unclaimed[[0, *(at for mention in self._mentions for at in mention.tokens)]] = 0
        shares[UNKNOWN] = float(pointing[-1] + unclaimed[:-1].sum())
        total = sum(shares.values()) or 1
        shares = {person: share / total for person, share in shares.items()}
        subject, share = max(shares.items(), key=lambda item: item[1])
        # If the pointer is unsure, the subject is whoever is mentioned at the claim's start or just before it.
        for mention, opener in zip(self._mentions, self._persons, strict=True):
            opens = mention.part == MESSAGE and mention.tokens[0] <= claim[0] <= mention.tokens[-1] + 1
            if opens and share < _SURE and shares[opener] >= _CONCEIVABLE:
                return opener, _SURE
        return subject, share

    def _role(self, name: Marked) -> Marked | None:
        """The word for this person's relation: the one just before their name, or else the one that it points at."""
        return self._just_before(name) or self._target("role", name, self._relations)

    def _just_before(self, name: Marked) -> Marked | None:
        return next((each for each in self._relations if each.tokens[-1] + 1 == name.tokens[0]), None)

    def _person(self, mention: Marked, *, with_owner: bool = True) -> Person:
        words, role = self._tokens.words, mention
        if mention.kind == "relation":
            holders = self._holders_of(mention)
            name = holders[-1] if len({words(each).casefold() for each in holders}) == 1 else None
        else:
            name = mention
            roles = [self._role_of[each.tokens[0]] for each in [name, *self._names] if words(each) == words(name)]
            if not (known := next(filter(None, roles), None)):
                return Person(_capitalised(words(name)), probability=name.probability, span=_in_message(name))
            role = known
        kinds = self._tokens.probabilities("relation")[role.tokens].mean(0)
        relation = LABELS["relation"][kinds.argmax()]
        if kinds.max() < _SURE_OF_THE_RELATION:  # Use the broader relation: a boss is also a colleague.
            relation = RELATIONS[relation]
        person = Person("", relation, words(role), None, role.probability, _in_message(role))
        if with_owner and (owner := self._target("owner", role, self._mentions)):
            other = self._person(owner, with_owner=False)
            person = replace(person, owner=other if not name or other.name != _capitalised(words(name)) else None)
        if not name:
            return person
        is_shared = len({words(each).casefold() for each in self._holders_of(role)}) > 1
        linked = max(
            1 if self._just_before(each) else float(self._tokens.pointing("role", each.tokens)[role.tokens].sum())
            for each in [name, *self._holders_of(role)]
            if words(each) == words(name)
        )
        return replace(
            person,
            name=_capitalised(words(name)),
            word="" if is_shared else person.word,
            probability=min(person.probability, name.probability, max(0.5, linked)),
            span=_in_message(name) or person.span,
            is_inferred=not any(self._are_together(each, role) for each in self._names if words(each) == words(name)),
        )

    def _are_together(self, name: Marked, role: Marked) -> bool:
        return name.part == role.part and any(
            overlaps(name.span, [span]) and overlaps(role.span, [span])
            for span in sentences(self._tokens.texts[name.part])
        )

    def _holders_of(self, role: Marked) -> list[Marked]:
        return [name for name in self._names if self._role_of[name.tokens[0]] == role]

    def _target(self, pointer: str, source: Marked, among: list[Marked]) -> Marked | None:
        pointing = self._tokens.pointing(pointer, source.tokens)
        shares = [(float(pointing[each.tokens].sum()), each) for each in among if each != source]
        return max(shares)[1] if sum(share for share, _ in shares) > 0.5 else None


def _in_message(mention: Marked) -> Span | None:
    return mention.span if mention.part == MESSAGE else None


def _capitalised(name: str) -> str:
    return name.title() if name.islower() else name
