"""Importing, exporting and backing up, from the window."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtWidgets import QCheckBox, QWidget

from assistant.types import Chat, HeldValue, Report, counted
from ui.window import dialogs
from ui.window.progress import run_with_progress
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import label

_UNENCRYPTED = tr(
    "The file will not be encrypted: anyone who has it can read it, and forgetting something later will not reach it."
)


def pick_import(parent: QWidget, session: Session) -> None:
    kinds = tr("Chat exports (*.zip *.json *.jsonl *.html *.ZIP *.JSON *.JSONL);;All files (*)")
    title = tr("Import from ChatGPT, Claude, Gemini or Open WebUI")
    dialogs.pick_paths(parent, title, lambda paths: run_import(parent.window(), session, *paths), kinds)


def pick_import_folder(parent: QWidget, session: Session) -> None:
    title = tr("Import an unpacked export, or LM Studio’s or Jan’s chats")
    known = (
        Path.home() / ".lmstudio/conversations",
        platformdirs.user_data_path("Jan", False, roaming=True) / "data/threads",
    )
    start = next((folder for folder in known if folder.is_dir()), None)
    dialogs.pick_paths(parent, title, lambda paths: run_import(parent.window(), session, *paths), start=start)


def run_import(parent: QWidget, session: Session, *paths: Path) -> None:
    def show(report: Report) -> None:
        title, lines = tr("Import stopped") if report.cancelled else tr("Import finished"), report.lines()
        if report.facts or not (report.messages or report.proposed):
            dialogs.Dialog(parent, title, label("\n".join(lines)))
            return
        if report.messages:
            lines += ["", tr("You can search them now. Tuckaway learns from them in the background.")]
        look = partial(session.open_page.emit, "imported")
        dialogs.Dialog(
            parent, title, label("\n".join(lines)), verb=tr("See what it learns"), action=look, dismiss=tr("Close")
        )

    title = tr("Importing {name}", name=paths[0].name)
    run_with_progress(parent, session, title, partial(session.app.import_file, paths), show)


def paste_memories(parent: QWidget, session: Session) -> None:
    box = dialogs.text_box(tr("Memories"), height=200)

    def add() -> None:
        work = partial(session.app.import_memories, box.toPlainText())
        session.slow.run(parent, work, lambda report: session.tell(" ".join(report.lines())))

    text = tr(
        "One memory a line, for example as copied from another assistant. They wait in Review until you keep them."
    )
    dialogs.Dialog(
        parent, tr("Paste a list of memories"), label(text, "muted"), box, verb=tr("Add to Review"), action=add
    )


def export_everything(parent: QWidget, session: Session) -> None:
    title, name, box = tr("Export everything"), f"tuckaway-{date.today()}.json", QCheckBox()

    def choose() -> None:
        _save(parent, session, title, name, partial(session.app.export_everything, with_secrets=box.isChecked()))

    def ask(held: list[HeldValue]) -> None:
        box.setText(tr("Include {counted} now held back", counted=counted(len(held), "possible secret")))
        dialogs.Dialog(parent, title, label(_UNENCRYPTED), *[box] * bool(held), verb=tr("Choose where…"), action=choose)

    session.quick.run(session, session.app.list_held_back, ask)


def export_chat(parent: QWidget, session: Session, chat: Chat) -> None:
    _export(parent, session, tr("Export this chat"), "chat.md", partial(session.app.export_chat, chat.id))


def export_facts(parent: QWidget, session: Session) -> None:
    _export(parent, session, tr("Export your facts"), "facts.md", session.app.export_facts)


def export_reminders(parent: QWidget, session: Session) -> None:
    _export(parent, session, tr("Export your reminders"), "reminders.ics", session.app.export_reminders)


def export_log(parent: QWidget, session: Session) -> None:
    _export(parent, session, tr("Export your log"), "log.csv", session.app.export_log)


def back_up(parent: QWidget, session: Session) -> None:
    text = tr("The backup is encrypted. Your current recovery code opens it on any computer, so keep that code.")
    name = f"backup-{date.today()}.tuckaway"
    dialogs.confirm(
        parent,
        tr("Back up"),
        text,
        tr("Choose where…"),
        lambda: _save(parent, session, tr("Back up"), name, session.app.back_up),
    )


def _export(parent: QWidget, session: Session, title: str, name: str, write: Callable[[Path], object]) -> None:
    dialogs.confirm(
        parent, title, _UNENCRYPTED, tr("Choose where…"), lambda: _save(parent, session, title, name, write)
    )


def _save(parent: QWidget, session: Session, title: str, name: str, write: Callable[[Path], object]) -> None:
    def save(path: Path) -> None:
        session.slow.run(session, lambda: write(path), lambda _: session.tell(tr("Saved {path}", path=path)))

    dialogs.pick_file(parent, title, f"*{Path(name).suffix}", save, save_as=name)
