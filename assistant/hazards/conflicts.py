"""Works out what a fact rules out, finds that in a request or a reply, and words the warning."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from assistant.hazards.table import Hazard, Mention, hazards, mentions
from assistant.store.records import Fact

ATTRIBUTES = ("allergy", "danger", "medicine", "diet", "condition")
# "Doing chemo until August" is filed as a plan, and "is 4 months old" as an age. A condition counts in those too.
IN_PASSING = ("plan", "history", "age", "skill", "other")
_MOST_NAMED = 3  # things in one warning
_MENTIONS = "this mentions"
_LONGEST_READ = 20_000  # characters
# "No peanuts" and "a peanut allergy" name a thing without offering it.
_ABSENT_AFTER = re.compile(r"(?i)\b(?:no|without|avoid|avoiding|allergic to|allergy to|intolerant to) (?:\w+ or )?$")
_ABSENT_BEFORE = re.compile(r"(?i)[ -](?:free|allerg\w+|intoleran\w+)\b")


@dataclass(frozen=True)
class Conflict:
    fact: Fact
    reasons: tuple[str, ...]
    things: tuple[str, ...]  # The words in the text that conflict with the fact.

    @property
    def warning(self) -> str:
        return f"Take care: {'; '.join(self.reasons)}. You told me: “{self.fact.text.rstrip('.')}”."


def conflicts_in(texts: Sequence[str], facts: Iterable[Fact]) -> list[Conflict]:
    """One Conflict for each fact that rules out something in the texts."""
    rules = [(fact, ruled_out) for fact in facts if (ruled_out := _ruled_out_by(fact))]
    if not rules:
        return []
    text = "\n".join(each[:_LONGEST_READ] for each in texts)
    unlisted = {hazard for _, ruled_out in rules for hazard in ruled_out if hazard.id not in hazards()}
    offered, found = _offered(text, mentions(text, unlisted)), []
    for fact, ruled_out in rules:
        reasons = {
            text[slice(*each.span)].casefold(): _reason(text[slice(*each.span)], each, ruled_out[each.hazard])
            for each in offered
            if each.hazard in ruled_out
        }
        # Drop the bare "this mentions" reasons if another reason explains the conflict.
        reasons = {words: each for words, each in reasons.items() if not each.startswith(_MENTIONS)} or reasons
        if reasons:
            found.append(Conflict(fact, tuple(reasons.values())[:_MOST_NAMED], tuple(reasons)[:_MOST_NAMED]))
    return found


def limit_set_by(fact: Fact) -> str:
    """The fact with the chief things that it rules out, such as "I take warfarin (no alcohol, aspirin).", or ""."""
    ruled_out = _ruled_out_by(fact)
    in_order = [each for each in hazards().values() if ruled_out.get(each)]
    labels = [
        each.label for kind in ("drug", "substance") for each in [e for e in in_order if e.kind == kind][:_MOST_NAMED]
    ]
    return f"{fact.text.rstrip('.')}{f' (no {_listed(labels)})' * bool(labels)}." if ruled_out else ""


def _listed(labels: list[str]) -> str:
    return ", ".join(re.sub("^an? ", "", label) for label in labels)


def is_about_food(fact: Fact) -> bool:
    """True for an allergy, a diet or an untagged fact: these matter for any meal that the person may share."""
    is_a_reaction = fact.attribute == "danger" and _is_a_reaction(mentions(fact.text))
    return not fact.tagged or fact.attribute in ("allergy", "diet") or is_a_reaction


def _ruled_out_by(fact: Fact) -> dict[Hazard, Hazard | None]:
    """Maps each hazard that the fact rules out to its cause: a drug, diet or condition, or None for an allergy."""
    attribute = fact.attribute if fact.tagged else "allergy" if fact.category == "safety" else ""
    if attribute not in ATTRIBUTES + IN_PASSING or fact.change == "ends":
        return {}
    table, told = hazards(), mentions(fact.text)
    named = [each.hazard for each in told if each.role == "names"]
    ruled_out: dict[Hazard, Hazard | None] = {
        table[name]: cause for cause in named if cause.kind in ("diet", "condition") for name in cause.avoids
    }
    if attribute in IN_PASSING:
        return ruled_out
    is_an_allergy = attribute == "allergy" or (attribute == "danger" and _is_a_reaction(told))
    # A vegetarian who "eats fish" has not ruled it out, but "my toddler doesn't eat egg" names no diet at all.
    if is_an_allergy or (attribute == "diet" and all(each.kind != "diet" for each in named)):
        # "Gluten free" names gluten too.
        things = [each.hazard for each in told if each.role != "found_in" and each.hazard.kind in ("substance", "drug")]
        members = [table[name] for thing in things if thing.kind == "substance" for name in thing.avoids]
        ruled_out |= dict.fromkeys([*things, *members, *(_unlisted(fact) if attribute == "allergy" else [])])
    if attribute not in ("allergy", "diet"):
        for drug in (each.hazard for each in told if each.role != "unless" and each.hazard.kind == "drug"):
            clashing = [each for each in table.values() if each.id in drug.avoids or drug.id in each.avoids]
            ruled_out |= {each: drug for each in clashing if each.kind != "condition" and each != drug}
    return ruled_out


def _is_a_reaction(told: list[Mention]) -> bool:
    """True if a substance is named. Such a danger, like "egg anaphylaxis", is treated as an allergy."""
    return any(each.role == "names" and each.hazard.kind == "substance" for each in told)


def _unlisted(fact: Fact) -> list[Hazard]:
    """The allergens of a fact that are in no table, such as kiwi."""
    values = [
        value for value in fact.value.split(", ") if value and not any(m.role == "names" for m in mentions(value))
    ]
    return [Hazard(f"told: {value}", "substance", value, [value, value.removesuffix("s")]) for value in values]


def _offered(text: str, found: list[Mention]) -> list[Mention]:
    """The mentions, except those said to be absent, as in "no egg", "gluten-free pasta" or "vegan cheese"."""
    absent = {
        (name, each.span[1] + 1)
        for each in found
        for name in ([each.hazard.id] if each.role == "unless" else each.hazard.avoids * (each.hazard.kind == "diet"))
    }
    return [
        each
        for each in found
        if each.role != "unless" and (each.hazard.id, each.span[0]) not in absent
        if not _ABSENT_AFTER.search(text, max(0, each.span[0] - 40), each.span[0])
        if not _ABSENT_BEFORE.match(text, each.span[1])
    ]


def _reason(words: str, mention: Mention, cause: Hazard | None) -> str:
    contains = f"{words} often contains {mention.hazard.label}" if mention.role == "found_in" else ""
    if cause and cause.kind != "diet":
        return f"{f'{contains}, which' if contains else words} may not be safe with {cause.label}"
    return contains or f"{_MENTIONS} {words}"
