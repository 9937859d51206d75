"""The commands for reminders."""

import sys
from argparse import Namespace

from assistant.app import Assistant, Vault
from assistant.types import Reminder, describe_next_times, describe_time, next_rings
from ui.cli import output


def list_reminders(app: Assistant, options: Namespace) -> None:
    reminders = app.list_reminders(with_done=options.all)
    output.result(
        options.json, list(map(as_json, reminders)), *map(_line, reminders) if reminders else ["No reminders."]
    )


def add(app: Assistant, options: Namespace) -> None:
    lines = (line.lstrip("\ufeff") for line in sys.stdin) if options.text is None else [options.text]
    is_waiting = False
    for line in lines:
        if not (read := app.read_reminder_request(line, save=not options.dry_run)):
            output.result(options.json, None, "That asks for no reminder.")
            continue
        (first, question), *others = sorted(read, key=lambda each: each[0].due_at or 0)
        value = as_json(first) | ({"also": [as_json(each) for each, _ in others]} if others else {})
        output.result(
            options.json, value, *(f"{_line(each)}. {describe_next_times(each)}".rstrip(". ") for each, _ in read)
        )
        if question:
            output.notice(f"{question} It will not ring until it has a time.")
        is_waiting |= bool(first.id and first.due_at)
    if is_waiting:
        warn_if_nothing_will_ring()


def done(app: Assistant, options: Namespace) -> None:
    reminder = app.close_reminder(options.id)
    output.result(options.json, as_json(reminder), _line(reminder))


def export(app: Assistant, options: Namespace) -> None:
    app.export_reminders(options.file)
    output.notice("The file is not encrypted, and forgetting cannot reach it.")
    output.result(options.json, {"file": str(options.file)}, f"Wrote {options.file}")


def warn_if_nothing_will_ring() -> None:
    if not Vault().is_held("window"):
        output.notice("Nothing is running to ring it. Start `tuckaway`, or it will show late, at the next start.")


def as_json(reminder: Reminder) -> dict[str, object]:
    return {
        "id": reminder.id or None,
        "text": reminder.text,
        "due": output.iso(reminder.due_at) if reminder.due_at else None,
        "repeat": reminder.repeat,
        "next": [output.iso(each) for each in next_rings(reminder, 3)],
        "done": bool(reminder.done),
    }


def _line(reminder: Reminder) -> str:
    return f"{reminder.id or '':>4}  {reminder.text}: {describe_time(reminder)}" + ("  (done)" if reminder.done else "")
