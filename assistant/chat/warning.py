"""Chooses the facts that an exchange could go against, and makes the app's own warnings from them."""

from collections.abc import Iterable

from assistant.attributes import RELATIONS
from assistant.classifiers import request_kinds, tagger
from assistant.hazards import conflicts
from assistant.hazards.conflicts import Conflict
from assistant.language import english
from assistant.language.text import blanked
from assistant.language.words import commonness, terms
from assistant.store.records import Fact, Message
from assistant.store.store import Store
from assistant.store.visibility import MEMORY
from models.protocols import Encoders

# These subjects' allergies count only when they are mentioned. The family's always count.
_OUTSIDE_THE_FAMILY = ("ex", "friend", "neighbour", "colleague", "contact", "pet")
_NAME_WHAT_TO_AVOID = ("allergy", "danger", "diet", "condition")
_TOLD = 0.9
_AN_EVERYDAY_WORD = 3.0  # on the Zipf scale
_MOST_LIMITS = 5
_MAY_BE_CONSUMED = 0.1  # It is low, as a missed allergy costs more than a needless warning.


def found_in(store: Store, encoders: Encoders, request: str, earlier: str, reply: str = "") -> list[Conflict]:
    """The conflicts of a request, or of its reply, with what is known. `earlier` is the user's message before."""
    facts = risks(store, encoders, request, f"{earlier} {reply}")
    if not (found := conflicts.conflicts_in([request, reply], facts)) or not encoders.is_complete:
        return found
    consuming = request_kinds.is_about_consuming(request, encoders, earlier)
    # The answer to "What am I allergic to?" has to name the allergen, so it gets no warning.
    if consuming < 0.5 and request_kinds.kind_of(request, encoders, earlier) == "detail":
        return []
    # Restating an allergy is no request for the allergen, so such claims are blanked. A bare word is no claim.
    claims = [each for each in tagger.read_one(request, encoders).claims if each.values != (each.span,)]
    told = [each.span for each in claims if each.attribute in _NAME_WHAT_TO_AVOID and each.probability >= _TOLD]
    found = conflicts.conflicts_in([blanked(request, told), reply], facts)
    if max(consuming, request_kinds.is_about_consuming(reply, encoders) if reply else 0) >= _MAY_BE_CONSUMED:
        return found
    # "Cookies" and "Turkey" need not be food, but "laksa" has no other meaning.
    return [each for each in found if not conflicts.is_about_food(each.fact) or not all(map(_is_everyday, each.things))]


def limits_on(store: Store, encoders: Encoders, request: str, earlier: str) -> list[str]:
    """Returns the limits, such as allergies, on a request for something to eat or take. Empty for other requests."""
    facts = risks(store, encoders, request, earlier) if encoders.is_complete else []
    if not facts or request_kinds.is_about_consuming(request, encoders, earlier) < 0.5:
        return []
    return list(filter(None, map(conflicts.limit_set_by, facts)))[:_MOST_LIMITS]


def under(store: Store, request: Message, reply: str, fact_ids: Iterable[int]) -> list[str]:
    """The warnings under a reply, from the facts that it was given and those that its request taught.

    They are made afresh each time, so an edit or an erasure reaches them.
    """
    taught = store.facts.spans_in([request.id]) if (request.chat_id or 0) > 0 else []
    told = [each for each in taught if each.fact.attribute in conflicts.ATTRIBUTES and not each.fact.ended]
    asked = blanked(request.text, [each.span for each in told])
    given = [fact for fact in store.facts.by_id(fact_ids, MEMORY).values() if fact not in (each.fact for each in told)]
    # The reply to news of an allergy is bound to name it, so there only the request counts.
    found = conflicts.conflicts_in([asked, reply], given) + conflicts.conflicts_in(
        [asked], (each.fact for each in told)
    )
    return list({(each.reasons, each.fact.subject_id): each.warning for each in found}.values())


def risks(store: Store, encoders: Encoders, request: str, around: str) -> list[Fact]:
    """Returns the facts on dangers to the user and any subject mentioned, and the family's allergies and diets.

    `around` is what else was said in the exchange.
    """
    facts = store.facts.with_attributes(conflicts.ATTRIBUTES, MEMORY) + store.facts.untagged_dangers()
    facts += filter(conflicts.limit_set_by, store.facts.with_attributes(conflicts.IN_PASSING, MEMORY))
    said = f"{around} {request}"
    subjects, words = store.subjects.by_id() if facts else {}, terms(said)
    if subjects and encoders.is_complete:  # "Sis" and "papà" name a relation in other words.
        words |= terms(" ".join(person.relation for person in tagger.read_one(request, encoders).people))

    def counts(fact: Fact) -> bool:
        subject = subjects.get(fact.subject_id or 0)
        if not subject or words & terms(" ".join([*subject.spellings, subject.relation, subject.word])):
            return True
        is_family = RELATIONS.get(subject.relation) not in _OUTSIDE_THE_FAMILY
        return is_family and (conflicts.is_about_food(fact) or english.speaks_of_another(said))

    return list(filter(counts, facts))


def _is_everyday(phrase: str) -> bool:
    return commonness(phrase) >= _AN_EVERYDAY_WORD
