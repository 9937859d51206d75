"""Selectable text that is as tall as its content: plain, Markdown, and code."""

import math

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFocusEvent, QGuiApplication, QTextOption, QWheelEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser, QWidget

from ui.window import dialogs
from ui.window.chat import markdown
from ui.window.theme import theme
from ui.window.translation import tr
from ui.window.widgets import button, column, discard, label, row

_OPENABLE = ("http", "https", "mailto")


class TextView(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setTabChangesFocus(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._width = 2000
        self.setFixedHeight(theme().size + 6)
        colours, document = theme().colours, self.document()
        document.setDocumentMargin(0)
        document.setIndentWidth(22)
        document.setDefaultStyleSheet(
            "p, li { line-height: 125%; } p, ul, ol, table { margin-top: 0; margin-bottom: 8px; }"
            f"code, pre {{ font-family: '{theme().mono}'; font-size: {theme().size - 1}px; }} "
            "pre { white-space: pre-wrap; }"
            f"code {{ background: {colours.hover}; }} a {{ color: {colours.accent}; }} "
            f"blockquote {{ color: {colours.muted}; }}"
            "h1, h2 { font-size: large; } h3, h4 { font-size: medium; }"
            "table { border-collapse: collapse; } "
            f"td, th {{ border: 1px solid {colours.border}; padding: 5px 10px; }}"
        )
        document.documentLayout().documentSizeChanged.connect(
            lambda size: self.setFixedHeight(math.ceil(size.height()))
        )
        self.anchorClicked.connect(self._ask_to_open)

    def show_plain(self, text: str) -> None:
        self.setPlainText(text)
        self.ensurePolished()
        self._width = max(self.fontMetrics().horizontalAdvance(line[:200]) for line in text.split("\n", 50)) + 6

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        return None

    def sizeHint(self) -> QSize:
        return QSize(self._width, self.height())

    def minimumSizeHint(self) -> QSize:
        return QSize(10, self.height())

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Highlights the text if it got the focus by Tab, but not by a click."""
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.setStyleSheet(f"QTextBrowser:focus {{ background: {theme().colours.hover}; }}")

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _ask_to_open(self, url: QUrl) -> None:
        address = url.toEncoded().toStdString()[:500]
        if url.scheme() in _OPENABLE:
            dialogs.confirm(
                self,
                tr("Open this link?"),
                tr("It will open outside Tuckaway:\n\n{address}", address=address),
                tr("Open"),
                lambda: QDesktopServices.openUrl(url),
            )
        else:
            dialogs.Dialog(
                self,
                tr("This link cannot be opened"),
                label(tr("Only web and e-mail links can:\n\n{address}", address=address)),
            )


class CodeView(QFrame):
    def __init__(self, language: str) -> None:
        super().__init__()
        self.setObjectName("code")
        self._code, self._language = "", language
        self._view = TextView(tr("Code"))
        copy = button(tr("Copy code"), lambda: QGuiApplication.clipboard().setText(self._code), "link", "copy")
        layout = column(row(label(language[:20] or "text", "small", wrap=False), None, copy), self._view, gap=2)
        layout.setContentsMargins(12, 4, 8, 10)
        self.setLayout(layout)

    def show_code(self, code: str) -> None:
        self._code = code
        self._view.setHtml(markdown.code_html(code, self._language, theme().colours.code_style))


class MarkdownView(QWidget):
    """Shows Markdown as prose and code blocks. While a reply streams, only its last block is redrawn."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self._shown: list[tuple[markdown.Block, TextView | CodeView]] = []
        self._layout = column(gap=6)
        self.setLayout(self._layout)
        self.show_markdown(text)

    def show_markdown(self, text: str) -> None:
        blocks = markdown.blocks(text)
        kept = next(
            (i for i, (old, _) in enumerate(self._shown) if i >= len(blocks) or old.language != blocks[i].language),
            len(self._shown),
        )
        for _, view in self._shown[kept:]:
            discard(view)
        shown = []
        for position, block in enumerate(blocks):
            if position < kept:
                old, view = self._shown[position]
            else:
                old, view = (
                    markdown.Block(""),
                    TextView(tr("Reply")) if block.language is None else CodeView(block.language),
                )
                self._layout.addWidget(view)
            if old != block:
                if isinstance(view, CodeView):
                    view.show_code(block.text)
                else:
                    view.setHtml(markdown.prose_html(block.text))
            shown.append((block, view))
        self._shown = shown
