"""Sets, lists, moves and cancels reminders for one message of a chat, and words the answer."""

from dataclasses import replace
from datetime import date, timedelta

from assistant.classifiers.reminder_intents import intent_of
from assistant.language import english, reply_language
from assistant.language.days import day_of, moment_of, start_of
from assistant.language.text import escaped
from assistant.language.when import When
from assistant.language.words import terms
from assistant.reminders import ringing, schedule
from assistant.reminders.recurrence import parts_of, rule_from
from assistant.reminders.requests import Asked, requests_in
from assistant.reminders.schedule import Settled
from assistant.reminders.wording import describe_next_times, describe_time
from assistant.store.records import Message, Reminder
from assistant.store.reminders import ReminderChange
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from models.protocols import Encoders

_LISTED = 20
_LONGEST_FOLLOW_UP = 80  # characters
_SNOOZE = timedelta(minutes=10)


class Dialogue:
    def __init__(self, store: Store, message: Message, encoders: Encoders | None) -> None:
        self._store, self._reminders, self._message, self._encoders = store, store.reminders, message, encoders
        self._now = store.clock()
        self._today = day_of(self._now)
        earlier = store.log.messages(message.chat_id or 0, before=message.id, limit=12, audience=SCREEN)
        last = [each.id for each in earlier if each.role == "user"][-1:]
        self._last = next(reversed(self._reminders.changes_of(last)), None)  # The previous turn's reminder change.

    def requests(self) -> list[Asked]:
        text = self._message.text
        if self._last and len(text) <= _LONGEST_FOLLOW_UP:
            if english.only_gives_a_time(text, self._today) and self._last.kind != "cancelled":
                return [Asked("answer", text)]
            if english.points_at_the_last(text) and (intent := intent_of(text)) in ("move", "cancel"):
                return [Asked(intent, text)]
        found = requests_in(text, self._today, self._encoders)
        # "Cancel my gym" and "What's on my schedule?" are about reminders only if a reminder matches.
        return [
            each for each in found if each.intent == "set" or english.names_a_reminder(each.text) or self._fitting(each)
        ]

    def carry_out(self, asked: Asked) -> str:
        if asked.intent == "set":
            return "\n\n".join(self._set(asked.task, each) for each in schedule.settle_all(asked.whens, self._now))
        if asked.intent == "answer" and self._last:
            return self._answer(self._last.reminder)
        found = self._fitting(asked)
        if not found:
            others = self._reminders.open()
            return _listing("No reminder fits that. You have:", others) if others else "You have no reminders."
        if asked.intent == "list":
            return _listing("Your reminders:", found)
        if len(found) > 1 and not (asked.intent == "cancel" and english.means_everything(asked.text)):
            return _listing(f"Which one? Say, for example, “{asked.intent} the {_example(found[0])} reminder”.", found)
        if asked.intent == "move":
            return self._move(found[0], asked.text)
        return "\n\n".join(
            self._report("cancelled", self._reminders.update(each.id, done=True), each) for each in found
        )

    def _set(self, task: str, settled: Settled) -> str:
        held = [each.secret for each in self._store.held.of("message", [self._message.id])]
        return self._report("set", self._reminders.add(task, held, **settled.values), None, settled.question)

    def _fitting(self, asked: Asked) -> list[Reminder]:
        candidates = self._reminders.open()
        which = english.change_in(asked.text, self._today)[0] if asked.intent == "move" else asked.text
        when = english.when_in(which, self._today)[0]
        if when.clock is not None or when.day:
            candidates = [each for each in candidates if _falls_on(each, when)]
        if asked.intent == "list":
            return candidates
        if wanted := english.words_for_which(which or asked.text, self._today):
            shared = {each: len(wanted & terms(each.text)) for each in candidates}
            least = 1 if english.names_a_reminder(asked.text) else len(wanted)
            return [each for each in candidates if shared[each] == max(shared.values()) >= least]
        if self._last and not when.says_anything and not english.means_everything(asked.text):
            return [each for each in candidates if each.id == self._last.reminder.id] or candidates
        if "snooze" in asked.text.lower() and (rung := [each for each in candidates if each.rang_at]):
            return [max(rung, key=lambda each: each.rang_at or 0)]
        if not english.names_a_reminder(asked.text) and not when.says_anything:
            return []
        kinds = terms(asked.text) & terms("alarm timer")  # "Cancel all my alarms" leaves the other reminders.
        of_the_kind = [each for each in candidates if kinds & terms(each.text.replace("Wake", "Alarm"))] or candidates
        return of_the_kind[:1] if english.means_the_next(asked.text) else of_the_kind

    def _move(self, reminder: Reminder, request: str) -> str:
        change = english.change_in(request, self._today)[1]
        if "snooze" in request.lower() and not (isinstance(change, When) and change.says_anything):
            seconds = (change if isinstance(change, timedelta) else _SNOOZE).total_seconds()
            return self._report("moved", ringing.snooze(self._store, reminder, seconds), reminder)
        if isinstance(change, timedelta):
            due = moment_of(reminder.due_at or self._now) + change
            change = schedule.as_said(due.date(), due.time(), reminder.repeat)
        return self._settle(
            reminder,
            _as_it_stands(reminder, change, self._today).amended_by(change) if change.says_anything else When(),
        )

    def _answer(self, reminder: Reminder) -> str:
        """Handles a reply that gives a time: merges it with the request and earlier replies, and reschedules."""
        reminder_changes, when = self._reminders.changes_to(reminder.id), When()
        asking = reminder_changes[
            max(
                (position + 1 for position, change in enumerate(reminder_changes) if change.kind != "asked"), default=0
            ) :
        ]
        for message in [
            *self._store.log.by_id((change.message_id for change in asking), SCREEN).values(),
            self._message,
        ]:
            said = english.only_gives_a_time(message.text, day_of(message.at)) or self._time_asked_for(message)
            when = when.amended_by(said)
        return self._settle(reminder, _as_it_stands(reminder, when, self._today).amended_by(when))

    def _time_asked_for(self, message: Message) -> When:
        day = day_of(message.at)
        for asked in requests_in(message.text, day, self._encoders)[-1:]:
            change = asked.whens[0] if asked.whens else english.change_in(asked.text, day)[1]
            return change if isinstance(change, When) else When()
        return When()

    def _settle(self, reminder: Reminder, when: When) -> str:
        settled: Settled = schedule.settle(when, self._now)
        if settled.question:
            return self._report("asked", reminder, reminder, settled.question)
        kind = "moved" if reminder.due_at else "set"
        return self._report(kind, self._reminders.update(reminder.id, **settled.values), reminder)

    def _report(self, kind: str, reminder: Reminder, before: Reminder | None, question: str = "") -> str:
        self._reminders.note(ReminderChange(self._message.id, "asked" if question else kind, reminder), before)
        text = f"“{escaped(reminder.text)}”"
        if question:
            return f"I can remind you: {text}. {question}"
        if kind == "cancelled":
            return f"Cancelled {text}."
        if kind == "moved":
            return f"Moved {text} to {describe_time(reminder)}. {describe_next_times(reminder)}".strip()
        if reply_language.request_for(self._message.text):  # Figures read the same in every language.
            times = "; ".join(f"{moment_of(each):%Y-%m-%d %H:%M}" for each in ringing.next_rings(reminder, 3))
            return reply_language.phrase("reminder set", self._message.text).format(f"{text}, {times}")
        return f"I'll remind you on {describe_time(reminder)}: {text}. {describe_next_times(reminder)}".strip()


