"""How memories fade."""

import math

from assistant.categories import NEVER_FADING
from assistant.store.records import DAY, Fact
from assistant.store.store import Store

FADED = 0.05
FADING = 0.5


def curve(age_days: float, half_life_days: float) -> float:
    return 0.5 ** (max(0.0, age_days) / half_life_days) if half_life_days else 1.0


def never_fades(fact: Fact) -> bool:
    return bool(fact.pinned) or fact.category in NEVER_FADING or fact.attribute == "medicine"


def strength(fact: Fact, now: float, half_life_days: float) -> float:
    """The fact's strength, which decays from 1 when last said or used. Each repeat or use lengthens its half-life."""
    if never_fades(fact):
        return 1.0
    return curve((now - fact.touched_at) / DAY, half_life_days * (1 + math.log1p(fact.reinforced)))


def strengths(store: Store, facts: list[Fact]) -> dict[int, float]:
    now, half_life = store.clock(), store.settings["decay.half_life_days"]
    return {fact.id: strength(fact, now, half_life) for fact in facts}
