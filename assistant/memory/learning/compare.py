"""Compares a fact with its neighbours, and proposes links. What a link does is for `resolve` to say."""

from collections.abc import Sequence
from threading import Event

from assistant.attributes import RELATION, RELATIONS, attribute_named
from assistant.classifiers import tagger
from assistant.language import english
from assistant.language.prompts import with_examples
from assistant.language.words import terms, words
from assistant.memory.resolve import SURE
from assistant.store.records import Fact, Link
from assistant.store.store import Store
from assistant.store.visibility import OWN_CHAT
from models.protocols import ChatModel, Encoders, Vectors

_NEAREST, _COMPARED = 16, 4
_RELATED = 0.66  # Below this cosine, facts with different attributes are not worth comparing.
_DUPLICATE = 0.8
_WORTH_ASKING = 0.2  # The probability of an update.
_ONLY_A_DOUBT, _PLAIN = SURE - 0.01, 0.9

_INSTRUCTION = (
    "One person said two things on different days. Answer 'changed' if the later one gives a new value for the very "
    "same thing, or ends it, so that the earlier one is out of date. Answer 'both' if both can still be true."
)
_EXAMPLES = {
    "Earlier: I've knitted 4 hats this winter.\nLater: That makes 9 hats that I have knitted this winter.": "changed",
    "Earlier: Chess club on mondays\nLater: Hockey is fridays now": "both",
    "Earlier: Im a nurse\nLater: Work at the royal infirmary": "both",
    "Earlier: I keep my passport in the desk.\nLater: My passport is in the safe, with my will.": "changed",
}
_GRAMMAR = r'root ::= "{\"answer\":\"" ("changed" | "both") "\"}"'
_SCHEMA = {
    "type": "object",
    "properties": {"answer": {"enum": ["changed", "both"]}},
    "required": ["answer"],
    "additionalProperties": False,
}


def neighbours(store: Store, fact: Fact, vector: Vectors) -> list[Fact]:
    """The few facts about the same subject that this one may repeat, replace or be replaced by."""
    alike = store.facts.with_attribute(fact.subject_id, fact.attribute, _NEAREST)
    ids = {*store.fact_index.nearest(vector, _NEAREST), *(other.id for other in alike)}
    ids |= store.facts.keyword_scores(words(fact.value)[:8], _NEAREST).keys() if fact.value else set()
    vectors, ranked = store.fact_index.vectors(ids), []
    for other in store.facts.by_id(vectors, OWN_CHAT).values():
        held_then = not other.ended or fact.said_at < (other.valid_until or 0)
        if other.subject_id == fact.subject_id and other.id != fact.id and held_then and not other.derived:
            cosine, is_kin = float(vectors[other.id] @ vector), other.attribute == fact.attribute
            if is_kin or cosine >= _RELATED or _names(other, fact.value):
                ranked.append(
                    (not (is_kin and attribute_named(fact.attribute).single), -cosine - 0.05 * is_kin, other.id, other)
                )
    return [other for *_, other in sorted(ranked)[:_COMPARED]]


def verdicts_on(fact: Fact, others: Sequence[Fact], encoders: Encoders) -> list[tuple[Fact, dict[str, float]]]:
    pairs = [in_order(other, fact) for other in others]
    verdicts = tagger.compare([(earlier.text, later.text) for earlier, later in pairs], encoders) if pairs else []
    return list(zip(others, verdicts, strict=True))


def in_order(first: Fact, second: Fact) -> tuple[Fact, Fact]:
    return (first, second) if first.said_at <= second.said_at else (second, first)


def repeats(fact: Fact, known: Fact, verdict: dict[str, float]) -> bool:
    """True if `fact` says what `known` says, and adds no name, figure or danger."""
    days = {day[:7] if day.endswith("-01") else day for day in (fact.event_date, known.event_date) if day}
    if len(days) > 1 and not max(days).startswith(min(days)):  # "I ran a marathon yesterday", in two years.
        return False
    if words(fact.text) == words(known.text):
        return True
    if (fact.change == "ends") != (known.change == "ends"):
        return False
    if (
        _names(known, fact.text, wholly=True)
        and fact.category in (known.category, "safety")
        and verdict["update"] < SURE
    ):
        return not fact.is_vital or known.category in ("safety", "health")  # "My asthma", after "I have asthma".
    if fact.is_vital and not known.is_vital:
        return False
    if fact.attribute == known.attribute == RELATION:
        return fact.relation in (known.relation, RELATIONS.get(known.relation))
    adds_nothing = _names(known, fact.value or fact.text, wholly=True) and english.amounts(
        fact.text
    ) <= english.amounts(known.text)
    has_its_value = fact.attribute == known.attribute and terms(fact.value) == terms(known.value)
    return adds_nothing and (
        verdict["duplicate"] >= _DUPLICATE
        or (has_its_value and verdict["update"] < SURE and _holds_little_more(fact, known))
    )