def _as_it_stands(reminder: Reminder, change: When, today: date) -> When:
    if reminder.due_at is None:
        return When(repeat=reminder.repeat)
    due = moment_of(reminder.due_at)
    present = schedule.as_said(due.date(), due.time().replace(second=0), reminder.repeat)
    present = replace(present, skips=tuple(reminder.skips.split()) or None)
    parts = parts_of(reminder.repeat) if reminder.repeat else {}
    if change.clock is not None and "BYHOUR" in parts:  # A single new time replaces several.
        present = replace(present, repeat=rule_from(parts | dict.fromkeys(("BYHOUR", "BYMINUTE", "BYSETPOS"), "")))
    if change.clock is not None and not change.half:  # From 11:00, "make it 1" is 13:00.
        is_nearer_later = abs(change.clock.hour % 12 + 12 - due.hour) < abs(change.clock.hour % 12 - due.hour)
        present = replace(present, half="pm" if is_nearer_later else "am")
    # A weekly one that moves to another day repeats on that day.
    if change.day and reminder.repeat and ";BY" in reminder.repeat:
        kept = [part for part in reminder.repeat.split(";") if not part.startswith("BY")]
        present = replace(present, repeat=";".join(kept))
    # If it was due today or earlier, drop the day, so that a new time means its next occurrence.
    return replace(present, day=None) if due.date() <= today or change.repeat else present


def _falls_on(reminder: Reminder, when: When) -> bool:
    if reminder.due_at is None:
        return False
    due = moment_of(reminder.due_at)
    if when.day and reminder.repeat and due.date() < when.day:
        due = next(map(moment_of, ringing.next_rings(reminder, 1, start_of(when.day))), due)
    said = schedule.as_said(due.date(), due.time().replace(second=0), None)
    return when.day in (None, said.day) and when.clock in (None, said.clock) and when.half in (None, said.half)


def _listing(heading: str, reminders: list[Reminder]) -> str:
    lines = [f"- {escaped(each.text)}: {describe_time(each)}" for each in reminders[:_LISTED]]
    more = [f"\nThe Reminders page has {len(reminders) - _LISTED:,} more."] if len(reminders) > _LISTED else []
    return "\n".join([heading, "", *lines, *more])


def _example(reminder: Reminder) -> str:
    return f"{moment_of(reminder.due_at):%H:%M}" if reminder.due_at else escaped(reminder.text.lower())
