"""The commands and their arguments."""

import argparse
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from ui.cli import access, connections, diary, documents, erasing, manage, mcp_server, reminders, spaces, talk, transfer

_MAX_HITS = 1000
_IN_A_SPACE = {
    "ask",
    "import",
    "recall",
    "facts",
    "forget",
    "chats",
    "profile",
    "people",
    "card",
    "secrets",
    "documents",
    "reminders",
    "lists",
    "log",
    "today",
    "calendars",
    "settings",
    "export",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{message[0].upper()}{message[1:]}; see `{self.prog} --help`.\n")


def run(arguments: Sequence[str]) -> int:
    options = build().parse_args(arguments, argparse.Namespace(json=False, space=None))
    if not options.opens_store:
        options.run(options)
        return 0
    with closing(access.open_assistant()) as app:
        if options.run is not access.erase_everything:
            app.resume_erasures()
        if options.space is not None:
            app.enter_space(app.find_space(options.space).id)
        options.run(app, options)
    return 0


def build() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="tuckaway", description="A private assistant that remembers you. With no command, opens its window."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('tuckaway')}")
    parser.epilog = (
        "`tuckaway --tray` starts it with its window closed, to ring reminders. "
        "`tuckaway --quick` raises a small box to ask in."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    _add_talk(commands)
    _add_facts(commands)
    _add_documents(commands)
    _add_reminders(commands)
    _add_diary(commands)
    _add_spaces(commands)
    _add_connections(commands)
    _add_upkeep(commands)
    _add_transfer(commands)
    _add_access(commands)
    return parser


def _command(
    commands: Any, name: str, function: Callable[..., None], summary: str, *, opens_store: bool = True
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print the result as JSON")
    if parser.prog.split()[1] in _IN_A_SPACE:
        parser.add_argument("--space", metavar="NAME", default=argparse.SUPPRESS, help="not the default space")
    parser.set_defaults(run=function, opens_store=opens_store)
    return parser


def _whole_number(limit: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or len(text) > 19 or not 1 <= int(text) <= limit:
            raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a whole number from 1 to {limit}")
        return int(text)

    return parse


def _date(text: str) -> date:
    try:
        if 1900 < (day := date.fromisoformat(text)).year < 2200:
            return day
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a date such as 2026-03-14, between 1901 and 2199")


_id = _whole_number(10**15)


def _add_talk(commands: Any) -> None:
    setup = _command(commands, "setup", talk.setup, "get the chat model and the memory models")
    setup.add_argument(
        "--model",
        metavar="MODEL",
        help="a catalogue id, a GGUF file, a Hugging Face address, or owner/repository[:Q4_K_M]",
    )
    setup.add_argument("--voice", action="store_true", help="get the speech model, and no other unless one is named")
    transcribe = _command(commands, "transcribe", talk.transcribe, "print the words in a recording", opens_store=False)
    transcribe.add_argument("file", type=Path, help="a WAV, FLAC or MP3 file")
    actions = _command(commands, "models", talk.list_models, "list or remove chat models").add_subparsers(
        metavar="ACTION"
    )
    _command(actions, "remove", talk.remove_model, "delete a downloaded model").add_argument("model")
    ask = _command(commands, "ask", talk.ask, "send one message and print the reply")
    ask.add_argument("text", help="the message, or - to read it from standard input")
    ask.add_argument("--chat", type=_id, metavar="ID", help="continue this chat")
    ask.add_argument("--temporary", action="store_true", help="save and learn nothing")
    ask.add_argument(
        "--think", action=argparse.BooleanOptionalAction, help="let the model think first, for the rest of this chat"
    )
    ask.add_argument("--attach", type=Path, action="append", metavar="FILE", help="a document for this chat alone")
    _add_keep_secrets(ask)
    _command(commands, "learn", talk.learn, "learn from the messages that are waiting")
    recall = _command(commands, "recall", talk.recall, "search memory as a reply does")
    recall.add_argument("query", nargs="?", help="without it, one query a line from standard input")
    recall.add_argument("-k", type=_whole_number(_MAX_HITS), default=10, metavar="N", help="how many hits (default 10)")
    recall.add_argument("--only", choices=("messages", "facts", "documents"))
    recall.add_argument("--for-reply", action="store_true", help="exactly what the first reply of a new chat would get")
    _command(commands, "profile", manage.show_profile, "print the main facts, by whom they are about")
    _command(commands, "people", manage.list_people, "list you and the people and pets that you have told of")
    card = _command(commands, "card", manage.show_card, "list the facts that every chat starts with")
    card.add_argument("--off", type=int, metavar="ID", help="keep that fact off the card")
    card.add_argument("--on", type=int, metavar="ID", help="let that fact back on")
    _command(commands, "doctor", talk.doctor, "check the store, the key and the models")


def _add_facts(commands: Any) -> None:
    facts = _command(commands, "facts", manage.list_facts, "list or change facts")
    facts.add_argument("--all", action="store_true", help="also outdated facts and those awaiting review")
    facts.add_argument("--imported", action="store_true", help="only what imports have taught, in groups")
    actions = facts.add_subparsers(dest="action", metavar="ACTION")
    add = _command(actions, "add", manage.add_fact, "add a fact")
    add.add_argument("text")
    edit = _command(actions, "edit", manage.edit_fact, "reword a fact")
    edit.add_argument("id", type=_id)
    edit.add_argument("text")
    _add_keep_secrets(add)
    _add_keep_secrets(edit)
    _command(actions, "pin", manage.pin_fact, "keep a fact in every prompt").add_argument("id", type=_id)
    _command(actions, "unpin", manage.pin_fact, "undo pin").add_argument("id", type=_id)
    _command(actions, "share", manage.share_fact, "put a fact in every space").add_argument("id", type=_id)
    _command(actions, "unshare", manage.share_fact, "undo share").add_argument("id", type=_id)
    accept = _command(actions, "accept", manage.accept_fact, "keep a fact that awaits review")
    accept.add_argument("id", type=_id)
    accept.add_argument("--keep-both", action="store_true", help="also keep the fact that it conflicts with")
    forget = _command(actions, "forget", erasing.forget_facts, "erase facts everywhere")
    forget.add_argument("id", type=_id, nargs="+")
    forget.add_argument(
        "--keep", action="append", default=[], metavar="DETAIL", help="leave this detail in other messages"
    )
    forget.add_argument("--part", default="", metavar="WORDS", help="of a fact that says more, forget only this")
    _add_choices(forget)
    anything = _command(commands, "forget", erasing.forget, "erase whatever gives something away, fact or not")
    anything.add_argument("text", help="what to forget, or - to read it from standard input")
    anything.add_argument("--exact", action="store_true", help="erase these very characters, such as a password")
    _add_choices(anything)


def _add_documents(commands: Any) -> None:
    listing = _command(commands, "documents", documents.list_documents, "list, add or remove documents")
    actions = listing.add_subparsers(metavar="ACTION")
    add = _command(actions, "add", documents.add, "add files, or folders to follow")
    add.add_argument("path", type=Path, nargs="+")
    _command(actions, "sync", documents.sync, "catch up with changes on disk")
    remove = _command(actions, "remove", documents.remove, "erase the text of a file or a folder from the store")
    remove.add_argument("path", type=Path)
    _add_choices(remove)


def _add_reminders(commands: Any) -> None:
    listing = _command(commands, "reminders", reminders.list_reminders, "list, set or close reminders")
    listing.add_argument("--all", action="store_true", help="also those that are done")
    actions = listing.add_subparsers(metavar="ACTION")
    add = _command(actions, "add", reminders.add, "set the reminder that a message asks for")
    add.add_argument("text", nargs="?", help="without it, one message a line from standard input")
    add.add_argument("--dry-run", action="store_true", help="only show what it would set")
    _command(actions, "done", reminders.done, "close a reminder").add_argument("id", type=_id)
    _command(actions, "export", reminders.export, "write the open ones as a calendar").add_argument("file", type=Path)


def _add_diary(commands: Any) -> None:
    lists = _command(commands, "lists", diary.show_lists, "show or change lists")
    lists.add_argument("words", nargs="*", metavar="WORD", help="NAME; add NAME TEXT…; or done, reopen or remove ID…")
    lists.add_argument("--all", action="store_true", help="also the items that are done")
    lists.add_argument("--due", type=_date, metavar="DATE", help="the day for the items that are added")
    log = _command(commands, "log", diary.show_log, "list what was done and spent")
    log.add_argument("--from", dest="first", type=_date, metavar="DATE")
    log.add_argument("--to", dest="last", type=_date, metavar="DATE")
    actions = log.add_subparsers(metavar="ACTION")
    strike = _command(actions, "strike", diary.strike, "leave an event out of every total")
    strike.add_argument("id", type=_id)
    strike.add_argument("--undo", action="store_true", help="count it again")
    _command(actions, "export", diary.export_log, "write the log as CSV").add_argument("file", type=Path)
    _command(commands, "today", diary.show_day, "show what a day holds").add_argument("date", type=_date, nargs="?")
    actions = _command(commands, "calendars", diary.list_calendars, "list, follow or drop calendars").add_subparsers(
        metavar="ACTION"
    )
    _command(actions, "add", diary.add_calendar, "follow an .ics file or an address").add_argument("source")
    remove = _command(actions, "remove", diary.remove_calendar, "stop following one, and erase its copy")
    remove.add_argument("source")
    remove.add_argument("--yes", action="store_true")


def _add_spaces(commands: Any) -> None:
    actions = _command(commands, "spaces", spaces.list_spaces, "list, make or erase spaces").add_subparsers(
        metavar="ACTION"
    )
    _command(actions, "add", spaces.add, "make a space").add_argument("name")
    rename = _command(actions, "rename", spaces.rename, "rename a space")
    rename.add_argument("name")
    rename.add_argument("new_name")
    delete = _command(actions, "delete", spaces.delete, "erase a space with all that is in it")
    delete.add_argument("name")
    delete.add_argument("--yes", action="store_true")


def _add_connections(commands: Any) -> None:
    listing = _command(commands, "connections", connections.list_connections, "list or change what is connected")
    actions = listing.add_subparsers(metavar="ACTION")
    allow = _command(actions, "allow", connections.allow, "let another app use memory")
    allow.add_argument("name")
    allow.add_argument("--space", metavar="NAME", default=argparse.SUPPRESS, help="not the default space")
    allow.add_argument("--categories", metavar="A,B", help="the kinds of fact; by default all but health and safety")
    for flag, meaning in (
        ("--write", "suggest facts"),
        ("--chats", "read your messages"),
        ("--documents", "read documents"),
        ("--lists", "read your lists and your log"),
    ):
        allow.add_argument(flag, action="store_true", help=f"it may also {meaning}")
    _command(actions, "revoke", connections.revoke, "stop an app's use of memory").add_argument("name")
    add = _command(actions, "add", connections.add, "add an MCP server; with no name, read JSON from standard input")
    add.add_argument("name", nargs="?")
    add.add_argument("server_command", nargs="?", metavar="command")
    _command(actions, "remove", connections.remove, "remove an MCP server").add_argument("name")
    trust = _command(actions, "trust", connections.trust, "always allow one of a server's tools")
    trust.add_argument("name")
    trust.add_argument("tool")
    trust.add_argument("--ask", action="store_true", help="ask again before each call")
    model = _command(actions, "model", connections.model, "chat through an OpenAI-compatible server")
    model.add_argument("address", help="such as localhost:11434, or off")
    model.add_argument("--model", default="", help="which of its models, if it has several")
    model.add_argument("--key", action="store_true", help="ask for its API key")
    model.add_argument(
        "--elsewhere",
        action="store_true",
        help="agree to send your chats to another computer, which also reads new messages to learn from them",
    )
    model.add_argument("--history", action="store_true", help="let it learn from imports and older messages too")
    _command(commands, "mcp", mcp_server.serve, "serve memory to the app of that name", opens_store=False).add_argument(
        "name"
    )


def _add_choices(command: argparse.ArgumentParser) -> None:
    for flag, meaning in (("--tick", "also erase this passage"), ("--untick", "leave this passage")):
        command.add_argument(flag, type=_id, action="append", default=[], metavar="N", help=meaning)
    command.add_argument("--yes", action="store_true", help="erase, and not just preview")


def _add_keep_secrets(command: argparse.ArgumentParser) -> None:
    command.add_argument("--keep-secrets", action="store_true", help="store it whole, even if it looks like a secret")


def _add_upkeep(commands: Any) -> None:
    actions = _command(commands, "chats", manage.list_chats, "list, move or delete chats").add_subparsers(
        metavar="ACTION"
    )
    delete = _command(actions, "delete", erasing.delete_chat, "delete a chat")
    delete.add_argument("id", type=_id)
    delete.add_argument("--forget-facts", action="store_true", help="also forget the facts learned only there")
    _add_choices(delete)
    move = _command(actions, "move", spaces.move_chat, "move a chat to another space, with what it taught")
    move.add_argument("id", type=_id)
    move.add_argument("name")
    settings = _command(commands, "settings", manage.settings, "list, read or change settings")
    settings.add_argument("key", nargs="?")
    settings.add_argument("value", nargs="?")
    tidy = _command(commands, "tidy", manage.tidy, "preview retention and consolidation")
    tidy.add_argument("--yes", action="store_true", help="apply them")


def _add_transfer(commands: Any) -> None:
    _command(commands, "import", transfer.import_, "bring in chats, or restore an export").add_argument(
        "file", type=Path, nargs="+", help="a file or a folder, or several"
    )
    export = _command(commands, "export", transfer.export, "write everything as unencrypted JSON")
    export.add_argument("file", type=Path)
    part = export.add_mutually_exclusive_group()
    part.add_argument("--chat", type=_id, metavar="ID", help="write only this chat, as Markdown")
    part.add_argument("--facts", action="store_true", help="write only the current facts, as Markdown")
    part.add_argument("--with-secrets", action="store_true", help="also write what is held back")
    _command(commands, "backup", transfer.back_up, "write an encrypted backup").add_argument("file", type=Path)
    restore = _command(
        commands, "restore", transfer.restore, "restore a backup with its recovery code", opens_store=False
    )
    restore.add_argument("file", type=Path)
    restore.add_argument("--replace", action="store_true", help="move the present store aside")
    restore.add_argument("--bring-back", action="store_true", help="also restore what you have forgotten since")
    restore.add_argument("--keyring", action="store_true", help="keep the key in the keyring, with no new passphrase")


def _add_access(commands: Any) -> None:
    recover = _command(commands, "recover", access.recover, "get back in with the recovery code", opens_store=False)
    recover.add_argument("--keyring", action="store_true", help="keep the key in the keyring, with no new passphrase")
    passphrase = _command(commands, "passphrase", access.change_passphrase, "set or change the passphrase")
    passphrase.add_argument("--remove", action="store_true", help="keep the key in the keyring instead")
    _command(commands, "recovery-code", access.new_recovery_code, "replace the recovery code")
    actions = _command(commands, "secrets", erasing.list_held_back, "list what is held back").add_subparsers(
        metavar="ACTION"
    )
    _command(actions, "keep", erasing.keep_held_back, "put it back: it is no secret").add_argument("id", type=_id)
    _command(actions, "erase", erasing.erase_held_back, "erase it for good").add_argument("id", type=_id)
    aside = _command(commands, "replaced", access.replaced_stores, "list the stores that a restore moved aside")
    aside.add_argument("--delete", action="store_true", help="delete them")
    erase = _command(commands, "erase-everything", access.erase_everything, "destroy the store and its keys")
    erase.add_argument("--yes", action="store_true")
