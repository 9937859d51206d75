"""One theme of named colours, light and dark, and the icons drawn in them."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

GAP = 8
MARGIN = 20
LINE_WIDTH = 760


@dataclass(frozen=True)
class Colours:
    background: str
    sidebar: str
    surface: str
    hover: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    soft: str
    danger: str
    warning: str
    code_style: str


LIGHT = Colours(
    background="#fbfaf8",
    sidebar="#f2f0eb",
    surface="#ffffff",
    hover="#eae7e0",
    border="#dcd8cf",
    text="#22211e",
    muted="#625e56",
    faint="#989388",
    accent="#1c6654",
    on_accent="#ffffff",
    soft="#dcebe4",
    danger="#b3261e",
    warning="#fbefcf",
    code_style="xcode",
)
DARK = Colours(
    background="#1c1d1c",
    sidebar="#151615",
    surface="#262826",
    hover="#2f322f",
    border="#3b3e3b",
    text="#ecebe7",
    muted="#a9aba4",
    faint="#74776f",
    accent="#74cbae",
    on_accent="#0e1f19",
    soft="#233a32",
    danger="#f2938b",
    warning="#41381c",
    code_style="github-dark",
)


class Theme(QObject):
    changed = Signal()

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self._application = application
        self._choice, self.size = "system", 14
        self.colours = LIGHT
        self.mono = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        application.setStyle("Fusion")
        if application.font().family() in ("Sans Serif", "DejaVu Sans"):  # No desktop has chosen a font.
            application.setFont(QFont(["Inter", "Noto Sans", "Cantarell", "DejaVu Sans"]))
        application.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def choose(self, choice: str, size: int) -> None:
        if (choice, size) != (self._choice, self.size):
            self._choice, self.size = choice, size
            self._apply()

    def _apply(self) -> None:
        system_is_dark = self._application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colours = colours = (
            DARK if self._choice == "dark" or (self._choice == "system" and system_is_dark) else LIGHT
        )
        palette, role = QPalette(QColor(colours.surface), QColor(colours.background)), QPalette.ColorRole
        for roles, colour in (
            ((role.Text, role.WindowText, role.ButtonText), colours.text),
            ((role.Link, role.Highlight, role.Accent), colours.accent),
            ((role.HighlightedText,), colours.on_accent),
            ((role.PlaceholderText,), colours.muted),
            ((role.Base,), colours.surface),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        self._application.setPalette(palette)
        sizes = {"size": self.size, "small": self.size - 2, "heading": self.size + 2, "title": self.size + 8}
        template = Template(resources.files(__package__).joinpath("style.qss").read_text("utf-8"))
        tick = Path(__file__).with_name("tick.svg").as_posix()
        self._application.setStyleSheet(
            template.substitute(asdict(colours) | sizes, mono=self.mono, tick=tick, ticked=LIGHT.accent)
        )
        for widget in self._application.allWidgets():
            if isinstance(widget, QAbstractButton) and widget.property("icon_name"):
                set_icon(widget, widget.property("icon_name"))
            elif isinstance(widget, QLabel) and widget.property("icon_name"):
                set_picture(widget, widget.property("icon_name"), widget.property("icon_size"))
        self.changed.emit()


def theme() -> Theme:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return application.findChild(Theme, options=Qt.FindChildOption.FindDirectChildrenOnly) or Theme(application)


def icon(name: str, colour: str | None = None) -> QIcon:
    return _glyph(name, colour or theme().colours.muted, theme().colours.faint)


@cache
def _glyph(name: str, colour: str, disabled: str) -> QIcon:
    return _icon_font().icon(f"ph.{name}", color=colour, color_disabled=disabled)


@cache
def _icon_font() -> qtawesome.IconicFont:
    """Loads Phosphor, the only one of qtawesome's twelve fonts that is shipped."""
    fonts = Path(qtawesome.__file__).with_name("fonts")
    return qtawesome.IconicFont(("ph", *(str(next(fonts.glob(f"phosphor*.{kind}"))) for kind in ("ttf", "json"))))


def set_icon(button: QAbstractButton, name: str) -> None:
    button.setProperty("icon_name", name)
    filled = button.property("role") in ("primary", "round")
    button.setIcon(icon(name, theme().colours.on_accent if filled else None))


def set_picture(label: QLabel, name: str, size: int) -> None:
    """Shows an icon in a label, to be redrawn when the theme changes."""
    label.setProperty("icon_name", name)
    label.setProperty("icon_size", size)
    label.setPixmap(icon(name).pixmap(size, size))


def app_icon() -> QIcon:
    return QIcon(str(resources.files(__package__).joinpath("icon.svg")))
