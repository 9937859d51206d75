"""HTML, and the formats that are HTML inside."""

import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

from lxml import etree
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode

from assistant.documents.readers import formats, scripts
from assistant.documents.readers.formats import Section, Unreadable
from assistant.documents.readers.outline import Outline, list_marker
from assistant.documents.readers.packages import Package
from assistant.documents.readers.plain import decoded, text_of

_UNSEEN = ["script", "style", "template", "noscript", "svg", "del", "s", "strike", "datalist"]
_UNSEEN_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden|text-decoration[^;]*line-through")
_STYLE_OF_A_CLASS = re.compile(r"(?:^|(?<=[}/]))\s*\w*\.([\w-]+)\s*\{([^{}]*)")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INLINE = {"a", "abbr", "b", "bdi", "cite", "code", "em", "font", "i", "ins", "kbd", "label", "mark", "q"}
_INLINE |= {"small", "span", "strong", "sub", "sup", "time", "u", "var", "wbr", "-comment"}
_WIDEST_SPAN = 1000  # columns


def read_html(path: Path) -> list[Section]:
    return from_html(text_of(path))


def read_markdown(path: Path) -> list[Section]:
    # With HTML off, `List<String>` stays as it is.
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    return from_html(markdown.render(text_of(path)))


def read_epub(path: Path) -> list[Section]:
    book = Package(path)
    (root_path,) = _xml(book, "META-INF/container.xml").xpath("(//@full-path)[1]")
    package = _xml(book, root_path)
    links = {item.get("id"): unquote(item.get("href")) for item in package.iter("{*}item")}
    chapters = [links[item.get("idref")] for item in package.iter("{*}itemref")]
    chapters = [posixpath.normpath(posixpath.join(posixpath.dirname(root_path), link)) for link in chapters]
    # Books that are free to read often encrypt their fonts.
    if set(chapters) & set(map(unquote, book.xml("META-INF/encryption.xml").xpath("//@URI"))):
        raise Unreadable(formats.LOCKED)
    return [section for name in dict.fromkeys(chapters) for section in from_html(_as_html(book.read(name)))]


def from_html(html: str) -> list[Section]:
    page, outline = LexborHTMLParser(html), Outline()
    _spell_out(page)
    if page.body:
        _add_blocks(page.body, outline)
    return outline.sections()


def _spell_out(page: LexborHTMLParser) -> None:
    """Puts what is seen into the text, and takes out what is hidden or struck through."""
    rules = (rule for sheet in page.css("style") for rule in _STYLE_OF_A_CLASS.findall(sheet.text()))
    # A class that hides is left alone, as it often folds text away that a click brings back.
    by_class = {name: style for name, style in rules if "line-through" in style or "vertical-align" in style}
    for node in reversed(page.css("[style], [class], [hidden], sup, sub")):  # Children before their parents.
        attributes = node.attributes
        style = ";".join([attributes.get("style") or "", *(by_class.get(each, "") for each in _classes(node))])
        if ("hidden" in attributes or _UNSEEN_STYLE.search(style)) and node.tag not in ("html", "body"):
            node.decompose(recursive=False)
        elif node.tag == "sup" or re.search(r"vertical-align\s*:\s*super", style):
            node.replace_with(scripts.raised(node.text()))
        elif node.tag == "sub" or re.search(r"vertical-align\s*:\s*sub", style):
            node.replace_with(scripts.lowered(node.text()))
    page.strip_tags(_UNSEEN)
    for field in page.css("input, select"):
        field.replace_with(f" {_value_of(field)} ")


def _classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def _value_of(field: LexborNode) -> str:
    kind = (field.attributes.get("type") or "").lower()
    if field.tag == "select":
        return ", ".join(option.text() for option in field.css("option[selected]") or field.css("option")[:1])
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in field.attributes else "☐"
    return "" if kind in ("hidden", "password") else field.attributes.get("value") or ""


def _xml(book: Package, name: str) -> etree._Element:
    """Parses an XML part of a book leniently, as books often have faults that reading apps forgive."""
    return etree.fromstring(book.read(name), etree.XMLParser(resolve_entities=False, recover=True))


def _as_html(xhtml: bytes) -> str:
    """Decodes XHTML and removes any <title/>, which in an HTML parser would swallow the whole chapter."""
    return decoded(xhtml).replace("<title/>", "").replace("<title />", "")


def _add_blocks(parent: LexborNode, outline: Outline) -> None:
    line = ""
    for node in parent.iter(include_text=True):
        if node.tag == "-text" or (node.tag in _INLINE and not node.css_first("br, p, div, table, li")):
            line += node.text() if node.tag != "-comment" else ""
            continue
        outline.paragraph(" ".join(line.split()))
        line = ""
        if node.tag in _HEADINGS:
            outline.heading(_text_in(node), _HEADINGS[node.tag])
        elif node.tag == "pre":
            outline.paragraph(node.text())
        elif node.tag == "table" and not node.css_first("td table, td h1, td h2"):  # Otherwise it only lays out a page.
            outline.paragraph(" ".join(map(_text_in, node.css("caption"))))
            outline.table(_rows_of(node))
        elif node.tag == "ol":
            _add_items(node, outline)
        else:
            _add_blocks(node, outline)
    outline.paragraph(" ".join(line.split()))


def _add_items(items: LexborNode, outline: Outline) -> None:
    number = _count_in(items, "start", 1)
    for item in items.iter():
        if item.tag == "li":
            number = _count_in(item, "value", number) + 1
            outline.start_item(list_marker(items.attributes.get("type") or "1", number - 1))
        (_add_items if item.tag == "ol" else _add_blocks)(item, outline)


def _rows_of(table: LexborNode) -> list[list[str]]:
    """Returns the table's cells by row. A cell that is merged down several rows is repeated in each."""
    lines = table.css("tr")
    grid: list[dict[int, str]] = [{} for _ in lines]
    for top, line in enumerate(lines):
        left = 0
        for cell in (each for each in line.iter() if each.tag in ("td", "th")):
            while left in grid[top]:
                left += 1
            text, width = _text_in(cell), min(_WIDEST_SPAN, _count_in(cell, "colspan", 1) or 1)
            for row in grid[top : top + (_count_in(cell, "rowspan", 1) or len(grid))]:
                row |= dict.fromkeys(range(left, left + width), "") | {left: text}
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _count_in(node: LexborNode, name: str, default: int) -> int:
    value = (node.attributes.get(name) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _text_in(node: LexborNode) -> str:
    inner = Outline()
    _add_blocks(node, inner)
    return " ".join(section.text for section in inner.sections())
