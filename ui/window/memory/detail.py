"""Everything about one fact: its sources, dates, history, strength and uses."""

from datetime import date
from functools import partial

from PySide6.QtWidgets import QCheckBox, QProgressBar, QWidget

from assistant.types import (
    FADING,
    OTHER,
    Fact,
    FactDetails,
    attribute_named,
    day_of,
    long_date,
    never_fades,
    readable,
    shortened,
)
from ui.window.memory.editor import CATEGORY_NAMES, edit_fact
from ui.window.memory.forgetting import forget_facts
from ui.window.memory.people import move_fact
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Part, button, column, day_name, label, row

_SOURCES = 8


def state_of(fact: Fact, strength: float) -> str:
    if fact.status != "current":
        return {"review": tr("To review"), "outdated": tr("Outdated"), "retracted": tr("Corrected")}[fact.status]
    if fact.barred:
        return tr("Not used: barred topic")
    if fact.pinned:
        return tr("Pinned")
    return tr("Fading") if strength < FADING else tr("Current")


def parts(parent: QWidget, session: Session, details: FactDetails) -> list[Part]:
    fact = details.fact
    pin = button(
        tr("Unpin") if fact.pinned else tr("Pin"),
        lambda: session.do(lambda: session.app.pin_fact(fact.id, not fact.pinned)),
    )
    pin.setToolTip(tr("A pinned fact never fades, and is in mind in every chat"))
    edit, forget = (
        button(tr("Edit"), lambda: edit_fact(parent, session, fact)),
        button(tr("Forget"), lambda: forget_facts(parent, session, [fact.id]), "danger"),
    )
    kind = (
        attribute_named(fact.attribute).label
        if fact.attribute not in ("", OTHER)
        else CATEGORY_NAMES.get(fact.category)
    )
    about = " · ".join(filter(None, [kind, state_of(fact, details.strength)]))
    whose = label(tr("About {name}", name=fact.subject) if fact.subject else tr("About you"), "muted")
    move = button(tr("Move to someone else…"), lambda: move_fact(parent, session, fact), "link", "arrows-left-right")
    shown: list[Part] = [
        label(fact.text, "heading"),
        label(about, "small"),
        row(edit, pin, forget, None, gap=6),
        6,
        column(whose, row(move, None), gap=0),
        *([_sharing(session, fact)] if len(session.spaces) > 1 or fact.everywhere else []),
        6,
        *_strength(details),
        label("\n".join(_dates(fact)), "small"),
    ]
    shown += [6, label(tr("Where it came from"), "strong")]
    for source in details.sources[-_SOURCES:]:
        if source.message_id is None and fact.everywhere:
            shown.append(label(tr("Another space, or a chat that has gone · {day}", day=day_name(source.at)), "muted"))
        elif source.message_id is None:
            shown.append(label(tr("A chat that has expired or was deleted · {day}", day=day_name(source.at)), "muted"))
        else:
            shown += _quote(session, f"“{readable(source.quote)}”", source.at, source.chat_id, source.message_id)
    if not details.sources:
        origin = tr("{app} suggested it.", app=fact.added_by) if fact.added_by else tr("You added it yourself.")
        shown.append(label(origin, "muted"))
    if details.history or details.successor:
        shown += [6, label(tr("History"), "strong")]
        shown += [label(tr("Now: {text}", text=details.successor.text))] if details.successor else []
        shown += [
            label(
                tr("Until {day}: {text}", day=long_date(day_of(old.valid_until or old.said_at)), text=old.text), "muted"
            )
            for old in details.history[:10]
        ]
    shown += [6, label(tr("Used in"), "strong")]
    for reply in details.replies:
        shown += _quote(session, shortened(readable(reply.text), 90), reply.at, reply.chat_id, reply.id)
    return [*shown, *([] if details.replies else [label(tr("No reply has used it yet."), "muted")]), None]


def _sharing(session: Session, fact: Fact) -> QCheckBox:
    box = QCheckBox(tr("In every space"))
    box.setChecked(bool(fact.everywhere))
    box.clicked.connect(lambda on: session.do(partial(session.app.share_fact, fact.id, on)))
    return box


def _strength(details: FactDetails) -> list[Part]:
    if details.fact.ended:
        return []
    bar = QProgressBar(textVisible=False)
    bar.setValue(round(100 * details.strength))
    bar.setAccessibleName(tr("Strength"))
    return [
        label(
            tr("Never fades")
            if never_fades(details.fact)
            else tr("Strength {strength:.0%}", strength=details.strength),
            "strong",
        ),
        bar,
    ]


def _dates(fact: Fact) -> list[str]:
    lines = [
        tr("Learned {day}", day=long_date(day_of(fact.learned_at))),
        tr("True from {day}", day=long_date(day_of(fact.valid_from))),
    ]
    if fact.valid_until:
        lines[-1] += f" to {long_date(day_of(max(fact.valid_from, fact.valid_until - 1)))}"
    return lines + ([tr("Dated {day}", day=long_date(date.fromisoformat(fact.event_date)))] if fact.event_date else [])


def _quote(session: Session, text: str, at: float, chat_id: int | None, message_id: int) -> list[Part]:
    link = button(
        tr("Open chat · {day}", day=day_name(at)),
        partial(session.open_chat.emit, chat_id, message_id),
        "link",
        "arrow-up-right",
    )
    return [label(text, "muted"), row(link, None)]
