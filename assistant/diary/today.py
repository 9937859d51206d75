"""The overview of a day: its calendar events, reminders, due tasks, birthdays and plans."""

from dataclasses import dataclass
from datetime import date, timedelta

from assistant.calendars import occurrences
from assistant.calendars.occurrences import Occurrence
from assistant.diary import lists
from assistant.diary.lists import Item
from assistant.language import english
from assistant.language.days import Period, day_of, long_date, moment_of
from assistant.language.text import escaped
from assistant.reminders import ringing
from assistant.store.records import Fact, Reminder
from assistant.store.store import Store
from assistant.store.visibility import MEMORY, Audience

MOST_DAYS = 31
_MOST_RINGS = 96


@dataclass(frozen=True)
class Day:
    date: date
    events: list[Occurrence]
    reminders: list[tuple[Reminder, list[float]]]  # Each with its times on that day.
    tasks: list[Item]  # For today, also the overdue ones.
    birthdays: list[Fact]
    plans: list[Fact]

    @property
    def is_empty(self) -> bool:
        return not (self.events or self.reminders or self.tasks or self.birthdays or self.plans)


def days_of(store: Store, period: Period, audience: Audience) -> list[Day]:
    """The overview of each day in the period, up to `MOST_DAYS`. Calendars are read from their stored copies."""
    today, last = day_of(store.clock()), min(period.last, period.first + timedelta(days=MOST_DAYS - 1))
    events = [
        each
        for calendar in store.calendars.all()
        for each in occurrences.between(store.calendars.content_of(calendar), period.first, last)
    ]
    reminders, tasks = (
        store.reminders.open(),
        [item for item in lists.items(store, audience) if item.due and not item.done],
    )
    birthdays = [
        (fact, english.period_in(fact.text, day_of(fact.said_at), future=True))
        for fact in store.facts.with_attributes(["birthday"], MEMORY)
    ]
    plans, days = [fact for fact in store.facts.dated(period.first, last) if fact.category == "plan"], []
    for day in (period.first + timedelta(days=offset) for offset in range((last - period.first).days + 1)):
        whole, iso = Period(day, day), day.isoformat()
        rings = [
            (each, [at for at in ringing.next_rings(each, _MOST_RINGS, whole.start) if at < whole.end])
            for each in reminders
        ]
        reminded = {each.fact_id for each, times in rings if times}
        days.append(
            Day(
                day,
                sorted((each for each in events if each.is_on(whole)), key=lambda each: (not each.all_day, each.start)),
                sorted((each for each in rings if each[1]), key=lambda each: each[1][0]),
                [item for item in tasks if item.due == iso or (day == today and (item.due or "") < iso)],
                [
                    fact
                    for fact, born in birthdays
                    if born and born.first == born.last and f"{born.first:%m%d}" == f"{day:%m%d}"
                ],
                [fact for fact in plans if fact.event_date == iso and fact.id not in reminded and _names_a_day(fact)],
            )
        )
    return days


def lines_of(day: Day) -> list[tuple[str, str, str]]:
    """The day's entries as (kind, time or label, text): untimed ones, then timed ones, then due tasks."""
    untimed = [("birthday", "Birthday", fact.text) for fact in day.birthdays]
    untimed += [("event", "All day", each.title) for each in day.events if each.all_day]
    untimed += [("plan", "Plan", fact.text) for fact in day.plans]
    timed = [
        (each.start, "event", f"{_clock(each.start)}–{_clock(each.end)}", each.title)
        for each in day.events
        if not each.all_day
    ]
    for reminder, times in day.reminders:
        when = (
            ", ".join(map(_clock, times))
            if len(times) <= 3
            else f"{_clock(times[0])}–{_clock(times[-1])}, {len(times)} times"
        )
        timed.append((times[0], "reminder", when, reminder.text))
    due = [("task", "Due" if item.due == day.date.isoformat() else "Overdue", item.text) for item in day.tasks]
    return [*untimed, *(entry[1:] for entry in sorted(timed)), *due]


def as_markdown(days: list[Day]) -> str:
    if all(day.is_empty for day in days):
        ends = dict.fromkeys(f"{day.date:%A} {long_date(day.date)}" for day in (days[0], days[-1]))
        return f"I know of nothing for {' to '.join(ends)}: no calendar event, reminder, due task or plan."
    return "\n\n".join(
        f"**{day.date:%A} {long_date(day.date)}**\n\n"
        + "\n".join(
            f"- {when}: {escaped(text)}{' (reminder)' * (kind == 'reminder')}" for kind, when, text in lines_of(day)
        )
        for day in days
        if not day.is_empty
    )


def _names_a_day(plan: Fact) -> bool:
    """False if the plan names a longer period, such as "in June", which is stored as the first of the month."""
    period = english.period_in(plan.text, day_of(plan.said_at), future=True)
    return not period or period.first == period.last


def _clock(timestamp: float) -> str:
    return f"{moment_of(timestamp):%H:%M}"
