"""The commands for spaces."""

from argparse import Namespace
from dataclasses import asdict

from assistant.app import Assistant
from assistant.types import InputError
from ui.cli import output


def list_spaces(app: Assistant, options: Namespace) -> None:
    spaces = app.list_spaces().spaces
    output.result(options.json, list(map(asdict, spaces)), *(space.name for space in spaces))


def add(app: Assistant, options: Namespace) -> None:
    space = app.add_space(options.name)
    output.result(options.json, asdict(space), f"Made the space “{space.name}”.")


def rename(app: Assistant, options: Namespace) -> None:
    app.rename_space(app.find_space(options.name).id, options.new_name)
    list_spaces(app, options)


def delete(app: Assistant, options: Namespace) -> None:
    preview = app.preview_space_deletion(app.find_space(options.name).id)
    for text in preview.kept:
        output.notice(f"This fact is in every space, and stays: {text}")
    if not options.yes:
        raise InputError(f"This erases the space, which holds {preview.contents}; add --yes to go ahead.")
    output.result(
        options.json, asdict(app.erase_now(preview.plan)), f"Erased the space, which held {preview.contents}."
    )


def move_chat(app: Assistant, options: Namespace) -> None:
    space = app.find_space(options.name)
    app.move_chat(options.id, space.id)
    output.result(options.json, {"id": options.id, "space": space.name}, f"Moved to “{space.name}”.")
