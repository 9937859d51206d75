"""The commands that run models: setup, ask, learn, recall and doctor."""

import shlex
import sys
import time
from argparse import Namespace
from dataclasses import asdict
from functools import partial
from threading import Event

from assistant.app import Assistant, Transcriber
from assistant.types import TuckawayError, cited, events
from ui.cli import connections, output, reminders


def setup(app: Assistant, options: Namespace) -> None:
    ready = [app.use_model(options.model, output.Progress(), Event())] if options.model or not options.voice else []
    if options.voice:
        app.get_speech_model(output.Progress(), Event())
        ready.append("the speech model")
    value = {"model": app.list_models().active, "voice": not app.measure_speech_download()}
    output.result(options.json, value, f"Ready, with {' and '.join(ready)}.")


def transcribe(options: Namespace) -> None:
    text, language, failure = Transcriber().transcribe(options.file.expanduser(), output.Progress(), Event())
    output.result(options.json, {"text": text, "language": language}, *filter(None, [text]))
    if failure:
        raise TuckawayError(failure)
    if not text:
        output.notice("No speech was heard in it.")


def ask(app: Assistant, options: Namespace) -> None:
    text = sys.stdin.read() if options.text == "-" else options.text
    app.use_served_models()
    if options.chat is not None:
        app.get_chat(options.chat)
    if options.chat is not None and options.temporary:
        raise TuckawayError("A temporary chat cannot continue a saved one; leave out --chat or --temporary.")
    chat_id, in_space = options.chat, f" --space {shlex.quote(options.space)}" if options.space else ""
    if text.strip() and options.attach:
        chat_id = app.attach_documents(options.attach, chat_id, temporary=options.temporary)
    if (server := app.list_connections().model_server) and server.elsewhere:
        output.notice(f"This chat goes to another computer: {server.elsewhere}")
    if text.strip():
        app.warm_up(output.Progress())
    steps, instruction, begun, progress = [], "", False, output.Progress()
    for event in app.ask(
        text, chat_id, temporary=options.temporary, think=options.think, keep_secrets=options.keep_secrets
    ):
        if isinstance(event, events.Saved):
            saved = event
        elif isinstance(event, events.Notice):
            output.notice(event.text)
        elif isinstance(event, events.Working):
            progress(event.doing, event.done, event.total)
        elif isinstance(event, events.PrefillProgress) and not begun and event.takes_a_while:
            progress("Reading", event.done, event.total)
        elif isinstance(event, events.Thought) and not begun:
            progress("Thinking", 0, 0)
        elif isinstance(event, events.Checked) and not options.json:
            print(output.inert(event.text), end="", flush=True)
            begun = True
        elif isinstance(event, events.Step):
            steps.append({"tool": event.tool, "ok": event.ok})
        elif isinstance(event, events.ConfirmCall):
            connections.ask_about(event)
        elif isinstance(event, events.ConfirmForget):
            instruction = f"\nTo erase, run: {_command_to_forget(event)}{in_space}"
        elif isinstance(event, events.Finished):
            finished = event
    if sources := cited(finished.reply, finished.used):
        instruction = f"\n\nSources: {'; '.join(hit.citation for hit in sources)}{instruction}"
    learned, warnings = [], finished.warnings
    if {"tool": "reminder", "ok": True} in steps and app.next_ring():
        reminders.warn_if_nothing_will_ring()
    if not options.temporary:
        learned = app.learn_from(saved.message_id)
        app.index(limit=2)
        if learned and (chat := app.read_chat(saved.chat_id, 1)):  # A danger learned just now can add warnings.
            warnings = [each for entry in chat.entries for each in entry.warnings]
    value = {
        "chat": None if options.temporary else saved.chat_id,
        "reply": finished.reply + instruction,
        "warnings": warnings,
        "tools": steps,
        "used": [output.hit_json(hit) for hit in finished.used],
        "learned": output.facts_json(app, learned),
        "first_token_s": finished.first_token_s,
    }
    output.result(options.json, value, instruction, *warnings)
    if not options.json:
        for fact in learned:
            if f"“{fact.text}”" not in finished.reply:  # One confirmation is enough.
                output.notice(f"{'Waiting in Review' if fact.status == 'review' else 'Remembered'}: {fact.text}")
        if not options.temporary:
            output.notice(f"Continue with --chat {saved.chat_id}{in_space}")


def _command_to_forget(request: events.ConfirmForget) -> str:
    if not request.fact_ids:
        return shlex.join(["tuckaway", "forget", request.wording, "--yes"])
    part = ["--part", request.wording] if request.wording else []
    return shlex.join(["tuckaway", "facts", "forget", *map(str, request.fact_ids), *part, "--yes"])


def learn(app: Assistant, options: Namespace) -> None:
    progress = output.Progress()
    app.index(partial(progress, "Indexing"))
    messages, facts = app.learn(partial(progress, "Learning"))
    output.result(
        options.json,
        {"messages": messages, "facts": len(facts)},
        f"Messages read: {messages}. Facts learned: {len(facts)}.",
    )


def recall(app: Assistant, options: Namespace) -> None:
    app.recall("Ready?", 1)  # Loads the models, so that no query's time includes that.
    for query in (
        [options.query]
        if options.query is not None
        else filter(None, (line.strip("\ufeff \t\r\n") for line in sys.stdin))
    ):
        started = time.perf_counter()
        hits = (
            app.recall_for_reply(query, with_card=True)
            if options.for_reply
            else app.recall(query, options.k, options.only)
        )
        value = {
            "query": query,
            "hits": [output.hit_json(hit) for hit in hits],
            "ms": round(1000 * (time.perf_counter() - started), 1),
        }
        output.result(options.json, value, *(map(output.hit_line, hits) if hits else ["Nothing found."]))


def doctor(app: Assistant, options: Namespace) -> None:
    checks = list(app.examine())
    lines = (f"{'ok  ' if check.ok else 'FAIL'}  {check.name}: {check.detail}" for check in checks)
    output.result(options.json, [asdict(check) for check in checks], *lines)
    for check in checks:
        if not check.ok:
            raise TuckawayError(check.detail)


def list_models(app: Assistant, options: Namespace) -> None:
    choices, active, _ = app.list_models()
    lines = []
    for choice in choices:
        marks = {
            "in use": choice.id == active,
            "installed": choice.installed,
            "recommended": choice.recommended,
            "untested": choice.in_catalogue and not choice.tested,
            "too large for this computer": not choice.fits,
        }
        size = f"{choice.size / 1e9:.1f} GB"
        if choice.converted_size and not choice.installed:
            size += f" download, converted to {choice.converted_size / 1e9:.1f} GB"
        lines.append(f"{choice.id}  {size}  {', '.join(filter(None, [choice.licence, *filter(marks.get, marks)]))}")
        lines.append(f"    {choice.note}")
    output.result(options.json, [asdict(choice) | {"active": choice.id == active} for choice in choices], *lines)


def remove_model(app: Assistant, options: Namespace) -> None:
    app.remove_model(options.model)
    output.result(options.json, {"removed": options.model}, "Removed.")
