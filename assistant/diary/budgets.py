"""Finds the budgets and targets that the user has stated, among their facts."""

import re
from dataclasses import dataclass

from assistant.diary.questions import LogQuery
from assistant.diary.wording import share_of
from assistant.event_kinds import KINDS
from assistant.language import amounts
from assistant.language.amounts import Amount
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import OWN_CHAT

_ATTRIBUTES = ("goal", "money", "measure", "routine", "plan")
_FIGURE = re.compile(r"(?i)[£$€₹]?\d[\d,.]*k?(?: ?(?!(?:a|per|each|every|on|for)\b)[^\W\d]+)?")
_PER = re.compile(r"(?i)(?:\b(?:a|per|each|every|this) |/ ?)(day|week|wk|month|mo|year)\b|\b(dai|week|month|year)ly\b")
_IS_AN_AIM = re.compile(r"(?i)budget|limit|cap\b|max|under|goal|target|aim")
_UNITS = {"dai": "day", "wk": "week", "mo": "month"}


@dataclass(frozen=True)
class Budget:
    fact: Fact
    amount: Amount
    per: str  # day, week, month or year; empty if it was not said


def stated_for(store: Store, query: LogQuery) -> list[Budget]:
    """The stated budgets and goals that match the query, oldest first, including replaced ones."""
    facts = [fact for fact in store.facts.with_attributes(_ATTRIBUTES, OWN_CHAT) if not fact.subject_id]
    facts = [fact for fact in facts if fact.status in ("current", "outdated") and fact.change != "ends"]
    aims = [fact for fact in facts if fact.attribute == "goal" or _IS_AN_AIM.search(fact.text)]
    names = [
        name
        for topic in query.topics
        for name in (topic.words, *(KINDS[kind] for kind in topic.kinds[:1] if len(topic.kinds) == 1))
    ]
    fitting = [fact for fact in aims if any(share_of(name, fact.text) >= 0.5 for name in names)]
    found = list(filter(None, map(_budget, sorted(fitting if names else aims, key=lambda fact: fact.said_at))))
    return found if names else [each for each in found if each.amount.unit in amounts.CURRENCIES | {""}][-1:]


def _budget(fact: Fact) -> Budget | None:
    figure, per = _FIGURE.search(fact.text), _PER.search(fact.text)
    amount = amounts.amount_in(figure[0], is_a_distance="run" in fact.text.lower()) if figure else None
    unit = (per[1] or per[2]).lower() if per else ""
    return Budget(fact, amount, _UNITS.get(unit, unit)) if amount else None
