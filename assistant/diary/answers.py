"""Works out the answer to a query on the log, and puts it in a plain sentence. No model takes part."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import groupby

from assistant.diary import budgets, log
from assistant.diary.budgets import Budget
from assistant.diary.questions import LogQuery
from assistant.diary.totals import Total, period_around, periods_in, totals_of, written_amount
from assistant.language import amounts, english
from assistant.language.days import Period, day_of, long_date
from assistant.language.text import counted, escaped
from assistant.store.events import LoggedEvent
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import MEMORY

Screen = Callable[[list[LoggedEvent]], list[LoggedEvent]]  # Filters out the events on a blocked topic.
_MOST_LISTED = 40


@dataclass(frozen=True)
class Answer:
    text: str
    events: list[LoggedEvent] = field(default_factory=list)  # Those that were counted.
    facts: list[Fact] = field(default_factory=list)


class Answerer:
    def __init__(self, store: Store, query: LogQuery, week_start: int, screen: Screen) -> None:
        self._store, self._query, self._week_start, self._screen = store, query, week_start, screen
        self._today, self._currency = day_of(store.clock()), store.events.usual_unit(amounts.CURRENCIES)
        self._period = query.periods[0] if query.periods else None
        self._subject = escaped(query.subject[:1].upper() + query.subject[1:]) or (
            "Spending" if query.wants_money else "All"
        )

    def answer(self) -> Answer | None:
        """The answer to the query, or None if the log has nothing on it, so that the rest of memory can be tried."""
        query = self._query
        if query.asks == "happened":
            return self._happened()
        if query.asks == "budget" and (stated := budgets.stated_for(self._store, query)):
            return self._against(stated)
        if not query.topics and query.asks in ("count", "last"):
            return None
        events = self._events(self._period)
        ever = events or self._events(None)
        if not ever or (query.asks == "total" and not self._totals(ever)):
            return None
        if query.unread_period:
            return Answer(f"Which days do you mean by “{escaped(query.unread_period)}”? Give me a date or a month.")
        if query.asks == "compare":
            return self._compared()
        if not events:
            return Answer(f"{self._heading(self._period)}: nothing is logged. {self._last(ever)}", ever[-1:])
        wordings = {"last": self._last, "count": self._count, "average": self._average, "peak": self._peak}
        wordings |= {"largest": self._extreme, "smallest": self._extreme}
        text = wordings.get(query.asks, self._total)(events)
        no_budget = " You haven't told me a budget for that." if query.asks == "budget" else ""
        return Answer(text + no_budget, events[-1:] if query.asks == "last" else events)

    def _events(self, period: Period | None) -> list[LoggedEvent]:
        events = self._query.chosen_from(log.events_in(self._store, period, MEMORY, self._query.fits))
        if not self._query.topics and self._query.asks != "happened":  # Only what has the amounts asked for.
            wanted = {event.id for total in self._totals(events) for event in total.events}
            events = [event for event in events if event.id in wanted]
        return self._screen(events)

    def _totals(self, events: Sequence[LoggedEvent]) -> list[Total]:
        """The events' totals, limited to the unit that the query asks for, or to money, where that applies."""
        query, totals = self._query, totals_of(events, self._currency, self._query.unit)
        if query.unit:
            return [each for each in totals if each.unit == query.unit] or totals * bool(query.topics)
        return [each for each in totals if each.is_money] if query.wants_money or not query.topics else totals

    def _heading(self, period: Period | None) -> str:
        return f"{self._subject}, {named(period)}" if period else f"{self._subject}, in all"

    def _sums(self, events: Sequence[LoggedEvent]) -> str:
        return " and ".join(f"**{total.written()}**" for total in self._totals(events))

    def _total(self, events: list[LoggedEvent]) -> str:
        with_a_figure = len({event.id for total in self._totals(events) for event in total.events})
        if not with_a_figure:
            return self._count(events)
        bare = f", and {len(events) - with_a_figure:,} more with no such figure" if with_a_figure < len(events) else ""
        entries = "1 entry" if with_a_figure == 1 else f"{with_a_figure:,} entries"
        return f"{self._heading(self._period)}: {self._sums(events)}, from {entries}{bare}. {self._last(events)}"

    def _count(self, events: list[LoggedEvent]) -> str:
        days, sums = len({event.day for event in events}), self._sums(events)
        text = f"{self._heading(self._period)}: **{counted(len(events), 'time')}**"
        text += f", on {counted(days, 'day')}" * (days != len(events)) + f", {sums} in all" * bool(sums)
        span = self._span(events)
        if len(events) > 2 and (length := (span.last - span.first).days + 1) >= 14:
            text += f". That is about {amounts.written(round(7 * len(events) / length, 1), '')} a week"
        return f"{text}. {self._last(events)}"

    def _last(self, events: list[LoggedEvent]) -> str:
        event = events[-1]
        if not event.day:
            return f"The last was {described(event)}, with no date."
        day, is_asked = date.fromisoformat(event.day), self._query.asks == "last"
        ago = {0: "today", 1: "yesterday"}.get(
            (self._today - day).days
        ) or f"{english.distance(day, self._today, '')} ago"
        when = f"on {day:%A} {long_date(day)}"
        return f"The last was **{when}**, {ago}: {described(event)}." if is_asked else f"The last was {when}."

    def _average(self, events: list[LoggedEvent]) -> str:
        if not (totals := self._totals(events)):
            return self._count(events)
        total, per = totals[0], self._query.per
        if not per:
            mean = total.written(total.sum / len(total.numbers))
            return f"{self._heading(self._period)}: **{mean}** on average, over {counted(len(total.numbers), 'time')}."
        periods = periods_in(self._span(events), per, self._week_start)
        # Days with no steps logged are unknown, so they are skipped. Days with no spending count as zero.
        count = len(periods) if total.is_money else sum(bool(total.within(each).events) for each in periods)
        mean, days = total.written(total.sum / (count or 1)), counted(count, per)
        return f"{self._heading(self._period)}: **{mean}** a {per} on average. That is {total.written()} over {days}."

    def _extreme(self, events: list[LoggedEvent]) -> str:
        if not (totals := self._totals(events)):
            return self._count(events)
        choose = max if self._query.asks == "largest" else min
        number, event = choose(zip(totals[0].numbers, totals[0].events, strict=True), key=lambda pair: pair[0])
        on = f" on {long_date(date.fromisoformat(event.day))}" if event.day else ""
        found = f"**{totals[0].written(number)}**, {escaped(event.what)}{on}"
        return f"{self._heading(self._period)}: the {self._query.asks} was {found}."

    def _peak(self, events: list[LoggedEvent]) -> str:
        totals, per = self._totals(events), self._query.per or "day"
        total = totals[0] if totals else Total("times", False, events, [1.0] * len(events))
        sums = [
            (total.within(each).sum, at, each)
            for at, each in enumerate(periods_in(self._span(events), per, self._week_start), 1)
        ]
        told = [each for each in sums if each[0]]
        if not told:
            return self._total(events)
        (most, position, best), (least, _, worst) = (
            max(told, key=lambda each: each[0]),
            min(told, key=lambda each: each[0]),
        )
        which = f"week {position} ({named(best)})" if per == "week" and self._period else named(best)
        text = f"{self._heading(self._period)}: the most was in **{which}**, with **{total.written(most)}**."
        return text + f" The least was {total.written(least)}, in {named(worst)}." * (len(told) > 1)

    def _compared(self) -> Answer:
        periods = list(self._query.periods) or [
            period_around(self._today, self._query.per or "month", self._week_start)
        ]
        if len(periods) == 1:  # "More than last week" compares with this one, and "this week" with the last.
            unit = {0: "day", 6: "week"}.get((periods[0].last - periods[0].first).days, "month")
            is_now = periods[0].last >= self._today
            other = period_around(
                periods[0].first - timedelta(days=1) if is_now else self._today, unit, self._week_start
            )
            periods = [periods[0], other] if is_now else [other, periods[0]]
        events = list({event.id: event for period in periods[:2] for event in self._events(period)}.values())
        totals = self._totals(events) or [Total("times", False, events, [1.0] * len(events))]
        lines = []
        for total in totals:
            first, second = (total.within(period).sum for period in periods[:2])
            gap = (
                f"{total.written(abs(first - second))} {'more' if first > second else 'less'}"
                if round(first - second, 2)
                else "the same"
            )
            against = f"against **{total.written(second)}** for {named(periods[1])}"
            lines.append(f"{self._heading(periods[0])}: **{total.written(first)}**, {against}. That is {gap}.")
        return Answer("\n\n".join(lines), events)

    def _against(self, stated: list[Budget]) -> Answer:
        budget = stated[-1]
        unit = "week" if budget.per == "day" else budget.per or "month"
        whole = self._period or period_around(self._today, unit, self._week_start)
        events = self._events(whole)
        totals = totals_of(
            events,
            budget.amount.unit if budget.amount.unit in amounts.CURRENCIES else self._currency,
            budget.amount.unit,
        )
        fitting = [
            each for each in totals if amounts.dimension_of(each.unit) == amounts.dimension_of(budget.amount.unit)
        ]
        is_counted = amounts.dimension_of(budget.amount.unit) in (
            "time",
            "x",
            "session",
            "run",
        ) and budget.amount.unit not in ("h", "min")
        nothing = Total(budget.amount.unit, budget.amount.unit in amounts.CURRENCIES, [], [])
        total = (
            Total("times", False, events, [1.0] * len(events))
            if is_counted
            else next(iter(fitting or totals * (not budget.amount.unit)), nothing)
        )
        periods = periods_in(replace(whole, last=min(whole.last, self._today)), budget.per or unit, self._week_start)
        if budget.per == "day" and len(periods) > 1:
            days = [total.within(each).sum for each in periods if total.within(each).events]
            mean = sum(days) / (len(days) or 1)
            text = (
                f"{self._heading(whole)}: **{total.written(mean)}** a day on average, {_verdict(total, mean, budget)}."
            )
        elif len(periods) > 1 and budget.per:
            text = self._period_by_period(total, periods, stated)
        else:
            text = f"{self._heading(whole)}: **{total.written()}**, {_verdict(total, total.sum, budget)}."
        return Answer(text, events, [budget.fact])

    def _period_by_period(self, total: Total, periods: list[Period], stated: list[Budget]) -> str:
        """Lists each period's total against the budget that applied at the end of that period."""
        lines, outcomes = [], []
        for period in periods:
            number = total.within(period).sum
            budget = next((each for each in reversed(stated) if each.fact.said_at < period.end), None)
            verdict = _verdict(total, number, budget) if budget else "with no budget yet"
            lines.append(f"- {named(period)}: {total.written(number)}, {verdict}")
            outcomes += [_is_met(total, number, budget)] if budget else []
        met = f"you met it in **{sum(outcomes)}** of {counted(len(outcomes), stated[-1].per) or 'none'}"
        return "\n".join([f"{self._subject}: {met}.", "", *lines])

    def _happened(self) -> Answer | None:
        period = self._period
        if not period and not self._query.topics:
            return None
        events = self._events(period)
        events = (
            [each for total in self._totals(events) for each in total.events] if self._query.wants_money else events
        )
        facts = self._store.facts.about_days(period.first, period.last) if period and not self._query.topics else []
        entries = [(event.day or "", described(event)) for event in events]
        entries += [
            (fact.event_date or "", escaped(fact.text.rstrip("."))) for fact in facts if not self._query.wants_money
        ]
        if not entries:
            return None
        lines = [
            f"- **{_day_named(day)}**: {'; '.join(text for _, text in group)}"
            for day, group in groupby(
                sorted(entries, key=lambda entry: entry[0])[-_MOST_LISTED:], lambda entry: entry[0]
            )
        ]
        more = (
            [f"\nThe Timeline has {len(entries) - _MOST_LISTED:,} earlier ones."] if len(entries) > _MOST_LISTED else []
        )
        spent = [f"\nThat is {self._sums(events)} in all."] if self._query.wants_money else []
        return Answer("\n".join([*lines, *more, *spent]), events, facts)

    def _span(self, events: Sequence[LoggedEvent]) -> Period:
        """The period asked about, up to today. If the query names none, from the first event to today."""
        first = next((date.fromisoformat(event.day) for event in events if event.day), self._today)
        return (
            Period(self._period.first, min(self._period.last, self._today))
            if self._period
            else Period(first, self._today)
        )


