"""Forgetting: the preview with a tick box for each passage, the Undo, and the search for what is left."""

from dataclasses import replace
from functools import partial
from threading import Event

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from assistant.types import ErasureRequest, Passage, Plan, Preview, counted, shortened
from ui.window.dialogs import Dialog, ask_line
from ui.window.memory.listing import bullets, heading, listing, section
from ui.window.progress import Report, run_with_progress
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Part, button, column, day_name, label, row

_WIDTH, _AROUND_THE_LIST = 680, 230
_AT_ONCE = 100  # tick boxes
_KINDS = {
    "fact": tr("Another fact"),
    "message": tr("You said"),
    "reply": tr("Tuckaway said"),
    "summary": tr("Summary of a chat"),
    "thinking": tr("Tuckaway's thinking"),
    "feedback": tr("Your remark on a reply"),
    "title": tr("A chat's title"),
    "draft": tr("A draft"),
    "document": tr("A document"),
    "reminder": tr("A reminder"),
    "event": tr("An entry in your log"),
    "list": tr("A list"),
    "space": tr("A space's name"),
    "instructions": tr("Your custom instructions"),
}


def forget_facts(parent: QWidget, session: Session, fact_ids: list[int], wording: str = "") -> None:
    """Starts forgetting facts. `wording` is the part of them to forget or, with no facts, the thing itself."""
    forget(
        parent, session, ErasureRequest(fact_ids, part=wording) if fact_ids else ErasureRequest(statements=[wording])
    )


def hide_secret(parent: QWidget, session: Session) -> None:
    def find(text: str) -> None:
        forget(parent, session, ErasureRequest(exact=[text]))

    ask_line(
        parent, tr("Erase a secret everywhere"), tr("The password or code, exactly as written"), tr("Find it"), find
    )


def offer_to_delete_moved_aside(parent: QWidget, session: Session) -> None:
    if not session.app.list_moved_aside():
        session.tell(tr("No older copy is left."))
        return
    text = tr("A restore kept a copy of your memory as it was before. Forgetting cannot reach that copy.")
    delete = partial(session.do, session.app.delete_moved_aside)
    title = tr("Delete the older copy?")
    Dialog(parent, title, label(text), verb=tr("Delete"), action=delete, destroys=True, dismiss=tr("Keep it"))


def forget(parent: QWidget, session: Session, request: ErasureRequest) -> None:
    window = parent.window()  # The row that was clicked may be rebuilt meanwhile.

    def search(report: Report, cancel: Event) -> Preview:
        report(tr("Going through your chats, notes and documents. Nothing is erased until you agree"), 0, 0)
        return session.app.preview_erasure(request, cancel)

    run_with_progress(
        window,
        session,
        tr("Looking for every trace"),
        search,
        partial(_confirm, window, session, request),
        quiet_cancel=True,
    )


def _confirm(window: QWidget, session: Session, request: ErasureRequest, preview: Preview) -> None:
    if request.documents or request.folders:
        _confirm_removal(window, session, preview)
        return
    if not preview.facts and not preview.passages and not preview.held and not preview.diary:
        if request.exact:
            session.tell(tr("Tuckaway has not stored that."))
        else:
            _begin(window, session, preview.plan, tr("Deleted."))
        return

    def only_a_part() -> None:
        dialog.close()
        ask_line(window, tr("Which part?"), tr("The words to forget"), tr("Continue"), again, preview.facts[0])

    def again(words: str) -> None:
        forget(window, session, replace(request, part=words))

    going = list(dict.fromkeys([*preview.facts, *preview.earlier_versions, *preview.quotes]))
    asked = section(tr("This goes"), going + preview.diary + [tr("Its held-back copy")] * bool(preview.held))
    if len(request.facts) == 1 and not preview.kept:
        asked.append(row(button(tr("Forget only a part…"), only_a_part, "link"), None))
    count = len(preview.facts)
    title = tr("Forget {count:,} facts?", count=count) if count > 1 else tr("Forget this?")
    done = tr("Forgot {counted}.", counted=counted(count, "fact")) if request.facts else tr("Erased.")
    dialog = _ask(window, session, preview, title if count or request.exact else tr("Erase these too?"), asked, done)


def _confirm_removal(window: QWidget, session: Session, preview: Preview) -> None:
    asked = [
        *bullets(preview.documents),
        label(tr("Tuckaway erases its copy of the text. Your files stay as they are.")),
    ]
    count = len(preview.documents)
    title = tr("Remove {count:,} documents?", count=count) if count > 1 else tr("Remove this?")
    _ask(window, session, preview, title, asked, tr("Removed."), tr("Remove"))


