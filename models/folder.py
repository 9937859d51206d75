"""The model folder: what it holds, and getting models into it.

ID.gguf                             a chat model from the catalogue
ID/                                 a memory model, as published
ID/int8-1/                          the same, made ready to run
ID.speech/                          the speech model, made ready to run
hub/OWNER--REPOSITORY--HASH/*.gguf  a chat model from an address, in one part or many
ID.download/                        an unfinished download
tuning/                             how each chat model runs best on this computer
"""

import os
import shutil
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from threading import Event

import platformdirs
from filelock import FileLock

from models import catalogue, parts
from models.backends.worker import Worker
from models.catalogue import Entry, RemoteFile
from models.disk import naming_full_disk
from models.encoders import files as encoder_files
from models.errors import Cancelled, DownloadError, ModelError
from models.protocols import Progress
from models.tuning import Tunings


class ModelFolder:
    def __init__(self, root: Path | None = None) -> None:
        default = os.environ.get("TUCKAWAY_MODELS") or platformdirs.user_data_path("tuckaway-models", False)
        self.root = Path(root or default).expanduser().absolute()
        self._hub = self.root / "hub"
        self.tunings = Tunings(self.root / "tuning")

    def path(self, entry: Entry) -> Path:
        if entry.from_address:
            return self._hub / entry.id / _local_name(entry, entry.files[0])
        if entry.hears:
            return self.root / f"{entry.id}.speech"
        return self.root / (entry.id if _is_encoder(entry) else f"{entry.id}.gguf")

    def has(self, entry: Entry) -> bool:
        if entry.hears:
            return self.path(entry).is_dir()
        if _is_encoder(entry):
            return all((self.path(entry) / file.name).is_file() for file in entry.files)
        return all(part.is_file() for part in parts.paths(self.path(entry)))

    def runnable(self, encoder: Entry) -> Path:
        return self.path(encoder) / encoder_files.FOLDER

    def locate(self, id_or_path: str) -> Path:
        """The file to load: for a split model, its first part."""
        entry = catalogue.CHAT_MODELS.get(id_or_path)
        return self.path(entry) if entry else parts.paths(Path(id_or_path).expanduser().absolute())[0]

    def chat_models(self) -> list[str]:
        """Ids and paths of the chat models here, best first."""
        known = [entry for entry in catalogue.CHAT_MODELS.values() if self.has(entry)]
        present = parts.whole_models([*self.root.glob("*.gguf"), *self._hub.glob("*/*.[gG][gG][uU][fF]")])
        others = [path for path in present if path not in map(self.path, known)]
        larger_first = sorted(others, key=parts.total_size, reverse=True)
        ranked = [entry.id for entry in known] + [str(path) for path in larger_first]
        return sorted(ranked, key=lambda name: name == catalogue.STARTER.id)

    def owns(self, path: Path) -> bool:
        folder = path.parent.resolve()
        return folder == self.root.resolve() or folder.parent == self._hub.resolve()

    def repository_of(self, path: Path) -> str:
        """The Hugging Face repository of a model that was downloaded from an address, or "" for any other."""
        return "/".join(path.parent.name.split("--")[:2]) if path.parent.parent == self._hub else ""

    def files_of(self, id_or_path: str) -> list[Path]:
        """All that removing a model deletes: its parts, and any unfinished download. Never a file from elsewhere."""
        path, entry = self.locate(id_or_path), catalogue.CHAT_MODELS.get(id_or_path)
        files = [*parts.paths(path), *(self._staging(entry).glob("*") if entry else [])]
        return [file for file in files if file.is_file()] if self.owns(path) else []

    def remove(self, id_or_path: str) -> None:
        for file in self.files_of(id_or_path):
            file.unlink()
            if file.parent.resolve() != self.root.resolve():
                with suppress(OSError):  # The model's own folder goes with its last file.
                    file.parent.rmdir()

    def install(self, entries: Sequence[Entry], progress: Progress, cancel: Event) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / ".download.lock"):
            total, done = sum(entry.size for entry in entries if not self.has(entry)), 0
            for entry in entries:
                if not self.has(entry):
                    self._check_room(entry)
                    with naming_full_disk(f"downloading {entry.name}"):
                        self._download(entry, done, total, progress, cancel)
                    self._put_in_place(entry, progress, cancel)
                    done += entry.size
                # Even if it was installed already: a kill just after that leaves the source weights behind.
                shutil.rmtree(self._staging(entry), ignore_errors=True)
        self.prepare([entry for entry in entries if _is_encoder(entry)], progress, cancel)

    def prepare(self, encoders: Sequence[Entry], progress: Progress, cancel: Event) -> None:
        """Makes downloaded memory models ready to run. It needs no network, and is done once."""
        if all(self.runnable(entry).is_dir() for entry in encoders):
            return
        with (
            FileLock(self.root / ".prepare.lock"),
            closing(Worker("model converter", "models.encoders.exporting:Exporter")) as exporter,
        ):
            for done, entry in enumerate(encoders):
                if self.runnable(entry).is_dir():
                    continue
                progress("Preparing the memory models", done, len(encoders))
                partial = self.runnable(entry).with_suffix(".part")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                exporter.call("export", self.path(entry), partial, _role_of(entry), cancel=cancel)
                partial.replace(self.runnable(entry))

    def tune(self, model: Path, progress: Progress, cancel: Event) -> None:
        """Finds and saves the quickest way to run a chat model on this computer, unless that is known already."""
        if self.tunings.of(model):
            return
        with closing(Worker("chat model", "models.backends.llama.tuner:Tuner", model)) as tuner:
            for done, total, best in tuner.stream("tune", cancel=cancel):
                progress("Finding the quickest way to run it", done, total)
                if done == total:
                    self.tunings.save(model, best)

    def _staging(self, entry: Entry) -> Path:
        return self.root / f"{entry.id}.download"

    def _check_room(self, entry: Entry) -> None:
        staged = sum(path.stat().st_size for path in self._staging(entry).rglob("*") if path.is_file())
        needed, free = entry.size + entry.converted_size - staged, shutil.disk_usage(self.root).free
        if free < needed:
            raise DownloadError(
                f"Getting {entry.name} needs {needed / 1e9:.1f} GB, and the disk has {free / 1e9:.1f} GB; "
                "free some disk space and try again."
            )

    def _download(self, entry: Entry, done: int, total: int, progress: Progress, cancel: Event) -> None:
        from models.download import download  # Late: the window should not wait for the HTTP library.

        def report(size: int) -> None:
            progress(f"Downloading {entry.name}", done + size, total)

        for file in entry.files:
            download(entry, file, self._staging(entry) / _local_name(entry, file), report, cancel)
            done += file.size

    def _put_in_place(self, entry: Entry, progress: Progress, cancel: Event) -> None:
        staging, target = self._staging(entry), self.path(entry)
        if entry.converts_to:
            _convert(entry, staging, target, progress, cancel)
        elif entry.hears:
            progress(f"Preparing {entry.name}", 0, 0)
            shutil.rmtree(ready := staging / "ready", ignore_errors=True)
            ready.mkdir()
            with closing(Worker("model converter", "models.speech.exporting:Exporter")) as exporter:
                exporter.call("export", staging, ready, cancel=cancel)
            ready.replace(target)
        elif entry.from_address or _is_encoder(entry):
            folder = target.parent if entry.from_address else target
            shutil.copytree(staging, folder, dirs_exist_ok=True, copy_function=os.replace)
        else:
            (staging / entry.files[0].name).replace(target)


