"""Reads and writes the JSON in which apps list their MCP servers."""

import json
import os
import re
import shlex
import sys
from typing import Any, NamedTuple

from assistant.errors import InputError

_LONGEST = 100_000  # characters
_VARIABLE = re.compile(r"\$\{(\w+:[^-}][^}]*|workspace\w+|userHome|pathSeparator|/)\}")  # VS Code's syntax.
_ENV_FILE_LINE = re.compile(r"""(?m)^[ \t]*(?:export +)?(\w+) *= *(["']?)(.*?)\2(?: +#.*| *)$""")


class Launch(NamedTuple):
    name: str
    command: list[str]
    environment: dict[str, str]  # PWD, if it is there, is the folder to start in.


def own_command(*arguments: str) -> list[str]:
    return [sys.executable, *([] if getattr(sys, "frozen", False) else ["-P", "-m", "ui"]), *arguments]


def own_folders() -> dict[str, str]:
    """The environment variables that locate the data. Another program would start Tuckaway without them."""
    names = ("TUCKAWAY_HOME", "TUCKAWAY_MODELS", "XDG_DATA_HOME")
    return {name: os.path.abspath(os.path.expanduser(os.environ[name])) for name in names if os.environ.get(name)}


def snippet(name: str, *, for_vs_code: bool = False) -> str:
    program, *arguments = own_command("mcp", name)
    entry = {"command": program, "args": arguments} | ({"env": own_folders()} if own_folders() else {})
    listing = (
        {"servers": {"tuckaway": {"type": "stdio"} | entry}} if for_vs_code else {"mcpServers": {"tuckaway": entry}}
    )
    return json.dumps(listing, indent=2, ensure_ascii=False)


def from_command(name: str, command: str) -> Launch:
    try:
        words = (
            [word.strip('"') for word in shlex.split(command, posix=False)] if os.name == "nt" else shlex.split(command)
        )
    except ValueError as error:
        raise InputError("That command has a quotation mark that is not closed; check it.") from error
    if not words:
        raise InputError("The command is empty; give the one from the server's instructions.")
    return Launch(name, [os.path.expanduser(word) for word in words], {})


def from_json(text: str) -> list[Launch]:
    """Parses the servers in a whole config file, or in bare entries without the outer braces, as READMEs show them."""
    if len(text) > _LONGEST:
        raise InputError(f"That is over {_LONGEST:,} characters; paste only the list of servers.")
    text = text.strip("\ufeff \t\r\n,")
    try:
        listed = json.loads(text if text.startswith("{") else f"{{{text}}}")
    except (ValueError, RecursionError) as error:
        where = f" near line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"That is not valid JSON{where}; copy it again, without comments or a last comma.") from error
    for key in ("mcp", "mcpServers", "servers"):
        listed = listed.get(key, listed) if isinstance(listed, dict) else listed
    if not listed or not isinstance(listed, dict):
        raise InputError("That lists no server; it should have “mcpServers” with a command for each.")
    launches = [_launch(name, entry) for name, entry in listed.items() if not _is_left_out(entry)]
    if not launches:
        raise InputError("Each server there is disabled or has an address; give one that starts with a command.")
    return launches


def _is_left_out(entry: Any) -> bool:
    keys = {key.lower() for key, value in entry.items() if value} if isinstance(entry, dict) else set()
    return "disabled" in keys or ("command" not in keys and any(key.endswith("url") for key in keys))


def _launch(name: str, entry: Any) -> Launch:
    if not isinstance(entry, dict) or not isinstance(entry.get("command"), str):
        raise InputError(f"“{name}” has no command; copy the whole of the server's JSON.")
    arguments, variables = entry.get("args") or [], entry.get("env") or {}
    if not isinstance(arguments, list) or not isinstance(variables, dict):
        raise InputError(f"In “{name}”, “args” must be a list and “env” an object; check the JSON.")
    environment = {"PWD": os.path.expanduser(_filled(entry["cwd"]))} if entry.get("cwd") else {}
    if entry.get("envFile"):
        path = os.path.join(environment.get("PWD", ""), os.path.expanduser(_filled(entry["envFile"])))
        try:
            with open(path, encoding="utf-8-sig") as file:
                environment = {
                    key: value for key, _, value in _ENV_FILE_LINE.findall(file.read(_LONGEST))
                } | environment
        except (OSError, ValueError) as error:
            raise InputError(f"The “envFile” of “{name}” cannot be read; give its full path.") from error
    command = [_filled(word, keep_in=environment) for word in [entry["command"], *arguments]]
    return Launch(
        name, command, environment | {key: _filled(each) for key, each in variables.items() if each is not None}
    )


def _filled(text: object, keep_in: dict[str, str] | None = None) -> str:
    """Expands the variables in `text`. With `keep_in`, `env:` values go there instead, as a command is not secret."""
    known = {"userHome": os.path.expanduser("~"), "pathSeparator": os.sep, "/": os.sep}

    def value(variable: re.Match[str]) -> str:
        kind, _, name = variable[1].partition(":")
        found = os.environ.get(name) if kind == "env" else known.get(kind)
        if found is None:
            raise InputError(f"Tuckaway has no value for {variable[0][:60]}; write the value in its place.")
        if kind == "env" and keep_in is not None:
            keep_in[name] = found
            return variable[0]
        return found

    return _VARIABLE.sub(value, str(text))
