"""Chinese, Japanese and Korean input on Linux."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QLibraryInfo


def variables_for(environment: Mapping[str, str], plugins: Path | None = None) -> dict[str, str]:
    """The environment variables to set before Qt starts. Qt has no Fcitx plugin, but Fcitx can act as IBus."""
    plugins = plugins or Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    chosen = environment.get("QT_IM_MODULE", "")
    if not chosen and not environment.get("WAYLAND_DISPLAY"):  # Under Wayland, the compositor sees to it.
        chosen = environment.get("XMODIFIERS", "").removeprefix("@im=")
    if chosen.startswith("fcitx") and not any(plugins.glob("platforminputcontexts/*fcitx*")):
        # Without the portal, Qt looks for IBus's own program, and gives up.
        return {"QT_IM_MODULE": "ibus", "IBUS_USE_PORTAL": "1"}
    return {"QT_IM_MODULE": "ibus"} if chosen == "ibus" else {}