def _ask(
    window: QWidget, session: Session, preview: Preview, title: str, asked: list[Part], done: str, verb: str = ""
) -> Dialog:
    ticked = {position for position, passage in enumerate(preview.passages) if passage.sure}
    doubtful = [position for position in range(len(preview.passages)) if position not in ticked]
    parts = [
        *asked,
        *heading(tr("This goes"), bool(ticked) and not asked),
        _TickBoxes(preview, sorted(ticked), ticked),
        *heading(tr("This might give it away. Tick what should go"), bool(doubtful)),
        _TickBoxes(preview, doubtful, ticked),
    ]
    if staying := [*preview.kept, *preview.always.needed]:
        parts += [6, label(tr("This stays: {words}", words="; ".join(staying)), "small")]
    if preview.by_words_alone:
        parts.insert(0, label(tr("The memory models could not run, so hints in other words were not found."), "strong"))
    return Dialog(
        window,
        title,
        listing(parts, _WIDTH - 60, window.height() - _AROUND_THE_LIST),
        label(tr("After a few seconds, this cannot be undone."), "muted"),
        verb=verb or tr("Forget"),
        action=lambda: _begin(window, session, preview.plan_with(ticked), done, shown=preview.passages),
        destroys=True,
        width=_WIDTH,
    )


class _TickBoxes(QWidget):
    """A tick box for each passage, which keeps `ticked` up to date. A long list is built a page at a time."""

    def __init__(self, preview: Preview, positions: list[int], ticked: set[int]) -> None:
        super().__init__()
        self._passages, self._waiting, self._ticked = preview.passages, positions, ticked
        self._rows, self._more = column(gap=8), button(tr("Show more"), self._add_page, "link")
        self.setLayout(column(self._rows, row(self._more, None), gap=4))
        self._add_page()

    def _add_page(self) -> None:
        page, self._waiting = self._waiting[:_AT_ONCE], self._waiting[_AT_ONCE:]
        for position in page:
            tick_box = _TickBox(self._passages[position])
            tick_box.box.setChecked(position in self._ticked)
            tick_box.box.toggled.connect(partial(self._tick, position))
            self._rows.addWidget(tick_box)
        self._more.setVisible(bool(self._waiting))

    def _tick(self, position: int, on: bool) -> None:
        if on:
            self._ticked.add(position)
        else:
            self._ticked.discard(position)


class _TickBox(QWidget):
    """A tick box whose text wraps, which QCheckBox's cannot."""

    def __init__(self, passage: Passage) -> None:
        super().__init__()
        self.box, text = QCheckBox(), shortened(passage.text.replace("**", ""), 600)
        self.box.setAccessibleName(text)
        caption = [passage.document or _KINDS[passage.kind], day_name(passage.at) if passage.at else ""]
        caption.append(tr("becomes “{left}”", left=shortened(passage.left, 120)) if passage.left else "")
        texts = [label(text), label(" · ".join(filter(None, caption)), "small")]
        for each in texts:
            each.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = row(column(self.box, None), column(*texts, gap=0), gap=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.box.toggle()


def _begin(window: QWidget, session: Session, plan: Plan, done: str, shown: list[Passage] | None = None) -> None:
    def begun(erasure: int) -> None:
        follow_up = _FollowUp(window, session, plan, shown or [])

        def undone(in_time: bool) -> None:
            if in_time:
                follow_up.deleteLater()
            else:
                session.tell(tr("It is too late to undo that."))

        session.toast.emit(done, lambda: session.quick.run(session, partial(session.app.undo_erasure, erasure), undone))

    session.quick.run(session, partial(session.app.begin_erasure, plan), begun)


class _FollowUp(QObject):
    """Once the erasure is final, searches again and shows what is left. It holds the last copy of what to look for."""

    def __init__(self, window: QWidget, session: Session, plan: Plan, shown: list[Passage]) -> None:
        super().__init__(session)
        self._window, self._session, self._plan = window, session, plan
        self._shown = {passage.text for passage in shown}
        session.changed.connect(self._on_change)

    def _on_change(self, change: str) -> None:
        if change == "erased":
            self._session.changed.disconnect(self._on_change)
            search = partial(self._session.app.search_again, self._plan, self._session.cancel_flag())
            self._session.slow.run(self, search, self._show, lambda _: self.deleteLater())

    def _show(self, left: Preview) -> None:
        self.deleteLater()
        review = partial(_ask, self._window, self._session, left, tr("Still there"), [], tr("Erased."))
        if self._session.app.list_moved_aside():
            offer_to_delete_moved_aside(self._window, self._session)
        if any(passage.sure and passage.text not in self._shown for passage in left.passages):
            review()
        elif left.passages:
            text = tr("{counted} that may be related stayed.", counted=counted(len(left.passages), "passage"))
            self._session.offer.emit(text, tr("Review…"), review)
