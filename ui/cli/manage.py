"""The commands that look after memory: facts, chats, settings and tidy."""

import json
from argparse import Namespace
from dataclasses import asdict
from threading import Event

from assistant.app import Assistant
from assistant.types import Fact, declared
from ui.cli import output


def list_facts(app: Assistant, options: Namespace) -> None:
    if options.imported:
        _list_imported(app, options)
        return
    facts = app.list_facts(only_current=not options.all)
    output.result(
        options.json, output.facts_json(app, facts), *(map(output.fact_line, facts) if facts else ["No facts yet."])
    )


def _list_imported(app: Assistant, options: Namespace) -> None:
    groups, lines = app.group_imported_facts(), []
    for group in groups:
        lines += ["", f"{group.person or group.category} ({len(group.facts):,})", *map(output.fact_line, group.facts)]
    facts = [fact for group in groups for fact in group.facts]
    output.result(options.json, output.facts_json(app, facts), *lines[1:] or ["Nothing new from imports."])


def show_profile(app: Assistant, options: Namespace) -> None:
    sections, lines = app.read_profile(), ["About you"]
    for section in sections:
        lines += ["", section.person or f"You: {section.category}", *map(output.fact_line, section.facts)]
        lines += [f"      …and {section.more:,} more"] if section.more else []
    value = [
        {
            "subject": each.person or "user",
            "category": each.category or None,
            "facts": output.facts_json(app, each.facts),
        }
        for each in sections
    ]
    output.result(options.json, value, *lines if sections else ["No facts yet."])


def list_people(app: Assistant, options: Namespace) -> None:
    people, lines = app.list_people(), []
    for person in people:
        heading = person.subject.described if person.subject else f"{person.name} (you)" if person.name else "You"
        lines += ["", heading, *map(output.fact_line, person.facts)]
    value = [
        {
            "id": person.subject.id if person.subject else 0,
            "name": person.name or None,
            "relation": (person.subject.role or None) if person.subject else "self",
            "facts": output.facts_json(app, person.facts),
        }
        for person in people
    ]
    output.result(options.json, value, *lines[1:])


def show_card(app: Assistant, options: Namespace) -> None:
    for fact_id, is_wanted in ((options.off, False), (options.on, True)):
        if fact_id is not None:
            app.set_on_card(fact_id, is_wanted)
    facts = app.read_card()
    value = [row | {"card": not fact.off_card} for row, fact in zip(output.facts_json(app, facts), facts, strict=True)]
    lines = [output.fact_line(fact) + "  (kept off)" * fact.off_card for fact in facts]
    output.result(options.json, value, *lines or ["The card is empty."])


def add_fact(app: Assistant, options: Namespace) -> None:
    _show(app, options, app.add_fact(options.text, keep_secrets=options.keep_secrets))


def edit_fact(app: Assistant, options: Namespace) -> None:
    _show(app, options, app.edit_fact(options.id, options.text, keep_secrets=options.keep_secrets))


def pin_fact(app: Assistant, options: Namespace) -> None:
    _show(app, options, app.pin_fact(options.id, options.action == "pin"))


def share_fact(app: Assistant, options: Namespace) -> None:
    _show(app, options, app.share_fact(options.id, options.action == "share"))


def accept_fact(app: Assistant, options: Namespace) -> None:
    app.settle_question(options.id, "both" if options.keep_both else "accept")
    _show(app, options, app.get_facts([options.id])[0])


def list_chats(app: Assistant, options: Namespace) -> None:
    chats = [{"id": chat.id, "title": chat.title, "at": output.iso(chat.updated_at)} for chat in app.list_chats()]
    output.result(options.json, chats, *(f"{chat['id']:>4}  {str(chat['at'])[:10]}  {chat['title']}" for chat in chats))


def settings(app: Assistant, options: Namespace) -> None:
    if options.key is None:
        values = app.read_settings()
        output.result(options.json, values, *(f"{key} = {_plain(value)}" for key, value in values.items()))
        return
    if options.value is not None:
        _change(app, options.key, declared(options.key).parse(options.value))
    value = app.read_settings()[declared(options.key).key]
    output.result(options.json, {options.key: value}, _plain(value))


def tidy(app: Assistant, options: Namespace) -> None:
    expiring = app.preview_expiry()
    if options.yes:
        app.apply_expiry(expiring)
    reflection = app.reflect(apply=options.yes)
    if options.yes:
        app.finish_erasures()
    lines = [
        f"{'Erased' if options.yes else 'Would erase'} {expiring}.",
        *(f"  chat {chat.id}: {chat.title}" for chat in expiring.chats if not options.yes),
        *(f"  fact {fact.id}: {fact.text}" for fact in expiring.facts if not options.yes),
        str(reflection),
    ]
    value = {
        "applied": options.yes,
        "chats": [chat.id for chat in expiring.chats],
        "facts": [fact.id for fact in expiring.facts],
        "events": expiring.events,
    }
    output.result(options.json, value | asdict(reflection), *lines)
    if not options.yes:
        output.notice("Nothing was changed; run `tuckaway tidy --yes` to apply this.")


def _change(app: Assistant, key: str, value: str) -> None:
    if key == "model.chat" and value:
        app.use_model(value, output.Progress(), Event())
    elif held := app.change_setting(key, value):
        output.notice(f"With this, {held} will be erased; `tuckaway tidy` lists them, and --yes applies it.")


def _show(app: Assistant, options: Namespace, fact: Fact) -> None:
    output.result(options.json, output.facts_json(app, [fact])[0], output.fact_line(fact))


def _plain(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value)
