"""Dated plans that memory has learned: the offer of a reminder, what is coming up, and asking how it went."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from assistant.language import english
from assistant.language.days import Period, day_of
from assistant.language.when import When
from assistant.reminders.schedule import settle
from assistant.store.records import Fact, Reminder
from assistant.store.store import Store

_AHEAD, _BEHIND = timedelta(days=14), timedelta(days=7)
_SUGGESTED = time(9)
_NO_PLANS = ("instruction", "knowledge", "safety", "preference")


@dataclass(frozen=True)
class Agenda:
    reminders: list[Reminder]
    plans: list[Fact]  # Those with no reminder.
    to_ask_about: Fact | None


def read(store: Store) -> Agenda:
    today, settings = day_of(store.clock()), store.settings
    reminders, plans, past = [], [], []
    if settings["reminders.coming_up"]:
        end = Period(today, today + _AHEAD).end
        reminders = [each for each in store.reminders.open() if each.due_at and each.due_at < end]
        reminded = {each.fact_id for each in reminders}
        plans = [
            fact for fact in store.facts.dated(today, today + _AHEAD) if _is_a_plan(fact) and fact.id not in reminded
        ]
    if settings["reminders.follow_up"]:
        past = [fact for fact in store.facts.dated(today - _BEHIND, today - timedelta(days=1)) if _is_a_plan(fact)]
    return Agenda(reminders, plans, next((fact for fact in reversed(past) if not fact.followed_up), None))


def offer_for(store: Store, fact: Fact) -> datetime | None:
    """The time to suggest, if the fact is a plan that is still ahead and has no reminder."""
    if fact.status != "current" or not _is_a_plan(fact) or not store.settings["reminders.offers"]:
        return None
    sources = [source.message_id for source in store.facts.sources(fact.id) if source.message_id]
    if store.reminders.changes_of(sources) or any(each.fact_id == fact.id for each in store.reminders.everything()):
        return None
    said, day = english.when_in(fact.text, day_of(fact.said_at))[0], date.fromisoformat(fact.event_date or "")
    when = (
        When(day, clock=said.clock, half=said.half, leaning=said.leaning)
        if said.clock is not None
        else When(day, clock=_SUGGESTED, half="am")
    )
    wall = settle(when, store.clock()).wall
    return datetime.fromisoformat(wall) if wall else None


def _is_a_plan(fact: Fact) -> bool:
    """True if the fact names a single day that was still ahead when it was said. "In June" names no day."""
    if not fact.event_date or fact.barred or fact.category in _NO_PLANS:
        return False
    said_on = day_of(fact.said_at)
    when = english.when_in(fact.text, said_on)[0]
    is_ahead = fact.event_date > said_on.isoformat() or fact.valid_until is not None
    return is_ahead and when.day is not None and when.day.isoformat() == fact.event_date