def links_for(fact: Fact, verdicts: Sequence[tuple[Fact, dict[str, float]]]) -> list[Link]:
    """The links that the tagger's verdicts suggest between a fact and its neighbours, the most certain first."""
    links = [_link(*in_order(other, fact), verdict["update"]) for other, verdict in verdicts]
    ranked = sorted((link for link in links if link.certainty >= _WORTH_ASKING), key=lambda link: -link.certainty)
    if attribute_named(fact.attribute).single:
        return ranked
    # For a multi-valued attribute, such as hobbies, a new fact replaces at most one earlier fact.
    to_it = [link for link in ranked if link.later_id == fact.id]
    return [link for link in ranked if link not in to_it[1:]]


def _link(earlier: Fact, later: Fact, update: float) -> Link:
    certainty = (
        _certainty_of_an_ending(earlier, later, update)
        if later.change == "ends"
        else _certainty_of_a_change(earlier, later, update)
    )
    kind = "conflicts" if certainty < SURE else "corrects" if later.change == "corrects" else "replaces"
    return Link(earlier.id, later.id, kind, "tagger", certainty, later.said_at)


def _certainty_of_an_ending(earlier: Fact, later: Fact, update: float) -> float:
    """The certainty that `later` ends `earlier`, from the tagger's probability `update` and the values named."""
    if earlier.change == "ends":
        return 0
    if not _names(earlier, later.value):
        return min(update, _ONLY_A_DOUBT) if earlier.attribute == later.attribute else 0
    if earlier.attribute == later.attribute:
        update = max(update, _PLAIN)
    several = earlier.value.split(", ")
    return update if len(several) == 1 or all(_names(later, each) for each in several) else min(update, _ONLY_A_DOUBT)


def _certainty_of_a_change(earlier: Fact, later: Fact, update: float) -> float:
    is_kin, is_announced = earlier.attribute == later.attribute, later.change != "states"
    if is_kin and attribute_named(later.attribute).single and earlier.change != "ends":
        is_more_exact = terms(earlier.value) & terms(later.value)  # "Leeds", and then "north Leeds".
        return update if is_more_exact else max(update, _WORTH_ASKING)
    if not is_kin and any(each.valid_until and not each.ended for each in (earlier, later)):
        return 0  # A week in Oslo does not end living in Leeds.
    if not is_announced:
        return update if is_kin and update >= _PLAIN else 0
    return (
        update if is_kin or terms(earlier.text) & terms(later.text) - terms(later.subject) else update * _ONLY_A_DOUBT
    )


def second_opinion(link: Link, earlier: Fact, later: Fact, model: ChatModel, cancel: Event) -> Link | None:
    """The chat model's link for the same two facts, or None if its answer settles nothing."""
    examples = {asked: {"answer": answer} for asked, answer in _EXAMPLES.items()}
    prompt = with_examples(_INSTRUCTION, examples, f"Earlier: {earlier.text}\nLater: {later.text}")
    answer = words(model.complete(prompt, _GRAMMAR, 12, cancel, _SCHEMA))
    if answer == ["answer", "changed"]:
        if link.kind == "conflicts" and earlier.attribute != later.attribute:
            return None  # A 3B model says "changed" of unrelated facts too, so the user is still asked.
        kind = "corrects" if later.change == "corrects" else "replaces"
        return link._replace(kind=kind, decided_by="chat model", certainty=(1 + link.certainty) / 2)
    if answer == ["answer", "both"]:  # The user is asked only if the tagger and the chat model disagree.
        return link._replace(kind="coexists" if link.kind == "conflicts" else "conflicts", decided_by="chat model")
    return None


def _names(fact: Fact, value: str, *, wholly: bool = False) -> bool:
    wanted, present = terms(value), terms(fact.text)
    return bool(wanted) and (wanted <= present if wholly else bool(wanted & present))


def _holds_little_more(fact: Fact, known: Fact) -> bool:
    return len(terms(fact.text) - terms(known.text)) <= 2
