"""Chatting through another program's model."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtWidgets import QCheckBox, QWidget

from assistant.types import ModelServer, NeedsConsent, display_name
from ui.window import dialogs
from ui.window.progress import Report, run_with_progress
from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import Choices, button, card, column, field, label, row

_OLLAMA = "http://localhost:11434"


def model_card(session: Session, server: ModelServer) -> QWidget:
    about = column(label(display_name(server.model), "strong"), label(server.address, "small"), gap=2)
    layout = row(about, button(tr("Disconnect"), lambda: session.do(session.app.leave_model_server), "danger"))
    layout.setStretch(0, 1)
    return card(layout)


def connect(parent: QWidget, session: Session) -> None:
    address, key = field(tr("Its address")), field(tr("Its API key, if it needs one"), secret=True)
    address.setText(_OLLAMA)
    usual = tr(
        "Ollama listens on port 11434, LM Studio on 1234, and llama-server on 8080. With LM Link on, LM Studio may "
        "pass your chats to your other computers, and Tuckaway cannot tell."
    )

    def find() -> None:
        _find_models(parent, session, address.text(), key.text(), consent=False)

    dialogs.Dialog(
        parent, tr("Connect a model server"), address, label(usual, "small"), key, verb=tr("Continue"), action=find
    )


def _find_models(parent: QWidget, session: Session, address: str, key: str, *, consent: bool) -> None:
    def work(report: Report, cancel: Event) -> Callable[[], object]:
        """Looks up the server's models, and returns the function that shows the next step."""
        try:
            found = session.app.find_server_models(address, key, cancel, consent=consent)
        except NeedsConsent:
            return ask_for_consent
        return partial(_choose, parent, session, found)

    def ask_for_consent() -> None:
        text = tr(
            "{address} is not this computer. It would see your messages, with the memories and documents that go with "
            "them. So could the network between, unless the address begins with https.",
            address=address,
        )
        _confirm_sending(parent, text, partial(_find_models, parent, session, address, key, consent=True))

    run_with_progress(parent, session, tr("Connecting"), work, lambda show: show(), quiet_cancel=True)


def _choose(parent: QWidget, session: Session, found: list[ModelServer]) -> None:
    model = Choices(tr("Model"), ((each.model, each.model) for each in found))
    history = QCheckBox(tr("Also send it imports and older messages, to learn from"))

    def offer_history() -> None:
        history.setChecked(False)
        history.setVisible(bool(found[model.currentIndex()].elsewhere))

    def use() -> None:
        server = found[model.currentIndex()]
        work = partial(
            session.app.use_model_server,
            server.address,
            server.model,
            server.key,
            consent=bool(server.elsewhere),  # Given already for an address, and asked for below for a forwarded model.
            history=history.isChecked(),
        )
        start = partial(run_with_progress, parent, session, tr("Connecting"), work, lambda _: None)
        if not server.forwarded_to:
            start()
            return
        text = tr(
            "This server forwards {model} to {host}, which is not this computer. It would see your messages, with the "
            "memories and documents that go with them.",
            model=server.model,
            host=server.forwarded_to,
        )
        _confirm_sending(parent, text, start)

    dialogs.Dialog(parent, tr("Choose its model"), model, history, verb=tr("Use"), action=use)
    model.currentIndexChanged.connect(offer_history)
    offer_history()


def _confirm_sending(parent: QWidget, text: str, action: Callable[[], object]) -> None:
    text += "\n\n" + tr("It would also read your new messages, to learn from them.")
    dialogs.confirm(
        parent, tr("Send your chats to another computer?"), text, tr("Send them there"), action, destroys=True
    )
