"""The Settings page. A change applies at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QLabel, QLayout, QLineEdit, QStackedWidget, QWidget

from assistant.types import ERASING_SETTINGS, SETTINGS, Expiring, InputError
from ui.window import login, transfer
from ui.window.memory.erase import confirm_expiry
from ui.window.memory.forgetting import offer_to_delete_moved_aside
from ui.window.session import Session
from ui.window.settings import fields, security
from ui.window.settings.decay_plot import DecayPlot
from ui.window.settings.held_back import show_held_back
from ui.window.settings.models import ModelList
from ui.window.theme import MARGIN
from ui.window.translation import tr
from ui.window.voice.speech_model import SpeechModelButton
from ui.window.widgets import Part, button, card, column, label, row, rule, scrolling


class SettingsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._app = session, session.app
        self.fields: dict[str, fields.Field] = {}
        self._errors: dict[str, QLabel] = {}
        self._values: dict[str, Any] = {}
        self.plot = DecayPlot()
        sections = {
            tr("Memory"): [
                *self._group(tr("Learning"), "learning."),
                *self._group(tr("Fading"), "decay.", self.plot),
                *self._group(tr("Keeping"), "retention."),
                *self._group(tr("Totals"), "diary."),
                *self._group(tr("Short-term memory"), "window."),
            ],
            tr("Model"): [
                label(tr("Chat model"), "heading"),
                ModelList(session),
                *self._group(tr("Replies"), "model."),
            ],
            tr("Voice"): self._group(
                tr("Voice"),
                "voice.",
                _captioned(tr("Speech model"), tr("For dictation and voice notes."), SpeechModelButton(session)),
            ),
            tr("Reminders"): self._group(tr("Reminders"), "reminders.", self._at_login()),
            tr("Appearance"): self._group(tr("Appearance"), "appearance."),
            tr("Privacy"): self._privacy(),
        }
        stack, group = QStackedWidget(), QButtonGroup(self)
        self.tabs = {
            name: button(name, partial(stack.setCurrentIndex, position), "tab")
            for position, name in enumerate(sections)
        }
        for name, tab in self.tabs.items():
            tab.setCheckable(True)
            group.addButton(tab)
            stack.addWidget(scrolling(column(*sections[name], None)))
        self.tabs[tr("Memory")].setChecked(True)
        header = row(label(tr("Settings"), "title", wrap=False), None, *self.tabs.values(), gap=2)
        header.setContentsMargins(MARGIN, 14, MARGIN, 4)
        self.setLayout(column(header, stack, gap=0))
        for line in self.fields["decay.half_life_days"].widget.findChildren(QLineEdit):
            line.textChanged.connect(
                lambda text: self.plot.show_half_life(int(text) if text.isdecimal() and len(text) < 7 else 0)
            )
        session.watch(self, ("settings",), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self._session.quick.run(self, partial(self._app.list_facts, only_current=True), self.plot.show_facts)

    def refresh(self) -> None:
        self._session.quick.run(self, self._app.read_settings, self._show)

    def _show(self, values: dict[str, Any]) -> None:
        self._values = values
        for key, field in self.fields.items():
            field.show(values[key])

    def _group(self, title: str, prefix: str, *extras: Part) -> list[Part]:
        keys = [key for key in SETTINGS if key.startswith(prefix) and key != "model.chat"]
        return _titled(title, *map(self._setting, keys), *extras)

    def _setting(self, key: str) -> QLayout:
        setting = SETTINGS[key]
        field = self.fields[key] = fields.make(setting, partial(self._change, key))
        error = self._errors[key] = label(role="error")
        error.hide()
        if field.wide:
            return column(_captioned(setting.label, setting.help), field.widget, error)
        return column(_captioned(setting.label, setting.help, field.widget), error)

    def _at_login(self) -> QLayout:
        box = QCheckBox()
        box.setAccessibleName(tr("Start at login"))
        box.setChecked(login.is_on())
        box.clicked.connect(lambda on: self._session.do(partial(login.turn, on)))
        return _captioned(tr("Start at login"), tr("With the window closed, so that no reminder is missed."), box)

    def _privacy(self) -> list[Part]:
        def action(
            title: str, text: str, verb: str, handler: Callable[[QWidget, Session], object], role: str = ""
        ) -> QLayout:
            return _captioned(title, text, button(verb, partial(handler, self, self._session), role))

        return [
            *_titled(
                tr("Access"),
                action(
                    tr("Passphrase"),
                    tr("Asked for at each start, in place of this computer's keyring."),
                    tr("Set passphrase…"),
                    security.change_passphrase,
                ),
                action(
                    tr("Recovery code"),
                    tr("The way back in if the passphrase or the keyring is lost."),
                    tr("New code…"),
                    security.new_recovery_code,
                ),
                action(
                    tr("Lock"), tr("Closes your memory until the passphrase is entered."), tr("Lock now"), security.lock
                ),
            ),
            *_titled(
                tr("Your data"),
                action(
                    tr("Import"),
                    tr("From ChatGPT, Claude, Open WebUI, or a Tuckaway export."),
                    tr("Import…"),
                    transfer.pick_import,
                ),
                action(
                    tr("Back up"),
                    tr("One encrypted file, which your recovery code opens anywhere."),
                    tr("Back up…"),
                    transfer.back_up,
                ),
                action(
                    tr("Export"),
                    tr("Everything as readable JSON, unencrypted."),
                    tr("Export…"),
                    transfer.export_everything,
                ),
                action(
                    tr("Held back"),
                    tr("What looked like a password or a code. You can keep or erase each."),
                    tr("Look…"),
                    show_held_back,
                ),
                action(
                    tr("Older copy"),
                    tr("A restore keeps your memory as it was before, until you delete that."),
                    tr("Delete…"),
                    offer_to_delete_moved_aside,
                ),
                action(
                    tr("Erase everything"),
                    tr("Destroys every chat and memory, and the keys."),
                    tr("Erase…"),
                    security.erase_everything,
                    "danger",
                ),
            ),
        ]

    def _change(self, key: str, typed: object) -> None:
        setting, app, error = SETTINGS[key], self._app, self._errors[key]
        try:
            value = setting.parse(typed)
        except InputError:
            error.setText(tr("This must be {allowed}.", allowed=setting.allowed))
            error.show()
            return
        error.hide()
        if value == self._values.get(key, value):
            return
        self._values[key] = value
        if key in ERASING_SETTINGS:
            self._session.quick.run(self, lambda: app.preview_expiry({key: value}), partial(self._confirm, key, value))
        else:
            self._session.do(lambda: app.change_setting(key, value))

    def _confirm(self, key: str, value: object, expiring: Expiring) -> None:
        apply = partial(self._session.do, partial(self._app.change_setting, key, value, agreed=expiring))
        if expiring:
            self.setFocus()
            confirm_expiry(self, expiring, apply).rejected.connect(self.refresh)
        else:
            apply()


def _titled(title: str, first: Part, *others: Part) -> list[Part]:
    return [10, label(title, "heading"), card(first, *(part for other in others for part in (rule(), other)))]


def _captioned(title: str, text: str, *controls: Part) -> QLayout:
    layout = row(column(label(title), label(text, "small"), gap=2), *controls, gap=16)
    layout.setStretch(0, 1)
    return layout
