"""Lists of what is about to be erased, for a dialog."""

from collections.abc import Iterable

from PySide6.QtWidgets import QScrollArea

from assistant.types import readable, shortened
from ui.window.translation import tr
from ui.window.widgets import Part, column, label, scrolling

_LISTED = 40


def bullets(texts: Iterable[str]) -> list[Part]:
    lines = [f"•  {shortened(readable(text), 200)}" for text in texts]
    if len(lines) > _LISTED:
        lines[_LISTED:] = [tr("…and {value:,} more", value=len(lines) - _LISTED)]
    return [label("\n".join(lines))]


def section(title: str, texts: list[str]) -> list[Part]:
    return heading(title, bool(texts)) + (bullets(texts) if texts else [])


def heading(title: str, shown: bool) -> list[Part]:
    return [6, label(title, "strong")] if shown else []


def listing(parts: list[Part], width: int = 420, tallest: int = 300) -> QScrollArea:
    layout = column(*parts, None, gap=4)
    area = scrolling(layout, margin=0)
    area.setFixedHeight(min(tallest, max(layout.totalHeightForWidth(width), layout.sizeHint().height() // 2) + 16))
    return area
