"""The packaged llama.cpp needs AVX2. Without this check, an older processor would crash it."""

import ctypes
import platform
import sys
from pathlib import Path

MESSAGE = (
    "Tuckaway needs a processor with AVX2 (most computers since 2013), and this one has none; "
    "use a newer computer, or run Tuckaway from its source, which builds for your processor."
)
_NEEDED = {"avx2", "fma", "f16c", "bmi2"}
_WINDOWS_AVX2 = 40


def is_supported(cpuinfo: Path = Path("/proc/cpuinfo")) -> bool:
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return True
    if sys.platform == "win32":
        return bool(ctypes.windll.kernel32.IsProcessorFeaturePresent(_WINDOWS_AVX2))
    return not cpuinfo.exists() or set(cpuinfo.read_text().split()) >= _NEEDED


def refuse_if_unsupported() -> None:
    if is_supported():
        return
    if len(sys.argv) == 1:
        from PySide6.QtWidgets import QApplication, QMessageBox

        _ = QApplication([])
        QMessageBox.critical(None, "Tuckaway", MESSAGE)
    sys.exit(MESSAGE)
