"""Writes the licence notices from the files that went into the bundle. A package with no text stops the build."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Collection, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.utils import canonicalize_name

_LICENCES = Path(__file__).with_name("licences")
_SUPPLIED = tomllib.loads((_LICENCES / "index.toml").read_text("utf-8"))
_LICENCE_FILE = re.compile(
    r"(?i)(?:^|/)(?:licenses/.*|(?:licen[cs]e|copying|notice|thirdparty)[^/]*)(?<!\.py)(?<!\.pyc)$"
)
_INTRODUCTION = """Tuckaway bundles the software below, each under its own licence.

Qt and PySide6 are used under the LGPL 3.0. They are separate shared libraries in the app's PySide6 folder, which you
may replace with your own builds. Their source, with the licences of the code that Qt itself includes, is at
https://download.qt.io/official_releases/. recurring-ical-events and x-wr-timezone are also under the LGPL 3.0. They are
Python source files in folders of those names, which you may replace.

FFmpeg (in OpenCV), GEOS (in Shapely), and libheif and libde265 (in pi-heif) are under the LGPL too. They are shared
libraries in the folders that end in .libs, which you may replace. The text recognition models are PaddleOCR's
(Apache 2.0), and the voice activity model is Silero's (MIT).

Tuckaway's fitted weights draw on CLINC150 (Larson et al., CC BY 3.0), Synthetic-Persona-Chat (Google Research,
CC BY 4.0) and LongMemEval (Wu et al., MIT). wordfreq's word lists are by Robyn Speer, under CC BY-SA 4.0.
The tagger is fine-tuned from paraphrase-multilingual-MiniLM-L12-v2 (Reimers and Gurevych, Apache 2.0).
"""

Section = tuple[str, str]


def text(bundled: Collection[Path]) -> str:
    """`bundled` has the place that each file of the bundle was taken from."""
    sections = [_python(), *_packages(bundled), *_parts_of_packages(bundled), *_system_libraries(bundled)]
    return _INTRODUCTION + "".join(f"\n{'=' * 78}\n{title}\n\n{body}\n" for title, body in sections)


def _python() -> Section:
    places = (Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt"))
    return f"Python {sys.version.split()[0]}", _read(next(place for place in places if place.exists()))


def _packages(bundled: Collection[Path]) -> Iterator[Section]:
    taken = set(bundled)
    # The first of a name on the import path is the one that was frozen.
    installed = {canonicalize_name(each.name): each for each in reversed(list(distributions()))}
    for name, package in sorted(installed.items()):
        files = {str(file): Path(str(file.locate())) for file in package.files or []}
        if name == "tuckaway" or (taken.isdisjoint(files.values()) and name != "pyinstaller"):  # Its launcher.
            continue
        texts = [_read(path) for file, path in files.items() if _LICENCE_FILE.search(file) and path.is_file()]
        texts += _supplied(name)
        if not texts:
            raise LookupError(f"{name} has no licence text; add it to {_LICENCES / 'index.toml'}")
        yield f"{package.name} {package.version}", "\n\n".join([*dict.fromkeys(texts), *_compiled_in(package)])


def _compiled_in(package: Distribution) -> Iterator[str]:
    """What a package's own bill of materials lists."""
    lines = set()
    for file in package.files or []:
        if file.parent.name == "sboms" and file.suffix == ".json":
            for part in json.loads(file.read_text("utf-8")).get("components", []):
                terms = [each.get("expression") or each["license"].get("id", "") for each in part.get("licenses", [])]
                if any(terms):
                    lines.add(f"  {part['name']} {part.get('version', '')}: {', '.join(terms)}")
    if lines:
        yield "\n".join(["It is built with:", *sorted(lines)])


def _parts_of_packages(bundled: Collection[Path]) -> Iterator[Section]:
    for name, entry in _SUPPLIED.items():
        if "files" in entry and any(path.match(entry["files"]) for path in bundled):
            yield name, "\n\n".join(_supplied(name))


def _supplied(name: str) -> list[str]:
    entry = _SUPPLIED.get(name, {})
    texts = [_read(_LICENCES / f"{each}.txt") for each in entry.get("texts", [])]
    return [entry["holder"], *texts] if "holder" in entry else texts


def _system_libraries(bundled: Collection[Path]) -> Iterator[Section]:
    patterns = [f"*/{path.name}" for path in bundled if path.match("/*/*-linux-gnu/*") or path.match("/usr/lib/*/*")]
    if not patterns or not shutil.which("dpkg-query"):
        return
    owners = subprocess.run(["dpkg-query", "-S", *patterns], capture_output=True, text=True, check=False).stdout
    packages = sorted({line.partition(":")[0] for line in owners.splitlines() if not line.startswith("diversion")})
    copyrights = {package: _read(Path("/usr/share/doc", package, "copyright")) for package in packages}
    yield from copyrights.items()
    # Debian's files only point to these.
    for name in sorted(set(re.findall(r"common-licenses/([\w.-]*\w)", "".join(copyrights.values())))):
        if (path := Path("/usr/share/common-licenses", name)).exists():
            yield name, _read(path)


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace")
