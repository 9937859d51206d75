"""Other apps that may use memory."""

from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from assistant.types import USUAL_KINDS, App, Hit, configs, counted
from ui.window import dialogs
from ui.window.memory.editor import CATEGORY_NAMES
from ui.window.memory.rows import Row, RowList
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Choices, Part, button, card, clock_time, column, day_name, field, label, row

WARNING = tr("An app that uses a cloud model sends what it reads to that cloud. Forgetting cannot reach it there.")
_WHERE_TO_PASTE = {
    "Claude Desktop": tr("Settings → Developer → Edit Config, in claude_desktop_config.json"),
    "VS Code": tr("The command “MCP: Open User Configuration”, in mcp.json"),
    "Cursor": tr("Settings → MCP → Add, in mcp.json"),
    "LM Studio": tr("Program → Install → Edit mcp.json"),
}


def app_card(parent: QWidget, session: Session, other: App) -> QWidget:
    space = next((each.name for each in session.spaces if each.id == other.space_id), "")
    parts = [
        space,
        counted(len(other.kinds), "kind") and tr("{kinds} of fact", kinds=counted(len(other.kinds), "kind")),
    ]
    parts += [tr("chats") if other.reads_chats else "", tr("documents") if other.reads_documents else ""]
    parts.append(tr("lists and the log") if other.reads_lists else "")
    parts.append(tr("may add to Review") if other.writes else tr("read only"))
    reads = partial(
        session.quick.run, parent, partial(session.app.list_reads, other), partial(_show_reads, parent, other)
    )
    revoke = partial(session.app.revoke_app, other.name, remove=not other.active)
    actions: list[Part] = (
        [button(tr("Set up…"), lambda: show_snippet(parent, other.name), "flat")] if other.active else []
    )
    actions += [
        button(tr("What it has read…"), reads, "flat"),
        button(tr("Change…") if other.active else tr("Allow…"), lambda: allow(parent, session, other), "flat"),
        None,
        button(tr("Revoke") if other.active else tr("Remove"), lambda: session.do(revoke), "danger"),
    ]
    state = " · ".join(filter(None, parts)) if other.active else tr("Revoked")
    return card(column(label(other.name, "strong"), label(state, "small"), gap=2), row(*actions, gap=2))


def allow(parent: QWidget, session: Session, old: App | None = None) -> None:
    name = field(tr("The app's name, such as Claude"))
    name.setText(old.name if old else "")
    name.setEnabled(not old)
    space = Choices(tr("Space"), ((each.name, each.id) for each in session.spaces))
    space.setCurrentIndex(space.findData(old.space_id if old else session.space.id))
    kinds = {kind: _tick(text, kind in (old.kinds if old else USUAL_KINDS)) for kind, text in CATEGORY_NAMES.items()}
    chats = _tick(tr("Your messages in chats"), bool(old and old.reads_chats))
    documents = _tick(tr("Documents"), bool(old and old.reads_documents))
    lists = _tick(tr("Lists and the log"), bool(old and old.reads_lists))
    writes = _tick(tr("It may suggest facts, which wait in Review"), bool(old and old.writes))
    grid = QGridLayout()
    for position, box in enumerate([*kinds.values(), chats, documents, lists]):
        grid.addWidget(box, *divmod(position, 2))

    def save() -> None:
        typed, chosen = name.text().strip(), [kind for kind, box in kinds.items() if box.isChecked()]
        extras = {
            "writes": writes.isChecked(),
            "chats": chats.isChecked(),
            "documents": documents.isChecked(),
            "lists": lists.isChecked(),
        }
        work = partial(session.app.allow_app, typed, space.currentData(), chosen, **extras)
        session.quick.run(parent, work, lambda _: None if old else show_snippet(parent, typed))

    parts: list[Part] = [
        name,
        *([space] if len(session.spaces) > 1 else []),
        label(tr("It may read"), "strong"),
        grid,
        4,
        writes,
    ]
    dialog = dialogs.Dialog(parent, tr("Allow an app"), *parts, label(WARNING, "muted"), verb=tr("Allow"), action=save)
    dialog.confirm.setEnabled(bool(old))
    name.textChanged.connect(lambda typed: dialog.confirm.setEnabled(bool(typed.strip())))


def show_snippet(parent: QWidget, name: str) -> None:
    client = Choices(tr("App"), ((each, each) for each in _WHERE_TO_PASTE))
    client.setCurrentText(next((each for each in _WHERE_TO_PASTE if name.casefold() in each.casefold()), ""))
    where, text = label(role="muted"), dialogs.text_box(tr("Settings to paste"), height=270)
    text.setReadOnly(True)

    def show() -> None:
        where.setText(
            tr("Paste this under {place}. Then restart that app.", place=_WHERE_TO_PASTE[client.currentText()])
        )
        text.setPlainText(configs.snippet(name, for_vs_code=client.currentText() == "VS Code"))

    client.currentIndexChanged.connect(show)
    show()
    copy = button(tr("Copy"), lambda: QGuiApplication.clipboard().setText(text.toPlainText()), "flat", "copy")
    dialogs.Dialog(parent, tr("Set up {name}", name=name), client, where, text, row(copy, None), width=560)


def _show_reads(parent: QWidget, other: App, hits: list[Hit]) -> None:
    def describe(hit: Hit) -> Row:
        kind = hit.citation if hit.file else tr("A fact") if hit.kind == "fact" else tr("A message")
        return Row(" ".join(hit.text.split()), f"{kind} · {day_name(hit.at)} {clock_time(hit.at)}")

    listed = RowList(tr("What it has read"), describe)
    listed.show_items(hits)
    listed.setMinimumHeight(300)
    shown = listed if hits else label(tr("Nothing that Tuckaway still holds."), "muted")
    dialogs.Dialog(parent, tr("What {name} has read", name=other.name), shown, width=560)


def _tick(text: str, ticked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(ticked)
    return box
