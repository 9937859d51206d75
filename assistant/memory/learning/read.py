"""Reads a message into notes: with the tagger alone, or with the chat model's notes as a second opinion."""

import re
from dataclasses import dataclass, field, replace
from functools import reduce

from assistant.attributes import VITAL
from assistant.classifiers import tagger
from assistant.classifiers.tagger import Claim, Tags
from assistant.classifiers.tagger_heads import EVENT
from assistant.classifiers.tagger_people import UNKNOWN
from assistant.language.sentences import sentences
from assistant.language.text import MAX_STATEMENT, Span, is_damaged, overlaps
from assistant.language.words import content_words
from assistant.memory.learning import diary_notes, notes
from assistant.memory.learning.diary_notes import DiaryNote
from assistant.memory.learning.notes import FactNote
from assistant.memory.learning.written import Written
from assistant.store.log import Log
from assistant.store.records import Message
from assistant.store.visibility import OWN_CHAT
from models.protocols import Encoders, Turn

LIKELY = 0.6  # The tagger's probability from which a note is kept, whatever the chat model says.
_CONCEIVABLE = 0.15  # Below this probability there is nothing to note, whatever the chat model says.
_MAY_BE_VITAL = 0.05
_SURE_OF_THE_SUBJECT = 0.9
_STANDS_ALONE = 2  # words that carry meaning
_WIDENED_BY = 60  # characters
_MARKDOWN_QUOTE = re.compile(r"(?ms)```.*?(?:```|\Z)|^ *>[^\n]*")
_LOOKS_BACK = 3  # earlier messages searched to resolve a "she" or "he"


@dataclass(frozen=True)
class Notes:
    facts: list[FactNote] = field(default_factory=list)
    diary: list[DiaryNote] = field(default_factory=list)


def turn_of(log: Log, message: Message) -> Turn:
    reply, earlier = (log.previous(message, role, OWN_CHAT) for role in ("assistant", "user"))
    answered = reply.text if reply and (not earlier or earlier.id < reply.id) else ""
    return Turn(message.text, earlier.text if earlier else "", answered)


def tags_of(log: Log, message: Message, encoders: Encoders) -> Tags:
    """Tags a message. A claim about an unnamed "she" or "he" is read again after earlier messages."""
    turn = turn_of(log, message)
    (tags,) = tagger.read([turn], encoders)
    earlier = log.previous(message, "user", OWN_CHAT)
    for _ in range(_LOOKS_BACK):
        earlier = log.previous(earlier, "user", OWN_CHAT) if earlier else None
        if not earlier or all(claim.person != UNKNOWN for claim in tags.claims):
            break
        (again,) = tagger.read([turn._replace(earlier=earlier.text)], encoders)
        tags = replace(tags, claims=[_with_subject_from(again, claim) for claim in tags.claims])
    return tags


def has_something_to_note(tags: Tags) -> bool:
    return bool(tags.noteworthy.max(initial=0) >= _CONCEIVABLE)


def leaves_a_doubt(tags: Tags) -> bool:
    """False if the chat model's notes could change nothing, so that it need not be asked."""
    unsettled = tags.noteworthy.copy()
    for span in [*(each.span for each in tags.slots), *(each.span for each in tags.claims if _is_settled(each))]:
        unsettled[slice(*span)] = 0
    return not all(map(_is_settled, tags.claims)) or bool(unsettled.max(initial=0) >= LIKELY)


def by_tagger(tags: Tags, message: Message, least: float = LIKELY) -> Notes:
    """The notes whose probability is at least `least`."""
    return _notes([claim for claim in tags.claims if _probability(claim) >= least], tags, message)


def before_the_chat_model(tags: Tags, message: Message) -> Notes:
    """The tagger's likely notes, but for those whose subject the chat model may yet change."""
    sure = [claim for claim in tags.claims if claim.subject_probability >= _SURE_OF_THE_SUBJECT]
    return _notes([claim for claim in sure if _probability(claim) >= LIKELY], tags, message)


