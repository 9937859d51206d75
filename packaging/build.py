"""Builds the folder app, then this platform's installers, into dist/."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import notices
import verbatim
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
APP = DIST / "tuckaway"
ICON = ROOT / "ui/window/icon.svg"
VERSION = version("tuckaway")
# As torch needs. Without it, llama.cpp would need the macOS that built it. The spec reads it too.
TARGET = {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
METAL = "-DGGML_METAL=ON -DGGML_METAL_EMBED_LIBRARY=ON"
# A library for each kind of processor, beside the others. ggml picks one when it starts.
EVERY_PROCESSOR = "-DGGML_BACKEND_DL=ON -DGGML_CPU_ALL_VARIANTS=ON -DCMAKE_INSTALL_BINDIR=llama_cpp/lib"


def run(*command: object, **environment: str) -> None:
    subprocess.run(list(map(str, command)), check=True, env=os.environ | TARGET | environment)


def portable_llama() -> Path:
    """Builds llama.cpp for any processor, and returns its folder. pip's cached wheel is tuned to this computer's."""
    requirement = f"llama-cpp-python=={version('llama-cpp-python')}"
    wheels, target = BUILD / "wheels", BUILD / "portable"
    pip = (sys.executable, "-m", "pip")
    if not list(wheels.glob(f"llama_cpp_python-{version('llama-cpp-python')}-*.whl")):
        flags = f"-DGGML_NATIVE=OFF -DLLAVA_BUILD=OFF {METAL if sys.platform == 'darwin' else EVERY_PROCESSOR}"
        run(*pip, "wheel", "--no-deps", "--no-cache-dir", "-w", wheels, requirement, CMAKE_ARGS=flags)
    offline = ("--no-deps", "--no-index", "--find-links", wheels)
    run(*pip, "install", "-q", "--upgrade", *offline, "--target", target, requirement)
    return target


def freeze() -> None:
    portable = portable_llama()
    if suffix := {"darwin": "icns", "win32": "ico"}.get(sys.platform):
        reader = QImageReader(str(ICON))
        reader.setScaledSize(QSize(256, 256))
        reader.read().save(str(BUILD / f"icon.{suffix}"))
    options = ("--noconfirm", "--distpath", DIST, "--workpath", BUILD)
    run(sys.executable, "-m", "PyInstaller", *options, HERE / "tuckaway.spec", PYTHONPATH=str(portable))
    if sys.platform == "darwin":
        verbatim.copy_into_bundle(DIST / "Tuckaway.app/Contents")
    else:
        verbatim.copy_into(APP / "_internal")
    sys.path.insert(0, str(portable))
    bundled = [*map(Path, (BUILD / "frozen.txt").read_text("utf-8").splitlines()), *verbatim.sources()]
    shutil.copy(ROOT / "LICENSE", APP / "LICENSE.txt")
    (APP / "THIRD-PARTY-NOTICES.txt").write_text(notices.text(bundled), "utf-8")


def linux() -> None:
    for name in ("tuckaway.desktop", "app.tuckaway.Tuckaway.metainfo.xml", "add-to-menu"):
        shutil.copy(HERE / "linux" / name, APP)
    shutil.copy(ICON, APP / "tuckaway.svg")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    tarball = DIST / f"tuckaway-{VERSION}-linux-{architecture}.tar.gz"
    run("tar", "--owner=0", "--group=0", "-czf", tarball, "-C", DIST, APP.name)

    tree = BUILD / "deb"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(APP, tree / "opt/tuckaway", symlinks=True, copy_function=os.link)
    for source, target in {
        "tuckaway.desktop": "applications/tuckaway.desktop",
        "tuckaway.svg": "icons/hicolor/scalable/apps/tuckaway.svg",
        "app.tuckaway.Tuckaway.metainfo.xml": "metainfo/app.tuckaway.Tuckaway.metainfo.xml",
        "LICENSE.txt": "doc/tuckaway/copyright",
        "THIRD-PARTY-NOTICES.txt": "doc/tuckaway/THIRD-PARTY-NOTICES.txt",
    }.items():
        (tree / "usr/share" / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(APP / source, tree / "usr/share" / target)
    (tree / "usr/bin").mkdir()
    (tree / "usr/bin/tuckaway").symlink_to("/opt/tuckaway/tuckaway")
    (tree / "DEBIAN").mkdir()
    control = (
        (HERE / "linux/control")
        .read_text()
        .format(
            version=VERSION,
            architecture=architecture,
            size=sum(path.lstat().st_size for path in tree.rglob("*")) // 1024,
            libc=os.confstr("CS_GNU_LIBC_VERSION").split()[-1],
            libraries=", ".join((HERE / "system-libraries.txt").read_text().split()),
        )
    )
    (tree / "DEBIAN/control").write_text(control)
    package = DIST / f"tuckaway_{VERSION}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z3", "--build", tree, package)


def macos() -> None:
    run("bash", HERE / "macos/make-dmg.sh", DIST, VERSION)


def windows() -> None:
    run("iscc", f"/DVersion={VERSION}", HERE / "windows/tuckaway.iss")


if __name__ == "__main__":
    BUILD.mkdir(exist_ok=True)
    freeze()
    {"linux": linux, "darwin": macos, "win32": windows}[sys.platform]()
