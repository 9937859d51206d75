"""How llama.cpp is set up for one model on this computer, and the file that remembers it."""

import hashlib
import json
import platform
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from models.machine import physical_cores, total_ram


def _is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


@dataclass(frozen=True)
class Tuning:
    """How llama.cpp runs one model. The defaults apply until the computer has been measured."""

    reading_threads: int = field(default_factory=physical_cores)
    writing_threads: int = field(default_factory=physical_cores)
    batch: int = 128  # Progress is reported after each batch, and a cancelled prefill keeps whole batches.
    flash_attention: bool = False
    repack: bool = field(default_factory=lambda: not _is_x86())  # Weights laid out for this processor, at each load.


class Tunings:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of(self, model: Path) -> Tuning | None:
        try:
            saved = json.loads(self._path(model).read_bytes())
            return Tuning(**{each.name: saved[each.name] for each in fields(Tuning)})
        except (OSError, ValueError, TypeError, KeyError):  # It can always be measured again.
            return None

    def save(self, model: Path, tuning: Tuning) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._path(model).write_text(json.dumps(asdict(tuning)))

    def _path(self, model: Path) -> Path:
        """The file for this model on this computer, as a model folder can be copied to a different one."""
        computer = platform.machine(), platform.processor(), physical_cores(), total_ram() >> 30
        name = hashlib.sha256(repr((model.name, model.stat().st_size, computer)).encode()).hexdigest()[:16]
        return self._folder / f"{name}.json"
