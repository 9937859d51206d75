"""Servers whose tools the model may use."""

import json
import shlex
from functools import partial
from threading import Event

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from assistant.types import Server, ServerTool, configs, counted, events, shortened
from ui.window import dialogs
from ui.window.progress import Report, run_with_progress
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Part, button, card, column, field, label, row, without_mnemonics


def server_card(parent: QWidget, session: Session, server: Server, tools: list[ServerTool]) -> QWidget:
    def turn() -> None:
        work = partial(session.app.turn_server, server.name, not server.active)
        run_with_progress(
            parent, session, server.name, lambda _, cancel: work(cancel), lambda _: None, quiet_cancel=True
        )

    remove = partial(session.do, partial(session.app.remove_server, server.name))
    ask = partial(
        dialogs.confirm, parent, tr("Remove {name}?", name=server.name), tr("Its command and keys are erased.")
    )
    actions = row(
        button(tr("Turn off") if server.active else tr("Turn on"), turn, "flat"),
        button(
            tr("Remove {name}", name=server.name), lambda: ask(tr("Remove"), remove, destroys=True), "icon", "trash"
        ),
    )
    # The whole command is shown, as one that came from an export will run once the user turns it on.
    top = row(
        column(label(server.name, "strong"), label(shlex.join(server.command), "small"), gap=2), column(actions, None)
    )
    top.setStretch(0, 1)
    grid = QGridLayout()
    for position, tool in enumerate(tools):
        box = QCheckBox(without_mnemonics(shortened(tool.name, 30)))
        box.setChecked(bool(tool.trusted))
        box.clicked.connect(lambda on, tool=tool: session.do(partial(session.app.trust_tool, tool, on)))
        grid.addWidget(box, *divmod(position, 2))
    caption = tr("{tools}. Tick any that may run without asking you.", tools=counted(len(tools), "tool"))
    return card(top, label(caption, "small"), grid) if tools else card(top)


def add_server(parent: QWidget, session: Session, called: str = "", typed: str = "", failure: str = "") -> None:
    """Opens the dialog that adds a server. After a failure it opens again, with what was typed."""
    name, text = field(tr("Its name, unless the JSON has one")), dialogs.text_box(tr("Command or JSON"), typed, 150)
    name.setText(called)
    text.setPlaceholderText(tr("Its command, or the JSON with “mcpServers” from its instructions"))

    def add() -> None:
        typed, called = text.toPlainText().strip(), name.text()

        def work(report: Report, cancel: Event) -> None:
            is_json = typed.startswith("{") or '"command"' in typed
            session.app.add_servers(
                configs.from_json(typed) if is_json else [configs.from_command(called, typed)], report, cancel
            )

        def failed(reason: str) -> None:
            add_server(parent, session, called, typed, reason)

        run_with_progress(parent, session, tr("Adding the server"), work, lambda _: None, failed, quiet_cancel=True)

    warning = tr(
        "A server is a program that runs with all your rights, and may use the internet. Add only one you trust."
    )
    dialogs.Dialog(
        parent,
        tr("Add a server"),
        name,
        text,
        label(failure or warning, "error" if failure else "muted"),
        verb=tr("Add"),
        action=add,
        width=560,
    )


def approval(call: events.ConfirmCall) -> QWidget:
    """The card that asks whether a tool call may run. Every argument is shown whole."""
    shown = dialogs.text_box(tr("Arguments"), json.dumps(call.arguments, indent=2, ensure_ascii=False))
    shown.setReadOnly(True)
    shown.setFixedHeight(min(200, 24 + shown.blockCount() * shown.fontMetrics().lineSpacing()))
    parts: list[Part] = [label(tr("Use {tool} from {server}?", tool=call.tool, server=call.server), "strong")]
    if call.has_changed:
        parts.append(label(tr("This tool has changed since you last saw it."), "error"))
    parts += [label(shortened(call.description, 2000 if call.has_changed else 240), "small"), shown]
    choices = row(
        button(tr("Allow once"), partial(call.answer, "once"), "primary"),
        button(tr("Always allow"), partial(call.answer, "always")),
        button(tr("Decline"), partial(call.answer, "decline")),
        None,
    )
    return card(*parts, choices)
