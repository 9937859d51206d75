"""torch, transformers, huggingface_hub and what they need go into the app as installed, unseen by PyInstaller.

They import by name and read their own source as they run, so its analysis of them is both slow and incomplete.
"""

import shutil
from functools import cache
from importlib.metadata import PackagePath, distribution
from pathlib import Path

from pin import dependencies

_ROOTS = ("sentence-transformers", "huggingface-hub", "onnx")
# Needed only to compile, or by huggingface_hub's own downloader; the app uses neither.
_UNUSED = ("hf-xet", "setuptools")
_ARCHITECTURES = ("auto", "bert", "deberta_v2", "whisper", "xlm_roberta")


@cache
def _files() -> list[PackagePath]:
    needed = {name for root in _ROOTS for name in [root, *dependencies(root, set(), {})]}
    names = sorted(needed.difference(_UNUSED))
    return [file for name in names for file in distribution(name).files or [] if _is_needed(file.parts)]


def _is_needed(parts: tuple[str, ...]) -> bool:
    if parts[0] == "torch" and len(parts) > 2:
        for_developers = parts[1] in ("include", "test", "share") or (parts[1] == "lib" and "test" in parts[2])
        return not for_developers and (parts[1] != "bin" or "shm" in parts[2])
    if parts[:3] == ("onnx", "backend", "test"):
        return False
    if parts[:2] == ("transformers", "models") and "__pycache__" in parts[3:]:
        return parts[2] in _ARCHITECTURES  # The others are hardly ever run, so their source will do.
    return parts[0] != ".." and (parts[0] == "numpy" or "tests" not in parts)


def modules() -> list[str]:
    tops = {file.parts[0].partition(".")[0] for file in _files()}
    return sorted(top for top in tops if top.isidentifier() and top != "__pycache__")


def sources() -> list[Path]:
    return [Path(str(file.locate())) for file in _files()]


def copy_into_bundle(contents: Path) -> None:
    """On macOS. Under Frameworks, codesign takes any folder with a dot in its name for a bundle, and fails."""
    copy_into(contents / "Resources")
    for top in sorted({file.parts[0] for file in _files()}):
        if not (link := contents / "Frameworks" / top).exists():
            link.symlink_to(Path("../Resources", top))


def copy_into(folder: Path) -> None:
    for file in _files():
        source, target = Path(str(file.locate())), folder / file
        if source.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            shutil.copy2(source, target)  # With its time, or Python would compile it again at every start.
