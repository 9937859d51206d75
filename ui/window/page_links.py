"""The buttons that open the other pages, in the sidebar and in the rail."""

from functools import partial

from PySide6.QtWidgets import QPushButton

from ui.window.session import Session
from ui.window.translation import tr
from ui.window.widgets import button


def page_links(session: Session, role: str, as_icons: tuple[str, ...] = ()) -> dict[str, QPushButton]:
    pages = (
        ("today", tr("Today"), "sun"),
        ("lists", tr("Lists"), "check-square-offset"),
        ("memory", tr("Memory"), "brain"),
        ("documents", tr("Documents"), "files"),
        ("reminders", tr("Reminders"), "bell"),
        ("connections", tr("Connections"), "share-network"),
        ("settings", tr("Settings"), "gear-six"),
    )
    return {
        page: button(title, partial(session.open_page.emit, page), "icon" if page in as_icons else role, icon)
        for page, title, icon in pages
    }