def described(event: LoggedEvent) -> str:
    amount = written_amount(event)
    return ", ".join(filter(None, [escaped(event.what) * (event.what.lower() != event.unit), amount]))


def named(period: Period) -> str:
    first, last = period.first, period.last
    if first == last:
        return f"{first:%A} {long_date(first)}"
    for unit, name in (("month", long_date(first).partition(" ")[2]), ("year", str(first.year))):
        whole = period_around(first, unit, 0)
        if (whole.first, whole.last) == (first, last):
            return name
    start = long_date(first) if first.year != last.year else long_date(first).rpartition(" ")[0]
    return f"{first.day if (first.year, first.month) == (last.year, last.month) else start} to {long_date(last)}"


def _day_named(iso: str) -> str:
    return named(Period(date.fromisoformat(iso), date.fromisoformat(iso))) if iso else "No date"


def _is_met(total: Total, number: float, budget: Budget) -> bool:
    """True if money stays within the budget, or any other amount reaches the goal."""
    return round(number, 2) <= budget.amount.number if total.is_money else round(number, 2) >= budget.amount.number


def _verdict(total: Total, number: float, budget: Budget) -> str:
    aim, gap = (
        total.written(budget.amount.number) + f" a {budget.per}" * bool(budget.per),
        total.written(abs(budget.amount.number - number)),
    )
    if total.is_money:
        return (
            f"within your budget of {aim}, with {gap} left"
            if _is_met(total, number, budget)
            else f"**over** your budget of {aim} by {gap}"
        )
    return (
        f"which meets your goal of {aim}"
        if _is_met(total, number, budget)
        else f"{gap} **short** of your goal of {aim}"
    )
