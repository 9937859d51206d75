"""Gathers the licences of everything that the app bundles."""

import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from pin import dependencies

_INTRODUCTION = """Tuckaway bundles the software below, each under its own licence.

Qt and PySide6 are used under the LGPL 3.0. They are separate shared libraries in _internal/PySide6, which you may
replace with your own builds. Their source is at https://download.qt.io/official_releases/.

Tuckaway's fitted weights draw on CLINC150 (Larson et al., CC BY 3.0), Synthetic-Persona-Chat (Google Research,
CC BY 4.0) and LongMemEval (Wu et al., MIT). wordfreq's word lists are by Robyn Speer, under CC BY-SA 4.0.
"""


def text(app: Path) -> str:
    sections = [*_python_packages(), *_system_libraries(app)]
    return _INTRODUCTION + "".join(f"\n{'=' * 78}\n{title}\n\n{body}\n" for title, body in sections)


def _python_packages() -> Iterator[tuple[str, str]]:
    yield (
        "Python",
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt").read_text("utf-8")
        if Path(sysconfig.get_path("stdlib"), "LICENSE.txt").exists()
        else "PSF-2.0",
    )
    for name, version in sorted(dependencies("tuckaway", set(), {}).items()):
        package = distribution(name)
        files = [
            file
            for file in package.files or []
            if re.match(r"(?i)licen[cs]e|copying|notice", file.name) and file.suffix not in (".py", ".pyc")
        ]
        declared = package.metadata.get("License-Expression") or package.metadata.get("License") or ""
        yield (
            f"{name} {version}",
            "\n\n".join([declared, *(Path(str(file.locate())).read_text("utf-8", "replace") for file in files)]),
        )


def _system_libraries(app: Path) -> Iterator[tuple[str, str]]:
    if not shutil.which("dpkg-query"):
        return
    patterns = [f"*/{library.name}" for library in (app / "_internal").glob("lib*.so*") if not library.is_symlink()]
    owners = subprocess.run(["dpkg-query", "-S", *patterns], capture_output=True, text=True, check=False).stdout
    packages = sorted({line.partition(":")[0] for line in owners.splitlines()})
    files = [
        *(Path("/usr/share/doc", package, "copyright") for package in packages),
        *(Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3", "LGPL-2.1", "Apache-2.0")),
    ]
    for file in filter(Path.exists, files):
        yield file.parent.name if file.name == "copyright" else file.name, file.read_text("utf-8", "replace")
