"""The chat page's voice: replies that are read as they pass their checks, and hands-free talk."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from assistant.types import events
from ui.window.chat.turns import Turn, Turns
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.voice.dictation import Dictation
from ui.window.voice.speech_model import with_the_model
from ui.window.widgets import button


class Talk(QObject):
    """Reads replies aloud. Hands-free, it listens until a pause, sends, speaks the reply and warnings, and repeats."""

    def __init__(self, session: Session, turns: Turns, dictation: Dictation, send: Callable[[], bool]) -> None:
        """`send` sends what is in the box, and returns False if that is empty."""
        super().__init__(dictation)
        self._session, self._turns, self._dictation, self._send = session, turns, dictation, send
        self._reads_every_reply = self._is_on = False
        self._silenced: Turn | None = None
        self.button = button(tr("Hands-free"), self.toggle, "icon", "headset")
        self.button.setCheckable(True)
        self.button.setMinimumHeight(32)
        turns.progressed.connect(self._speak)
        turns.failed.connect(lambda *_: self.end())
        turns.changed.connect(self._listen_when_free)
        session.reader.changed.connect(self._listen_when_free)
        session.reader.failed.connect(lambda _: self.end())
        dictation.ended.connect(self._send_what_was_heard)
        dictation.failed.connect(lambda _: self.end())
        session.changed.connect(lambda change: self._read_setting() if change == "settings" else None)
        self._read_setting()

    @property
    def is_on(self) -> bool:
        return self._is_on

    def toggle(self) -> None:
        self.button.setChecked(self._is_on)
        if self._is_on:
            self.end()
        else:
            with_the_model(self.button, self._session, self._begin, self._begin)

    def end(self) -> None:
        """Stops listening and speaking."""
        self._is_on, self._silenced = False, self._turns.running
        self.button.setChecked(False)
        self._dictation.stop()
        self._session.reader.stop()

    def _begin(self) -> None:
        self._is_on = True
        self.button.setChecked(True)
        self._listen_when_free()

    def _listen_when_free(self) -> None:
        if self._is_on and not self._turns.running and not self._session.reader.is_speaking:
            self._dictation.start(until_a_pause=True)

    def _send_what_was_heard(self) -> None:
        if self._is_on and not (self._dictation.isVisible() and self._send()):
            self.end()

    def _speak(self, turn: Turn, event: events.Event) -> None:
        if not (self._is_on or self._reads_every_reply) or turn is self._silenced or self._dictation.is_listening:
            return
        if isinstance(event, events.Checked) and not turn.reply.count("```", 0, event.start) % 2:
            self._session.reader.say(event.text)
        elif isinstance(event, events.Finished):
            self._session.reader.say("\n\n".join(event.warnings))
        elif isinstance(event, events.ConfirmForget | events.ConfirmCall):  # These need the user at the screen.
            self._is_on = False
            self.button.setChecked(False)

    def _read_setting(self) -> None:
        def note(settings: dict[str, bool]) -> None:
            self._reads_every_reply = settings["voice.read_aloud"]

        self._session.quick.run(self, self._session.app.read_settings, note)
