"""The rules of docs/architecture.md that import-linter cannot see."""

import ast
import inspect
import re
from pathlib import Path

from assistant.app import Assistant

ROOT = Path(__file__).parents[1]
SQL = re.compile(r"\b(?:SELECT|INSERT|DELETE FROM|UPDATE \w+ SET|PRAGMA|MATCH|ORDER BY|NOT hidden)\b")
SHOW_THEIR_FIRST_ARGUMENT = {
    "label",
    "button",
    "field",
    "tell",
    "setText",
    "setToolTip",
    "setAccessibleName",
    "addAction",
}


def nodes(*folders, leaving_out="\0"):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py") if leaving_out not in path.as_posix()]
    assert len(paths) > 20
    return [(path.name, node) for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]


def name_of(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def test_only_the_store_has_sql_or_touches_the_database():
    for file, node in nodes("assistant", "models", "ui", leaving_out="assistant/store/"):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            assert not SQL.search(node.value), file
        if isinstance(node, ast.Attribute):
            assert node.attr != "db" and (node.attr, name_of(node.value)) not in {
                ("select", "log"),
                ("select", "facts"),
            }, file


def test_front_ends_call_operations_and_every_operation_is_called():
    operations = {name for name, _ in inspect.getmembers(Assistant, inspect.isfunction) if not name.startswith("_")}
    used = {
        node.attr
        for _, node in nodes("ui")
        if isinstance(node, ast.Attribute) and name_of(node.value) in ("app", "_app")
    }
    assert used == operations
    assert all(getattr(Assistant, name).__module__.startswith("assistant.operations.") for name in operations)


def test_the_window_shows_no_string_that_missed_tr():
    for file, node in nodes("ui/window"):
        if isinstance(node, ast.Call) and name_of(node.func) in SHOW_THEIR_FIRST_ARGUMENT and node.args:
            shown = node.args[0]
            if isinstance(shown, ast.Constant) and isinstance(shown.value, int):  # A column, and then its text.
                shown = node.args[1]
            parts = shown.values if isinstance(shown, ast.JoinedStr) else [shown]
            words = "".join(part.value for part in parts if isinstance(part, ast.Constant))
            assert not re.search("[a-z]", words.replace("Tuckaway", "")), f"{file}: {words}"
