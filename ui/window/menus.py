"""The menu bar, which also holds the shortcuts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QMenuBar

from assistant.types import SETTINGS
from ui.window import dialogs, transfer
from ui.window.chat.turns import Conversation
from ui.window.settings import security
from ui.window.theme import theme
from ui.window.translation import tr
from ui.window.voice.dictation import SHORTCUT
from ui.window.widgets import label
from ui.window.workspace import Workspace

Action = tuple[str, str, Callable[[], object]] | None  # Text, shortcut and handler; None is a separator.


def fill(bar: QMenuBar, workspace: Workspace, quit_: Callable[[], None]) -> None:
    session = workspace.session

    def resize_text(step: int) -> None:
        smallest, largest = SETTINGS["appearance.text_size"].bounds
        size = int(max(smallest, min(largest, theme().size + step)))
        session.do(lambda: session.app.change_setting("appearance.text_size", size))

    def temporary_chat() -> None:
        workspace.open_conversation(Conversation(temporary=True))

    def in_the_chat(action: Callable[[], None]) -> None:
        workspace.show_page("chat")
        action()

    menus: dict[str, list[Action]] = {
        tr("&File"): [
            (tr("&New chat"), "Ctrl+N", lambda: session.open_chat.emit(None, None)),
            (tr("New &temporary chat"), "Ctrl+Shift+N", temporary_chat),
            None,
            (tr("&Import history…"), "Ctrl+I", partial(transfer.pick_import, workspace, session)),
            (tr("Import a &folder…"), "Ctrl+Shift+I", partial(transfer.pick_import_folder, workspace, session)),
            (tr("&Paste a list of memories…"), "", partial(transfer.paste_memories, workspace, session)),
            (tr("&Export everything…"), "", partial(transfer.export_everything, workspace, session)),
            (tr("&Back up…"), "", partial(transfer.back_up, workspace, session)),
            None,
            (tr("&Lock"), "Ctrl+L", partial(security.lock, workspace, session)),
            (tr("&Quit"), "Ctrl+Q", quit_),
        ],
        tr("&Edit"): [
            (tr("&Undo"), "", partial(_edit, "undo")),
            (tr("&Redo"), "", partial(_edit, "redo")),
            (tr("Cu&t"), "", partial(_edit, "cut")),
            (tr("&Copy"), "", partial(_edit, "copy")),
            (tr("&Paste"), "", partial(_edit, "paste")),
            (tr("&Select all"), "", partial(_edit, "selectAll")),
            None,
            (tr("&Dictate"), SHORTCUT, partial(in_the_chat, workspace.chat.dictation.toggle)),
            (tr("Talk &hands-free"), "Ctrl+Shift+D", partial(in_the_chat, workspace.chat.talk.toggle)),
        ],
        tr("&View"): [
            (tr("&Chat"), "Ctrl+1", partial(workspace.show_page, "chat")),
            (tr("&Memory"), "Ctrl+2", partial(workspace.show_page, "memory")),
            (tr("&Review"), "Ctrl+3", lambda: workspace.memory().show_view(tr("Review"))),
            (tr("&Documents"), "Ctrl+4", partial(workspace.show_page, "documents")),
            (tr("R&eminders"), "Ctrl+5", partial(workspace.show_page, "reminders")),
            (tr("C&onnections"), "Ctrl+6", partial(workspace.show_page, "connections")),
            (tr("&Today"), "Ctrl+7", partial(workspace.show_page, "today")),
            (tr("L&ists"), "Ctrl+8", partial(workspace.show_page, "lists")),
            (tr("&Settings"), "Ctrl+,", partial(workspace.show_page, "settings")),
            None,
            (tr("&Find a chat"), "Ctrl+F", workspace.find_chat),
            (tr("Show or hide the side&bar"), "Ctrl+B", workspace.toggle_sidebar),
            (tr("&Larger text"), "Ctrl+=", partial(resize_text, 1)),
            (tr("S&maller text"), "Ctrl+-", partial(resize_text, -1)),
        ],
        tr("&Help"): [(tr("&About Tuckaway"), "", partial(_about, workspace))],
    }
    for title, actions in menus.items():
        menu = bar.addMenu(title)
        for entry in actions:
            if entry is None:
                menu.addSeparator()
            else:
                action = menu.addAction(entry[0])
                action.setShortcut(QKeySequence(entry[1]))
                action.triggered.connect(lambda _=False, handler=entry[2]: handler())
        workspace.destroyed.connect(menu.deleteLater)


def _edit(name: str) -> None:
    method = getattr(QApplication.focusWidget(), name, None)
    if method:
        method()


def _about(workspace: Workspace) -> None:
    text = tr(
        "An assistant that runs on this computer and remembers you. Free software under the MIT licence.\n\n"
        "Your data is in {home}",
        home=workspace.session.vault.home,
    )
    dialogs.Dialog(workspace, tr("Tuckaway {version}", version=QApplication.applicationVersion()), label(text))
