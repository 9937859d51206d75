"""The switcher for spaces, with the dialogs that make, rename and delete them."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from assistant.types import DEFAULT_SPACE, Chat, Space, SpaceDeletionPreview, shortened
from ui.window import dialogs
from ui.window.memory.listing import section
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import button, label, without_mnemonics


def switcher(session: Session, *, compact: bool = False) -> QPushButton:
    widget = button(tr("Switch space"), role="icon" if compact else "switcher", icon_name="stack")
    menu = QMenu(widget)  # With `setMenu`, Qt would ignore the padding, and the icon would touch the border.
    menu.aboutToShow.connect(partial(_fill, menu, widget, session))
    widget.clicked.connect(lambda: menu.popup(widget.mapToGlobal(widget.rect().bottomLeft())))
    if not compact:
        session.spaces_changed.connect(
            lambda: widget.setText(f" {without_mnemonics(shortened(session.space.name, 20))}  ▾")
        )
    return widget


def add_moves(menu: QMenu, session: Session, chat: Chat) -> None:
    def move(space: Space) -> None:
        told = tr("Moved to {name}, with what was learned from it.", name=space.name)
        session.quick.run(session, partial(session.app.move_chat, chat.id, space.id), lambda _: session.tell(told))

    if others := [space for space in session.spaces if space != session.space]:
        moves = menu.addMenu(tr("Move to"))
        for space in others:
            moves.addAction(without_mnemonics(space.name), partial(move, space))


def _fill(menu: QMenu, parent: QWidget, session: Session) -> None:
    menu.clear()
    for space in session.spaces:
        action = menu.addAction(without_mnemonics(space.name), partial(session.enter_space.emit, space.id))
        action.setCheckable(True)
        action.setChecked(space == session.space)
    menu.addSeparator()
    menu.addAction(tr("New space…"), partial(_add, parent, session))
    menu.addAction(tr("Rename this space…"), partial(_rename, parent, session))
    if session.space.id != DEFAULT_SPACE:
        preview = partial(session.app.preview_space_deletion, session.space.id)
        menu.addAction(
            tr("Delete this space…"), lambda: session.slow.run(parent, preview, partial(_delete, parent, session))
        )


def _add(parent: QWidget, session: Session) -> None:
    def make(name: str) -> None:
        session.quick.run(session, partial(session.app.add_space, name), lambda new: session.enter_space.emit(new.id))

    dialogs.ask_line(parent, tr("New space"), tr("Its name, such as Work"), tr("Create"), make)


def _rename(parent: QWidget, session: Session) -> None:
    def rename(name: str) -> None:
        session.do(partial(session.app.rename_space, session.space.id, name))

    dialogs.ask_line(parent, tr("Rename this space"), tr("Name"), tr("Rename"), rename, session.space.name)


def _delete(parent: QWidget, session: Session, preview: SpaceDeletionPreview) -> None:
    dialogs.Dialog(
        parent,
        tr("Delete {name}?", name=session.space.name),
        label(
            tr("It holds {contents}. All of it will be erased, and this cannot be undone.", contents=preview.contents)
        ),
        *section(tr("These facts are in every space, and stay"), preview.kept),
        verb=tr("Delete"),
        action=lambda: session.slow.run(session, partial(session.app.erase_now, preview.plan)),
        destroys=True,
    )
