"""The model manager, on first run and in Settings."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from assistant.types import Choice, ModelChoices
from ui.window import dialogs
from ui.window.progress import run_with_progress
from ui.window.session import Session
from ui.window.theme import GAP
from ui.window.translation import tr
from ui.window.widgets import Part, button, column, frame, label, refill, row

_UNTESTED = tr("This project has never run these, so they may not work well.")


class ModelList(QWidget):
    chosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._cards, self._error, self._extra = column(), label(role="error"), label(role="small")
        own = button(
            tr("Use a GGUF file…"),
            lambda: dialogs.pick_file(
                self, tr("Choose a model"), tr("GGUF models (*.gguf *.GGUF)"), lambda path: self._use(str(path))
            ),
            "flat",
            "folder-open",
        )
        hub = button(
            tr("From Hugging Face…"),
            lambda: dialogs.ask_line(
                self,
                tr("Download from Hugging Face"),
                tr("A model's address, or owner/repository:Q4_K_M"),
                tr("Download"),
                self._use,
            ),
            "flat",
            "download-simple",
        )
        self.setLayout(column(self._error, self._cards, row(own, hub, None), self._extra))
        self._error.hide()
        session.watch(self, ("settings", "models"), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        self._session.quick.run(self, self._session.app.list_models, self._show)

    def _show(self, listed: ModelChoices) -> None:
        choices, active, missing = listed

        def cards(group: list[Choice]) -> list[Part]:
            return [self._card(choice, choice.id == active and choice.installed and not missing) for choice in group]

        parts = cards([choice for choice in choices if choice.tested])
        if own := [choice for choice in choices if not choice.in_catalogue]:
            parts += [GAP, label(tr("On this computer"), "strong"), *cards(own)]
        if untested := [choice for choice in choices if choice.in_catalogue and not choice.tested]:
            parts += [GAP, column(label(tr("Untested"), "strong"), label(_UNTESTED, "small"), gap=2), *cards(untested)]
        refill(self._cards, *parts)
        self._extra.setText(
            tr("The first download also gets the small models that memory needs ({size}).", size=_size(missing))
            if missing
            else ""
        )
        self._extra.setVisible(bool(missing))

    def _card(self, choice: Choice, in_use: bool) -> QWidget:
        actions: list[Part] = [label(tr("In use"), "learned", wrap=False)]
        if not in_use:
            use = button(
                tr("Use") if choice.installed else tr("Download"),
                partial(self._use, choice.id),
                "primary" if choice.recommended else "",
            )
            use.setAccessibleName(f"{use.text()} {choice.name}")
            actions = [use]
        if choice.removable:
            actions.append(
                button(tr("Remove {name}", name=choice.name), partial(self._ask_to_remove, choice), "icon", "trash")
            )
        title: list[Part] = [label(choice.name, "strong", wrap=not choice.recommended)]
        if choice.recommended:
            title += [label(tr("Recommended for this computer"), "learned", wrap=False), None]
        layout = row(
            column(row(*title), *(label(line, "small") for line in [choice.note, *_facts(choice)]), gap=2),
            *actions,
            margin=12,
        )
        layout.setStretch(0, 1)
        return frame(layout, "card")

    def _use(self, model: str) -> None:
        self._error.hide()
        run_with_progress(
            self,
            self._session,
            tr("Getting the model ready"),
            partial(self._session.app.use_model, model),
            lambda _: self.chosen.emit(),
            self._fail,
        )

    def _fail(self, message: str) -> None:
        self._error.setText(message)
        self._error.show()
        self.refresh()

    def _ask_to_remove(self, choice: Choice) -> None:
        remove = partial(self._session.do, partial(self._session.app.remove_model, choice.id))
        dialogs.confirm(
            self,
            tr("Remove {name}?", name=choice.name),
            tr("Its files are deleted. Your chats and memories stay."),
            tr("Remove"),
            remove,
            destroys=True,
        )


def _facts(choice: Choice) -> list[str]:
    size = _size(choice.size) if choice.installed else tr("{size} download", size=_size(choice.size))
    licence = choice.licence or tr("Licence: see its source")
    fits = tr("Fits in memory") if choice.fits else tr("Too large for this computer's memory")
    if choice.converted_size and not choice.installed:
        return [
            tr(
                "{size}, converted on this computer to {other_size}", size=size, other_size=_size(choice.converted_size)
            ),
            f"{licence} · {fits}",
        ]
    return [f"{size} · {licence} · {fits}"]


def _size(size: int) -> str:
    return tr("{value:.1f} GB", value=size / 1e9) if size >= 1e9 else tr("{value:.0f} MB", value=size / 1e6)
