"""Choosing, downloading and removing models."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from assistant.errors import InputError, ModelError
from assistant.store.settings import Settings
from models import address, catalogue, discovery, parts
from models.backends.clients import LlamaChat
from models.catalogue import Entry
from models.folder import ModelFolder
from models.machine import total_ram
from models.protocols import Progress


@dataclass(frozen=True)
class Choice:
    id: str  # A catalogue id or a path.
    name: str
    note: str
    size: int  # Of the download, until it is installed.
    licence: str
    installed: bool
    fits: bool
    recommended: bool = False
    removable: bool = False
    tested: bool = False  # Whether this project has run it.
    converted_size: int | None = None  # Set if the download is converted on this computer.

    @property
    def in_catalogue(self) -> bool:
        return self.id in catalogue.CHAT_MODELS


def display_name(model: str) -> str:
    if model in catalogue.CHAT_MODELS:
        return catalogue.CHAT_MODELS[model].name
    path = Path(parts.unnumbered(model))
    if path.suffix.lower() != ".gguf":  # A server's name for its model.
        return path.name
    return path.parent.name if path.stem == "model" else path.stem  # Jan calls them all "model".


class ModelManager:
    def __init__(self, settings: Settings, folder: ModelFolder) -> None:
        self._settings, self._folder = settings, folder

    def active(self) -> str:
        """Returns the chosen chat model's catalogue id or path, or "" if there is no model."""
        return self._settings["model.chat"] or next(iter(self._folder.chat_models()), "")

    def ready(self) -> bool:
        chat = self.active()
        has_a_model = self._settings.model_server() or (chat and self._folder.locate(chat).is_file())
        # A store from before the embedders were joined may lack one of them, and can chat until it is downloaded.
        return bool(has_a_model) and self._folder.has(catalogue.RERANKER) and self._folder.has(catalogue.NLI)

    def missing_encoder_bytes(self) -> int:
        return sum(entry.size for entry in catalogue.ENCODERS if not self._folder.has(entry))

    def choices(self) -> list[Choice]:
        """The catalogue, tested models first, and then the other models on this computer."""
        own = [name for name in [*self._folder.chat_models(), self.active()] if name not in catalogue.CHAT_MODELS]
        notes = {}
        for path in parts.whole_models([self._folder.locate(name) for name in own if name]):
            repository = self._folder.repository_of(path)
            notes[path] = f"From {repository} on Hugging Face" if repository else "Your own file"
        notes |= {found.path: f"From {found.app}, used where it is" for found in discovery.in_other_apps()}
        listed, offered = catalogue.CHAT_MODELS.values(), catalogue.offered(total_ram())
        return [
            *(self._catalogue_choice(each) for each in listed if each in offered or self._folder.has(each)),
            *(self._file_choice(path, note) for path, note in notes.items()),
        ]

    def use(self, model: str | None, progress: Progress, cancel: Event) -> str:
        """Gets whatever is missing, checks that the model loads, and switches to it."""
        model = self._get(model or self.active() or catalogue.recommended(total_ram()).id, progress, cancel)
        progress(f"Checking {display_name(model)}", 0, 0)
        trial = LlamaChat(self._folder.locate(model), 256)
        try:
            trial.info()
        finally:
            trial.close()
        self._folder.install(catalogue.ENCODERS, progress, cancel)
        with suppress(ModelError, OSError):  # The model also runs untuned, only perhaps slower.
            self._folder.tune(self._folder.locate(model), progress, cancel)
        self._settings.set("model.chat", model)
        return display_name(model)

    def prepare(self, progress: Progress, cancel: Event) -> None:
        """Makes ready the memory models that an earlier version downloaded."""
        if not self.missing_encoder_bytes():
            self._folder.prepare(catalogue.ENCODERS, progress, cancel)

    def get_encoders(self, progress: Progress, cancel: Event) -> None:
        self._folder.install(catalogue.ENCODERS, progress, cancel)

    def remove(self, model: str, let_go_of: Callable[[Path], None] = lambda path: None) -> None:
        """Deletes a model's files. It calls `let_go_of` first, as Windows cannot delete a file that is loaded."""
        if not self._folder.files_of(model):
            raise InputError(f"{model} is not in Tuckaway's model folder, so it was left alone.")
        chosen = self._settings["model.chat"]
        if chosen and self._folder.locate(chosen).resolve() == self._folder.locate(model).resolve():
            self._settings.set("model.chat", "")
        let_go_of(self._folder.locate(model))
        try:
            self._folder.remove(model)
        except PermissionError as error:
            raise InputError(
                f"{display_name(model)} is in use or read-only; close Tuckaway's window and try again."
            ) from error

    def _get(self, model: str, progress: Progress, cancel: Event) -> str:
        """Downloads the model if it is missing. Returns its catalogue id or its path."""
        path = self._folder.locate(model)
        if model not in catalogue.CHAT_MODELS and any(part.is_file() for part in parts.paths(path)):
            return str(path)
        entry = catalogue.CHAT_MODELS.get(model) or _look_up(model, progress)
        self._folder.install([entry], progress, cancel)
        return str(self._folder.path(entry)) if entry.from_address else entry.id

    def _catalogue_choice(self, entry: Entry) -> Choice:
        installed, ram = self._folder.has(entry), total_ram()
        return Choice(
            id=entry.id,
            name=entry.name,
            note=entry.note,
            size=entry.installed_size if installed else entry.size,
            licence=entry.licence,
            installed=installed,
            fits=catalogue.fits(entry.installed_size, ram),
            recommended=entry is catalogue.recommended(ram),
            removable=bool(self._folder.files_of(entry.id)),
            tested=entry.tested,
            converted_size=entry.converted_size or None,
        )

    def _file_choice(self, path: Path, note: str) -> Choice:
        size = parts.total_size(path)
        return Choice(
            id=str(path),
            name=display_name(str(path)),
            note=note,
            size=size,
            licence="",
            installed=True,
            fits=catalogue.fits(size, total_ram()),
            removable=self._folder.owns(path),
        )


def _look_up(text: str, progress: Progress) -> Entry:
    place = address.parse(text)
    if not place:
        raise InputError(
            f"{text} is neither a file nor a known model; give a GGUF file, a model's Hugging Face address, "
            f"or one of {', '.join(catalogue.CHAT_MODELS)}."
        )
    if entry := catalogue.converted_from(place):
        return entry
    from models.repository import look_up  # Late: the window should not wait for the HTTP library.

    progress(f"Looking up {place.repository}", 0, 0)
    return look_up(place)
