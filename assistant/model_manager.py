"""Choosing, downloading and removing models."""

from dataclasses import dataclass
from pathlib import Path
from threading import Event

from assistant.errors import InputError
from assistant.settings import Settings
from models import catalogue, discovery
from models.clients import LlamaChat, encoder_entries
from models.folder import ModelFolder
from models.machine import total_ram
from models.protocols import Progress


@dataclass(frozen=True)
class Choice:
    id: str  # A catalogue id or a path.
    name: str
    note: str
    size: int
    licence: str
    installed: bool
    fits: bool
    recommended: bool = False
    removable: bool = False


def display_name(model: str) -> str:
    if model in catalogue.CHAT_MODELS:
        return catalogue.CHAT_MODELS[model].name
    return Path(model).parent.name if Path(model).stem == "model" else Path(model).stem  # Jan calls them all "model".


class ModelManager:
    def __init__(self, settings: Settings, folder: ModelFolder) -> None:
        self._settings, self._folder = settings, folder

    def active(self) -> str:
        """A catalogue id or a path; empty if there is no model."""
        return self._settings["model.chat"] or next(iter(self._folder.chat_models()), "")

    def ready(self) -> bool:
        chat = self.active()
        return bool(chat) and self._folder.locate(chat).is_file() and not self.missing_encoder_bytes()

    def missing_encoder_bytes(self) -> int:
        return sum(
            entry.size for entry in encoder_entries(self._settings["model.embedder"]) if not self._folder.has(entry)
        )

    def choices(self) -> list[Choice]:
        ram = total_ram()
        listed = [
            Choice(entry.id, entry.name, entry.note, entry.size, entry.licence, self._folder.has(entry),
                   catalogue.fits(entry.size, ram), entry is catalogue.recommended(ram), self._folder.has(entry))
            for entry in catalogue.CHAT_MODELS.values()
        ]  # fmt: skip
        own = [
            Path(name)
            for name in [*self._folder.chat_models(), self.active()]
            if name and name not in catalogue.CHAT_MODELS
        ]
        notes = dict.fromkeys(filter(Path.is_file, own), "Your own file")
        notes |= {path: f"From {app}, used where it is" for app, path in discovery.in_other_apps()}
        for path, note in notes.items():
            size, name = path.stat().st_size, display_name(str(path))
            listed.append(
                Choice(
                    str(path),
                    name,
                    note,
                    size,
                    "",
                    True,
                    catalogue.fits(size, ram),
                    removable=path.parent == self._folder.root,
                )
            )
        return listed

    def use(self, model: str | None, progress: Progress, cancel: Event) -> str:
        """Gets whatever is missing, checks that the model loads, and switches to it."""
        model = model or self.active() or catalogue.recommended(total_ram()).id
        entry = catalogue.CHAT_MODELS.get(model)
        path = self._folder.locate(model)
        if entry:
            self._folder.install([entry], progress, cancel)
        elif (
            not path.exists()
            and (repository := discovery.REPOSITORY.fullmatch(model.strip()))
            and not repository[1].endswith(".gguf")
        ):
            progress(f"Looking up {repository[1]}", 0, 0)
            found = discovery.in_repository(repository[1], repository[2])
            self._folder.install([found], progress, cancel)
            path = self._folder.path(found)
            model = str(path)
        elif not path.is_file():
            known = ", ".join(catalogue.CHAT_MODELS)
            raise InputError(f"{model} is neither a file nor a known model; give a GGUF file or one of {known}.")
        progress(f"Checking {display_name(model)}", 0, 0)
        trial = LlamaChat(path, 256)
        try:
            trial.info()
        finally:
            trial.close()
        self._folder.install(encoder_entries(self._settings["model.embedder"]), progress, cancel)
        self._settings.set("model.chat", entry.id if entry else str(path))
        return display_name(model)

    def use_embedder(self, embedder: str, progress: Progress, cancel: Event) -> None:
        self._folder.install(encoder_entries(embedder), progress, cancel)
        self._settings.set("model.embedder", embedder)

    def remove(self, model: str) -> None:
        path = self._folder.locate(model)
        if path.parent != self._folder.root or not path.is_file():
            raise InputError(f"{model} is not in Tuckaway's model folder, so it was left alone.")
        if model == self._settings["model.chat"]:
            self._settings.set("model.chat", "")
        path.unlink()
