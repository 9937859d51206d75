"""The Lists page."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QStackedWidget, QWidget

from assistant.types import Item, NamedList, readable, shortened
from ui.window.dialogs import SavingDialog
from ui.window.diary.dates import DayBox
from ui.window.diary.events import short_day
from ui.window.memory.reloading import Reloader
from ui.window.session import Session
from ui.window.theme import MARGIN
from ui.window.translation import tr
from ui.window.widgets import Part, button, card, column, empty_state, field, label, refill, row, scrolling

_AT_ONCE = 60  # items of one list


class ListsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._reloader = session, Reloader(self, session.quick)
        self._cards, self._body = column(gap=12), QStackedWidget()
        self._shown: list[NamedList] | None = None
        self._boxes: dict[str, QLineEdit] = {}
        self._limit = _AT_ONCE
        self._body.addWidget(scrolling(column(self._cards, None)))
        text = tr("Say “Add milk and eggs to my shopping list” in any chat, or start one here.")
        self._body.addWidget(empty_state("check-square-offset", tr("No lists"), text))
        self._with_done = QCheckBox(tr("Show what is done"))
        top = row(
            label(tr("Lists"), "title", wrap=False),
            None,
            self._with_done,
            button(tr("New list"), self._new, "primary", "plus"),
            gap=16,
        )
        top.setContentsMargins(MARGIN, 14, MARGIN, 4)
        self.setLayout(column(top, self._body, gap=0))
        self._with_done.toggled.connect(self.refresh)
        session.watch(self, ("diary",), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        self._reloader.run(partial(self._session.app.read_lists, with_done=self._with_done.isChecked()), self._show)

    def _show(self, lists: list[NamedList]) -> None:
        if lists == self._shown:
            return
        typed = {name: (box.text(), box.hasFocus()) for name, box in self._boxes.items()}
        self._shown, self._boxes = lists, {}
        refill(self._cards, *map(self._card, lists))
        self._body.setCurrentIndex(not lists)
        for name in typed.keys() & self._boxes.keys():  # The user may be in the middle of the next item.
            self._boxes[name].setText(typed[name][0])
            if typed[name][1]:
                self._boxes[name].setFocus()

    def _card(self, named: NamedList) -> QWidget:
        box = self._boxes[named.name] = field(tr("Add an item"))
        box.setAccessibleName(tr("Add to {name}", name=named.name))
        box.returnPressed.connect(partial(self._add, named.name, box))
        items = sorted(named.items, key=lambda item: item.done)
        more: list[Part] = [row(button(tr("Show more"), self._show_more, "link"), None)] if items[self._limit :] else []
        name = readable(named.name)
        lines = column(*(item_line(self, self._session, item) for item in items[: self._limit]), gap=0)
        return card(label(name[:1].upper() + name[1:], "heading"), lines, *more, box)

    def _show_more(self) -> None:
        self._limit, self._shown = self._limit + _AT_ONCE, None
        self.refresh()

    def _add(self, name: str, box: QLineEdit) -> None:
        def failed(reason: str) -> None:
            self._session.tell(reason)
            self._boxes.get(name, box).setText(text)

        if text := box.text().strip():
            box.clear()
            self._session.quick.run(self, partial(self._session.app.add_to_list, name, [text]), failed=failed)

    def _new(self) -> None:
        name, item = field(tr("Name, such as Packing")), field(tr("Its first item"))

        def saving() -> Callable[[], object]:
            return partial(self._session.app.add_to_list, name.text(), [item.text()])

        SavingDialog(self, self._session.quick, tr("New list"), name, item, saving=saving)


def item_line(parent: QWidget, session: Session, item: Item) -> QLayout:
    """An item with its tick box. Each change can be undone from the message that confirms it."""

    def mark(action: str, told: str) -> None:
        def offer_undo(marks: list[int]) -> None:
            session.toast.emit(told, lambda: session.do(partial(session.app.undo_marks, marks)))

        session.quick.run(session, partial(session.app.mark_items, [item.id], action), offer_undo)

    name, tick = shortened(item.text, 60), QCheckBox()
    tick.setAccessibleName(item.text)
    tick.setChecked(item.done)
    tick.clicked.connect(
        lambda on: (
            mark("done", tr("Ticked off {name}.", name=name))
            if on
            else mark("reopen", tr("Put back {name}.", name=name))
        )
    )
    is_late = not item.done and (item.due or "9") < date.today().isoformat()
    layout = row(
        tick,
        label(item.text, "muted" if item.done else ""),
        *[label(short_day(item.due), "error" if is_late else "small", wrap=False)] if item.due else [],
        button(tr("Edit {name}", name=name), partial(_edit, parent, session, item), "icon", "pencil-simple"),
        button(tr("Remove {name}", name=name), partial(mark, "drop", tr("Removed {name}.", name=name)), "icon", "x"),
        gap=4,
    )
    layout.setStretch(1, 1)
    return layout


def _edit(parent: QWidget, session: Session, item: Item) -> None:
    text, has_a_day = field(tr("Item")), QCheckBox(tr("Due on"))
    day = DayBox(tr("Day"), date.fromisoformat(item.due) if item.due else date.today())
    text.setText(item.text)
    has_a_day.setChecked(bool(item.due))
    day.setEnabled(bool(item.due))
    has_a_day.toggled.connect(day.setEnabled)
    SavingDialog(
        parent,
        session.quick,
        tr("Edit this item"),
        text,
        row(has_a_day, day, None),
        saving=lambda: partial(session.app.edit_item, item.id, text.text(), day.day if has_a_day.isChecked() else None),
    )
