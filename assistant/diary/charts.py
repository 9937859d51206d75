"""Chart data: totals and counts of logged events, by week or by month."""

from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta

from assistant.diary import log
from assistant.diary.questions import week_start
from assistant.diary.totals import Total, period_around, periods_in, totals_of
from assistant.event_kinds import KINDS, NOT_SPENT
from assistant.language.amounts import CURRENCIES
from assistant.language.days import Period, day_of
from assistant.store.store import Store
from assistant.store.visibility import SCREEN

_BARS = 12


@dataclass(frozen=True)
class Bar:
    first: date
    number: float
    written: str


@dataclass(frozen=True)
class Series:
    name: str
    bars: list[Bar]


def series_by(store: Store, unit: str) -> list[Series]:
    """Series for the last twelve weeks or months: all spending, and each event kind's totals and count."""
    today, first_weekday = day_of(store.clock()), week_start(store)
    back = relativedelta(weeks=_BARS - 1) if unit == "week" else relativedelta(months=_BARS - 1)
    whole = Period(period_around(today - back, unit, first_weekday).first, today)
    periods, currency = periods_in(whole, unit, first_weekday), store.events.usual_unit(CURRENCIES)
    events = [event for event in log.events_in(store, whole, SCREEN) if not event.struck]

    def series(name: str, total: Total) -> Series:
        sums = [total.within(period).sum for period in periods]
        bars = [Bar(period.first, number, total.written(number)) for period, number in zip(periods, sums, strict=True)]
        return Series(f"{name} ({total.unit})" if total.unit else name, bars)

    spent = totals_of([event for event in events if event.kind not in NOT_SPENT], currency)
    found = [series("All spending", total) for total in spent if total.is_money]
    for kind, name in KINDS.items():
        if own := [event for event in events if event.kind == kind]:
            totals = totals_of(own, currency) if kind != "measurement" else []  # Weights do not add up.
            found += [series(name, total) for total in [*totals, Total("times", False, own, [1.0] * len(own))]]
    return found
