"""Writes the tables of commands and settings in docs/commands.md, from the parser and the declarations.

python -m tools.manual
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path

from assistant.settings import SETTINGS
from ui.cli import parser

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
_EVERYWHERE = ("help", "json")


def commands(command: argparse.ArgumentParser) -> Iterator[tuple[str, str]]:
    """Yields the usage and the description of each command under this one."""
    for group in (each for each in command._actions if isinstance(each, argparse._SubParsersAction)):
        for each in group.choices.values():
            own = [
                action
                for action in each._actions
                if action.dest not in _EVERYWHERE and not isinstance(action, argparse._SubParsersAction)
            ]
            formatter = argparse.HelpFormatter(each.prog.removeprefix("tuckaway "), width=1000)
            formatter.add_usage(None, own, [], prefix="")
            notes = [
                f"`{(action.option_strings or [action.dest])[0]}`: {action.help}"
                for action in own
                if action.help and action.dest != "space"
            ]
            yield (
                f"`{formatter.format_help().strip()}`",
                ". ".join([f"{each.description[0].upper()}{each.description[1:]}", *notes]),
            )
            yield from commands(each)


def settings() -> Iterator[tuple[str, ...]]:
    for key, setting in SETTINGS.items():
        default = "empty" if setting.default in ("", []) else json.dumps(setting.default).strip('"')
        zero = f"; 0 is “{setting.zero.lower()}”" if setting.zero else ""
        yield (
            f"`{key}`",
            default,
            setting.allowed + zero,
            f"{setting.label}{f' ({setting.unit})' * bool(setting.unit)}. {setting.help}",
        )


def table(*rows: tuple[str, ...]) -> str:
    lines = [f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def up_to_date(page: str) -> str:
    """Returns the page with each generated table written anew."""
    tables = {
        "commands": table(("Command", "Does"), *commands(parser.build())),
        "settings": table(("Key", "Default", "Allowed", "Meaning"), *settings()),
    }
    return re.sub(
        r"(?s)(<!-- generated: (\w+) -->\n).*?(\n<!-- end -->)", lambda at: at[1] + tables[at[2]] + at[3], page
    )


if __name__ == "__main__":
    PAGE.write_text(up_to_date(PAGE.read_text("utf-8")), "utf-8")