def by_both(tags: Tags, written: Written, message: Message) -> Notes:
    """The tagger's likely notes, with its doubtful ones that the chat model wrote too.

    The model's silence removes nothing: a 3B model passes over facts that are told in a hurry.
    """
    claims = []
    for claim in tags.claims:
        notes_on_it = [note for note in written.facts if overlaps(claim.span, [note.span])]
        agreed = reduce(_agreed, notes_on_it, claim) if claim.attribute != EVENT else claim
        is_confirmed = notes_on_it and claim.values and claim.probability >= _CONCEIVABLE
        if _probability(agreed) >= LIKELY or (
            is_confirmed and agreed.subject_probability >= LIKELY and agreed.person != UNKNOWN
        ):
            claims.append(agreed)
    found, stated = _notes(claims, tags, message), [claim.span for claim in claims if claim.attribute != EVENT]
    diary = [note for note in written.diary if _is_conceivable(note.span, tags) and not overlaps(note.span, stated)]
    return Notes(found.facts, found.diary + diary)


def _is_settled(claim: Claim) -> bool:
    """True if the claim will be kept as it is, or dropped, whatever the chat model writes."""
    if claim.probability < LIKELY:
        return claim.probability < _CONCEIVABLE or not claim.values
    return claim.person != UNKNOWN and claim.subject_probability >= _SURE_OF_THE_SUBJECT and not _may_be_vital(claim)


def _may_be_vital(claim: Claim) -> bool:
    """True if the tagger filed it as harmless, but with some doubt."""
    is_harmless = claim.attribute not in (*VITAL, EVENT)
    return is_harmless and sum(claim.attributes.get(name, 0) for name in VITAL) >= _MAY_BE_VITAL


def _notes(claims: list[Claim], tags: Tags, message: Message) -> Notes:
    quoted = [block.span() for block in _MARKDOWN_QUOTE.finditer(message.text)]
    whole = filter(None, (_made_whole(claim, message.text) for claim in claims))
    claims = [
        claim for claim in whole if _is_usable(message.text[slice(*claim.span)]) and not overlaps(claim.span, quoted)
    ]
    introduced = (notes.relation_note(person, tags, message) for person in tags.people if person.probability >= LIKELY)
    facts = [notes.fact_note(claim, tags, message) for claim in claims if claim.attribute != EVENT]
    events = [diary_notes.event_note(claim, tags, message) for claim in claims if claim.attribute == EVENT]
    changes = [
        note
        for note in diary_notes.list_notes(tags, message)
        if _is_usable(note.item) and not overlaps(note.span, quoted)
    ]
    return Notes([*filter(None, introduced), *facts], [*events, *changes])


def _made_whole(claim: Claim, text: str) -> Claim | None:
    """The claim, or None if it is a fragment. A vital fragment is too costly to drop, so it is extended backwards."""
    if (claim.values or claim.is_an_event) and content_words(text[slice(*claim.span)]):
        return claim
    if claim.attribute not in VITAL:
        return claim if len(content_words(text[slice(*claim.span)])) >= _STANDS_ALONE else None
    start = min(
        (begin for begin, _ in sentences(text) if 0 <= claim.span[0] - begin <= _WIDENED_BY), default=claim.span[0]
    )
    return replace(claim, span=(start, claim.span[1]))


def _probability(claim: Claim) -> float:
    """The probability that the claim is real and has the right subject."""
    if claim.is_an_event:  # The log does not say whose an event is.
        return claim.probability
    return 0 if claim.person == UNKNOWN else min(claim.probability, claim.subject_probability)


def _agreed(claim: Claim, note: Claim) -> Claim:
    """The tagger's claim, updated by the chat model's note on the same words: a vital attribute, or the subject."""
    if note.attribute in VITAL and _may_be_vital(claim):
        claim = replace(claim, attribute=note.attribute)
    # The chat model says "me" whenever it is unsure, so "me" can confirm a subject but not change it.
    is_open = claim.person == UNKNOWN or claim.subject_probability < _SURE_OF_THE_SUBJECT
    names_someone = is_open and note.person and note.person != UNKNOWN
    return (
        replace(claim, person=note.person, subject_probability=1)
        if names_someone or note.person == claim.person
        else claim
    )


def _is_conceivable(span: Span, tags: Tags) -> bool:
    return bool(tags.noteworthy[slice(*span)].mean() >= _CONCEIVABLE) and not overlaps(span, tags.other_voices)


def _is_usable(words: str) -> bool:
    return len(words) <= MAX_STATEMENT and not is_damaged(words)


def _with_subject_from(tags: Tags, claim: Claim) -> Claim:
    for other in tags.claims if claim.person == UNKNOWN else []:
        if other.person and overlaps(other.span, [claim.span]):
            return replace(claim, person=other.person, subject_probability=other.subject_probability)
    return claim
