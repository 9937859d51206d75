"""The commands for connections."""

import json
import shlex
import sys
from argparse import Namespace
from threading import Event
from typing import Any

from assistant.app import Assistant
from assistant.types import DEFAULT_SPACE, USUAL_KINDS, App, InputError, configs, events
from ui.cli import access, output


def list_connections(app: Assistant, options: Namespace) -> None:
    apps, servers, tools, model = app.list_connections()
    spaces = {space.id: space.name for space in app.list_spaces().spaces}
    listed = [_app_json(app, each, spaces[each.space_id]) for each in apps]
    lines = [f"app     {each.name}: {_permission(each, spaces[each.space_id])}" for each in apps]
    for server in servers:
        own = [{"name": tool.name, "always": bool(tool.trusted)} for tool in tools if tool.server_id == server.id]
        listed.append({"kind": "server", "name": server.name, "allowed": bool(server.active), "tools": own})
        names = ", ".join(f"{tool['name']}{' (always allowed)' if tool['always'] else ''}" for tool in own)
        lines.append(f"server  {server.name}: {names if server.active else 'off'}")
    if model:
        listed.append(
            {
                "kind": "model",
                "name": model.model,
                "address": model.address,
                "elsewhere": bool(model.elsewhere),
                "history": model.reads_history,
            }
        )
        forwarded = f", forwarded to {model.forwarded_to}" if model.forwarded_to else ""
        history = " (learns from imports and older messages too)" if model.reads_history else ""
        lines.append(f"model   {model.model}: {model.address}{forwarded}{history}")
    output.result(options.json, listed, *lines or ["Nothing is connected."])


def allow(app: Assistant, options: Namespace) -> None:
    kinds = options.categories.replace(",", " ").split() if options.categories is not None else USUAL_KINDS
    space_id = app.find_space(options.space).id if options.space else DEFAULT_SPACE
    app.allow_app(
        options.name,
        space_id,
        kinds,
        writes=options.write,
        chats=options.chats,
        documents=options.documents,
        lists=options.lists,
    )
    output.notice("An app that uses a cloud model sends what it reads to that cloud. Paste this into its settings:")
    output.notice(configs.snippet(options.name))
    list_connections(app, options)


def revoke(app: Assistant, options: Namespace) -> None:
    app.revoke_app(options.name)
    list_connections(app, options)


def add(app: Assistant, options: Namespace) -> None:
    if options.name and not options.server_command:
        raise InputError("Give the server's command in quotes after its name, or its JSON on standard input.")
    launches = (
        [configs.from_command(options.name, options.server_command)]
        if options.name
        else configs.from_json(sys.stdin.read())
    )
    app.add_servers(launches, output.Progress(), Event())
    list_connections(app, options)


def remove(app: Assistant, options: Namespace) -> None:
    app.remove_server(options.name)
    app.resume_erasures()  # Erases its keys from the disk now.
    list_connections(app, options)


def trust(app: Assistant, options: Namespace) -> None:
    _, servers, tools, _ = app.list_connections()
    ids = [server.id for server in servers if server.name.casefold() == options.name.casefold()]
    chosen = [tool for tool in tools if tool.server_id in ids and tool.name == options.tool]
    if not chosen:
        raise InputError("That server has no such tool; run `tuckaway connections` to list them.")
    app.trust_tool(chosen[0], not options.ask)
    list_connections(app, options)


def model(app: Assistant, options: Namespace) -> None:
    if options.address == "off":
        app.leave_model_server()
        app.resume_erasures()
    else:
        key = access.secret("API key: ") if options.key else ""
        app.use_model_server(
            options.address,
            options.model,
            key,
            output.Progress(),
            Event(),
            consent=options.elsewhere,
            history=options.history,
        )
    list_connections(app, options)


def ask_about(call: events.ConfirmCall) -> None:
    """Asks the user whether a tool call may run. With no terminal to ask at, the call is declined."""
    changed = f" Its description has changed, to: {call.description}" if call.has_changed else ""
    output.notice(f"The model wants {call.tool} from {call.server}, with {json.dumps(call.arguments)}.{changed}")
    if not sys.stdin.isatty():
        command = shlex.join(["tuckaway", "connections", "trust", call.server, call.tool])
        output.notice(f"It was not run. To allow it from now on, run: {command}")
        call.answer("decline")
        return
    output.notice("Allow it? Type y for once, a for always, or n.")
    typed = sys.stdin.readline().strip().lower()
    call.answer("once" if typed in ("y", "yes") else "always" if typed in ("a", "always") else "decline")


def _app_json(app: Assistant, other: App, space: str) -> dict[str, Any]:
    return {
        "kind": "app",
        "name": other.name,
        "allowed": bool(other.active),
        "write": bool(other.writes),
        "space": space,
        "categories": sorted(other.kinds),
        "chats": bool(other.reads_chats),
        "documents": bool(other.reads_documents),
        "lists": bool(other.reads_lists),
        "read": [{"kind": hit.kind, "id": hit.id, "at": output.iso(hit.at)} for hit in app.list_reads(other)],
    }


def _permission(other: App, space: str) -> str:
    if not other.active:
        return "revoked"
    reads = sorted(other.kinds)
    if other.reads_chats:
        reads.append("chats")
    if other.reads_documents:
        reads.append("documents")
    if other.reads_lists:
        reads.append("lists and the log")
    return f"{'reads and adds to' if other.writes else 'reads'} {space} ({', '.join(reads)})"
