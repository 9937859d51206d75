"""Settings and models."""

from threading import Event as Flag
from typing import Any, NamedTuple

from assistant import secrets
from assistant.memory.retention import ERASING_SETTINGS, Expiring
from assistant.operations.core import Core
from assistant.runtime.manager import Choice
from models.protocols import Progress


class ModelChoices(NamedTuple):
    choices: list[Choice]
    active: str
    missing_bytes: int  # Of the models that memory needs.


def read_settings(core: Core) -> dict[str, Any]:
    return core.store.settings.all()


def change_setting(core: Core, key: str, value: object, agreed: Expiring | None = None) -> Expiring | None:
    """Changes a setting and erases `agreed`. Without `agreed`, returns what the change would erase, and holds it."""
    held = None
    if agreed is not None:
        core.retention.apply(agreed)
    elif key in ERASING_SETTINGS and (held := core.retention.preview({key: value})):
        core.retention.hold()
    core.store.settings.set(key, secrets.masked(str(value)) if key == "model.instructions" else value)
    return held


def list_models(core: Core) -> ModelChoices:
    active = "" if core.store.settings.model_server() else core.models.active()
    return ModelChoices(core.models.choices(), active, core.models.missing_encoder_bytes())


def check_models(core: Core) -> bool:
    return core.models.ready()


def use_model(core: Core, model: str | None, progress: Progress, cancel: Flag) -> str:
    name = core.models.use(model, progress, cancel)
    core.runtime.apply_tuning()
    return name


def get_encoders(core: Core, progress: Progress, cancel: Flag) -> None:
    core.models.get_encoders(progress, cancel)
    core.store.announce("models", "status")


def remove_model(core: Core, model: str) -> None:
    with core.upkeep.background.paused():
        core.models.remove(model, core.runtime.let_go_of)
    core.store.announce("models")
