"""Adds events up. Units of one dimension are converted, and each currency is kept apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import fsum

from assistant.event_kinds import PAID_FOR
from assistant.language import amounts
from assistant.language.amounts import CURRENCIES
from assistant.language.days import Period
from assistant.language.english.dates import whole_period
from assistant.language.periods import week_of
from assistant.store.events import LoggedEvent


@dataclass(frozen=True)
class Total:
    """The events that have an amount in one dimension, with those amounts in one unit."""

    unit: str
    is_money: bool
    events: list[LoggedEvent]
    numbers: list[float]

    @property
    def sum(self) -> float:
        return fsum(self.numbers)

    def written(self, number: float | None = None) -> str:
        """Formats the sum, or `number`, in this total's unit."""
        return amounts.written(self.sum if number is None else number, self.unit, is_money=self.is_money)

    def within(self, period: Period) -> "Total":
        first, last = period.first.isoformat(), period.last.isoformat()
        kept = [at for at, event in enumerate(self.events) if event.day and first <= event.day <= last]
        return Total(self.unit, self.is_money, [self.events[at] for at in kept], [self.numbers[at] for at in kept])


def totals_of(events: Sequence[LoggedEvent], currency: str = "", wanted_unit: str = "") -> list[Total]:
    """One total per dimension, the one with most events first. `currency` is the fallback for money with no unit."""
    counts = Counter(event.unit for event in events if event.amount is not None and event.unit)
    currency = next((unit for unit, _ in counts.most_common() if unit in CURRENCIES), currency)
    by_kind = {
        kind: unit
        for (kind, unit), _ in Counter((each.kind, each.unit) for each in events if each.unit).most_common()[::-1]
    }
    measured: dict[tuple[str, bool], list[tuple[LoggedEvent, float]]] = defaultdict(list)
    for event in events:
        if event.amount is not None:
            is_money = event.unit in CURRENCIES or (not event.unit and event.kind in PAID_FOR)
            unit = event.unit or (currency if is_money else by_kind.get(event.kind, ""))
            measured[unit, is_money or unit in CURRENCIES].append((event, event.amount))
        if event.minutes is not None:
            measured["min", False].append((event, event.minutes))
    totals: dict[tuple[str, bool], Total] = {}
    for (unit, is_money), pairs in sorted(measured.items(), key=lambda item: -len(item[1])):
        dimension = amounts.dimension_of(unit)
        shown = wanted_unit if wanted_unit and amounts.dimension_of(wanted_unit) == dimension else unit
        total = totals.setdefault((dimension, is_money), Total(shown, is_money, [], []))
        factor = amounts.converted(1, unit, total.unit)
        total.events.extend(event for event, _ in pairs)
        total.numbers.extend(number * factor for _, number in pairs)
    return sorted(totals.values(), key=lambda total: -len(total.events))


def periods_in(whole: Period, unit: str, week_start: int) -> list[Period]:
    """The days, weeks, months or years that overlap `whole`, in order."""
    periods, day = [], whole.first
    while day <= whole.last:
        periods.append(period_around(day, unit, week_start))
        day = periods[-1].last + timedelta(days=1)
    return periods


def period_around(day: date, unit: str, week_start: int) -> Period:
    return week_of(day, week_start) if unit == "week" else Period(*whole_period(unit, day))


def written_amount(event: LoggedEvent) -> str:
    parts = (
        [amounts.written(event.amount, event.unit, is_money=event.kind in PAID_FOR)] if event.amount is not None else []
    )
    return " in ".join(parts + ([amounts.written(event.minutes, "min")] if event.minutes is not None else []))
