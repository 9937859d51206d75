"""An event as a line under a message, and the dialog that edits it."""

from datetime import date
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from assistant.types import KINDS, Entry, LoggedEvent, shortened, written_amount
from ui.window.chat.fold import Fold
from ui.window.dialogs import SavingDialog
from ui.window.diary.dates import DayBox
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Choices, Part, button, field, label, row

_MOST_SHOWN = 200


def describe(event: LoggedEvent) -> str:
    what = event.what[:1].upper() + event.what[1:]
    return " · ".join(filter(None, [shortened(what, 80), written_amount(event)]))


def short_day(iso: str | None) -> str:
    day = date.fromisoformat(iso) if iso else None
    return f"{day:%a} {day.day} {day:%b}{f' {day.year}' * (day.year != date.today().year)}" if day else tr("No date")


def edit_event(parent: QWidget, session: Session, event: LoggedEvent) -> None:
    what, amount = field(tr("What")), field(tr("Amount, such as £12.50 or 5 km"))
    what.setText(event.what)
    amount.setText(written_amount(event._replace(minutes=None)).partition(" (")[0])
    day = DayBox(tr("Day"), date.fromisoformat(event.day) if event.day else date.today())
    kind = Choices(tr("Kind"), [(name, each) for each, name in KINDS.items()])
    kind.setCurrentIndex(kind.findData(event.kind))
    SavingDialog(
        parent,
        session.quick,
        tr("Edit this entry"),
        what,
        amount,
        row(day, kind),
        saving=lambda: partial(
            session.app.edit_event, event.id, what.text(), amount.text(), day.day, kind.currentData()
        ),
    )


def strike(session: Session, event: LoggedEvent) -> None:
    """Strikes an event out, or puts it back if it is struck out already."""
    session.do(partial(session.app.strike_event, event.id, not event.struck))


def diary_notes(view: QWidget, session: Session, entry: Entry) -> list[Part]:
    """The notes that show what a message changed in the log and the lists."""
    undo = partial(session.do, partial(session.app.undo_diary_notes, entry.message.id))
    notes = [
        (
            tr("Struck out: {entry}", entry=describe(event))
            if event.struck
            else tr("Logged: {entry}", entry=f"{describe(event)} · {short_day(event.day)}"),
            button(tr("Edit"), partial(edit_event, view, session, event), "link"),
        )
        for event in entry.events
    ]
    if entry.changed_a_list:
        notes.append((tr("List updated"), button(tr("Open"), partial(session.open_page.emit, "lists"), "link")))
    lines = [_note(text, link) for text, link in notes]
    if lines:
        lines[-1].addWidget(button(tr("Undo"), undo, "link"))
    return list(lines)


def counted_rows(view: QWidget, session: Session, events: list[LoggedEvent], *tools: Part) -> Fold:
    """An expandable list of the events behind a reply's figures, newest first."""

    def line(event: LoggedEvent) -> QLayout:
        text = label(describe(event), "muted" if event.struck else "")
        font = text.font()
        font.setStrikeOut(bool(event.struck))
        text.setFont(font)
        layout = row(
            label(short_day(event.day), "small", wrap=False),
            text,
            button(tr("Edit"), partial(edit_event, view, session, event), "link"),
            button(tr("Put back") if event.struck else tr("Strike out"), partial(strike, session, event), "link"),
        )
        layout.setStretch(1, 1)
        return layout

    def rows() -> list[Part]:
        has_changed = any(event.struck or event.edited_at for event in events)
        advice = [label(tr("Some of these have been changed. Ask again for the present total."), "small")]
        return [*map(line, events[::-1][:_MOST_SHOWN]), *advice * has_changed]

    title = tr("Counted 1 entry") if len(events) == 1 else tr("Counted {count:,} entries", count=len(events))
    return Fold(title, rows, *tools)


def _note(text: str, link: QWidget) -> QLayout:
    words = label(text, "learned")
    words.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    layout = row(40, words, 6, link, gap=0)
    layout.setStretch(1, 1)
    return layout