def _convert(entry: Entry, source: Path, target: Path, progress: Progress, cancel: Event) -> None:
    partial = source / "converted.gguf"
    try:
        with closing(Worker("model converter", "models.convert:Converter")) as worker:
            for done, total in worker.stream("convert", source, partial, entry.name, entry.converts_to, cancel=cancel):
                progress(f"Converting {entry.name}", done, total)
        partial.replace(target)
    except Cancelled:
        raise Cancelled("The conversion was cancelled; the download is kept for next time.") from None
    finally:
        partial.unlink(missing_ok=True)


def check_gguf(path: Path) -> None:
    files = parts.paths(path)
    for file in files:
        if not file.is_file() and len(files) > 1:
            raise ModelError(f"The part {file.name} is missing; put all {len(files)} parts in {file.parent}.")
        if not file.is_file():
            raise ModelError(f"The model file {file} is missing; choose a model in Settings or run `tuckaway setup`.")
        with file.open("rb") as stream:
            if stream.read(4) != b"GGUF":
                raise ModelError(f"{file.name} is damaged or is not a GGUF model; download it again or choose another.")


def _local_name(entry: Entry, file: RemoteFile) -> str:
    return PurePosixPath(file.name).name if entry.from_address else file.name


def _role_of(encoder: Entry) -> encoder_files.Role:
    if encoder == catalogue.NLI:
        return "entailment"
    return "reranker" if encoder == catalogue.RERANKER else "embedder"


def _is_encoder(entry: Entry) -> bool:
    return any(file.name == "model.safetensors" for file in entry.files) and not entry.converted_size
