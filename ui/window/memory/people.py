"""Correcting who is who: renaming, merging and splitting people, and moving a fact between them."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QPushButton, QWidget

from assistant.types import Fact, PersonFacts, Subject, shortened
from ui.window import dialogs
from ui.window.session import Session
from ui.window.theme import theme
from ui.window.translation import tr
from ui.window.widgets import Choices, button, field, label

_FACT = Qt.ItemDataRole.UserRole
_ROWS_IN_VIEW = 8


def person_menu(session: Session, subject: Subject) -> QPushButton:
    opener = button(tr("Change {name}", name=subject.label), role="icon", icon_name="dots-three-outline-fill")
    opener.setToolTip(tr("Rename, merge or split"))  # No name here: Qt could read it as markup.
    opener.setIconSize(QSize(14, 14))
    menu = QMenu(opener)
    menu.addAction(tr("Rename…"), lambda: _rename(opener, session, subject))
    menu.addAction(tr("Merge with someone…"), lambda: _with_everyone(opener, session, partial(_merge, subject)))
    menu.addAction(tr("Split into two…"), lambda: _with_everyone(opener, session, partial(_split, subject)))
    opener.setMenu(menu)
    return opener


def move_fact(parent: QWidget, session: Session, fact: Fact) -> None:
    _with_everyone(parent, session, partial(_move, fact))


def _with_everyone(
    parent: QWidget, session: Session, ask: Callable[[QWidget, Session, list[PersonFacts]], None]
) -> None:
    window = parent.window()  # The parent may be rebuilt while the people load.
    session.slow.run(session, session.app.list_people, partial(ask, window, session))


def _rename(parent: QWidget, session: Session, subject: Subject) -> None:
    def rename(name: str) -> None:
        session.do(partial(session.app.rename_person, subject.id, name))

    dialogs.ask_line(parent, tr("Rename {name}", name=subject.label), tr("Name"), tr("Rename"), rename, subject.name)


def _merge(subject: Subject, window: QWidget, session: Session, everyone: list[PersonFacts]) -> None:
    others = [(name, key) for name, key in _options(everyone) if key not in (None, subject.id)]
    if not others:
        session.tell(tr("Tuckaway knows of nobody else to merge {name} with.", name=subject.label))
        return
    text = tr("If Tuckaway has taken one person for two, choose the other. Their facts will share one card.")
    title = tr("Who is the same as {name}?", name=subject.label)
    _choose(window, session, title, text, others, tr("Merge"), partial(session.app.merge_people, subject.id))


def _move(fact: Fact, window: QWidget, session: Session, everyone: list[PersonFacts]) -> None:
    others = [(name, key) for name, key in _options(everyone) if key != fact.subject_id]
    if not others:
        session.tell(tr("Tuckaway knows of nobody else yet. Tell it about them in a chat first."))
        return
    move = partial(session.app.move_fact, fact.id)
    _choose(window, session, tr("Who is this about?"), shortened(fact.text, 200), others, tr("Move"), move)


def _choose(
    window: QWidget,
    session: Session,
    title: str,
    text: str,
    options: Iterable[tuple[str, int | None]],
    verb: str,
    work: Callable[..., object],
) -> None:
    """Asks the user to pick a person for `work`. Nobody is chosen at first, so a stray Enter changes nothing."""
    person = Choices(tr("Person"), options)
    person.setSizeAdjustPolicy(Choices.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    person.setPlaceholderText(tr("Choose someone"))
    person.setCurrentIndex(-1)
    dialog = dialogs.Dialog(
        window,
        title,
        label(text, "muted"),
        person,
        verb=verb,
        action=lambda: session.do(partial(work, person.currentData())),
    )
    dialog.confirm.setEnabled(False)
    person.currentIndexChanged.connect(lambda: dialog.confirm.setEnabled(True))
    person.setFocus()


def _split(subject: Subject, window: QWidget, session: Session, everyone: list[PersonFacts]) -> None:
    facts, name, ticked = QListWidget(), field(tr("The other person's name")), set[int]()
    facts.setAccessibleName(tr("Facts that belong to someone else"))
    facts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    facts.setSelectionMode(QListWidget.SelectionMode.NoSelection)
    facts.setUniformItemSizes(True)
    for fact in (fact for each in everyone if each.subject and each.subject.id == subject.id for fact in each.facts):
        item = QListWidgetItem(fact.text, facts)
        item.setData(_FACT, fact.id)
        item.setCheckState(Qt.CheckState.Unchecked)
    facts.setFixedHeight((theme().size + 18) * min(facts.count(), _ROWS_IN_VIEW))

    def check() -> None:
        dialog.confirm.setEnabled(bool(ticked and name.text().strip()))

    def tick(item: QListWidgetItem) -> None:
        (ticked.add if item.checkState() == Qt.CheckState.Checked else ticked.discard)(item.data(_FACT))
        check()

    dialog = dialogs.Dialog(
        window,
        tr("Split {name} into two", name=subject.label),
        label(tr("Tick the facts that belong to someone else, and give that person's name."), "muted"),
        facts,
        name,
        verb=tr("Split"),
        action=lambda: session.do(partial(session.app.split_person, sorted(ticked), name.text())),
    )
    facts.itemChanged.connect(tick)
    name.textChanged.connect(check)
    facts.setFocus()
    check()


def _options(everyone: list[PersonFacts]) -> list[tuple[str, int | None]]:
    """Labels and ids for choosing a person. Two with the same label are told apart by a fact of theirs."""
    options: list[tuple[str, int | None]] = [(tr("You"), None)]
    uses = Counter(each.subject.described for each in everyone if each.subject)
    for each in everyone:
        if subject := each.subject:
            hint = f" · {shortened(each.facts[-1].text, 40)}" if uses[subject.described] > 1 else ""
            options.append((subject.described + hint, subject.id))
    return options
