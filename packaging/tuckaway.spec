# PyInstaller's recipe. build.py runs it, with the portable llama.cpp first on the import path.
import os
import re
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

root = Path(SPECPATH).parent
sys.path[:0] = [str(root), SPECPATH]
import verbatim
from assistant.language.words import LANGUAGES

llama = [lib for lib in collect_dynamic_libs("llama_cpp", search_patterns=["*.so*", "*.dylib", "*.dll"])
         if "common" not in Path(lib[0]).name]
own_data = [
    (str(path), str(path.parent.relative_to(root)))
    for package in ("assistant", "ui")
    for pattern in ("*.sql", "*.npz", "*.onnx", "*.json", "*.toml", "*.svg", "*.qss")
    for path in (root / package).rglob(pattern)
]
unwanted = ["tkinter", "_tkinter", "turtle", "turtledemo", "idlelib", "test", "lib2to3", "ensurepip", "pydoc_data", "antigravity",
            "this", "readline", "curses", "distutils", "setuptools", "pytest", "tests"]
# Any of it may be needed by the packages that PyInstaller does not see.
standard = [name for name in sys.stdlib_module_names if name not in unwanted and find_spec(name)]
standard += [module for name in ("asyncio", "concurrent", "ctypes", "email", "html", "http", "importlib", "json",
                                 "logging", "multiprocessing", "unittest", "urllib", "xml")
             for module in collect_submodules(name, lambda module: ".test" not in module)]
analysis = Analysis(
    [str(root / "packaging/entry.py")],
    pathex=[str(root), str(root / "packaging")],
    binaries=llama + collect_dynamic_libs("sqlite_vec", search_patterns=["vec0.*"]),
    datas=own_data
    + copy_metadata("tuckaway", recursive=True)  # Several libraries ask for their own version as they load.
    + collect_data_files("jsonschema_specifications")
    + collect_data_files("wordfreq")
    + collect_data_files("chardet")
    + collect_data_files("dateparser")
    + collect_data_files("pint", includes=["*.txt"])
    + collect_data_files("tzdata")
    + collect_data_files("rapidocr")
    + collect_data_files("silero_vad", includes=["data/*_sequence.onnx", "__init__.py"], include_py_files=True)
    + collect_data_files("pptx")
    + collect_data_files("vaderSentiment", includes=["*lexicon.txt"])
    + collect_data_files("stdnum", includes=["iban.dat"]),
    hiddenimports=["models.convert", "models.backends.llama.engine", "models.backends.llama.tuner", *standard]
    + collect_submodules("models.encoders")
    + collect_submodules("models.speech")
    + collect_submodules("rapidocr", lambda name: not re.search("torch|paddle|openvino|tensorrt|mnn", name))
    + ["_cffi_backend"]
    + collect_submodules("detect_secrets.plugins")
    + [f"dateparser.data.date_translation_data.{name}" for name in "de en es fr it ja ko nl pl pt ru zh".split()]
    + collect_submodules("assistant.documents.readers")
    + ["assistant.tools.outside.engine", "models.backends.server_engine"]
    + collect_submodules("anyio._backends")
    + collect_submodules("chardet"),
    excludes=unwanted + verbatim.modules(),
    # The LGPL lets users replace the last two, so they stay source files.
    module_collection_mode=dict.fromkeys(("vaderSentiment", "recurring_ical_events", "x_wr_timezone"), "py"),
)


def is_needed(name):
    parts = Path(name).parts
    if parts[:2] == ("wordfreq", "data"):
        lists = ["large_en", *(f"small_{language}" for language in (*LANGUAGES, "zh", "ja"))]
        return parts[-1].removesuffix(".msgpack.gz") in lists
    if parts[:2] == ("qtawesome", "fonts"):
        return parts[-1].startswith("phosphor")
    # The Virtual Keyboard is GPL-only, and the app uses none of these.
    return not any(word in name.lower() for word in ("virtualkeyboard", "qt6qml", "qt6quick", "qt6pdf", "/translations/"))


archive = PYZ(analysis.pure)
icon = str(root / "build/icon.ico") if sys.platform == "win32" else None
# Windows Terminal cannot be relied on to hide a console, so there the window has a program with none.
consoles = {"tuckaway": True} | ({"tuckawayw": False} if sys.platform == "win32" else {})
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
files = [entry for entry in analysis.binaries + analysis.datas if is_needed(entry[0])]
folder = COLLECT(*programs, files, name="tuckaway")
# For the licence notices.
(root / "build/frozen.txt").write_text("\n".join(entry[1] for entry in [*files, *analysis.pure] if entry[1]), "utf-8")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Tuckaway.app",
        icon=str(root / "build/icon.icns"),
        bundle_identifier="app.tuckaway.Tuckaway",
        version=version("tuckaway"),
        info_plist={
            "LSBackgroundOnly": False,
            "LSMinimumSystemVersion": os.environ["MACOSX_DEPLOYMENT_TARGET"],
            "NSMicrophoneUsageDescription": "Tuckaway listens only while you dictate. The sound stays on this "
            "computer, and is never saved.",
        },
    )
